"""The app's entry point: `streamlit run visualizer`."""

from visualizer.chrome import show_current_page
from visualizer.privacy import keep_address_private

keep_address_private()
show_current_page()

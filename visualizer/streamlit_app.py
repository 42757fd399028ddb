"""The app's entry point: `streamlit run visualizer`."""

from visualizer.app.chrome import show_current_page
from visualizer.app.insides import keep_address_private

keep_address_private()
show_current_page()

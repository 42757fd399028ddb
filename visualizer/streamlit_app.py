"""The app's entry point: `streamlit run visualizer`."""

from engine.runs.memory_budget import BUDGET
from visualizer.app.chrome import show_current_page
from visualizer.app.garbage import share_freed_memory
from visualizer.app.insides import keep_address_private

BUDGET.is_strict = True
share_freed_memory()
keep_address_private()
show_current_page()

"""The Compare page: which join, and when."""

from visualizer.app.views.compare import advanced, controls, join_orders, racing, sweeps
from visualizer.app.views.compare.options import CompareOptions, opening
from visualizer.app.views.study.page import View, show_page

VIEWS = {
    "all": View("All algorithms", controls.for_all, sweeps.show_all),
    "memory": View("Against memory", controls.for_memory, sweeps.show_memory),
    "size": View("Against size", controls.for_size, sweeps.show_size),
    "map": View("Map of the cheapest", controls.for_map, sweeps.show_map),
    "race": View("Race", racing.controls, racing.show),
    "advanced": View("Advanced joins", advanced.controls, advanced.show),
    "chain": View("Join order", join_orders.controls, join_orders.show),
}


def show() -> None:
    show_page(CompareOptions, opening, VIEWS)

"""The Skew page: what uneven keys do to a hash join, and what helps."""

from visualizer.app.views.skew import controls, questions
from visualizer.app.views.skew.options import SkewOptions, opening
from visualizer.app.views.study.page import View, show_page

VIEWS = {
    "partitions": View("Partitions", controls.everything, questions.show_partitions),
    "splits": View("Tree of splits", controls.everything, questions.show_splits),
    "cost": View("I/O against skew", controls.for_cost, questions.show_cost),
    "hashes": View("Hash functions", controls.for_hashes, questions.show_hashes),
    "cure": View("Can a hash cure it?", controls.for_cure, questions.show_cure),
    "reuse": View("One hash reused", controls.for_reuse, questions.show_reuse),
    "remedies": View("Remedies", controls.for_remedies, questions.show_remedies),
}


def show() -> None:
    show_page(SkewOptions, opening, VIEWS)

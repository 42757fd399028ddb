"""The runs behind the questions about the parallel and the adaptive join."""

from collections.abc import Sequence

from engine.runs.scenario import Scenario
from engine.studies.points import Changes, Point

WORKERS = (1, 2, 3, 4, 6, 8, 12, 16)
MISJUDGED_BY = (1 / 8, 1 / 4, 1 / 2, 3 / 4, 1, 3 / 2, 2, 4, 8)


def worker_sweep(scenario: Scenario) -> list[Changes]:
    """More and more workers. Where rows are repartitioned, also with hot keys spread."""
    cures = (False, True) if scenario.exchange == "repartition" else (False,)
    return [
        {"algorithm": "parallel", "workers": workers, "spread_hot_keys": spread}
        for workers in sorted({*WORKERS, scenario.workers})
        for spread in cures
    ]


def speed_up(point: Point, points: Sequence[Point]) -> float:
    """The time that one worker takes, over this run's. `points` starts with that one worker."""
    alone, elapsed = (int(each.report["elapsed_io"]) for each in (points[0], point))
    return alone / elapsed if elapsed else 1


def estimate_sweep(like: Point) -> list[Changes]:
    """The adaptive join, and hybrid joins planned for too small and too large a build side."""
    estimates = sorted({max(round(like.pages[like.build] * factor), 1) for factor in MISJUDGED_BY})
    hybrids = ({"algorithm": "hybrid", "estimated_pages": pages} for pages in estimates)
    return [{"algorithm": "adaptive", "memory_schedule": None}, *hybrids]

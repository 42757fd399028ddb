"""A run that nobody holds is freed at once. A sweep would otherwise pile up dead runs."""

import gc

import numpy as np
import pytest

import engine
from engine.algorithms import ALGORITHMS
from engine.algorithms.operators import OPERATORS


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, *OPERATORS])
def test_no_array_waits_for_the_cycle_collector(algorithm):
    def look_at_a_run():
        filter_bits = 64 if algorithm in ALGORITHMS else 0
        run = engine.join(
            algorithm=algorithm, r_pages=60, s_pages=40, memory=8, skew=1, filter_bits=filter_bits
        )
        assert len(run.trace.to_frame()) and len(run.result) == run.to_json()["result_rows"]

    look_at_a_run()  # imports and caches
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        look_at_a_run()
        gc.collect()
        holders = [
            type(waiting)
            for waiting in gc.garbage
            if any(isinstance(held, np.ndarray) for held in gc.get_referents(waiting))
        ]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert holders == []

"""A second process for a crowded server, since Python gives all of one process a single core.

A job is a function of a small scenario, such as measuring a run or drawing it, and gives the same
answer in either process. Each process does one job at a time, and other jobs queue. So a quick
request, which has no job, never shares its core with many slow ones.
"""

import os
import signal
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from multiprocessing import get_context, parent_process
from threading import Lock, Semaphore, Thread
from typing import TypeVar

from engine.common.errors import JoinlabError
from engine.common.limits import MAX_SECOND_PROCESS_BYTES, MAX_SECOND_PROCESS_ROWS
from engine.runs.run import Run, execute
from engine.runs.scenario import Scenario
from engine.runs.weighing import expected_bytes

Answer = TypeVar("Answer")

LONGEST_QUEUEING = 2  # seconds, after which a job starts here anyway


class SecondProcess:
    def __init__(self) -> None:
        # Only the app sets this. So a command, or an app with one visitor, starts no process.
        self.is_wanted: Callable[[], bool] = lambda: False
        self.pool: ProcessPoolExecutor | None = None
        self.started: Future[None] = Future()
        self._places, self._busy = Semaphore(2), Lock()

    def do(self, job: Callable[[], Answer], scenarios: Iterable[Scenario]) -> Answer:
        """Do a job on these scenarios in whichever process is free. Pickle has to send it."""
        return self._share(job, job, scenarios)

    def on_runs(self, job: Callable[..., Answer], *runs: Run) -> Answer:
        """The same for runs that this process holds. The second one makes them again."""
        scenarios = [run.scenario for run in runs]
        return self._share(partial(job, *runs), partial(_on_new_runs, job, scenarios), scenarios)

    def _share(
        self, here: Callable[[], Answer], there: Callable[[], Answer], scenarios: Iterable[Scenario]
    ) -> Answer:
        if not (self.is_wanted() and all(map(_is_light, scenarios))):
            return here()
        with ExitStack() as held:
            if self._places.acquire(timeout=LONGEST_QUEUEING):
                held.callback(self._places.release)
            answers = self._offer(there)
            return answers[0] if answers else here()

    def _offer(self, job: Callable[[], Answer]) -> list[Answer]:
        """The second process's answer, or nothing if the job is left to this one."""
        if not self._busy.acquire(blocking=False):
            return []
        try:
            if not self.pool:  # nobody waits for it to start, which takes most of a second
                self.pool = ProcessPoolExecutor(1, get_context("spawn"))
                self.started = self.pool.submit(_start)
            return self.pool.submit(_attempt, job).result() if self.started.done() else []
        except BrokenExecutor:  # the system has ended it, and the server goes on alone
            return []
        finally:
            self._busy.release()


def _is_light(scenario: Scenario) -> bool:
    """A student's code stays here. So do large tables, and runs that need the memory budget."""
    return (
        type(scenario) is Scenario
        and sum(map(len, scenario.inputs)) <= MAX_SECOND_PROCESS_ROWS
        and expected_bytes(scenario)[1] <= MAX_SECOND_PROCESS_BYTES
    )


def _on_new_runs(job: Callable[..., Answer], scenarios: list[Scenario]) -> Answer:
    return job(*map(execute, scenarios))


def _attempt(job: Callable[[], Answer]) -> list[Answer]:
    """Not every error can be sent back, so the first process is left to meet it for itself."""
    with suppress(JoinlabError):
        return [job()]
    return []


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server
    Thread(target=_end_with_the_server, daemon=True).start()


def _end_with_the_server() -> None:
    """A server that is killed cannot tell this process to end."""
    if server := parent_process():
        server.join()
        os._exit(0)


SECOND_PROCESS = SecondProcess()

"""What an algorithm tells the rest of joinlab about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from engine.machine.inputs import Inputs
from engine.machine.settings import Settings
from engine.trace.events import KIND_OF, Action

if TYPE_CHECKING:
    from engine.costs.sheet import Estimate, Sheet
    from engine.runs.run import Run

HASHING_NEEDS_KEY = "a hash brings only equal keys together"


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    summary: str
    example: str  # the small example that shows its point
    execute: Callable[..., None]  # given a Database, then the files: the build or outer one first
    # Lines of `code  # tags`. R and S are {build} and {probe}. A line lights for events that have
    # one of its tags, tried in this order: task:ACTION, task:kind, ACTION, task, kind.
    pseudocode: str
    # For one that engine.costs does not list: its cost, from the sizes on a sheet.
    formula: Callable[["Sheet"], "Estimate"] | None = None
    options: tuple[str, ...] = ()  # the scenario's options that only some algorithms use
    qualifier: str = ""  # for a title that books use for different things
    needs_key: str = ""  # why it cannot join without an equality
    keeps_resident: bool = False  # its formula keeps some rows in memory in each pass
    # Lays the inputs out as it needs them, and returns what its formula must know about them.
    prepare: Callable[[Settings, Inputs], dict[str, Any]] = lambda settings, inputs: {}
    advanced: bool = False  # left out of comparisons unless it is asked for
    plots: tuple[str, str] = ("fill", "skew")  # the first two under the stage
    report: Callable[["Run"], dict[str, Any]] = lambda db: {}  # its own measured figures

    @property
    def menu_title(self) -> str:
        if self.advanced:
            return f"Advanced: {self.name}"
        return f"{self.title} ({self.qualifier})" if self.qualifier else self.title

    def lines(self, build: str, probe: str) -> list[str]:
        return [code.format(build=build, probe=probe) for code, _ in self._tagged]

    def line_of(self, task: str, action: Action) -> int:
        kind = KIND_OF[action]
        for tag in (f"{task}:{action.name}", f"{task}:{kind}", action.name, task, kind):
            for number, (_, tags) in enumerate(self._tagged):
                if tag in tags:
                    return number
        raise LookupError(f"{self.name} has no line of pseudocode for {task}:{action.name}")

    @cached_property
    def _tagged(self) -> list[tuple[str, list[str]]]:
        lines = (line.partition("#") for line in self.pseudocode.strip("\n").splitlines())
        return [(code.rstrip(), tags.split()) for code, _, tags in lines]

"""What an algorithm's formula tells the rest of joinlab about itself."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Literal

from engine.costs.passes import BY_HASH, BY_LONGER_SORT, BY_LOOP, PassCount

if TYPE_CHECKING:
    from engine.costs.sheet import Estimate, Sheet


@dataclass(frozen=True, eq=False)
class Formula:
    name: str  # as it is typed
    title: str
    work: Callable[["Sheet"], "Estimate"]
    # How equal keys meet, which decides how the frames are shared out. "table" is a hash table
    # with no partitioning.
    method: Literal["loop", "table", "partition", "sort"]
    _: KW_ONLY
    counted: PassCount | None = None  # how its passes are counted, if not as usual for its method
    inputs: int = 2
    either_builds: bool = True  # of two inputs that it does not sort; otherwise R always does
    # How much of the outer input waits in memory while the inner one is searched.
    outer: Literal["row", "page", "block"] | None = None
    indexed: bool = False  # it reaches the inner input through an index, and never scans it
    refined: bool = False  # the join itself does each sort's last merge
    # Which partitions go to disk, where that is planned from the sizes as the books do it.
    spills: Literal["all", "all but one"] | None = None
    advanced: bool = False  # left out of rankings and comparisons unless it is asked for

    @property
    def passes(self) -> PassCount:
        usual = {"partition": BY_HASH, "sort": BY_LONGER_SORT}.get(self.method, BY_LOOP)
        return self.counted or usual

    @property
    def sorts(self) -> bool:
        return self.method == "sort"

    @property
    def loops(self) -> bool:
        return self.method == "loop"

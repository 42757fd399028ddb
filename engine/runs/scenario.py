"""One run, described: the command's options, the page's link and the cache key all come from it."""

import re
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from engine.algorithms import ALGORITHMS
from engine.algorithms.definition import Algorithm
from engine.algorithms.operators import OPERATORS
from engine.algorithms.operators.definition import Operator
from engine.common.limits import MAX_MEMORY, MAX_PARTITIONS, MAX_ROWS
from engine.common.options import CommaList, Options
from engine.costs.books import BookName
from engine.costs.budget import MAX_WORKERS, Budget, Exchange, budget
from engine.machine.expression import MAX_BUCKETS, parse_levels
from engine.machine.hashing import HASH_NAMES
from engine.machine.matching import How
from engine.runs.operator_examples import ALL_EXAMPLES
from engine.tables.table import Table

DEFAULT_EXAMPLE = "first-spill"
NO_KEY = "none"

Positive = Annotated[int, Field(ge=1, le=MAX_ROWS)]
Name = Annotated[str, Field(coerce_numbers_to_str=True)]  # pandas may number its columns
_SIZES = ("r_pages", "s_pages", "r_rows", "s_rows")


def _option(default: Any, description: str, low: float | None = None, high: Any = MAX_ROWS) -> Any:
    bounds: dict[str, Any] = {} if low is None else {"ge": low, "le": high}
    return Field(default, description=description, **bounds)


class Scenario(Options):
    """Data is one of: `inputs`, an `example`, or sizes to generate. An example sets defaults."""

    inputs: tuple[Table, ...] = Field((), description="the tables R and S", exclude=True)
    on: Name | tuple[Name, ...] | None = _option(None, "the key: KEY[=KEY][,…], or none")
    example: str | None = _option(None, "a ready example: " + ", ".join(ALL_EXAMPLES))
    r_pages: int | None = _option(None, "generate R with this many pages", 0)
    s_pages: int | None = _option(None, "generate S with this many pages", 0)
    t_pages: int | None = _option(None, "three-way: generate T with this many pages [as S]", 0)
    r_rows: int | None = _option(None, "generate R with this many rows", 0)
    s_rows: int | None = _option(None, "generate S with this many rows", 0)
    skew: float = _option(0.0, "Zipf exponent of the generated keys; 0 is uniform", 0, 10)
    hot_share: float = _option(0.0, "share of the skewed side's rows that have one key", 0, 1)
    match_share: float = _option(1.0, "share of the skewed side's rows that find a match", 0, 1)
    skewed: Literal["left", "right", "both"] = _option(
        "left", "the side whose generated keys repeat: left, right or both"
    )
    key_step: int = _option(1, "generated keys are multiples of this", 1)
    seed: int = _option(0, "for generated data and the mixed hash", 0, 2**32 - 1)

    algorithm: str = _option("grace", ", ".join(ALGORITHMS | OPERATORS))
    memory: int = Field(10, description="M, in frames of one page", le=MAX_MEMORY)
    rows_per_page: Annotated[CommaList[Positive], Field(min_length=1, max_length=2)] | None = (
        _option(None, "N, or N,N for R and S [2, 10 or 100, by the tables' size]")
    )
    how: How = _option("inner", "inner, left, right, full, semi or anti")
    where: str | None = _option(None, "a predicate beside the key, such as 'R.a < S.b'")
    book: BookName = _option("ramakrishnan", "whose formulas and frame conventions apply")
    build: Literal["smaller", "left", "right"] = _option(
        "smaller", "the build side or outer loop: smaller, left or right"
    )
    hash: str = _option("mixed", ", ".join(HASH_NAMES) + ", or arithmetic in k with ; per level")

    partitions: int | None = _option(
        None, "partitions per pass [all that memory allows]", 2, MAX_PARTITIONS
    )
    first_pass_partitions: CommaList[Positive] | None = _option(
        None, "Grace: uneven first partitions, in these proportions"
    )
    buckets: int | None = _option(None, "buckets in the hash table [one per row]", 1, MAX_BUCKETS)
    filter_bits: int = _option(0, "size of the bit-vector filter; 0 for none", 0, 2**26)
    role_reversal: bool = _option(True, "build on whichever part of a pair is smaller")
    reuse_hash: bool = _option(False, "use the first hash function at every level (a mistake)")
    common_keys: int = _option(0, "Grace: frames that keep the most common keys in memory", 0)
    r_sorted: bool = _option(False, "R is stored in key order")
    s_sorted: bool = _option(False, "S is stored in key order")
    clustered: bool = _option(False, "the index is clustered: the inner input is in key order")
    fudge: float = _option(1.0, "frames of hash table per page of rows", 1, 100)
    kept_frames: int | None = _option(None, "frames kept back from the table or block", 1)
    run_pages: int | None = _option(None, "pages in a first sorted run [M]", 1)
    fan_in: int | None = _option(None, "runs merged at once [all that memory allows]", 2)
    buffer_pages: int = _option(1, "pages per input, partition or run buffer", 1)
    estimated_pages: int | None = _option(None, "hybrid: plan for a build side of this size", 1)
    memory_schedule: Annotated[CommaList[str], Field(max_length=20)] | None = _option(
        None, "adaptive: PERCENT:M,… changes the memory once that share of the rows is read"
    )
    arrivals: Annotated[CommaList[Positive], Field(max_length=100)] = _option(
        (1, 1), "symmetric: rows that R sends, then S, and so on, over and over [1,1]"
    )
    workers: int = _option(4, "parallel: how many workers", 1, MAX_WORKERS)
    exchange: Exchange = _option("repartition", "parallel: repartition, broadcast or shared")
    spread_hot_keys: bool = _option(False, "parallel: deal a hot key's rows out to all workers")
    aggregate: Annotated[CommaList[str], Field(min_length=1, max_length=20)] = _option(
        ("count",), "group-by: any of count, count(C), sum(C), min(C), max(C) and avg(C)"
    )

    def __init__(self, /, **options: Any) -> None:
        given = {key.replace("-", "_"): v for key, v in options.items() if v is not None}
        if not any(given.get(name) not in (None, ()) for name in ("inputs", "example", *_SIZES)):
            given["example"] = DEFAULT_EXAMPLE
        example = ALL_EXAMPLES.get(str(given.get("example")))
        defaults = example.settings if example else {}
        super().__init__(**{**defaults, **given})
        self.__pydantic_fields_set__.intersection_update(given)

    @property
    def operator(self) -> Operator | None:
        return OPERATORS.get(self.algorithm)

    @property
    def definition(self) -> Algorithm:
        return self.operator or ALGORITHMS[self.algorithm]

    @property
    def input_count(self) -> int:
        return self.operator.inputs if self.operator else 2

    @property
    def has_key(self) -> bool:
        if self.on == NO_KEY:
            return any(NO_KEY in table.frame for table in self.inputs)
        return not (self.inputs and self.on is None and self.where)

    def frames(self, memory: int | None = None) -> Budget:
        frames = budget(self.book, self.algorithm, memory or self.memory, **self.course_rules())
        return replace(frames, fan_out=min(frames.fan_out, MAX_PARTITIONS))

    def memory_changes(self) -> list[tuple[int, int]]:
        """The schedule, as percentages and frames."""
        steps = (step.split(":") for step in self.memory_schedule or ())
        return [(int(percent), int(memory)) for percent, memory in steps]

    def course_rules(self) -> dict[str, Any]:
        """The options that change both the run and its formula."""
        names = ("kept_frames", "buffer_pages", "fudge", "partitions")
        rules = {name: getattr(self, name) for name in names}
        if self.algorithm == "hybrid" and not self.partitions and self.hash not in HASH_NAMES:
            # Hybrid would choose its own number of partitions, and fold a typed `k % 3` into it.
            typed = parse_levels(self.hash)[0].modulus or 0
            rules["partitions"] = typed if 2 <= typed < self.memory // self.buffer_pages else None
        return rules

    def page_sizes(self, rows: int) -> tuple[int, int]:
        """Rows per page of R and S. By default small tables get pages small enough to see into."""
        sizes = self.rows_per_page or (2 if rows <= 40 else 10 if rows <= 2000 else 100,)
        if self.rows_per_page is None and (self.r_pages or self.s_pages):
            pages = max(self.r_pages or 0, self.s_pages or 0)
            sizes = (2 if pages <= 20 else 10 if pages <= 200 else 100,)
        return sizes[0], sizes[-1]

    def generated_rows(self) -> tuple[int, int] | None:
        """The rows to generate for R and S, or None if the tables are given."""
        if all(getattr(self, name) is None for name in _SIZES):
            return None
        r_size, s_size = self.page_sizes(0)
        r = self.r_rows if self.r_pages is None else self.r_pages * r_size
        s = self.s_rows if self.s_pages is None else self.s_pages * s_size
        if s is None and self.input_count == 1 and r is not None:
            s = r // 4  # S is not used, but R's keys are drawn from as many as it has rows
        if r is None or s is None:
            raise ValueError("Generated data needs both sizes: give r-pages and s-pages.")
        return r, s

    def third_rows(self) -> int:
        """The rows to generate for T, which has S's page size."""
        rows = self.generated_rows() or (0, 0)
        return rows[1] if self.t_pages is None else self.t_pages * self.page_sizes(max(rows))[1]

    @field_validator("algorithm", "example")
    @classmethod
    def _known(cls, name: str, field: Any) -> str:
        known = ALGORITHMS | OPERATORS if field.field_name == "algorithm" else ALL_EXAMPLES
        if name not in known:
            raise ValueError(
                f"There is no {field.field_name} {name[:40]!r}. Choose from: {', '.join(known)}."
            )
        return name

    @field_validator("hash")
    @classmethod
    def _parses(cls, text: str) -> str:
        if text.strip().lower() in HASH_NAMES:
            return text.strip().lower()
        parse_levels(text)
        return text

    @field_validator("memory_schedule")
    @classmethod
    def _is_schedule(cls, steps: tuple[str, ...]) -> tuple[str, ...]:
        earlier = -1
        for step in steps:
            found = re.fullmatch(r"([0-9]{1,2}) *: *([0-9]{1,6})", step)
            if not (found and int(found[1]) > earlier and 0 < int(found[2]) <= MAX_MEMORY):
                raise ValueError(
                    f"memory-schedule cannot have {step[:40]!r}. Give rising percentages below "
                    f"100, each with 1 to {MAX_MEMORY:,} frames, such as 30:6,70:12."
                )
            earlier = int(found[1])
        return steps

    @field_validator("arrivals")
    @classmethod
    def _in_pairs(cls, bursts: tuple[int, ...]) -> tuple[int, ...]:
        if not bursts or len(bursts) % 2:
            raise ValueError("arrivals takes pairs of numbers: 3,1 is three rows of R to one of S.")
        return bursts

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        self._check_data()
        frames = self.frames()
        algorithm = self.definition
        if self.operator and (self.how != "inner" or self.where):
            raise ValueError(f"how and where are for joins of two tables, not {algorithm.name}.")
        if algorithm.needs_key and not self.has_key:
            raise ValueError(
                f"{algorithm.title} needs an equality to join on: {algorithm.needs_key}. "
                "Give a key, or use the tuple-, page- or block-nested-loop."
            )
        if (self.run_pages or 0) > self.memory or (self.fan_in or 0) > frames.fan_in:
            raise ValueError(
                f"{self.memory:,} frames can sort {self.memory:,} pages and merge "
                f"{frames.fan_in:,} runs at a time. Keep run-pages and fan-in within that."
            )
        if self.first_pass_partitions and len(self.first_pass_partitions) > frames.fan_out:
            raise ValueError(
                f"{self.memory} frames can fill only {frames.fan_out} partitions at a time. "
                "Give fewer first-pass-partitions, or more memory."
            )
        return self

    def _check_data(self) -> None:
        rows = self.generated_rows()
        fixed = self.example is not None and ALL_EXAMPLES[self.example].data is not None
        if (self.inputs and (self.example or rows)) or (fixed and rows):
            raise ValueError("Give one source of data: two tables, an example, or sizes.")
        tables = len(self.inputs or (self.example and ALL_EXAMPLES[self.example].data) or ())
        if tables and tables not in (self.input_count, max(self.input_count, 2)):
            wanted = ("one table", "two tables", "three tables")[self.input_count - 1]
            name = self.operator.title if self.operator else "A join"
            raise ValueError(f"{name} takes {wanted}, not {tables}.")
        if rows and (most := max(*rows, self.third_rows())) > MAX_ROWS:
            raise ValueError(
                f"That is {most:,} rows in one table, and the limit is {MAX_ROWS:,}. "
                "Use fewer pages or fewer rows per page; the Cost page takes any size."
            )
        if not rows and (self.skew or self.hot_share or self.match_share < 1 or self.key_step > 1):
            raise ValueError(
                "skew, hot-share, match-share and key-step shape generated data. "
                "Use them with r-pages and s-pages, or with the textbook example."
            )

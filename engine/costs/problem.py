"""A cost problem, as a course sets it."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from engine.common.options import CommaList, Options, option_name
from engine.costs.books import BookName
from engine.costs.budget import Exchange
from engine.costs.quantities import LARGEST, Amount, Bytes, Count, Share, Size, read_number

Source = Literal["stored", "scattered", "materialized", "pipelined"]
PartitionSizes = Annotated[
    CommaList[Annotated[int, Field(ge=0, le=LARGEST)]], Field(min_length=2, max_length=1000)
]


def _optional(description: str) -> Any:
    return Field(None, description=description)


class Problem(Options):
    """R is the left input and S the right, whichever builds."""

    book: BookName = Field(default="ramakrishnan", description="whose formulas to use")
    algorithm: str = Field(default="grace", description="the algorithm to price")
    r_pages: Size | None = _optional("pages of R; or a size such as '40000 rows' or '4 GB'")
    s_pages: Size | None = _optional("pages of S; or a size such as '40000 rows' or '4 GB'")
    t_pages: Size | None = _optional("three-way: pages of T")
    memory: Count | None = _optional("frames, of one page each; or a size such as '816 KB'")
    build: Literal["smaller", "left", "right", "cheaper"] = Field(
        default="smaller",
        description="the build side or outer loop: smaller, left, right or cheaper",
    )

    r_rows: Size | None = _optional("rows of R")
    s_rows: Size | None = _optional("rows of S")
    r_rows_per_page: Count | None = _optional("rows on a full page of R")
    s_rows_per_page: Count | None = _optional("rows on a full page of S")
    r_row_bytes: Bytes | None = _optional("bytes in a row of R")
    s_row_bytes: Bytes | None = _optional("bytes in a row of S")
    r_bytes: Bytes | None = _optional("bytes in all of R; KB is 1,024")
    s_bytes: Bytes | None = _optional("bytes in all of S")
    memory_bytes: Bytes | None = _optional("bytes of memory")
    page_bytes: Bytes | None = _optional("bytes in a page")
    header_bytes: Size = Field(default=0, description="bytes of a page that hold no rows")
    fill: Share = Field(default=1, description="how full the pages are, such as 80%")

    r_selectivity: Share = Field(
        default=1, description="share of R's rows kept by a selection: 1/100"
    )
    s_selectivity: Share = Field(default=1, description="share of S's rows kept by a selection")
    r_projection: Share = Field(
        default=1, description="share of the width of R's rows that is kept"
    )
    s_projection: Share = Field(
        default=1, description="share of the width of S's rows that is kept"
    )
    r_input: Source = Field(
        default="stored",
        description="stored: scanned, selecting on the fly; scattered: an I/O for each row; "
        "materialized: selected into a file first; pipelined: handed over by another operator",
    )
    s_input: Source = Field(default="stored", description="the same for S")
    r_sorted: bool = Field(default=False, description="R is already sorted on the key")
    s_sorted: bool = Field(default=False, description="S is already sorted on the key")

    probe_cost: Amount | None = _optional("I/Os for one index probe, data pages included")
    index_levels: Amount | None = _optional("index pages read by a probe, such as 3 or 1.2")
    matches: Amount | None = _optional("inner rows that match one outer row")
    clustered: bool = Field(
        default=False, description="rows with one key lie together in the inner input"
    )

    r_distinct: Count | None = _optional("distinct keys in R")
    s_distinct: Count | None = _optional("distinct keys in S")
    join_selectivity: Share | None = _optional("share of all pairs of rows that join: 1/125")
    result_rows: Size | None = _optional("rows of the result")
    result_rows_per_page: Count | None = _optional("rows on a page of the result")
    result_pages: Size | None = _optional(
        "pages of the result; or '4000 rows'; or a join selectivity, such as 1/125"
    )
    write_result: bool | None = _optional("count writing the result, whatever the book does")

    read_ms: Amount | None = _optional("milliseconds to read a page")
    write_ms: Amount | None = _optional("milliseconds to write a page, if not the same")
    seek_ms: Amount | None = _optional("milliseconds for a seek")
    buffer_pages: Count = Field(default=1, description="pages per input, partition or run buffer")

    partitions: Count | None = _optional("partitions made by each pass")
    first_pass_partitions: PartitionSizes | None = _optional(
        "pages in each of R's first partitions, or their proportions: 10,20,20,50"
    )
    s_first_pass_partitions: PartitionSizes | None = _optional(
        "the same for S; otherwise they are in proportion to R's"
    )
    fudge: Annotated[Amount, Field(ge=1, le=100)] = Field(
        default=1,
        description="frames of hash table per page of rows; for a load factor of 0.8, 1/0.8",
    )
    load_factor: Annotated[Share, Field(ge=0.01)] | None = _optional(
        "how full a hash table may be: 1 / fudge"
    )
    kept_frames: Count | None = _optional(
        "frames kept back from a block or hash table: the 2 in M − 2"
    )
    run_pages: Count | None = _optional("pages in a first sorted run, if not M")
    fan_in: Annotated[Count, Field(ge=2)] | None = _optional("runs merged at once, if not M − 1")
    workers: Count = Field(default=4, description="parallel: how many workers")
    exchange: Exchange = Field(
        default="repartition", description="parallel: repartition, broadcast or shared"
    )
    rounding: Literal["book", "up", "none"] = Field(
        default="book",
        description="book; up: every partition to whole pages; none: unrounded estimates",
    )

    @model_validator(mode="before")
    @classmethod
    def _read_units(cls, options: dict[str, Any]) -> dict[str, Any]:
        """A size typed with its unit goes to the option for that unit."""
        for name in ("r_pages", "s_pages", "result_pages", "memory"):
            if not isinstance(options.get(name), str):
                continue
            stem, text = name.removesuffix("_pages"), options[name].strip().lower()
            number, _, unit = text.rpartition(" ")
            if unit in ("pages", "blocks", "frames", "buffers"):
                options[name] = number
            elif unit in ("rows", "tuples", "records") and name != "memory":
                _move(options, name, f"{stem}_rows", number)
            elif stem == "result":
                if _is_share(text):
                    _move(options, name, "join_selectivity", text)
            elif text[:1].isdigit() and text.endswith(("b", "bytes")):
                _move(options, name, f"{stem}_bytes", text)
        return options

    @property
    def hash_fudge(self) -> float:
        return self.fudge / (self.load_factor or 1)


def _is_share(text: str) -> bool:
    try:
        return 0 < float(str(read_number(text))) < 1
    except ValueError:
        return False


def _move(options: dict[str, Any], source: str, target: str, value: str) -> None:
    if target in options:
        raise ValueError(f"{option_name(target)} is given twice: as {option_name(source)} too.")
    del options[source]
    options[target] = value

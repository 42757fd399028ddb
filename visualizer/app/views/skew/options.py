"""What Skew's address holds beside a scenario."""

from typing import Any, Literal

from pydantic import Field

from engine.common.options import Options

MAX_KEYS, MAX_BUCKETS = 20_000, 1_024
# Even keys would need one split here. These need a second, and a fallback.
OPENING = {
    "r_pages": 200,
    "s_pages": 240,
    "rows_per_page": 20,
    "memory": 20,
    "skew": 1.0,
    "skewed": "both",
    "role_reversal": False,
}


class SkewOptions(Options):
    view: Literal["partitions", "splits", "cost", "hashes", "cure", "reuse", "remedies"] = (
        "partitions"
    )
    along: Literal["skew", "hot_share"] = "skew"
    # For the hash functions' own table.
    pattern: Literal["buckets", "consecutive", "even", "tens", "thousands"] = "buckets"
    table_keys: int = Field(512, ge=1, le=MAX_KEYS)
    table_buckets: int = Field(64, ge=2, le=MAX_BUCKETS)

    @property
    def key_step(self) -> int:
        steps = {"consecutive": 1, "even": 2, "tens": 10, "thousands": 1000}
        return steps.get(self.pattern, self.table_buckets)


def opening(options: SkewOptions) -> dict[str, Any]:
    return OPENING

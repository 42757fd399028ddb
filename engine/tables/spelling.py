"""One spelling for each number and each time, so that equal values become equal texts.

Arrow matches these patterns with RE2, whose time is linear in the length of the text.
"""

from decimal import MAX_PREC, Context, Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Mask
from engine.tables.cells import MOST_ZEROS, TEXT, number_text

# An exponent needs its sign, as programs write it: 12E3 is more often a code than a number.
NUMBER = r"^-?((0|[1-9]\d*)(\.\d+)?|\.\d+)([eE][+-]\d{1,3})?$"
# Where the user has said that numbers are meant, 007, +5 and 12E3 are numbers too.
LOOSE_NUMBER = r"^[-+]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d{1,3})?$"
# What a person reads as a number all the same: 007, +5, 1,200.50, 3.000,00 €, 45%, (12).
FORMATTED_NUMBER = "^[-+−($€£¥ ]*[0-9]+([,.' \xa0\u202f][0-9]{3})*([.,][0-9]+)?[ \xa0%$€£¥)]*$"
TRAILING_ZEROS = (r"\.0*$|(\.\d*[1-9])0+$", r"\1")  # a pattern and its replacement

_DAY, _CLOCK = r"\d{4}-\d\d-\d\d", r"[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
_ZONE = r" ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?)"
# A time of day or a duration: 9:00, 2:30 PM, 26:00:00, or "1 day, 2:00:00" as Python writes it.
HOURS = (
    r"^(?:(?P<days>\d{1,4}) days?,? )?(?P<hours>\d{1,5})"
    r"(?P<rest>:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?)(?: ?(?P<half>[AaPp])[Mm])?$"
)
TIME = f"^{_DAY}(?:{_CLOCK}(?:{_ZONE})?)?$|{HOURS}"
ZONED_TIME = f"^{_DAY}{_CLOCK}{_ZONE}$"

_EXACT = Context(prec=MAX_PREC)


def matching(texts: pa.Array, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(texts, pattern))


def first_mismatch(texts: pa.Array, pattern: str) -> str | None:
    for part in (texts[:16], texts):  # ordinary text gives itself away at once
        at = pc.index(pc.match_substring_regex(part, pattern), False).as_py()
        if at >= 0:
            return str(part[at].as_py())
    return None


def replaced(texts: pa.Array, *rules: tuple[str, str]) -> pa.Array:
    for pattern, replacement in rules:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def shortest_numbers(texts: pa.Array, is_number: Mask) -> pa.Array:
    """2.50 becomes 2.5, and 1.2e+04 becomes 12000. Other texts stay as they are."""
    unusual = is_number & ~matching(texts, r"^-?([1-9]\d*\.?\d*)?[1-9]$")
    numbers = texts.filter(unusual)
    far = matching(numbers, f"[eE]|0{{{MOST_ZEROS}}}")
    exact = [number_text(_EXACT.normalize(Decimal(n))) for n in numbers.filter(far).to_pylist()]
    numbers = pc.replace_with_mask(numbers, far, pa.array(exact, TEXT))
    leading = r"^(?:\+|(-))?0*(\d)", r"\1\2"
    numbers = replaced(numbers, (r"^([-+]?)\.", r"\10."), leading, TRAILING_ZEROS, ("^-0$", "0"))
    return pc.replace_with_mask(texts, unusual, numbers)


def shortest_times(texts: pa.Array, is_time: Mask) -> pa.Array:
    """Each time as 2024-01-31 09:30:00, in UTC if it has a zone, and midnight as its date.

    With no date it is 09:30:00.
    """
    undated = is_time & matching(texts, HOURS)
    texts = pc.replace_with_mask(texts, undated, _in_hours(texts.filter(undated)))
    unusual = is_time & ~undated & ~matching(texts, rf"^{_DAY}( \d\d:\d\d:\d[1-9])?$")
    times = replaced(texts.filter(unusual), (r" ?(Z|UTC|[+-]00(:?00)?)$", ""))
    times = pc.if_else(
        pc.starts_with(pc.utf8_slice_codeunits(times, 16, 17), ":"),
        times,
        pc.utf8_replace_slice(times, 16, 16, ":00"),
    )
    zoned = matching(times, ZONED_TIME)
    times = pc.replace_with_mask(times, zoned, _in_utc(times.filter(zoned)))
    times = replaced(pc.utf8_replace_slice(times, 10, 11, " "), TRAILING_ZEROS, (" 00:00:00$", ""))
    return pc.replace_with_mask(texts, unusual, times)


def _in_hours(times: pa.Array) -> pa.Array:
    *counts, rest, half = pc.extract_regex(times, HOURS).flatten()
    days, hours = (pc.utf8_lpad(count, 1, "0").cast(pa.int64()).to_numpy() for count in counts)
    hours = np.where(matching(half, "."), hours % 12 + 12 * matching(half, "[Pp]"), hours)
    start = pc.utf8_lpad(pa.array(24 * days + hours).cast(TEXT), 2, "0")
    rest = replaced(rest, (r"^:\d\d$", r"\0:00"), TRAILING_ZEROS)
    return pc.binary_join_element_wise(start, rest, pa.scalar("", TEXT))


def _in_utc(times: pa.Array) -> pa.Array:
    """The fraction of a second is kept as text, since it may have more digits than a clock."""
    parts = pc.extract_regex(times, r"^(?P<second>.{19})(?P<fraction>[.\d]*) ?(?P<zone>.*)$")
    second, fraction, zone = parts.flatten()
    nothing = pa.scalar("", TEXT)
    local = pc.binary_join_element_wise(second, zone, nothing).to_pandas()
    utc = pd.to_datetime(local, format="ISO8601", utc=True, errors="coerce")
    second = pa.array(utc).cast(pa.timestamp("s")).cast(TEXT)
    # A day that no calendar has, such as 30 February, stays as it is.
    return pc.coalesce(pc.binary_join_element_wise(second, fraction, nothing), times)

"""What a key means, decided once: from here on the engine compares small integer codes.

Keys compare as exact numbers when every key on both sides is a number with no padding zeros.
Otherwise they compare as text, in Unicode's composed form. NULL matches nothing.
"""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from engine.common.arrays import Mask
from engine.tables.cells import TEXT, as_arrow, as_text
from engine.tables.key_values import Bits, Decimals, Integers, Ints, Texts, Tuples, Values, WithNull

KeyType = Literal["auto", "text", "number", "time"]

# An exponent needs its sign, as programs write it: 12E3 is more often a code than a number.
NUMBER = r"^-?((0|[1-9]\d*)(\.\d+)?|\.\d+)([eE][+-]\d{1,3})?$"
# What a person reads as a number all the same: 007, +5, 1,200.50, 3.000,00 €, 45%, (12).
FORMATTED_NUMBER = "^[-+−($€£¥ ]*[0-9]+([,.' \xa0\u202f][0-9]{3})*([.,][0-9]+)?[ \xa0%$€£¥)]*$"
TRAILING_ZEROS = (r"\.0+$|(\.\d*[1-9])0+$", r"\1")  # a pattern and its replacement
_SHORT_INTEGER = r"^-?(0|[1-9]\d{0,17})$"
_AS_WHOLE_NUMBERS = "whole numbers"


class Keys:
    """Both sides' keys as codes. Equal keys have equal codes, and NULL is -1.

    `ranks`, `numbers` and `fingerprints` are indexed by code. Some codes may be unused.
    """

    def __init__(self, codes: tuple[Ints, ...], values: Values, readings: Sequence[str]) -> None:
        self.codes = codes
        self.distinct = len(values)
        self.whole = values.whole  # whether `numbers[code]` is the key itself
        self.readings = tuple(readings)
        self._values = values

    @cached_property
    def ranks(self) -> Ints:
        """Positions in key order."""
        return self._values.ranks()

    @cached_property
    def numbers(self) -> NDArray[Any]:
        """The k of `k mod n`: a whole number itself, or else the sum of the code points."""
        return self._values.numbers()

    @cached_property
    def fingerprints(self) -> Bits:
        """64 bits that depend on the key's value alone, on any machine."""
        return self._values.fingerprints()

    def label(self, code: int) -> str:
        return "NULL" if code < 0 else self._values.label(int(code))


class _Column(NamedTuple):
    codes: Ints  # the left rows, then the right
    values: Values
    reading: str


def encode_keys(
    frames: Sequence[pd.DataFrame], columns: Sequence[tuple[str, ...]], nulls_group: bool = False
) -> Keys:
    """Each of `columns` has a name in every frame. With `nulls_group`, NULL gets a code too."""
    encoded = [
        _encode([as_arrow(frame[name]) for frame, name in zip(frames, names, strict=True)])
        for names in columns
    ]
    if nulls_group:
        encoded = [
            _Column(np.where(codes < 0, len(values), codes), WithNull(values), reading)
            for codes, values, reading in encoded
        ]
    codes, values = encoded[0][:2] if len(encoded) == 1 else _combine(encoded)
    readings = [
        f"{' = '.join(dict.fromkeys(names))} is compared as {column.reading}."
        for names, column in zip(columns, encoded, strict=True)
    ]
    ends = np.cumsum([len(frame) for frame in frames[:-1]], dtype=np.int64)
    return Keys(tuple(np.split(codes, ends)), values, readings)


def _encode(sides: list[pa.Array]) -> _Column:
    integers = [_as_int64(side) for side in sides]
    if all(side is not None for side in integers):
        return _encode_integers(pa.concat_arrays(integers))
    codes, texts = _factorize(pa.concat_arrays([as_text(side) for side in sides]))
    for side in sides:
        if side.type == TEXT and (odd := first_mismatch(side, NUMBER)) is not None:
            if not pc.all(pc.string_is_ascii(texts)).as_py():
                codes, texts = _merge(codes, pc.utf8_normalize(texts, "NFC"))
            padded = odd.removeprefix("-").replace(".", "", 1).isdecimal() and "0" in odd[:2]
            why = "has a leading zero" if padded else "is not a plain number"
            return _Column(codes, Texts(texts), f"text, because {odd[:40]!r} {why}")
    codes, texts = _merge(codes, _shortest_spelling(texts))
    numbers = Decimals(texts)
    reading = _AS_WHOLE_NUMBERS if numbers.whole else "exact numbers"
    return _Column(codes, numbers, f"{reading}, so 1 matches 1.0")


def _as_int64(side: pa.Array) -> pa.Array | None:
    if side.type == TEXT and first_mismatch(side, _SHORT_INTEGER) is not None:
        return None
    if pa.types.is_floating(side.type) and (pc.max(side).as_py() or 0) >= 2**63:
        return None  # on some processors the cast below takes 2^63 for the largest int64
    try:
        return side.cast(pa.int64())  # refuses a fraction, and anything out of range
    except pa.ArrowInvalid:
        return None


def _encode_integers(keys: pa.Array) -> _Column:
    present = keys.drop_null().to_numpy()
    low, high = (int(present.min()), int(present.max())) if len(present) else (0, -1)
    if high - low >= 2 * len(present):
        codes, values = _factorize_integers(present)
    else:  # in a dense range a key's distance from the lowest is its code, with no hashing
        codes, values = present - low, np.arange(high - low + 1) + low
    if keys.null_count:
        codes = _among_nulls(codes, np.asarray(keys.is_valid()))
    return _Column(codes, Integers(values), _AS_WHOLE_NUMBERS)


def first_mismatch(texts: pa.Array, pattern: str) -> str | None:
    for part in (texts[:16], texts):  # ordinary text gives itself away at once
        at = pc.index(pc.match_substring_regex(part, pattern), False).as_py()
        if at >= 0:
            return str(part[at].as_py())
    return None


def _shortest_spelling(numbers: pa.Array) -> pa.Array:
    scientific = pc.match_substring(numbers, "e", ignore_case=True)
    written_out = [format(Decimal(text), "f") for text in numbers.filter(scientific).to_pylist()]
    numbers = pc.replace_with_mask(numbers, scientific, pa.array(written_out, TEXT))
    for pattern, shorter in (
        (r"^(-?)\.", r"\10."),
        TRAILING_ZEROS,
        ("^-0$", "0"),
    ):
        numbers = pc.replace_substring_regex(numbers, pattern, shorter)
    return numbers


def _factorize(keys: pa.Array) -> tuple[Ints, pa.Array]:
    encoded = keys.dictionary_encode()
    return encoded.indices.fill_null(-1).to_numpy().astype(np.int64), encoded.dictionary


def _factorize_integers(keys: Ints) -> tuple[Ints, Ints]:
    """Twice as quick as Arrow, whose table starts small. In a join most keys come twice or more."""
    codes, values = pd.factorize(keys, size_hint=len(keys) // 2)
    return codes, values


def _among_nulls(codes: Ints, present: Mask) -> Ints:
    spread = np.full(len(present), -1)
    spread[present] = codes
    return spread


def _merge(codes: Ints, respelled: pa.Array) -> tuple[Ints, pa.Array]:
    """Give one code to values that are now spelled alike."""
    new_codes, texts = _factorize(respelled)
    return np.append(new_codes, -1)[codes], texts


def _combine(columns: Sequence[_Column]) -> tuple[Ints, Values]:
    """Take in one column at a time, as one more digit of a number, and code those numbers."""
    present = np.logical_and.reduce([column.codes >= 0 for column in columns])
    rows = slice(None) if present.all() else present
    codes, parts = columns[0].codes[rows], [np.arange(len(columns[0].values))]
    for column in columns[1:]:
        base = len(column.values)
        codes, numbers = _factorize_integers(codes * base + column.codes[rows])
        earlier, digits = np.divmod(numbers, base)
        parts = [*(part[earlier] for part in parts), digits]
    values = Tuples([(column.values, part) for column, part in zip(columns, parts, strict=True)])
    return codes if len(codes) == len(present) else _among_nulls(codes, present), values

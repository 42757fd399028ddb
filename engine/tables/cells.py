"""The one spelling of a cell of any type as text. Nothing is rounded, and NULL stays NULL."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.errors import JoinlabError

TEXT = pa.large_string()
MOST_ZEROS = 30  # that are written out in place of an exponent
_LAST_DENSE_FLOAT = 2**24  # up to here even a float32 holds every whole number


def as_arrow(column: "pd.Series[Any]") -> pa.Array:
    """A column as integers, floats or text, whichever holds it exactly."""
    try:
        return _as_arrow(column)
    except UnicodeEncodeError as error:
        raise JoinlabError(
            f"Column {column.name!r} holds {error.object[:40]!r}, which is not valid Unicode. "
            "Read its file again in the right encoding."
        ) from None


def as_text(values: pa.Array) -> pa.Array:
    """What `as_arrow` returned, as text."""
    if not pa.types.is_floating(values.type):
        return values.cast(TEXT)
    text = pc.add(values, pa.scalar(0, values.type)).cast(TEXT)  # adding 0 turns -0.0 into 0.0
    unusual = pc.or_(pc.match_substring(text, "e"), pc.greater(pc.abs(values), _LAST_DENSE_FLOAT))
    unusual = unusual.fill_null(False)
    spelled = [cell_text(value) for value in values.filter(unusual).to_numpy()]
    return pc.replace_with_mask(text, unusual, pa.array(spelled, TEXT))


def column_text(column: "pd.Series[Any]") -> pa.Array:
    return as_text(as_arrow(column))


def holds_strings(column: "pd.Series[Any]") -> bool:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return holds_strings(column.cat.categories.to_series())
    if isinstance(column.dtype, pd.ArrowDtype):
        return column.dtype.type is str
    return pd.api.types.infer_dtype(column) == "string"


def cell_text(value: Any) -> str | None:
    if isinstance(value, str):
        return value
    if value.is_nan() if isinstance(value, Decimal) else pd.isna(value) is True:
        return None
    if isinstance(value, float | np.floating):
        # A whole float is its exact value; any other is the shortest decimal that names it.
        if value.is_integer() and abs(float(value)) < 10**MOST_ZEROS:
            return str(int(value))
        return number_text(Decimal(str(value))) if np.isfinite(value) else str(value)
    if isinstance(value, int | Decimal) and not isinstance(value, bool):
        return number_text(Decimal(value))  # str() refuses an int past 4,300 digits
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    if isinstance(value, datetime):
        moment = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
        text = moment.isoformat(" ")
        text = text.rstrip("0") if "." in text else text
        return f"{text}Z" if value.tzinfo else text
    return str(pd.Timedelta(value) if isinstance(value, timedelta) else value)


def number_text(number: Decimal) -> str:
    """Written out, 7e+999 would take a thousand digits, so such a number keeps its exponent."""
    exponent = number.as_tuple().exponent
    far = isinstance(exponent, int) and max(exponent, -number.adjusted()) > MOST_ZEROS
    return format(number, "e" if far else "f")


def joined_bytes(texts: pa.Array) -> bytes:
    """Texts with no NULL among them, end to end in UTF-8."""
    whole = pa.LargeListArray.from_arrays([0, len(texts)], texts)
    return bytes(pc.binary_join(whole, pa.scalar("", TEXT))[0].as_buffer())


def _as_arrow(column: "pd.Series[Any]") -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return _as_arrow(column.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
        return _cell_by_cell(column)  # Arrow would coerce a mixture to one type
    try:
        values = pa.array(column, from_pandas=True)
    except (pa.ArrowException, TypeError):
        return _cell_by_cell(column)
    if isinstance(values, pa.ChunkedArray):
        values = values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    kind = values.type
    if pa.types.is_integer(kind):
        return values
    if kind in (pa.float32(), pa.float64()):
        return pc.if_else(pc.is_nan(values), None, values)
    if pa.types.is_timestamp(kind):
        return _timestamps(values)
    if kind in (pa.string(), TEXT, pa.null(), pa.date32()):
        return values.cast(TEXT)
    return _cell_by_cell(column)


def _cell_by_cell(column: "pd.Series[Any]") -> pa.Array:
    return pa.array([cell_text(value) for value in column.tolist()], TEXT)


def _timestamps(values: pa.Array) -> pa.Array:
    """The same moment reads the same in any unit and zone."""
    if values.type.tz:
        values = values.cast(pa.timestamp(values.type.unit, "UTC"))
    return pc.replace_substring_regex(values.cast(TEXT), r"(?:\.0+|(\.\d*[1-9])0*)(Z?)$", r"\1\2")

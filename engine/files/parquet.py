"""Parquet, whose columns keep their types."""

from json import JSONDecodeError

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from engine.common.errors import JoinlabError
from engine.files.content import check_bytes
from engine.files.grid import Loaded
from engine.tables.table import Table, check_names, check_size


def read_parquet(data: bytes, name: str, source: str) -> Loaded:
    unpacked = f"{source}, unpacked,"
    pa.array(pd.PeriodIndex([], freq="D"))  # makes pandas teach Arrow its periods and intervals
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about, schema = file.metadata, file.schema_arrow
        check_size(source, about.num_rows, len(schema))
        check_names(source, schema.names)
        groups = map(about.row_group, range(about.num_row_groups))
        check_bytes(unpacked, sum(group.total_byte_size for group in groups))
        # A repeated value is stored once, so the true size shows only as the rows are read.
        batches, size = [], 0
        for batch in file.iter_batches(batch_size=2_048, use_threads=False):
            batches.append(batch)
            check_bytes(unpacked, size := size + batch.get_total_buffer_size())
        names = [column for column in schema.names if not column.startswith("__index_level_")]
        columns = pa.Table.from_batches(batches, schema).select(names).combine_chunks()
        frame = columns.to_pandas(ignore_metadata=True, types_mapper=_exact_type)
        _restore_range_index(frame, schema)
    except (pa.ArrowException, OSError, UnicodeError, JSONDecodeError, KeyError):
        raise JoinlabError(f"{source} is a damaged Parquet file. Export it again.") from None
    return Loaded(Table(name, frame))


def _restore_range_index(frame: pd.DataFrame, schema: pa.Schema) -> None:
    """pandas saves an index that counts evenly, such as ids from 1, in the metadata alone."""
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and index["name"] is not None and index["name"] not in frame:
            labels = pd.RangeIndex(index["start"], index["stop"], index["step"])
            if len(labels) == len(frame):  # another program may have dropped rows since
                frame.insert(0, str(index["name"]), labels)


def _exact_type(kind: pa.DataType) -> object:
    """Left to itself, pandas turns integers into floats where one is NULL."""
    if pa.types.is_integer(kind):
        return pd.api.types.pandas_dtype(str(kind).replace("u", "U").replace("i", "I"))
    is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind)
    is_usual = is_text or pa.types.is_floating(kind) or pa.types.is_dictionary(kind)
    return None if is_usual or isinstance(kind, pa.ExtensionType) else pd.ArrowDtype(kind)

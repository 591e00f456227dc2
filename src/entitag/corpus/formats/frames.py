"""Parquet files, and the tables that a Python program holds."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from entitag.corpus.formats.interface import Format, Record, Source, object_records
from entitag.errors import InputError, import_extra

TABLE = "the table"  # what messages call data that has no file
ROWS_AT_ONCE = 2000


class Parquet(Format):
    """A Parquet file, with the names of its Hugging Face class labels."""

    name = "parquet"
    extensions = (".parquet", ".pq")

    def records(self, source: Source) -> Iterator[Record]:
        arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
        try:
            with parquet.ParquetFile(source.path) as file:
                rows = _arrow_rows(file.iter_batches(ROWS_AT_ONCE), file.schema_arrow)
                yield from object_records(source.path, "row", enumerate(rows, 1))
        except (arrow.ArrowException, OSError) as error:
            raise InputError(f"{source.path}: this Parquet file cannot be read ({error}).") from error


def frame_records(data: Any) -> Iterator[Record]:
    """The rows of a data frame, an Arrow table, a data set, or of dictionaries."""
    return object_records(TABLE, "row", enumerate(_rows(data), 1))


def _rows(data: Any) -> Iterable[Any]:
    package = type(data).__module__.partition(".")[0]
    if isinstance(data, Mapping):
        return _column_rows(data)
    if package == "datasets":
        return _with_label_names(data.with_format(None), data.features.to_dict() if data.features else {})
    if package == "polars" and hasattr(data, "lazy"):
        return data.lazy().collect().iter_rows(named=True)
    if hasattr(data, "npartitions"):  # Dask
        return (row for part in data.partitions for row in _rows(part.compute()))
    if hasattr(data, "notna") and hasattr(data, "columns"):  # pandas
        frame = data.reset_index() if data.index.name not in (None, *data.columns) else data
        return frame.astype(object).where(frame.notna(), None).to_dict("records")
    if hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype"):
        batches = import_extra("pyarrow", "parquet").RecordBatchReader.from_stream(data)
        return _arrow_rows(batches, batches.schema)
    if not isinstance(data, Iterable):
        raise InputError(f"Expected a path, a data frame or a list of dictionaries, but got {data!r}.")
    return data


def _column_rows(columns: Mapping[Any, Any]) -> Iterable[Any]:
    values = columns.values()
    if any(hasattr(column, "features") for column in values):
        raise InputError(f"This data set has the splits {list(columns)}. Pass one of them.")
    if any(isinstance(c, str) or not hasattr(c, "__len__") for c in values) or len({*map(len, values)}) > 1:
        raise InputError("A dictionary must hold columns: lists that are all of one length.")
    return (dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True))


def _arrow_rows(batches: Iterable[Any], schema: Any) -> Iterable[Any]:
    about = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    rows = (row for batch in batches for row in batch.to_pylist())
    return _with_label_names(rows, about.get("info", {}).get("features", {}))


def _with_label_names(rows: Iterable[Any], features: dict[str, Any]) -> Iterator[Any]:
    """Replace Hugging Face's `ClassLabel` numbers with their names, and drop -1, which means no label."""
    labelled = {column: names for column, feature in features.items() if (names := _label_names(feature))}
    for row in rows:
        for column, names in labelled.items():
            numbers = row[column] if isinstance(row[column], list) else [row[column]]
            if len(set(numbers)) == len(numbers):  # repeats mean a 0/1 vector, which is refused later
                row[column] = [names[number] for number in numbers if number is not None and number >= 0]
        yield row


def _label_names(feature: Any) -> list[str]:
    if isinstance(feature, list):
        return _label_names(feature[0])
    if feature.get("_type") == "ClassLabel":
        return feature["names"]
    return _label_names(feature["feature"]) if "feature" in feature else []

"""Parquet files, and the tables that a Python program holds."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any

from entitag.corpus.formats.interface import Edit, Format, Record, Source, object_records
from entitag.corpus.nested import with_cells
from entitag.errors import InputError, import_extra

TABLE = "the table"  # what messages call data that has no file
ROWS_AT_ONCE = 2000


class Parquet(Format):
    """A Parquet file, with the names of its Hugging Face class labels."""

    name = "parquet"
    extensions = (".parquet", ".pq")
    is_table = True

    def records(self, source: Source) -> Iterator[Record]:
        arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
        try:
            with parquet.ParquetFile(source.path) as file:
                rows = _arrow_rows(file.iter_batches(ROWS_AT_ONCE), file.schema_arrow)
                yield from object_records(source.path, "row", enumerate(rows, 1))
        except (arrow.ArrowException, OSError) as error:
            raise InputError(f"{source.path}: this Parquet file cannot be read ({error}).") from error

    def write(self, source: Source, edits: Sequence[Edit], file: IO[bytes]) -> None:
        arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
        with parquet.ParquetFile(source.path) as original:
            table, group = original.read(), original.metadata.row_group(0)
        by_position = {edit.record.number - 1: _changed_fields(edit) for edit in edits}
        rows = [(at, cells) for at in range(len(table)) for cells in by_position.get(at, [{}])]
        table = table.take([at for at, _ in rows])
        for name in dict.fromkeys(name for _, cells in rows for name in cells):
            changed = {at: cells[name] for at, (_, cells) in enumerate(rows) if name in cells}
            if name not in table.column_names:
                blank = type(next(iter(changed.values())))()
                column = _arrow_column([changed.get(at, blank) for at in range(len(table))], None)
                table = table.append_column(name, column)
                continue
            try:
                table = _with_values(table, name, changed)
            except (arrow.ArrowException, ValueError, TypeError) as error:
                raise InputError(
                    f"{source.path}: the column {name!r}, of the type {table[name].type}, cannot hold the "
                    f"new tags ({error}). Export to a .jsonl file."
                ) from error
        compression = group.column(0).compression.replace("UNCOMPRESSED", "NONE")
        parquet.write_table(
            table, file, compression=compression, row_group_size=max(group.num_rows, ROWS_AT_ONCE)
        )


def _changed_fields(edit: Edit) -> list[dict[str, Any]]:
    """The top-level fields that change in each of an edit's rows."""
    record, paths = edit.record, edit.record.nested or {}
    rows = ((cells, with_cells(record.cells, cells, record)) for cells in edit.rows)
    return [{(top := paths.get(name, [name])[0]): row[top] for name in cells} for cells, row in rows]


def _with_values(table: Any, name: str, changed: dict[int, Any]) -> Any:
    """An Arrow table with some new values in one column, which keeps its type and its class labels."""
    field, values = table.schema.field(name), table[name].to_pylist()
    labels = _label_names(_features(table.schema).get(name, {}))
    for at, cell in changed.items():
        values[at] = _class_numbers(cell, labels, hasattr(field.type, "value_field")) if labels else cell
    column = _arrow_column(values, field.type)
    return table.set_column(table.schema.get_field_index(name), field.with_type(column.type), column)


def _arrow_column(values: list[Any], kind: Any) -> Any:
    """An Arrow array. Without a type that says more than `null`, lists hold text."""
    arrow = import_extra("pyarrow", "parquet")
    if kind is None or arrow.null() in (kind, getattr(kind, "value_type", None)):
        kind = arrow.list_(arrow.string()) if any(isinstance(value, list) for value in values) else None
    return arrow.array(values, kind)


def _class_numbers(names: list[str], labels: list[str], is_list: bool) -> object:
    if unknown := [name for name in names if name not in labels]:
        raise ValueError(f"it has no class {unknown[0]!r}")
    if len(names) > 1 and not is_list:
        raise ValueError(f"it has one class for each row, and one row needs {names}")
    numbers = list(map(labels.index, names))
    return numbers if is_list else next(iter(numbers), -1)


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
    rows = (row for batch in batches for row in batch.to_pylist())
    return _with_label_names(rows, _features(schema))


def _features(schema: Any) -> dict[str, Any]:
    """What Hugging Face has recorded about each column."""
    about = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    return about.get("info", {}).get("features", {})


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

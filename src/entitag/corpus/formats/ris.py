"""RIS, in which reference managers export and import their references."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import IO, Any, NamedTuple

from entitag.corpus import limits
from entitag.corpus.cells import column_key
from entitag.corpus.formats.interface import Edit, Format, Record, Source, TagChange
from entitag.corpus.formats.splicing import line_parts, raw_lines, write_text
from entitag.corpus.formats.tag_spans import any_of, replaced, tag_spans, with_separator
from entitag.errors import InputError

START, END = "TY", "ER"
#: The fields that each column is read from: the first of them that a reference has.
COLUMNS = {"id": ["ID"], "title": ["TI", "T1"], "abstract": ["AB", "N2"], "author": ["AU", "A1"]}
_LABEL = re.compile(r"^(\w\w)\s\s[-–—]")  # a page or a word processor may have changed the spaces and dash


class Line(NamedTuple):
    """A line of a reference.

    Attributes:
        field: The two letters of its field, also where it continues an earlier line.
        label: What stands before its value, such as `KW  - `.
        ending: What stands after it, with the line break.
    """

    number: int
    field: str
    label: str
    value: str
    ending: str


class Ris(Format):
    """References with a title, an abstract and keywords. Any field is a column under its code, as in `N1`."""

    name = "ris"
    extensions = (".ris",)
    beyond_values = "other RIS fields"

    def recognises(self, source: Source) -> bool:
        if source.extension == ".txt":  # as EndNote names it
            return any(line.startswith(f"{START}  - ") for line in source.top[:1])
        return super().recognises(source)

    def records(self, source: Source) -> Iterator[Record]:
        tags_columns = source.named.get("tags_column") or ["keywords"]
        named = {name: [_field_named(name)] for names in source.named.values() for name in names}
        columns = COLUMNS | {name: own for name, own in named.items() if own != [""] and name not in COLUMNS}
        records = []
        for lines in _references(source.lines(), source):
            cells: dict[str, Any] = {name: _text(lines, fields) for name, fields in columns.items()}
            for column in filter(_field_named, tags_columns):
                cells[column] = [tag for line in _lines_of(lines, column) for tag in _tags_in(line, source)]
            records.append(Record(f"{source.path}, line {lines[0].number}", cells, number=lines[0].number))
        if not records:
            raise InputError(
                f"{source.path}: there is no line that begins a reference, as `TY  - JOUR` does."
            )
        # Many programs write no ID, or the same for two works of one author and year.
        has_ids = len({record.cells["id"] for record in records} - {""}) == len(records)
        for record in records:
            if not has_ids:
                record.cells["reference"] = record.cells.pop("id")
            yield record

    def write(self, source: Source, edits: Sequence[Edit], file: IO[bytes]) -> None:
        by_start, text = {edit.record.number: edit for edit in edits}, list(raw_lines(source))
        references = list(_references(text, source))
        gaps = {
            column: _usual_gap(references, column, source)
            for column in {change.column for edit in edits for change in edit.tags}
        }
        for lines in references:
            if edit := by_start.get(lines[0].number):
                first, last = lines[0].number, lines[-1].number
                for change in sorted(edit.tags, key=lambda change: change.old is not None):
                    if change.new and len(_spans(change.new.text, source)) != 1:
                        raise InputError(
                            f"{edit.record.place}: the tag {change.new.text!r} would be read back as "
                            "several. Rename it, or export to a .jsonl file."
                        )
                    lines = _changed(lines, change, gaps[change.column], source)
                rewritten = "".join(line.label + line.value + line.ending for line in lines)
                text[first - 1 : last] = [rewritten, *[""] * (last - first)]
        write_text(source, text, file)


def _references(text: Iterable[str], source: Source) -> Iterator[list[Line]]:
    """The lines of each reference. Those between two references, such as a provider's name, are left out."""
    from rispy import RisParser

    parse_line, lines, size = RisParser().parse_line, list[Line](), 0
    for number, line in enumerate(text, 1):
        limits.check_size(size := size + len(line), limits.CORPUS_BYTES, f"{source.path}: the file", "bytes")
        mark, content, _ = line_parts(line)
        field, value = parse_line(_LABEL.sub(r"\1  -", content))
        if field == START and lines:
            raise InputError(
                f"{source.path}, line {number}: a reference begins, but no `ER  -` ended the last."
            )
        if field == START or lines:
            at = len(mark) + (content.rindex(value) if value else len(content))
            lines.append(Line(number, field or lines[-1].field, line[:at], value, line[at + len(value) :]))
        if field == END and lines:
            yield lines
            lines = []
    if lines:
        raise InputError(
            f"{source.path}, line {lines[0].number}: no `ER  -` ends this reference. Is the file cut short?"
        )


def _field_named(column: str) -> str:
    """The code of the field that the user calls `N1` or `notes`, or nothing if there is none."""
    from rispy import TAG_KEY_MAPPING

    if len(column) == 2:
        return column.upper()
    return next(
        (code for code, name in TAG_KEY_MAPPING.items() if column_key(name) == column_key(column)), ""
    )


def _text(lines: list[Line], fields: Sequence[str]) -> str:
    texts = (" ".join(line.value for line in lines if line.field == field and line.value) for field in fields)
    return next(filter(None, texts), "")


def _lines_of(lines: list[Line], column: str) -> list[Line]:
    field = _field_named(column)
    return [line for line in lines if line.field == field and line.value]


def _spans(value: str, source: Source) -> list[tuple[int, int]]:
    return tag_spans(value, any_of(source.separators or [";"]))


def _tags_in(line: Line, source: Source) -> list[str]:
    return [line.value[start:end] for start, end in _spans(line.value, source)]


def _usual_gap(references: list[list[Line]], column: str, source: Source) -> str:
    """Return the text between two keywords if most references join them on one line, or else nothing."""
    own = [_lines_of(lines, column) for lines in references]
    joined = [lines[0].value for lines in own if len(lines) == 1 and len(_tags_in(lines[0], source)) > 1]
    if len(joined) <= sum(len(lines) > 1 for lines in own):
        return ""
    (_, end), (start, _) = _spans(joined[0], source)[:2]
    return joined[0][end:start]


def _changed(lines: list[Line], change: TagChange, gap: str, source: Source) -> list[Line]:
    """A reference's lines after one change."""
    field, new = _field_named(change.column), change.new.text if change.new else ""
    own = _lines_of(lines, change.column)
    if change.old is None and own and gap:
        return [line._replace(value=line.value + gap + new) if line is own[-1] else line for line in lines]
    if change.old is None:
        at = lines.index(own[-1]) + 1 if own else len(lines) - 1
        added = Line(0, field, f"{field}  - ", new, line_parts(lines[0].ending)[2])
        return [*lines[:at], added, *lines[at:]]
    changed = []
    for line in lines:
        if line.field != field or change.old not in _tags_in(line, source):
            changed.append(line)
            continue
        for index in reversed([n for n, tag in enumerate(_tags_in(line, source)) if tag == change.old]):
            spans = _spans(line.value, source)
            line = line._replace(
                value=replaced(line.value, spans[index] if new else with_separator(spans, index), new)
            )
        changed += [line] if _tags_in(line, source) else []
    # EndNote labels only the first of its keywords' lines, which may be gone.
    return [changed[0]] + [
        line._replace(label=f"{field}  - ")
        if line.field == field != before.field and not line.label.strip() and line.value
        else line
        for before, line in pairwise(changed)
    ]

"""An export changes what was decided, and nothing else: as a property of every format that is written.

Each test writes one collection twice with the same habits, with its tags before and after the decisions. The
export of the first must be the second.
"""

import gzip
import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from exports import FAUNA, URIS
from hypothesis import given, strategies as st
from openpyxl.worksheet.table import Table

from entitag import Collection, read_corpus

pytestmark = pytest.mark.filterwarnings("ignore:Tags that differ only in case")

NAMES = list(URIS)
ODD_CELLS = [
    "",
    "+44 (0)20",
    '="0000000019"',
    "a, b",
    " padded ",
    "'=1",
    "two\r\nlines",
    'a "b"',
    "å;ß|\t",
    "007",
]


class Entry(NamedTuple):
    text: str
    other: str
    tags: list[str]
    accepted: list[str]
    rejected: list[str]

    @property
    def decided(self):
        kept = [tag for tag in self.tags if tag not in self.rejected]
        return self._replace(tags=kept + [tag for tag in self.accepted if tag not in kept])


@st.composite
def collections(draw):
    """Some entries. The first has two tags that stay, and so shows how they are joined."""
    entries, some = (
        [Entry("An otter and a heron", "x", NAMES[:2], [], [])],
        st.lists(st.sampled_from(NAMES), unique=True),
    )
    for number in range(draw(st.integers(1, 4))):
        accepted = draw(some)
        rejected = [name for name in draw(some) if name not in accepted]
        text = f"Entry {number} {draw(st.sampled_from(['by the Åre', 'says “so”', 'a/b, c', 'plain']))}"
        entries.append(Entry(text, draw(st.sampled_from(ODD_CELLS)), draw(some), accepted, rejected))
    return entries


def exported(folder, name, content, entries, review_columns=False, **options):
    """Export some content without decisions, which must copy it, and then with them."""
    pack = gzip.compress if name.endswith(".gz") else bytes
    unpack = gzip.decompress if name.endswith(".gz") else bytes
    (source := Path(folder, name)).write_bytes(pack(content))
    collection, output = Collection(source, False, vocabulary=FAUNA, **options), Path(folder, f"out-{name}")
    collection.export(output)
    assert unpack(output.read_bytes()) == content
    assert {path.name for path in Path(folder).iterdir()} == {source.name, output.name}
    for entry_id, entry in zip(collection.corpus.ids, entries, strict=True):
        for name in entry.rejected:
            collection.reject(entry_id, name)
        for name in entry.accepted:
            collection.accept(entry_id, name)
    collection.export(output, review_columns=review_columns)
    assert read_corpus(output, vocabulary=FAUNA, **options).tags == [entry.decided.tags for entry in entries]
    return unpack(output.read_bytes())


def check_text(name, write, entries, encoding="utf-8", **options):
    before, after = (write(own).encode(encoding) for own in (entries, [entry.decided for entry in entries]))
    read_as = encoding.removesuffix("-le").removesuffix("-be")
    with tempfile.TemporaryDirectory() as folder:
        result = exported(folder, name, before, entries, encoding=read_as, **options)
    assert result.decode(encoding) == after.decode(encoding)
    assert result == after


@st.composite
def line_habits(draw):
    """A way to join lines into a file."""
    mark, ending = draw(st.sampled_from(["", "\ufeff"])), draw(st.sampled_from(["\n", "\r\n", "\r"]))
    gap, last = draw(st.sampled_from([1, 2])), draw(st.sampled_from([0, 1, 2]))
    return lambda lines: mark + (ending * gap).join(lines) + ending * last


JOINS = {
    ";": ";".join,
    "; ": "; ".join,
    " ; ": " ; ".join,
    "||": "||".join,
    "hashtags": lambda tags: " ".join(f"#{tag}" for tag in tags),
    "links": lambda tags: ", ".join(f"[[{tag}]]" for tag in tags),
    "uris": lambda tags: " ".join(f"<{URIS[tag]}>" for tag in tags),
    "python": str,
    "json": lambda tags: json.dumps(tags, separators=(",", ":")),
}


@given(
    collections(),
    line_habits(),
    st.sampled_from([(".csv", ","), (".csv", ";"), (".csv.gz", "|"), (".tsv", "\t")]),
    st.sampled_from(sorted(JOINS)),
    st.sampled_from([[], ["Bird survey"]]),
    st.sampled_from(["utf-8", "utf-16-be", "cp1252"]),
)
def test_delimited(entries, as_file, kind, join, titles, encoding):
    def write(entries):
        rows = [["Text", "tags", "shelf"], *([e.text, JOINS[join](e.tags), e.other] for e in entries)]
        lines = (kind[1].join('"' + cell.replace('"', '""') + '"' for cell in row) for row in rows)
        text = as_file([*titles, *lines]).removeprefix("\ufeff" * (encoding != "utf-8"))
        return "\ufeff" * (encoding == "utf-16-be") + text

    check_text(f"in{kind[0]}", write, entries, encoding)


@given(collections(), line_habits(), st.sampled_from([",", ", ", "\t"]))
def test_review_columns_only_add_to_each_row(entries, as_file, delimiter):
    def write(entries, more=lambda _: []):
        rows = [["text", "shelf", "tags", *more(None)]]
        rows += ([e.text.replace(",", ""), '"=""1"""', ";".join(e.tags), *more(e)] for e in entries)
        return as_file(["Bird survey", *map(delimiter.join, rows)]).encode()

    def review_cells(entry):
        if entry is None:
            return ["tags_from_review", "tags_rejected"]
        had = next(own.tags for own in entries if own.text == entry.text)
        return [";".join(tag for tag in entry.accepted if tag not in had), ";".join(entry.rejected)]

    decided = [entry.decided for entry in entries]
    has_review = any(any(review_cells(entry)) for entry in decided)
    with tempfile.TemporaryDirectory() as folder:
        result = exported(folder, "in.csv", write(entries), entries, review_columns=True)
    assert result == (write(decided, review_cells) if has_review else write(entries))


ITEMS = {
    "names": list,
    "text": "; ".join,
    "annif": lambda tags: [{"uri": URIS[tag], "label": tag} for tag in tags],
}
SPACINGS = st.sampled_from([(", ", ": "), (",", ":")])


def as_json(value, **habits):
    """JSON with numbers that a round trip would spell otherwise."""
    return json.dumps(value, **habits).replace('"NUMBER"', "1.50E+2")


@given(collections(), line_habits(), st.sampled_from(sorted(ITEMS)), SPACINGS, st.booleans())
def test_json_lines(entries, as_file, items, separators, is_ascii):
    def write(entries):
        objects = (
            {"z": "NUMBER", "tags": ITEMS[items](e.tags), "text": e.text, "a": e.other} for e in entries
        )
        return as_file([as_json(own, separators=separators, ensure_ascii=is_ascii) for own in objects])

    check_text("in.jsonl", write, entries)


@given(
    collections(),
    st.sampled_from(sorted(ITEMS)),
    st.sampled_from([None, 1, "\t"]),
    st.booleans(),
    st.booleans(),
)
def test_json_documents(entries, items, indent, is_wrapped, is_windows):
    def write(entries):
        objects = [{"text": e.text, "meta": {"tags": ITEMS[items](e.tags), "n": "NUMBER"}} for e in entries]
        document = {"version": "NUMBER", "data": {"entries": objects}, "more": []} if is_wrapped else objects
        return as_json(document, indent=indent).replace("\n", "\r\n" if is_windows else "\n")

    check_text("in.json", write, entries, tags_column="meta.tags")


@given(collections(), line_habits(), st.sampled_from(["<{}>", "{}"]), st.sampled_from([".tsv", ".tsv.gz"]))
def test_annif_short_texts(entries, as_file, form, extension):
    def write(entries):
        return as_file([f'"{e.text}\t' + " ".join(form.format(URIS[tag]) for tag in e.tags) for e in entries])

    check_text(f"in{extension}", write, entries)


@given(collections(), line_habits(), st.sampled_from([1, -1]))
def test_fasttext(entries, as_file, order):
    def write(entries):
        parts = ([" ".join(f"__label__{tag}" for tag in e.tags), e.text][::order] for e in entries)
        return as_file([" ".join(filter(None, own)) for own in parts])

    check_text("in.txt", write, entries)


@given(collections(), st.booleans(), st.booleans())
def test_parquet(entries, has_classes, review_columns):
    def table(entries):
        tags = [[NAMES.index(tag) if has_classes else tag for tag in entry.tags] for entry in entries]
        classes = {"tags": {"_type": "Sequence", "feature": {"_type": "ClassLabel", "names": NAMES}}}
        about = {"huggingface": json.dumps({"info": {"features": classes if has_classes else {}}})}
        columns = {
            "text": pa.array([entry.text for entry in entries], pa.large_string()),
            "tags": pa.array(tags, pa.list_(pa.int8() if has_classes else pa.string())),
            "seen": pa.array(range(len(entries)), pa.timestamp("us", "UTC")),
            "shelf": pa.array([entry.other for entry in entries]).dictionary_encode(),
        }
        pq.write_table(pa.table(columns, metadata=about | {"owner": "me"}), file := pa.BufferOutputStream())
        return file.getvalue().to_pybytes()

    with tempfile.TemporaryDirectory() as folder:
        result = pq.read_table(
            pa.BufferReader(exported(folder, "in.parquet", table(entries), entries, review_columns))
        )
    expected = pq.read_table(pa.BufferReader(table([entry.decided for entry in entries])))
    assert result.select(range(4)).to_pydict() == expected.to_pydict()
    assert result.select(range(4)).schema.equals(expected.schema, check_metadata=True)
    assert review_columns or result.num_columns == 4


@given(collections(), st.booleans())
def test_workbooks(entries, review_columns):
    def rows(entries):
        cells = ([entry.text, "; ".join(entry.tags) or None, 1.5, "+44 (0)20"] for entry in entries)
        return [["Bird survey", None, None, None], ["text", "tags", "size", "shelf"], *cells]

    book = openpyxl.Workbook()
    for row in rows(entries):
        book.active.append(row)
    book.active.add_table(Table(displayName="Birds", ref=f"A2:D{len(entries) + 2}"))
    with tempfile.TemporaryDirectory() as folder:
        book.save(source := Path(folder, "in.xlsx"))
        exported(folder, "in.xlsx", source.read_bytes(), entries, review_columns)
        sheet = openpyxl.load_workbook(Path(folder, "out-in.xlsx")).active
    assert [list(row[:4]) for row in sheet.values] == rows([entry.decided for entry in entries])
    table = sheet.tables["Birds"]
    assert (
        table.ref == table.autoFilter.ref == f"A2:{sheet.cell(len(entries) + 2, sheet.max_column).coordinate}"
    )
    assert table.column_names == [cell.value for cell in sheet[2]]
    assert review_columns or sheet.max_column == 4

import csv
import datetime
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given, strategies as st

from entitag import InputError, read_corpus
from entitag.corpus.cells import clean_name
from entitag.corpus.spreadsheet import escape_active_formula, escape_formula, unescape_formula
from entitag.corpus.tables import write_table

TRICKY = st.text("ab ;,|'\"=+-@[]1\tö\n", max_size=8)


@given(TRICKY)
def test_escaping_is_undone_exactly(cell):
    assert unescape_formula(escape_formula(cell)) == unescape_formula(escape_active_formula(cell)) == cell
    assert not escape_formula(cell).lstrip().startswith(("=", "+", "@"))


@pytest.mark.parametrize("kind", ["csv", "tsv", "jsonl", "json", "csv.gz"])
@given(
    entries=st.lists(
        st.tuples(TRICKY, st.lists(TRICKY.map(clean_name).filter(bool), unique=True)), min_size=1
    )
)
def test_texts_and_tags_come_back_exactly(tmp_path_factory, kind, entries):
    path = tmp_path_factory.getbasetemp() / f"round-trip.{kind}"
    rows = [[f"00{number}", text, tags] for number, (text, tags) in enumerate(entries)]
    assert write_table(path, ["id", "text", "tags"], rows) == len(rows)
    corpus = read_corpus(path, tag_separator=";")
    assert [list(entry) for entry in zip(corpus.ids, corpus.texts, corpus.tags, strict=True)] == rows


def test_formulas_stay_text(tmp_path):
    row = ["=1+1", "@SUM(A1)", "007", "-5", -0.5]
    for name in ("a.csv", "a.xlsx"):
        write_table(tmp_path / name, list("abcde"), [row])
    assert list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))[1] == [
        "'=1+1",
        "'@SUM(A1)",
        "007",
        "-5",
        "-0.5",
    ]
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert [cell.value for cell in cells] == row
    assert [cell.data_type for cell in cells] == list("ssssn")


def test_markup_and_control_characters_stay_text_in_a_workbook(tmp_path):
    texts = ["<r>a & b</r>", "<r><t>x</t></r>", "a\x0bb", "_x0041_", "a\uffffb"]
    write_table(tmp_path / "a.xlsx", ["text", "tags", "seen"], [[text, "a", True] for text in texts])
    assert read_corpus(tmp_path / "a.xlsx").texts == texts
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").active["C2"].value is True


def test_numbers_and_times_keep_their_values(tmp_path):
    moment, duration = datetime.datetime(2020, 5, 1, 14, 30), datetime.timedelta(hours=30)
    row = [1234567890123456789, Decimal("1.10"), Decimal("2.5"), moment, duration]
    for name in ("a.xlsx", "a.jsonl", "a.csv"):
        write_table(tmp_path / name, list("abcde"), [row])
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert [cell.value for cell in cells] == ["1234567890123456789", "1.10", 2.5, moment, duration]
    assert "hh:mm" in cells[3].number_format
    assert (tmp_path / "a.jsonl").read_text().startswith('{"a": 1234567890123456789, "b": 1.10, ')
    assert (tmp_path / "a.csv").read_text().endswith(",1.10,2.5,2020-05-01 14:30:00,30:00:00\n")


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_failed_write_leaves_the_earlier_file(tmp_path, name):
    def rows():
        yield ["new"]
        raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(tmp_path / name, ["text"], rows(), force=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_what_cannot_be_written_is_refused(tmp_path):
    with pytest.raises(InputError, match="32,767"):
        write_table(tmp_path / "a.xlsx", ["text"], [["a" * 40_000]])
    with pytest.raises(InputError, match="unknown format"):
        write_table(tmp_path / "a.doc", ["text"], [])

import csv
import datetime
import json
import zipfile

import openpyxl
import pytest
import xlsxwriter
from exports import FAUNA, FILES, TEXTS, URIS
from review_support import append_to_log

from entitag import Collection, InputError, read_corpus
from entitag.review import export_corpus
from entitag.review.decisions import Decision, TagSubject
from entitag.review.identity import EntryRef
from entitag.review.log import log_path

pytestmark = pytest.mark.filterwarnings("ignore:.*were joined")


def decide(corpus, *verdicts):
    return [
        Decision(TagSubject(EntryRef.of(corpus, row), entity), verdict, curated=verdict == "reject")
        for row, entity, verdict in verdicts
    ]


def export(source, name):
    verdicts = [(1, "lynx", "accept"), (2, "otter", "reject"), (3, "otter", "accept"), (3, "lynx", "accept")]
    decisions = decide(read_corpus(source, vocabulary=FAUNA), *verdicts)
    export_corpus(source, source.with_name(name), decisions, vocabulary=FAUNA)
    return source.with_name(name)


def check_reviewed(path):
    corpus = Collection(path, vocabulary=FAUNA).corpus
    assert corpus.texts == TEXTS
    assert list(map(set, corpus.tags)) == [{"otter"}, {"heron", "lynx"}, {"heron"}, {"otter", "lynx"}]
    assert list(map(set, corpus.accepted))[3] == {"otter", "lynx"}
    assert "otter" in corpus.rejected[2]


@pytest.mark.parametrize("kind", ["csv", "jsonl", "xlsx"])
@pytest.mark.parametrize("name", FILES)
def test_every_format_reads_back_as_reviewed(tmp_path, name, kind):
    (source := tmp_path / name).write_text(FILES[name], newline="")
    is_read_only = name in ("prodigy.jsonl", "label-studio.jsonl") and kind == "jsonl"
    check_reviewed(export(source, "out.json" if is_read_only else f"out.{kind}"))


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("hashtags.csv", ",#heron #lynx,"),
        ("numbered.csv", ",heron,lynx,"),
        ("dspace.csv", "otter||lynx"),
        ("annif.csv", f"<{URIS['heron']}> <{URIS['lynx']}>"),
        ("annif.jsonl", json.dumps([{"uri": URIS["heron"]}, {"uri": URIS["lynx"]}])),
        ("spacy.jsonl", '{"otter": 0.0, "heron": 1.0, "lynx": 1.0}'),
        ("per-tag-ids.csv", "1,The heron stood still,lynx,"),
    ],
)
def test_new_tags_are_written_as_the_file_writes_its_own(tmp_path, name, written):
    (source := tmp_path / name).write_text(FILES[name], newline="")
    assert written in export(source, f"out{source.suffix}").read_text()


@pytest.mark.parametrize("name", ["numbered.csv", "per-tag.csv", "per-tag-ids.csv"])
def test_a_workbook_reads_back_as_reviewed(tmp_path, name):
    book = openpyxl.Workbook()
    for row in [["A title"], [], *csv.reader(FILES[name].splitlines())]:
        book.active.append(row)
    book.save(source := tmp_path / "in.xlsx")
    check_reviewed(export(source, "out.xlsx"))


@pytest.fixture
def workbook(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "in.xlsx") as book:
        book.add_worksheet("About").insert_textbox("A1", "A drawing")
        sheet = book.add_worksheet("Data")
        sheet.write_row("A1", ["id", "text", "tags", "seen", "took", "link", "sum"])
        sheet.write_row("A2", [8, "An otter"])
        sheet.write(
            "D2", datetime.datetime(2020, 5, 1, 14, 30), book.add_format({"num_format": "d.m.yy h:mm"})
        )
        sheet.write("E2", 1.25, book.add_format({"num_format": "[h]:mm"}))
        sheet.write_url("F2", "https://example.org/", string="here")
        sheet.write_formula("G2", "=A2+1", None, 9)
    return path


def test_a_workbook_keeps_all_that_entitag_does_not_own(workbook):
    decisions = decide(read_corpus(workbook), (0, "=otter <b> _x0041_", "accept"))
    export_corpus(workbook, output := workbook.with_name("out.xlsx"), decisions)
    assert read_corpus(output).tags == [["=otter <b> _x0041_"]]
    row = openpyxl.load_workbook(output)["Data"][2]
    assert [cell.number_format for cell in row[3:5]] == ["d.m.yy h:mm", "[h]:mm"]
    assert (row[2].data_type, row[5].hyperlink.target, row[6].value) == ("s", "https://example.org/", "=A2+1")
    assert openpyxl.load_workbook(output, data_only=True)["Data"]["G2"].value == 9
    before, after = zipfile.ZipFile(workbook), zipfile.ZipFile(output)
    assert [name for name in before.namelist() if before.read(name) != after.read(name)] == [
        "xl/worksheets/sheet2.xml"
    ]


def test_a_workbook_as_a_table_keeps_its_values_and_says_what_it_drops(workbook):
    decisions = decide(read_corpus(workbook), (0, "otter", "accept"))
    with pytest.warns(UserWarning, match="not its formulas, links"):
        export_corpus(workbook, output := workbook.with_name("out.csv"), decisions)
    assert output.read_text().splitlines()[1] == "8,An otter,otter,2020-05-01 14:30:00,30:00:00,here,9,otter,"


def test_ids_stay_as_they_were(tmp_path):
    ids = ["1234567890123456789", "1234567890123456790", "1.10"]
    (source := tmp_path / "in.jsonl").write_text("".join(f'{{"id": {n}, "text": "t{n}"}}\n' for n in ids))
    for name in ("out.xlsx", "out.jsonl", "out.csv"):
        export_corpus(source, tmp_path / name, decide(read_corpus(source), (0, "otter", "accept")))
        assert read_corpus(tmp_path / name).ids == ids


def test_each_file_has_its_own_decisions(cli, tmp_path):
    paths = [tmp_path / name for name in ("jan.csv", "feb.csv")]
    for path in paths:
        path.write_text("id,text,tags\n1,An otter,\n2,A heron,heron\n")
    append_to_log(log_path(paths[1]), decide(read_corpus(paths[1]), (0, "otter", "accept")))
    (typed := tmp_path / "typed.csv").write_text("id,entity,decision\nfeb.csv:2,weir,yes\n2,reed,yes\n")
    with pytest.warns(UserWarning, match="has the id '1' too"):  # noqa: PT031
        cli("review", *paths, typed, "--import")
        cli("export", *paths, "-o", tmp_path / "all.csv")
    assert read_corpus(tmp_path / "all.csv").tags == [[], ["heron", "reed"], ["otter"], ["heron", "weir"]]
    cli("export", paths[1], "-o", tmp_path / "one.csv")
    assert read_corpus(tmp_path / "one.csv").tags == [["otter"], ["heron", "weir"]]

    paths[1].write_text("key,body\n1,An otter\n")
    with pytest.raises(InputError, match="Export each by itself"):
        export_corpus(paths, tmp_path / "mixed.csv", [])


def test_decisions_on_titles_alone_still_find_their_entries(tmp_path):
    (source := tmp_path / "in.csv").write_text("Key,Title,Abstract Note,Manual Tags\nK1,Otters,By the Tay,\n")
    decisions = decide(read_corpus(source, text_columns="Title", id_column=""), (0, "otter", "accept"))
    assert not export_corpus(source, tmp_path / "out.csv", decisions).lost

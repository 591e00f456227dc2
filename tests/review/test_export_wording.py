"""Tags that stay are as they were, and new ones are like their neighbours."""

import gzip
import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from exports import FAUNA

from entitag import Collection, InputError

pytestmark = pytest.mark.filterwarnings("ignore:.*were joined", "ignore:Tags that differ only in case")

SKOS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix dct: <http://purl.org/dc/terms/> .
<urn:x:1> a skos:Concept ; skos:prefLabel "otters"@en, "saukot"@fi, "uttrar"@sv ; skos:altLabel "lutra"@en .
<urn:x:2> a skos:Concept ; skos:prefLabel "herons"@en, "haikarat"@fi, "hägrar"@sv .
<urn:x:0> a skos:Concept ; skos:prefLabel "water dogs"@en ; owl:deprecated true ; dct:isReplacedBy <urn:x:1> .
"""


@pytest.fixture
def export(tmp_path):
    """Export some text after decisions such as `2+otter` and `1-heron`, by the entries' positions from 1."""

    def export(name, text, *decisions, to=None, how=(), **options):
        (source := tmp_path / name).write_text(text, options.get("encoding", "utf-8"), newline="")
        collection, output = Collection(source, False, **options), tmp_path / (to or f"out-{name}")
        for number, sign, *entity in decisions:
            decide = collection.accept if sign == "+" else collection.reject
            decide(collection.corpus.ids[int(number) - 1], "".join(entity))
        collection.export(output, **{"review_columns": False, **dict(how)})
        return output.read_bytes().decode()

    return export


@pytest.fixture
def skos(tmp_path):
    (path := tmp_path / "fauna.ttl").write_text(SKOS, "utf-8")
    return path


@pytest.mark.parametrize(
    ("name", "text", "decision", "old", "new"),
    [
        (
            "by-column.csv",
            "id,dc.title[fi],dc.subject[fi],dc.title[sv],dc.subject[sv]\n1,Saukko,saukot,,\n2,Lintu,haikarat,,\n"
            "3,,,Utter,uttrar\n4,,,Unga fåglar,\n",
            "4+herons",
            "fåglar,",
            "fåglar,hägrar",
        ),
        (
            "by-neighbour.csv",
            "text,tags\nA,uttrar\nB,saukot\nC,haikarat\n",
            "1+herons",
            "uttrar",
            "uttrar;hägrar",
        ),
        ("by-file.csv", "text,tags\nA,saukot\nB,\n", "2+herons", "B,", "B,haikarat"),
        ("by-record.csv", "text,language,tags\nA,fi,saukot\nB,sv,\n", "2+herons", "sv,", "sv,hägrar"),
        ("by-like.csv", "text,lang,tags\nA,sv,saukot\nB,sv,\n", "2+herons", "B,sv,", "B,sv,haikarat"),
        ("by-uri.csv", "text,tags\nA,urn:x:1\nB,\n", "2+herons", "B,", "B,urn:x:2"),
        ("case.csv", "text,tags\nA,Herons\nB,\n", "2+herons", "B,", "B,Herons"),
        ("alias.csv", "text,tags\nA,Lutra\nB,water dogs\n", "1+herons", "Lutra", "Lutra;herons"),
        ("deprecated.tsv", "A\t<urn:x:0>\nB\t<urn:x:0>\nC\t\n", "3+otters", "C\t", "C\t<urn:x:1>"),
        ("rejected.tsv", "A\t<urn:x:0> <urn:x:2>\nB\t<urn:x:0>\n", "1-otters", "<urn:x:0> ", ""),
        ("untagged.tsv", "A\t\nB\t\n", "2+otters", "B\t", "B\t<urn:x:1>"),
        ("quoted.tsv", '"A"\t"<urn:x:1>"\n"B ""b"""\t""\n', "2+herons", '\t""', '\t"<urn:x:2>"'),
        ("untagged.jsonl", '{"text":"A","subjects":[]}\n', "1+otters", "[]", '[{"uri":"urn:x:1"}]'),
        ("escapes.jsonl", '{"text":"\\u00e5","tags":["uttrar"]}', "1+herons", '"]', '","h\\u00e4grar"]'),
        (
            "no-field.jsonl",
            '{"text":"A","tags":["otters"]}\n{"text":"B"}',
            "2+herons",
            'B"',
            'B","tags":["herons"]',
        ),
        ("short.csv", "text,shelf,tags\nA,1,otters\nB\n", "2+herons", "B", "B,,herons"),
        (
            "authority.csv",
            "id,dc.title,dc.subject\n1,A,otters::a1::600||herons::b2::600\n",
            "1-otters",
            "otters::a1::600||",
            "",
        ),
        (
            "two-vocabularies.csv",
            "id,dc.title,dc.subject,dc.subject.yso\n1,A,wet,otters\n2,B,wet||cold,\n",
            "2+herons",
            "cold,",
            "cold,herons",
        ),
        (
            "zotero.csv",
            '"Key","Title","Manual Tags"\n"K","A","otters"\n',
            "1+herons",
            "otters",
            "otters; herons",
        ),
    ],
)
def test_one_decision_changes_one_place(export, skos, name, text, decision, old, new):
    assert text.count(old) == 1
    assert export(name, text, decision, vocabulary=skos) == text.replace(old, new)


def test_normalising_writes_aliases_as_names_where_they_stand(export, skos):
    text = "text,tags\nA,lutra; herons\nB,saukot\nC,otters; lutra\n"
    assert export("in.csv", text, vocabulary=skos) == text
    normalised = export("in.csv", text, vocabulary=skos, how={"normalise": True})
    assert normalised == "text,tags\nA,otters; herons\nB,saukot\nC,otters\n"


def test_cells_that_a_tool_writes_as_formulas_come_back(export):
    text = 'Book Id,Title,ISBN,Bookshelves\n1,A,"=""0000000019""","otters, rivers"\n2,B,"=""""",herons\n'
    result = export("in.csv", text, "2+otters", tags_column="Bookshelves", tag_separator=",")
    assert result == text.replace("herons", '"herons, otters"')


def test_cells_that_are_filled_or_converted_are_guarded(export):
    text = "text,tags,shelf\nA,@home,+44 20\nB,,=A1\n"
    assert (
        export("in.csv", text, "1+otter", "2+=SUM(1)")
        == "text,tags,shelf\nA,@home;otter,+44 20\nB,'=SUM(1),=A1\n"
    )
    assert export("in.csv", text, to="out.tsv").splitlines()[1:] == ["A\t'@home\t'+44 20", "B\t\t'=A1"]


@pytest.mark.parametrize(
    ("name", "text", "options", "cause"),
    [
        ("in.tsv", "A\t<urn:x:1>\n", {}, "line 1: .* has no URI, so Annif"),
        ("in.txt", "__label__otter A\n", {}, "line 1: a fastText label cannot hold a space"),
        ("in.csv", "Key,Title,Manual Tags\nK,A,otter\n", {}, "line 2: .* holds a separator"),
        ("in.csv", "text,tags\nA,otter\n", {"encoding": "cp1252"}, "cp1252, has no '塩'"),
    ],
)
def test_a_tag_that_the_format_cannot_hold_is_refused(export, tmp_path, name, text, options, cause):
    with pytest.raises(InputError, match=cause):
        export(name, text, "1+塩; salt trade", **options)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_separator_inside_a_tag_makes_a_list(export):
    assert (
        export("in.csv", "text,tags\nA,maps\n", "1+salt; trade")
        == 'text,tags\nA,"[""maps"", ""salt; trade""]"\n'
    )


@pytest.mark.parametrize(
    ("name", "row"), [("in.csv", "{},{}\n"), ("in.jsonl", '{{"text": "{}", "tag": "{}"}}\n')]
)
def test_a_row_comes_and_goes_with_its_tag(export, name, row):
    def rows(*pairs):
        return "text,tag\n" * (name == "in.csv") + "".join(row.format(*pair.split()) for pair in pairs)

    result = export(name, rows("A otter", "A heron", "B heron"), "1-otter", "2+lynx")
    assert result == rows("A heron", "B heron", "B lynx")


def test_class_numbers_stay_numbers(export):
    text = "".join(
        f'{{"text":"{text}","label":{label}}}\n' for text, label in zip("ABC", (0, 1, -1), strict=True)
    )
    result = export("in.jsonl", text, "3+0", "2-1", exclude="-1")
    assert [json.loads(line)["label"] for line in result.splitlines()] == [0, -1, 0]


def test_entries_under_one_key_of_several_keep_their_document(export):
    text = (
        '{"lists":[{"name":"x"}],"bookmarks":[{"title":"A","tags":["otter"],"content":{"text":"B"}}],"n":1.0}'
    )
    result = export("in.json", text, "1+heron", text_columns=["title", "content.text"])
    assert result == text.replace('"otter"', '"otter","heron"')


def test_a_name_made_in_review_causes_no_warning_of_the_vocabulary(tmp_path, recwarn):
    (source := tmp_path / "in.csv").write_text("id,text,tags\n1,A,otter\n2,B,\n")
    (collection := Collection(source)).add_entity("weir")
    collection.accept("2", "weir")
    collection.export(tmp_path / "out.csv.gz")
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()).endswith(b"2,B,weir,weir,\n")
    assert not recwarn


def test_a_parquet_column_that_cannot_hold_the_tags_is_refused(tmp_path):
    pq.write_table(pa.table({"text": ["A", "B"], "tags": [0, 1]}), source := tmp_path / "in.parquet")
    (collection := Collection(source)).accept("1", "lynx")
    with pytest.raises(InputError, match="int64, cannot hold the new tags"):
        collection.export(tmp_path / "out.parquet")


def test_new_columns_and_rows_join_a_sheets_filter(tmp_path):
    with xlsxwriter.Workbook(source := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet("My birds")
        sheet.write("H1", "A note above the table")
        sheet.write_row("A2", ["id", "text", "tag"], book.add_format({"bold": True}))
        for number, row in enumerate([[1, "A", "otter"], [1, "A", "heron"], [2, "B", "heron"]], 3):
            sheet.write_row(f"A{number}", row)
        sheet.autofilter("A2:C5")
    (collection := Collection(source, vocabulary=FAUNA)).accept("2", "lynx")
    collection.export(output := tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(output).active
    assert sheet.auto_filter.ref == "A2:E6"
    assert [cell.value for cell in sheet[6]][:4] == [2, "B", "lynx", "lynx"]
    assert sheet["E2"].font.bold
    assert b"'My birds'!$A$2:$E$6" in zipfile.ZipFile(output).read("xl/workbook.xml")

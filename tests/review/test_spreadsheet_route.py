import csv
import json

import openpyxl
import pytest
from review_support import append_to_log

from entitag import Entity, InputError, Suggestion, Vocabulary, read_corpus
from entitag.corpus.tables import write_table
from entitag.review import apply_decisions, read_decisions, read_suggestions, write_suggestions
from entitag.review.feedback import suggestions_for
from entitag.tagging.suggestion import Evidence, Match

ANSWERS = ["accept", " No", "R", "", "Y", "reject"]
REVIEWED = [["otter"], ["heron"], [], ["lynx", "1984.0"]]


def rows_of(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def fill_in(path, answers=ANSWERS):
    """Type decisions, sort, and save as a German Excel does: numbers rewritten, semicolons, cp1252."""
    rows = [row | {"decision": answer} for row, answer in zip(rows_of(path), answers, strict=True)]
    with path.open("w", encoding="cp1252", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow([*rows[0], "Prüfer"])
        for row in sorted(rows, key=lambda row: row["entity"]):
            writer.writerow(
                [f"{float(c):g}".replace(".", ",") if c[:1].isdigit() else c for c in row.values()] + ["Jörg"]
            )
    return path


def test_what_the_files_hold(suggest):
    row = rows_of(suggest())[1]
    assert list(row.values())[:-1] == [
        *("007", "heron", "0.7", "", "new"),
        'says "heron"; similar to entry "7" (0.50)',
        "🦦 An otter swims past a heron.",
    ]
    line = json.loads(suggest("a.jsonl").read_text(encoding="utf-8").splitlines()[1])
    assert line["evidence"] == {
        "matches": [{"text": "heron", "start": 24, "end": 29}],
        "similar": [{"id": "7", "similarity": 0.5}],
    }


def test_types_uris_and_a_late_match_are_shown(tmp_path):
    corpus = read_corpus([{"text": "word " * 1000 + "an otter at last"}])
    found = [[Suggestion("otter", 0.5, Evidence((Match("otter", 5003, 5008),)))]]
    write_suggestions(
        tmp_path / "a.csv", [(corpus, found)], Vocabulary([Entity("otter", type="mammal", uri="urn:1")])
    )
    (row,) = rows_of(tmp_path / "a.csv")
    assert (row["type"], row["uri"]) == ("mammal", "urn:1")
    assert row["text"].endswith("an otter at last")
    assert len(row["text"]) < 1000


def test_ids_and_names_survive_a_spreadsheet(corpus_path, suggest):
    path = fill_in(suggest())
    assert b"\n7;heron" in path.read_bytes()
    corpus = apply_decisions(read_corpus(corpus_path), path)
    assert corpus.tags == REVIEWED
    assert corpus.rejected == [["heron"], ["otter"], [], ["otter"]]
    assert [len(found) for found in suggestions_for(corpus, path)] == [1, 0, 1, 1]


def test_decisions_in_a_workbook(corpus_path, suggest):
    book = openpyxl.load_workbook(path := suggest("a.xlsx"))
    for row, answer in enumerate([True, 0, False, None, 1, "no"], 2):
        book.active.cell(row, 4, answer)
    book.save(path)
    assert apply_decisions(read_corpus(corpus_path), path).tags == REVIEWED


def test_a_row_added_by_hand_goes_by_its_id(corpus_path):
    (path := corpus_path.with_name("mine.csv")).write_text("ID,Entity,Decision\n7,weir,yes\n")
    assert apply_decisions(read_corpus(corpus_path), path).tags[1] == ["heron", "weir"]


def test_accepting_a_tag_that_was_there_leaves_it_curated(tmp_path):
    corpus = read_corpus([{"text": "An otter", "tags": ["otter"]}])
    write_suggestions(path := tmp_path / "a.csv", [(corpus, [[Suggestion("otter", 0.9)]])])
    assert apply_decisions(corpus, fill_in(path, ["accept"])).curated().tags == [["otter"]]


def test_a_workbooks_numbers_are_exported_as_shown(cli, tmp_path):
    write_table(tmp_path / "in.xlsx", ["id", "text", "price"], [[8, "Otter", 2.5]])
    (tmp_path / "d.csv").write_text("id,entity,decision\n8,otter,accept\n")
    cli("export", tmp_path / "in.xlsx", "--decisions", tmp_path / "d.csv", "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == "8,Otter,2.5,otter,otter,"


def test_an_unclear_decision_is_named(suggest):
    with pytest.raises(InputError, match=r"line \d.*'x'.*accept or reject"):
        list(read_suggestions(fill_in(suggest(), ["x"] * 6)))


def test_a_file_with_decisions_is_never_replaced(cli, corpus_path, suggest):
    suggest()
    filled = fill_in(suggest())
    cli("review", corpus_path, filled, "--import")
    (wide := filled.with_name("wide.csv")).write_text("id,entity,decision\n7,a,accept\n", encoding="utf-16")
    for path in (filled, wide, corpus_path.with_name("notes.decisions.jsonl")):
        before = path.read_bytes()
        with pytest.raises(InputError, match="holds review decisions"):
            suggest(path.name)
        assert cli("export", corpus_path, "-o", path).exit_code
        assert path.read_bytes() == before


def test_importing_twice_records_once_and_respects_undo(cli, corpus_path, suggest):
    path, log = fill_in(suggest()), corpus_path.with_name("notes.decisions.jsonl")
    assert "5 new" in cli("review", corpus_path, path, "--import").stderr
    append_to_log(log, [read_decisions(log)[-1]._replace(verdict="undo")])
    assert "0 new" in cli("review", corpus_path, path, "--import").stderr
    assert len(read_decisions(log)) == 4


@pytest.mark.parametrize("kind", ["csv", "tsv", "jsonl", "json", "xlsx"])
def test_an_export_remembers_the_review(cli, corpus_path, suggest, kind):
    path, output = fill_in(suggest()), corpus_path.with_name(f"out.{kind}")
    assert cli("export", corpus_path, "--decisions", path, "-o", output).exit_code == 0
    assert read_corpus(output) == apply_decisions(read_corpus(corpus_path), path)
    assert read_corpus(output).curated().tags == [[], ["heron"], [], ["lynx"]]


def test_an_export_keeps_the_other_columns(cli, corpus_path, suggest):
    cli("review", corpus_path, fill_in(suggest()), "--import")
    cli("export", corpus_path, "-o", output := corpus_path.with_name("out.csv"))
    rows = rows_of(output)
    assert list(rows[0]) == ["id", "text", "tags", "shelf", "tags_from_review", "tags_rejected"]
    assert [row["shelf"] for row in rows] == ["+44 20", "@top", "=A1", ""]
    assert [row["tags_from_review"] for row in rows] == ["otter", "", "", "1984.0"]


def test_an_export_is_written_as_its_source_is(cli, tmp_path):
    source, vocabulary, decisions = (tmp_path / name for name in ("in.csv", "v.csv", "d.csv"))
    source.write_text("\ufeffNr;Text;Tags\n1;Otter;urn:1|x\n", encoding="utf-8")
    vocabulary.write_text("name,uri\notter,urn:1\nheron,urn:2\n")
    decisions.write_text("id,entity,decision\n1,heron,accept\n")
    options = [
        "--id-column",
        "Nr",
        "--tag-separator",
        "|",
        "--vocabulary",
        vocabulary,
        "--decisions",
        decisions,
    ]
    cli("export", source, *options, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text(encoding="utf-8").splitlines() == [
        "\ufeffNr;Text;Tags;tags_from_review;tags_rejected",
        "1;Otter;urn:1|x|urn:2;urn:2;",
    ]


def test_export_refuses_its_input_and_tells_of_an_empty_review(cli, corpus_path):
    assert "already uses" in cli("export", corpus_path, "-o", corpus_path).stderr
    assert "no decisions" in cli("export", corpus_path, "-o", corpus_path.with_name("out.csv")).stderr


def overwritten(tmp_path, suggested, typed):
    """The entity that is accepted when a suggestion's cell holds these bytes."""
    corpus = read_corpus([{"text": "A hero"}])
    write_suggestions(path := tmp_path / "a.tsv", [(corpus, [[Suggestion(suggested, 0.9)]])])
    old = f"\t{suggested}\t0.9\t".encode()
    path.write_bytes(path.read_bytes().replace(old, b"\t" + typed + b"\t0.9\taccept"))
    return apply_decisions(corpus, path).tags[0]


@pytest.mark.parametrize(
    ("suggested", "typed"),
    [
        *[("Persée", "Zeus"), ("Apollo 11", "Apollo 13"), ("Apollo 11", "1969"), ("1984", "1985")],
        *[
            ("大阪", "奈良"),
            ("résumé", "resume"),
            ("1914-1918", "1939-1945"),
            ("9/11", "7/7"),
            ("true", "Zeus"),
        ],
    ],
)
def test_a_name_that_is_typed_over_counts(tmp_path, suggested, typed):
    assert overwritten(tmp_path, suggested, typed.encode()) == [typed]


@pytest.mark.parametrize(
    ("suggested", "cell"),
    [
        *[("007", b"7"), ("1.10", b"1,1"), ("1E5", b"1.00E+05"), ("1234567890123456789", b"1.23457E+18")],
        *[("9/11", b"11-Sep"), ("MARCH1", b"01. Mrz"), ("1-2", b"45659"), ("true", b"WAHR")],
        *[("Persée", "Persée".encode("cp1252")), ("Persée", "PersÃ©e".encode()), ("大阪", b"??")],
        ("Dvořák", "Dvorák".encode("cp1252")),
    ],
)
def test_a_name_that_a_spreadsheet_changed_is_restored(tmp_path, suggested, cell):
    assert overwritten(tmp_path, suggested, cell) == [suggested]


def test_without_its_text_a_decision_needs_its_key_to_fit(cli, corpus_path, suggest):
    path = suggest()
    rows = [row | {"decision": "accept"} for row in rows_of(path)[:3]]
    names = ["id", "entity", "decision", "key"]
    write_table(path, names, [[row[name] for name in names] for row in rows])
    corpus_path.write_text("id,text\n007,Another entry altogether\n7,A heron waits by the weir.\n")
    result = cli("export", corpus_path, "--decisions", path, "-o", output := corpus_path.with_name("out.csv"))
    assert "Left out: 2 of the decisions" in result.stderr
    assert read_corpus(output).tags == [[], ["otter"]]

"""Decisions find their own entries again, or none, in a corpus where many texts repeat."""

import json
import random

import pytest

from entitag import Collection, read_corpus
from entitag.review.identity import EntryRef

N_ROWS, N_DECIDED = 600, 60
ARTIST = "Joseph Mallord William Turner. Graphite on paper"


def catalogue(with_ids, key):
    """Half of the rows have one of a few texts, in runs, as in a museum's sketchbooks."""
    rng, rows = random.Random(0), []
    while len(rows) < N_ROWS:
        title = rng.choice(["Blank", "Mountains", "Clouds"]) if rng.random() < 0.3 else f"View {len(rows)}"
        rows += [{"text": f"{title}. {ARTIST}"} for _ in range(1 if "View" in title else rng.randint(1, 4))]
    for number, row in enumerate(rows):
        row |= {"tags": "", "room": rng.choice("AB"), "true row": number}
        row |= {"accession": f"D{rng.getrandbits(32)}"} if key == "accession" else {}
    return renumbered(rows, with_ids, key)


def renumbered(rows, with_ids, key):
    columns = ["id"] * with_ids + ["no."] * (key == "running")
    return [row | dict.fromkeys(columns, number) for number, row in enumerate(rows, 1)]


def inserted(rows):
    return [*rows[:5], rows[5] | {"text": "A new entry.", "true row": -1, "accession": "N1"}, *rows[5:]]


EDITS = {
    "insert": inserted,
    "insert a copy": lambda rows: [rows[300] | {"true row": -1, "accession": "N1"}, *rows],
    "delete": lambda rows: rows[:200] + rows[230:],
    "sort": lambda rows: sorted(rows, key=lambda row: (row["text"], row["room"])),
    "reverse": lambda rows: rows[::-1],
    "edit a column": lambda rows: [row | {"room": f"Room {row['room']}"} for row in rows],
    "insert and edit a column": lambda rows: [row | {"room": "C"} for row in inserted(rows)],
    "append": lambda rows: (
        rows + [row | {"true row": -1, "accession": f"N{row['true row']}"} for row in rows]
    ),
}


def write(table, path, rows, key):
    hidden = {"true row"} | (set() if key == "accession" else {"accession"})
    table(path, [{name: cell for name, cell in row.items() if name not in hidden} for row in rows])


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("key", ["", "accession", "running"])
@pytest.mark.parametrize("with_ids", [True, False])
def test_no_decision_lands_on_another_entry(table, tmp_path, with_ids, key, edit):
    write(table, path := tmp_path / "a.csv", rows := catalogue(with_ids, key), key)
    collection, decided = Collection(path), set(random.Random(1).sample(range(N_ROWS), N_DECIDED))
    collection.decide([{"id": row + 1, "entity": "seen", "decision": "yes"} for row in decided])

    write(table, path, rows := renumbered(EDITS[edit](rows), with_ids, key), key)
    collection = Collection(path)
    found = {row["true row"] for row, tags in zip(rows, collection.corpus.tags, strict=True) if tags}
    assert found <= decided
    assert len(found) + len(collection.lost) == N_DECIDED
    if key == "accession" or edit in ("edit a column", "append"):
        assert found == decided & {row["true row"] for row in rows}


def test_stable_ids_survive_edits_to_texts_and_the_deletion_of_copies(table, tmp_path):
    texts = dict.fromkeys("kcxe", f"Blank. {ARTIST}") | {"x": "A view of Bristol."}
    file = table(tmp_path / "a.csv", [{"id": id, "text": text} for id, text in texts.items()])
    for entry_id in "cxe":
        Collection(file.path).accept(entry_id, entry_id * 3)
    file.edit(1, text=f"Blank page. {ARTIST}")
    file.edit(2, text="A view of Bristol Harbour.")
    file.write(file.read()[1:])
    assert Collection(file.path).corpus.tags == [["ccc"], ["xxx"], ["eee"]]


def test_next_months_file_under_the_same_name_gets_no_decision(table, tmp_path):
    file = table(tmp_path / "a.csv", [{"id": n, "text": f"Castle {n}. {ARTIST}"} for n in range(1, 6)])
    Collection(file.path).accept(2, "castle")
    file.write([{"id": n, "text": f"Bay of Naples {n}. {ARTIST}"} for n in range(1, 6)])
    assert not any(Collection(file.path).corpus.tags)


def test_a_spreadsheets_decisions_tell_copies_apart(cli, myths, table):
    file = table(myths)
    rows = [row | {"id": number, "accession": row["id"]} for number, row in enumerate(file.read())]
    copy = next(row for row in rows if not row["tags"])
    file.write(rows := [*rows, *(copy | {"id": f"90{n}", "accession": f"c{n}"} for n in range(3))])
    cli("suggest", myths, "--embedder=none", "--threshold=0", "--limit=1", "-o", myths.with_name("s.csv"))
    sheet = table(myths.with_name("s.csv"))
    sheet.write([row | {"decision": "yes"} for row in sheet.read() if row["id"] == "901"])

    file.write([row | {"id": number} for number, row in enumerate(rows[::-1])])
    assert "1 new" in cli("review", myths, sheet.path, "--import").stderr
    assert list(map(bool, Collection(myths).corpus.tags[:3])) == [False, True, False]


def format_2(path, rows, via="page"):
    corpus = read_corpus(path)
    common = {"format": "entitag-decision", "version": 2, "verdict": "accept", "entity": "seen", "via": via}
    entries = (dict(zip(EntryRef._fields[:4], EntryRef.of(corpus, row), strict=False)) for row in rows)
    lines = (common | {"entry": entry, "step": "1", "time": "2027-01-02T10:00:00+00:00"} for entry in entries)
    path.with_suffix(".decisions.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


@pytest.mark.parametrize("with_ids", [True, False])
def test_decisions_of_format_2_open_whole_and_do_not_spread(table, tmp_path, with_ids):
    write(table, path := tmp_path / "a.csv", rows := catalogue(with_ids, "accession"), "accession")
    format_2(path, decided := range(0, N_ROWS, 10))
    assert [row for row, tags in enumerate(Collection(path).corpus.tags) if tags] == list(decided)

    rows = renumbered(EDITS["insert and edit a column"](rows), with_ids, "")
    write(table, path, rows, "accession")
    found = {row["true row"] for row, tags in zip(rows, Collection(path).corpus.tags, strict=True) if tags}
    assert len(decided) / 3 < len(found)
    assert found <= set(decided)


def test_identical_rows_without_ids_get_a_decision_each(table, tmp_path):
    path = table(tmp_path / "a.csv", [{"text": "Blank", "tags": ""}] * 300).path
    format_2(path, range(300), "bulk")
    collection = Collection(path)
    assert (collection.corpus.tags, len(collection.journal.changes)) == ([["seen"]] * 300, 300)
    collection.undo()
    collection.accept(2, "blank")
    assert [row for row, tags in enumerate(Collection(path).corpus.tags) if tags] == [1]


def test_tagging_in_batches_applies_the_same_decisions(table, tmp_path):
    write(table, path := tmp_path / "a.csv", rows := catalogue(True, "accession"), "accession")
    Collection(path).decide([{"id": row, "entity": "seen", "decision": "no"} for row in range(1, N_ROWS, 7)])
    write(table, path, renumbered(inserted(rows), True, ""), "accession")
    collection = Collection(path)
    batches = collection.source.batches(64, collection.vocabulary)
    assert [known for batch in batches for known in batch.known()] == collection.corpus.known()

"""Writes the files beside it. Run it once, with entitag 0.2.0 on the path. The texts are model-written."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import entitag

HERE = Path(__file__).parent
ANIMALS, PLACES = ["otter", "heron", "lynx"], ["weir", "pond", "ford", "marsh"]
# The last three have one title, which is all of their text that 0.2.0 read.
TITLES = [f"The {animal} at the {place}" for place in PLACES for animal in ANIMALS] + ["Otter diary"] * 3
REMARKS = [f"Lent to a friend in week {n}, who once saw a {ANIMALS[(n + 1) % 3]}." for n in range(14)] + [""]
TAGS = [ANIMALS[n % 3] if n < 9 else "" for n in range(15)]
ROWS = list(enumerate(zip(TITLES, REMARKS, TAGS, strict=True), 1))


def write_csv(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def run(*arguments):
    subprocess.run([sys.executable, "-m", "entitag", *map(str, arguments)], check=True)


def books(path):
    write_csv(path, [["id", "title", "comments", "tags"], *([n, *row] for n, row in ROWS)])


def numbered(path):
    write_csv(path, [["title", "comments", "tags"], *(row for _, row in ROWS)])


def annif(path):
    documents = (
        {"text": title, "metadata": {"title": remark}, "subjects": [{"label": tag}] if tag else []}
        for _, (title, remark, tag) in ROWS
    )
    path.write_text("".join(json.dumps(document) + "\n" for document in documents))


def notes(path):
    path.mkdir()
    for n, (title, _, tag) in ROWS:
        name = f"{n:02} Seen with a {ANIMALS[n % 3]}.md"
        (path / name).write_text(f"---\ntags: [{tag}]\n---\n{title}\n")


for write, name in {books: "books.csv", numbered: "books.csv", annif: "books.jsonl", notes: "books"}.items():
    (folder := HERE / write.__name__).mkdir()
    write(corpus := folder / name)
    options = [corpus, "--embedder", "none"]
    run("init", *options)
    run("audit", *options, "-o", folder / "audit.csv")
    run("suggest", *options, "-o", folder / "suggestions.csv")

    # Of the three with one title, only the first is accepted.
    with (folder / "suggestions.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    ids = entitag.read_corpus(corpus).ids
    verdicts = {(ids[9], "otter"): "accept", (ids[12], "otter"): "accept", (ids[13], "otter"): "reject"}
    rows = [row | {"decision": verdicts.get((row["id"], row["entity"]), "")} for row in rows]
    write_csv(folder / "suggestions.csv", [list(rows[0]), *(row.values() for row in rows)])
    run("review", corpus, folder / "suggestions.csv", "--import")

# Inline tags were part of these notes' texts.
(vault := HERE / "inline" / "vault").mkdir(parents=True)
BODIES = ["An otter.", "An otter. #seen #riverbank #january", "#otter", "An #otter swam.\n\n#seen"]
for n, body in enumerate(BODIES):
    (vault / f"Walk {n}.md").write_text(f"{body}\n")
(vault / "Heron.md").write_text("---\ntags: [heron]\n---\nA heron.\n")
typed = [["id", "entity", "decision"], *([f"Walk {n}.md", "heron", "reject"] for n in range(len(BODIES)))]
write_csv(vault.with_name("typed.csv"), typed)
run("review", vault, vault.with_name("typed.csv"), "--import")
vault.with_name("typed.csv").unlink()

# 0.2.0 reads the same texts from all four, so one model serves for all.
tagger = entitag.Tagger("none").fit(corpus := entitag.read_corpus(HERE / "books" / "books.csv"))
tagger.save(HERE / "model.entitag")
ranked = [[[name, round(p, 3)] for name, p in own] for own in tagger.rank(corpus, 0.2)]
(HERE / "ranked.json").write_text(json.dumps(ranked) + "\n")

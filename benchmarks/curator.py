"""The effort that the review page takes: a curator who knows the true tags finishes the rest of a collection.

40% of the entries keep their tags, as in rest.py. Tag F1 is that of the rest as it would be exported. One
curator has a card for each suggestion of a file, surest first. The other accepts in bulk, and then goes by
entity, lowering the probability step by step. Wherever a passage holds no name, that one opens the entry.
"""

import argparse
import tempfile
from pathlib import Path

from page_client import Page, serving
from partly_tagged import KEPT, draw
from processes import ENTITAG, run
from rest import read_truth

from entitag.corpus.tables import write_table
from entitag.review import read_decisions
from entitag.terminal import table

LEVELS = (0.5, 0.6, 0.7, 0.75, 0.8)
BULK = 0.9  # which the page offers first
# The lowest percentage, and whether the entity must be named. Passages with a name are the quickest to read.
ROUNDS = [(30, True), (15, True), (50, False), (5, True), (30, False), (15, False), (5, False)]
KEYS_TO_FILTER = 6  # clicks on "Filter", on "Named in the text" and on the box, two digits, and Enter


class Curator:
    """Counts keys, clicks and words, and notes them whenever Tag F1 passes a level."""

    def __init__(self, page, truth):
        self.page, self.truth, self.curve = page, truth, {}
        self.n_true = sum(map(len, truth.values()))
        self.keys = self.words = self.n_tags = self.n_right = 0

    @property
    def is_done(self):
        return LEVELS[-1] in self.curve

    def read(self, pieces):
        self.words += len("".join(piece["text"] for piece in pieces).split())

    def knows(self, card):
        return card["question"]["entity"] in self.truth[card["question"]["id"]]

    def decide(self, cards):
        verdicts = ["accept" if self.knows(card) else "reject" for card in cards]
        answers = [{"question": c["question"], "verdict": v} for c, v in zip(cards, verdicts, strict=True)]
        self.page.post("decide", answers=answers)
        self.keys += 1
        self.gain(verdicts.count("accept"), verdicts.count("accept"))

    def gain(self, n_tags, n_right):
        self.n_tags, self.n_right = self.n_tags + n_tags, self.n_right + n_right
        for level in LEVELS:
            if 2 * self.n_right / (self.n_tags + self.n_true) >= level:
                self.curve.setdefault(level, (self.keys, self.words))


def one_by_one(curator):
    while not curator.is_done and (
        cards := curator.page.get("screen", view="suggestions", kind="new")["cards"]
    ):
        curator.read([*cards[0]["pieces"], {"text": f" {cards[0]['question']['entity']}"}])
        curator.decide(cards)


def in_bulk(curator, log):
    screen = curator.page.get("screen", view="bulk", kind="new")
    offer = next(offer for offer in screen["offers"] if offer["least"] == BULK)
    for example in screen["examples"]:
        curator.read([*example["pieces"], {"text": f" {example['entity']}"}])
    curator.page.post("bulk", **screen["chosen"], controls={"kind": "new"})
    curator.keys += 7  # "Finish", "Filter", two for the menu of kinds, the button, "Review" and "By entity"
    n_right = sum(d.subject.entity in curator.truth[d.subject.entry.id] for d in read_decisions(log))
    curator.gain(offer["count"], n_right)
    print(f"In bulk: {offer['count']} tags, {offer['count'] - n_right} wrong ({offer['note']}).")


def by_entity(curator, n_shown):
    for least, named in ROUNDS:
        curator.page.wait_for_model()
        curator.keys += KEYS_TO_FILTER
        controls = {"view": "entities", "kind": "new", "least": least, "named": "yes" if named else ""}
        while not curator.is_done and (screen := curator.page.get("screen", **controls))["cards"]:
            curator.read([{"text": screen["entity"]}])
            for card in screen["cards"][:n_shown]:
                curator.read(card["pieces"])
                if not card["is_whole"] and not any(piece.get("mark") == "name" for piece in card["pieces"]):
                    curator.keys += 1
                    curator.read(curator.page.get("text", **card["question"])["pieces"])
                curator.keys += card["ticked"] != curator.knows(card)
            curator.decide(screen["cards"][:n_shown])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument(
        "--empty", type=Path, help="a file with the ids of the entries that truly have no tag"
    )
    parser.add_argument("--embedder", default="local")
    parser.add_argument("--shown", type=int, default=20, help="how many passages fit into the window")
    options = parser.parse_args()

    corpus = read_truth(options.corpus, options.empty)
    truth = {
        i: tags for i, tags in zip(corpus.ids, corpus.tags, strict=True) if draw(i, 5) >= 5 * KEPT or not tags
    }
    with tempfile.TemporaryDirectory() as scratch:
        path, names, file, log = (
            Path(scratch, name) for name in ("all.csv", "names.csv", "new.csv", "log.jsonl")
        )
        rows = zip(corpus.ids, corpus.texts, corpus.tags, strict=True)
        write_table(
            path, ["id", "text", "tags"], ((i, text, [] if i in truth else tags) for i, text, tags in rows)
        )
        write_table(names, ["name"], ([name] for name in sorted(set().union(*corpus.tags))))
        settings = ["--vocabulary", names, "--embedder", options.embedder]
        run(*ENTITAG, "suggest", path, *settings, "--threshold", 0.03, "-o", file)
        with serving("review", path, file, *settings, "--log", log) as (_, address):
            one_by_one(cards := Curator(Page(address), truth))
        log.unlink()
        with serving("review", path, *settings, "--log", log) as (_, address):
            (ours := Curator(Page(address), truth)).page.wait_for_model()
            in_bulk(ours, log)
            by_entity(ours, options.shown)

    rows = []
    for level in (level for level in LEVELS if level in cards.curve and level in ours.curve):
        pairs = zip(cards.curve[level], ours.curve[level], strict=True)
        rows.append([level, *(cell for a, b in pairs for cell in (f"{a:,}", f"{b:,}", f"{b / a:.2f}"))])
    print(table(["Tag F1", "Keys: cards", "page", "ratio", "Words: cards", "page", "ratio"], rows))


if __name__ == "__main__":
    main()

"""What a judge brings, from recorded ratings and from stand-ins. No live service is called.

python benchmarks/judge.py CORPORA [blend] [teaching] [useless] [speed]

CORPORA is the folder of research corpora. Its ratings.jsonl.gz is model-labelled.
"""

import gzip
import json
import logging
import os
import random
import sys
import tempfile
import time
import uuid
import zlib
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

import entitag
from entitag import metrics
from entitag.judges.run import JudgeRun
from entitag.scoring.curve import sweep
from entitag.scoring.matrix import tag_matrix
from entitag.tagging.judging import consultation
from entitag.tagging.judging.blend import RatingBlend, fixed_blend
from entitag.terminal import table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from fake_providers import FakeJudges, slow_and_flaky
from judge_support import AtRandom, Backwards, Oracle, with_first_tagged

BEST_RATING, FOLDS = 9, 5
N_ENTRIES, N_SCORED = 4000, 1500
POOR_JUDGE_SETTINGS = [
    ("reuters", 100), ("cooking", 100), ("cosmere", 100), ("cooking", 1000), ("cooking, narrowed", 400),
]  # fmt: skip
LATENCY, FAILING_SHARE = 1, 0.1


def recorded(corpora: Path) -> dict[str, list[dict]]:
    settings = defaultdict(list)
    with gzip.open(corpora / "ratings.jsonl.gz") as file:
        for entry in map(json.loads, file):
            settings[entry["setting"]].append(entry)
    return settings


def blend(corpora: Path) -> str:
    """Tag F1 of the recorded candidates at the model's own threshold, cross-validated over the entries."""
    rows = []
    for setting, entries in recorded(corpora).items():
        pairs = [
            (number % FOLDS, c["probability"], c["rating"] / BEST_RATING, c["entity"] in entry["tags"])
            for number, entry in enumerate(entries)
            for c in entry["candidates"]
        ]
        folds, own, ratings, is_right = map(np.array, zip(*pairs, strict=True))
        blended = own.copy()
        for held in (folds == fold for fold in range(FOLDS)):
            if learned := RatingBlend.fit(own[~held], ratings[~held], is_right[~held]):
                blended[held] = learned(own[held], ratings[held])
        n_true, cut = sum(len(entry["tags"]) for entry in entries), np.array([entries[0]["threshold"]])
        fixed = fixed_blend(gives_probabilities=True)(own, ratings)
        f1 = [f"{sweep(values, is_right, n_true, cut).f1[0]:.3f}" for values in (own, blended, fixed)]
        curves = [sweep(values, is_right, n_true) for values in (own, blended)]
        found = " to ".join(f"{curve.recall[curve.precision >= 0.8].max(initial=0):.0%}" for curve in curves)
        rows.append([setting, len(entries), *f1, found])
    return table(
        ["Setting", "Entries", "Alone", "Learned blend", "Fixed blend", "Found at 80% precision"], rows
    )


class Recorded(entitag.Judge):
    """Gives the recorded ratings, and no others."""

    name = "recorded"

    def __init__(self, entries: list[dict]) -> None:
        self.ratings = {
            (e["id"], c["entity"]): c["rating"] / BEST_RATING for e in entries for c in e["candidates"]
        }

    def rate(self, questions):
        return [[self.ratings.get((q.id, entity.name)) for entity in q.candidates] for q in questions]


class Noisy(Oracle):
    """Knows the true tags, but its ratings of tags and of other candidates overlap widely."""

    name = "noisy"

    def rating(self, question, entity):
        noise = random.Random(f"{question.id} {entity.name}").gauss(0, 0.25)
        return min(1, max(0, 0.3 + 0.3 * super().rating(question, entity) + noise))


def first_entries(corpora: Path, name: str, n_entries: int) -> entitag.Corpus:
    corpus = entitag.read_corpus(corpora / f"{name}.jsonl.gz").tagged()
    return entitag.Corpus(corpus.ids[:n_entries], corpus.texts[:n_entries], corpus.tags[:n_entries])


def tagger_for(truth: entitag.Corpus, **options) -> entitag.Tagger:
    return entitag.Tagger("none", vocabulary=sorted(set().union(*truth.tags)), language="en", **options)


def tag_f1(truth: entitag.Corpus, found: list[list[str]]) -> str:
    names = sorted(set().union(*truth.tags, *found))
    return f"{metrics.tag_f1(tag_matrix(truth.tags, names), tag_matrix(found, names)):.3f}"


def teaching(corpora: Path) -> str:
    """Tag F1 of the local model on unrated reuters stories, with 40 tagged and 200 rated ones."""
    entries, truth = recorded(corpora)["reuters, 40 tagged"], first_entries(corpora, "reuters", N_ENTRIES)
    rated, given = {entry["id"] for entry in entries}, with_first_tagged(truth, 40)
    others = truth.select([row for row in range(40, N_ENTRIES) if truth.ids[row] not in rated][:N_SCORED])
    # The tagged stories have no recorded ratings to weigh the judge on, so this takes the fixed blend.
    with patch.object(consultation, "FEWEST_TO_WEIGH", N_ENTRIES):
        taught = tagger_for(truth, judge=Recorded(entries), judge_limit=N_ENTRIES).fit(given)
    figures = [tag_f1(others, tagger.predict(others)) for tagger in (tagger_for(truth).fit(given), taught)]
    return table(["Rated entries", "Before", "Taught"], [[taught.judgement_.n_rated, *figures]])


def useless(corpora: Path) -> str:
    """Tag F1 on 1,000 untagged entries, of which at most 400 are rated, with stand-ins for poor judges."""
    rows = []
    for name, n_tagged in POOR_JUDGE_SETTINGS:
        truth = first_entries(corpora, name.removesuffix(", narrowed"), n_tagged + 2000)
        if name.endswith("narrowed"):  # about half of the entries are then about nothing in the vocabulary
            kept = [[tag for tag in tags if zlib.crc32(tag.encode()) % 4 == 0] for tags in truth.tags]
            truth = replace(truth, tags=kept)
        truth, later = truth.select(range(n_tagged + 1000)), truth.select(range(n_tagged + 1000, len(truth)))
        given, rest, figures = (
            with_first_tagged(truth, n_tagged),
            truth.select(range(n_tagged, len(truth))),
            [],
        )
        for judge in (None, AtRandom(truth), Backwards(truth), Noisy(truth)):
            os.environ["ENTITAG_CACHE_DIR"] = str(entitag.cache_folder().with_name(uuid.uuid4().hex))
            tagger = tagger_for(truth, judge=judge, judge_limit=500)
            found = tagger.fit_suggest(given)[n_tagged:]
            figures.append(tag_f1(rest, [[s.entity for s in own] for own in found]))
        figures += [tag_f1(later, own.predict(later)) for own in (tagger_for(truth).fit(given), tagger)]
        rows.append([name, sum(map(bool, given.tags)), *figures])
    judges = ["No judge", "At random", "Backwards", "Noisy", "1,000 later entries", "Those, taught by noisy"]
    return table(["Corpus", "Tagged", *judges], rows)


def speed(corpora: Path, n_entries: int = 2000) -> str:
    """Questions through a slow and flaky loopback server. In turn, each request would take a second."""
    candidates = tuple(entitag.Entity(f"name {n}") for n in range(25))
    questions = [
        entitag.Question(str(n), f"Entry {n}. " + "A heron waits. " * 40, candidates)
        for n in range(n_entries)
    ]

    rows = []
    with FakeJudges() as server:
        os.environ.update(server.environment)
        server.interfere = slow_and_flaky(LATENCY, FAILING_SHARE)
        for label in ("First run", "Rerun"):
            server.requests, start = [], time.perf_counter()
            answers = JudgeRun(entitag.get_judge("openai:chat")).ask(questions, [[]] * n_entries)
            seconds, n_requests = time.perf_counter() - start, len(server.requests)
            ratio = f"{n_requests * LATENCY / seconds:.1f}" if n_requests else ""
            rows.append([label, sum(map(bool, answers.ratings)), n_requests, f"{seconds:.1f}", ratio])
    return table(["", "Rated", "Requests", "Seconds", "Times as fast as one at a time, at least"], rows)


MEASURES = {measure.__name__: measure for measure in (blend, teaching, useless, speed)}


@click.command(help=__doc__)
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("measures", type=click.Choice(list(MEASURES)), nargs=-1)
def main(corpora: Path, measures: list[str]) -> None:
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ENTITAG_CACHE_DIR"] = f"{folder}/cache"
        for name in measures or MEASURES:
            click.echo(f"{MEASURES[name].__doc__}\n\n{MEASURES[name](corpora)}\n")


if __name__ == "__main__":
    main()

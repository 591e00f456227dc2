"""The curator's real job: keep the tags of 40% of a collection, and score the suggestions for the rest.

All true tags must be known, also where there are none: `--empty` lists the ids of the untagged entries that
truly have none, and other untagged entries are dropped. Nothing tells entitag which entries are empty.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from compare import accuracy, run_peer, write_job
from partly_tagged import at_random, draw, from_the_top

import entitag
from entitag.evaluation.rounds import Round
from entitag.scoring.matrix import tag_matrix
from entitag.terminal import table


def read_truth(path, empty_ids):
    """The entries whose true tags are known: the tagged ones, and those that a file lists as having none."""
    corpus, empty = entitag.read_corpus(path), set(empty_ids.read_text().split()) if empty_ids else set()
    return corpus.select(row for row, tags in enumerate(corpus.tags) if tags or corpus.ids[row] in empty)


def measure(corpus, kept, names, **settings):
    """Tag the rest, and return F1, real and stated precision, and the shares that are unlike or empty."""
    partly = replace(
        corpus, tags=[tags if keep else [] for tags, keep in zip(corpus.tags, kept, strict=True)]
    )
    suggestions = entitag.Tagger(vocabulary=names, **settings).fit_suggest(partly)
    rest = [row for row, tags in enumerate(partly.tags) if not tags]
    new = [(s.entity in corpus.tags[row], s.probability) for row in rest for s in suggestions[row]]
    real, stated = np.mean(new, axis=0)
    f1 = 2 * real * len(new) / (len(new) + sum(len(corpus.tags[row]) for row in rest))
    unlike, empty = np.mean([(suggestions[row].unlike, not corpus.tags[row]) for row in rest], axis=0)
    return f1, real, stated, unlike, empty


def annif_f1(python, corpus, kept, names, language):
    """Return Annif's F1 on the rest. A fifth of the tagged entries tune its mix and its threshold."""
    tags = tag_matrix(corpus.tags, names)
    tagged = kept & (np.diff(tags.indptr) > 0)
    rows = np.flatnonzero(tagged)
    rounds = [Round(0, np.delete(rows, np.s_[::5]), rows[::5], np.flatnonzero(~tagged))]
    with tempfile.TemporaryDirectory() as scratch:
        write_job(Path(scratch), names, corpus.texts, tags, rounds, language)
        run_peer(python, "run_annif.py", Path(scratch))
        return accuracy(Path(scratch), ["mllm", "omikuji"], tags, rounds)["tag_f1"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--empty", type=Path, help="a file of ids, one on each line")
    parser.add_argument(
        "--narrow", action="store_true", help="keep a quarter of the entities, which empties entries"
    )
    parser.add_argument("--annif", metavar="PYTHON", help="the interpreter of an environment with Annif")
    parser.add_argument("--embedder", default="local")
    parser.add_argument("--language", default="english")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--target-precision", type=float)
    options = parser.parse_args()

    corpus = read_truth(options.corpus, options.empty)
    if options.narrow:
        corpus = replace(corpus, tags=[[tag for tag in tags if draw(tag, 4) == 0] for tags in corpus.tags])
    names, rows = sorted(set().union(*corpus.tags)), []
    for how, kept in {"random": at_random()(corpus), "from the top": from_the_top(corpus)}.items():
        figures = measure(
            corpus,
            kept,
            names,
            embedder=options.embedder,
            language=options.language,
            random_state=options.seed,
            target_precision=options.target_precision,
        )
        annif = (
            f"{annif_f1(options.annif, corpus, kept, names, options.language):.3f}" if options.annif else ""
        )
        rows.append([how, *(f"{figure:.3f}" for figure in figures), annif])
    print(table(["Kept", "F1", "Precision", "Stated", "Look unlike", "Truly empty", "Annif's F1"], rows))


if __name__ == "__main__":
    main()

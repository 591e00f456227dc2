"""`evaluate`'s Tag F1 against what `fit` then delivers on fresh entries, with no vocabulary."""

import argparse

import numpy as np

import entitag
from entitag.terminal import table

N_FRESH = 1000
ADDITIONS = ["Re: {}", "{}.", "{} Thanks in advance for any help!", "Update: {} (edited)"]


def plain(corpus, rows):
    """Select these rows of the corpus, without its folds."""
    part = corpus.select(rows)
    return entitag.Corpus(part.ids, part.texts, part.tags)


def with_near_copies(corpus):
    copies = [ADDITIONS[row % len(ADDITIONS)].format(text) for row, text in enumerate(corpus.texts)]
    return entitag.Corpus(
        corpus.ids + [f"copy {name}" for name in corpus.ids], corpus.texts + copies, corpus.tags * 2
    )


def delivered(given, fresh, **settings):
    """Fit on the given entries, and return the F1 and the precision on the fresh ones."""
    predicted = entitag.Tagger(**settings).fit(given).predict(fresh)
    n_right = sum(len(set(ours) & set(true)) for ours, true in zip(predicted, fresh.tags, strict=True))
    n_given, n_true = sum(map(len, predicted)), sum(map(len, fresh.tags))
    return 2 * n_right / (n_given + n_true), n_right / n_given if n_given else np.nan


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--samples", type=int, default=20, help="of 100 entries; a quarter as many of 500")
    parser.add_argument("--embedder", default="local")
    options = parser.parse_args()

    corpus, figures = entitag.read_corpus(options.corpus).tagged(), {}
    for seed in range(options.samples):
        order = np.random.default_rng(seed).permutation(len(corpus))
        fresh, given = plain(corpus, order[-N_FRESH:]), {"100 entries": plain(corpus, order[:100])}
        if seed % 4 == 0:
            given["500 entries"] = plain(corpus, order[:500])
            given["500 and a near copy of each"] = with_near_copies(given["500 entries"])
        for name, part in given.items():
            promised = entitag.evaluate(part, options.embedder).best.mean["tag_f1"]
            f1, _ = delivered(part, fresh, embedder=options.embedder)
            _, precision = delivered(part, fresh, embedder=options.embedder, target_precision=0.9)
            figures.setdefault(name, []).append([promised, f1, promised - f1, precision])
    rows = [
        [
            name,
            *(f"{mean:.3f}" for mean in np.nanmean(each, axis=0)),
            f"{np.isfinite(each)[:, -1].sum()} of {len(each)}",
        ]
        for name, each in figures.items()
    ]
    print(
        table(
            ["Given", "Promised", "Delivered", "Error", "Precision for a target of 0.9", "Target in reach"],
            rows,
        )
    )


if __name__ == "__main__":
    main()

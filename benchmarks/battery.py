"""The suggestions for the rest of 17 collections: their Tag F1, and their stated and real precision."""

import argparse
from pathlib import Path

import numpy as np
from partly_tagged import BATTERY, FURTHER

from entitag.tagging.outlook import forecast
from entitag.terminal import table

CUTS = [0.8, 0.9]
FEWEST_TAGS = 20  # the precision of fewer tags is mostly luck


def forecast_and_real(rest, cut):
    """Return the forecast's share, low end and high end, and the real precision, from this probability up."""
    chosen = rest.probabilities >= cut
    if chosen.sum() < FEWEST_TAGS:
        return [np.nan] * 4
    return [*forecast(rest.probabilities[chosen]), rest.right[chosen].mean()]


def summary(figures):
    """Return the mean gap, how many real precisions lie in their range, and the ranges' mean width."""
    share, low, high, real = np.array([row for row in figures if np.isfinite(row[0])]).reshape(-1, 4).T
    inside = f"{((low <= real) & (real <= high)).sum()} of {len(real)}"
    return [f"{np.abs(share - real).mean():.3f}", inside, f"{(high - low).mean():.2f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of research corpora")
    parser.add_argument("--further", action="store_true", help="measure the collections that were kept aside")
    parser.add_argument("--only", default="", help="measure the collections whose names contain this")
    parser.add_argument("--embedder", default="none")
    parser.add_argument("--target-precision", type=float)
    options = parser.parse_args()

    settings = {"embedder": options.embedder, "target_precision": options.target_precision}
    rests = {
        name: recipe.build(options.corpora).rest(**settings)
        for name, recipe in (FURTHER if options.further else BATTERY).items()
        if options.only in name
    }
    at_threshold = [forecast_and_real(rest, rest.threshold) for rest in rests.values()]
    rows = [
        [name, f"{rest.n_tags:,}", f"{rest.tag_f1:.3f}", *(f"{figure:.2f}" for figure in figures)]
        for (name, rest), figures in zip(rests.items(), at_threshold, strict=True)
    ]
    print(table(["Collection", "Tags", "Tag F1", "Stated", "Low", "High", "Real"], rows))
    print(f"\nMean Tag F1: {np.mean([rest.tag_f1 for rest in rests.values()]):.3f}\n")
    rows = [["The threshold", *summary(at_threshold)]]
    rows += [[str(cut), *summary(forecast_and_real(rest, cut) for rest in rests.values())] for cut in CUTS]
    print(table(["From", "Mean gap", "In the range", "Mean width"], rows))


if __name__ == "__main__":
    main()

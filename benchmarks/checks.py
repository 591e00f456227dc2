"""What spot checks achieve on the battery's collections: the gap after 60 checks, and `accept_verified`.

The answers are the collections' true tags. The draws are simulated on one fit's suggestions. With --refit,
the gap is measured through a `Collection`, which is fitted again after each draw's answers.
"""

import argparse
from pathlib import Path

import numpy as np
from partly_tagged import BATTERY

import entitag
from entitag.metrics.verification import Checks, vouched_size
from entitag.tagging.calibration import Correction
from entitag.terminal import table

N_FOR_GAP, GAP_DRAWS = 60, 30
PRECISION, N_FOR_YIELD, LEAST_BEST = 0.8, 150, 500
STOPS = (40, 60, 100, 150, 300)  # where an impatient curator asks, to stop at the first success


def gap(probabilities, right, order):
    checked = order[:N_FOR_GAP]
    correction = Correction.of_answers(probabilities[checked], right[checked])
    return abs(correction.of(probabilities).mean() - right.mean())


def verified(right, order, n_checks):
    """The size of the set that is vouched for, and whether the tags that it accepts unread fall short."""
    is_open = np.ones(len(right), bool)
    is_open[order[:n_checks]] = False
    size = vouched_size(Checks(order, right[order[:n_checks]], right & ~is_open, is_open), PRECISION)
    unread = right[:size][is_open[:size]]
    return size, len(unread) > 0 and unread.mean() < PRECISION


def simulate(probabilities, right, n_draws):
    """The mean gap, the share of draws that fall short without and with early stopping, and the yield."""
    orders = [np.random.default_rng(seed).permutation(len(right)) for seed in range(n_draws)]
    sizes, short = np.array([verified(right, order, N_FOR_YIELD) for order in orders]).T
    attempts = ((verified(right, order, n) for n in STOPS) for order in orders)
    stopped = [next((is_short for size, is_short in own if size), False) for own in attempts]
    ranks = np.arange(1, len(right) + 1)
    best = ranks[np.cumsum(right) >= PRECISION * ranks].max(initial=0)
    gaps = [gap(probabilities, right, order) for order in orders[:GAP_DRAWS]]
    return (
        np.mean(gaps),
        short.mean(),
        np.mean(stopped),
        sizes.mean() / best if best >= LEAST_BEST else np.nan,
    )


def refitted_gap(partly_tagged, seed):
    given, truth = (
        partly_tagged.given,
        dict(zip(partly_tagged.truth.ids, partly_tagged.truth.tags, strict=True)),
    )
    rows = {"id": given.ids, "text": given.texts, "tags": given.tags}
    collection = entitag.Collection(rows, embedder="none", random_state=seed, **partly_tagged.settings)
    for [s] in collection.spot_check(N_FOR_GAP):
        (collection.accept if s.entity in truth[s.id] else collection.reject)(s.id, s.entity)
    new = [s for found in collection.suggest() for s in found if s.kind == "new"]
    return abs(np.mean([s.probability - (s.entity in truth[s.id]) for s in new]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of research corpora")
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--refit", type=int, default=0, metavar="DRAWS", help="draws that are fitted again")
    options = parser.parse_args()

    figures = {}
    for name, recipe in BATTERY.items():
        partly_tagged = recipe.build(options.corpora)
        rest = partly_tagged.rest(embedder="none")
        ranked = np.argsort(-rest.probabilities)[: np.count_nonzero(rest.probabilities >= rest.threshold)]
        refitted = [refitted_gap(partly_tagged, seed) for seed in range(options.refit)] or [np.nan]
        simulated = simulate(rest.probabilities[ranked], rest.right[ranked], options.draws)
        figures[name] = [np.mean(refitted), *simulated]
    values = np.ma.masked_invalid(list(figures.values()))
    figures |= {"Mean": values.mean(axis=0).filled(np.nan), "Highest": values.max(axis=0).filled(np.nan)}
    rows = [
        [name, *("" if np.isnan(value) else f"{value:.3f}" for value in row)] for name, row in figures.items()
    ]
    print(table(["Collection", "Gap, refitted", "Gap", "Short", "Short, stopping early", "Yield"], rows))


if __name__ == "__main__":
    main()

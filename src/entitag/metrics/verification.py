"""Finding how many of the surest suggestions reach a target precision, from a growing sample of checks.

The sets to test are fixed in advance: the surest quarter of the suggestions, and then ever larger sets. They
are tested in that order until one fails. This fixed-sequence test needs no correction for multiple testing.
Each set's test is sequential, with exact hypergeometric probabilities and an alpha-spending function, so the
guarantee holds whenever the checking stops.
"""

import math
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from entitag._util.arrays import Bools, Floats, Ints

CONFIDENCE = 0.9
# A smaller first set would hold too few of the checks to pass.
FIRST_SHARE, GROWTH = 0.25, 1.08
# The alpha-spending function: the share of the error rate that is spent after each number of checks. Most of
# it is spent around the usual size of a sample.
N_CHECKS, SPENT = (20, 60, 125, 150, 300, 600, 2000), (0, 0.08, 0.1, 0.88, 0.94, 0.98, 1)
FEW_SUGGESTIONS = 300  # with fewer, those numbers of checks shrink in proportion


class Checks(NamedTuple):
    """A random order of ranked suggestions, and what is known of them.

    Attributes:
        order: Every suggestion's rank, from 0 for the surest, in the order in which they are checked.
        answers: Whether each of the first suggestions in that order is right.
        is_right: By rank, whether a person has accepted the suggestion, in a check or elsewhere.
        is_open: By rank, whether nobody has decided on it.
    """

    order: Ints
    answers: Bools
    is_right: Bools
    is_open: Bools


def vouched_size(checks: Checks, precision: float) -> int:
    """Return how many of the surest suggestions the checks show to reach this precision.

    The undecided suggestions among them reach it too.
    """
    passed = takewhile(lambda size: _passes(checks, size, precision), _set_sizes(len(checks.order)))
    return next((size for size in reversed(list(passed)) if _open_part_passes(checks, size, precision)), 0)


def checks_needed(checks: Checks, precision: float) -> int | None:
    """Estimate how many more checks the smallest set needs to pass, at the error rate seen so far.

    Returns None if no practical number of checks would be enough.
    """
    n_done, n_all = len(checks.answers), len(checks.order)
    size = first_set_size(n_all)
    answers = checks.answers[checks.order[:n_done] < size]
    error_rate = (np.count_nonzero(~answers) + (1 - precision) / 2) / (len(answers) + 1)
    n_more = 10
    while error_rate < 1 - precision and n_done + n_more <= N_CHECKS[-1]:
        ranks = checks.order[n_done : n_done + n_more]
        further = np.diff(np.round(error_rate * np.cumsum(ranks < size)), prepend=0) == 0
        is_right, is_open = checks.is_right.copy(), checks.is_open.copy()
        is_right[ranks], is_open[ranks] = further, False
        projected = Checks(checks.order, np.append(checks.answers, further), is_right, is_open)
        if _passes(projected, size, precision) and _open_part_passes(projected, size, precision):
            return len(ranks)
        if n_done + n_more >= n_all:
            break
        n_more += 10 * math.ceil(n_more / 40)
    return None


def first_set_size(n_suggestions: int) -> int:
    """Return the size of the smallest set of suggestions that is tested."""
    return math.ceil(FIRST_SHARE * n_suggestions)


def _set_sizes(n_suggestions: int) -> Iterator[int]:
    size = first_set_size(n_suggestions)
    while size < n_suggestions:
        yield size
        size = math.ceil(size * GROWTH)
    yield n_suggestions


def _passes(checks: Checks, size: int, precision: float) -> bool:
    return _rules_out(checks, size, math.ceil(precision * size) - 1)


def _open_part_passes(checks: Checks, size: int, precision: float) -> bool:
    """Whether a set's undecided suggestions pass by themselves. The decided ones may have been its best."""
    n_open, n_accepted = int(checks.is_open[:size].sum()), int(checks.is_right[:size].sum())
    return not n_open or _rules_out(checks, size, math.ceil(precision * n_open) + n_accepted - 1)


def _rules_out(checks: Checks, size: int, n_right: int) -> bool:
    """Whether the test has rejected the hypothesis that a set has at most `n_right` right suggestions."""
    positions = np.flatnonzero(checks.order < size)
    n_wrong = np.cumsum(~checks.answers[positions[positions < len(checks.answers)]])
    # A check can spend all that falls due before the set's next one. Few suggestions run out sooner.
    due = np.append(positions[1:], len(checks.order))[: len(n_wrong)] * max(
        1, FEW_SUGGESTIONS / len(checks.order)
    )
    budgets = (1 - CONFIDENCE) * np.interp(due, N_CHECKS, SPENT)
    return bool((n_wrong <= _allowed_wrong(size, n_right, budgets)).any())


def _allowed_wrong(size: int, n_right: int, budgets: Floats) -> Ints:
    """Return the test's boundary: after each check, the most wrong answers that still pass, or -1.

    Args:
        size: The number of suggestions in the set.
        n_right: How many of them are right under the null hypothesis.
        budgets: For each check, the probability of a false pass that may have been spent by then.
    """
    allowed, spent = np.empty(len(budgets), int), 0.0
    chances = np.ones(1)  # of each number of wrong answers, without having passed yet
    for check, budget in enumerate(budgets):
        next_is_wrong = np.clip((size - n_right - np.arange(check + 1)) / (size - check), 0, 1)
        chances = np.append(chances * (1 - next_is_wrong), 0) + np.append(0, chances * next_is_wrong)
        n_passing = int(np.searchsorted(np.cumsum(chances), budget - spent, side="right"))
        spent += chances[:n_passing].sum()
        chances[:n_passing] = 0
        allowed[check] = n_passing - 1
    return allowed

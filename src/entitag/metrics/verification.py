"""Which of some ranked suggestions a growing random sample of checks vouches for, at a wanted precision.

The sets are fixed in advance: the surest quarter, and then ever larger ones. They are tested in that order
until one fails, which needs no correction for their number. Each test is a sequential one with exact
hypergeometric probabilities, which spends its chance of error as the checks come in. So the guarantee holds
whenever the checking stops.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from entitag._util.arrays import Bools, Floats, Ints

CONFIDENCE = 0.9
# A smaller first set would hold too few of the checks to pass.
FIRST_SHARE, GROWTH = 0.25, 1.08
# The share of the error that has been spent after so many checks. Most goes to the usual size of a check.
N_CHECKS, SPENT = (20, 60, 125, 150, 300, 600, 2000), (0, 0.08, 0.1, 0.88, 0.94, 0.98, 1)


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
    """How many of the surest suggestions the checks vouch for. Their open ones have this precision too."""
    vouched = 0
    for size in _set_sizes(len(checks.order)):
        positions = np.flatnonzero(checks.order < size)
        n_wrong = np.cumsum(~checks.answers[positions[positions < len(checks.answers)]])
        most_right = _most_right_if_short(checks, size, precision)
        if not (n_wrong <= _allowed_wrong(size, most_right, positions, len(n_wrong))).any():
            break
        vouched = size
    return vouched


def checks_needed(checks: Checks, precision: float) -> int | None:
    """About how many more checks would vouch for the first set if they went like those so far, if any would."""
    size = next(_set_sizes(len(checks.order)))
    positions = np.flatnonzero(checks.order < size)
    answers = checks.answers[positions[positions < len(checks.answers)]]
    n_wrong = np.count_nonzero(~answers)
    error_rate = (n_wrong + (1 - precision) / 2) / (len(answers) + 1)
    if error_rate >= 1 - precision:
        return None
    n_within_reach = int(np.count_nonzero(positions < N_CHECKS[-1]))
    allowed = _allowed_wrong(size, math.ceil(precision * size) - 1, positions, n_within_reach)[len(answers) :]
    passes = np.round(n_wrong + error_rate * np.arange(1, len(allowed) + 1)) <= allowed
    return int(positions[len(answers) + passes.argmax()]) + 1 - len(checks.answers) if passes.any() else None


def first_set_size(n_suggestions: int) -> int:
    """The size of the smallest set that checks can vouch for."""
    return math.ceil(FIRST_SHARE * n_suggestions)


def _set_sizes(n_suggestions: int) -> Iterator[int]:
    size = first_set_size(n_suggestions)
    while size < n_suggestions:
        yield size
        size = math.ceil(size * GROWTH)
    yield n_suggestions


def _most_right_if_short(checks: Checks, size: int, precision: float) -> int:
    """The most right suggestions that a set can have while it, or its open part, is short of the precision."""
    n_open, n_accepted = int(checks.is_open[:size].sum()), int(checks.is_right[:size].sum())
    return max(math.ceil(precision * size), math.ceil(precision * n_open) + n_accepted) - 1


def _allowed_wrong(size: int, n_right: int, positions: Ints, n_checks: int) -> Ints:
    """After each of a set's checks, the most wrong answers with which it passes, or -1.

    Args:
        size: The number of suggestions in the set.
        n_right: How many of them are right if the set must not pass.
        positions: Where the set's suggestions stand in the order of all checks.
        n_checks: The number of the set's checks.
    """
    # A check can spend all that falls due before the set's next one.
    due = np.append(positions[1:], N_CHECKS[-1])[:n_checks]
    budgets: Floats = (1 - CONFIDENCE) * np.interp(due, N_CHECKS, SPENT)
    allowed, spent = np.empty(n_checks, int), 0.0
    chances = np.ones(1)  # of each number of wrong answers, without having passed yet
    for check, budget in enumerate(budgets):
        next_is_wrong = np.clip((size - n_right - np.arange(check + 1)) / (size - check), 0, 1)
        chances = np.append(chances * (1 - next_is_wrong), 0) + np.append(0, chances * next_is_wrong)
        n_passing = int(np.searchsorted(np.cumsum(chances), budget - spent, side="right"))
        spent += chances[:n_passing].sum()
        chances[:n_passing] = 0
        allowed[check] = n_passing - 1
    return allowed

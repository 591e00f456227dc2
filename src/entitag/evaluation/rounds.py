"""Which entries each round trains, validates and tests on."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from entitag._util.arrays import Ints
from entitag.corpus.corpus import Corpus
from entitag.errors import InputError, option
from entitag.evaluation.splitter import MIN_FOLDS, Splitter, linked_units
from entitag.scoring.entries import Examples

SPLITS = {"train": 0, "training": 0, "validation": 1, "valid": 1, "val": 1, "dev": 1, "test": 2}


class Round(NamedTuple):
    """One round's training, validation and test entries, as positions among the tagged entries.

    A published split may have no validation entries.
    """

    number: int
    train: Ints
    validation: Ints
    test: Ints


class Plan(NamedTuple):
    """The rounds to run, and a sentence or two on where their folds came from."""

    rounds: list[Round]
    description: str


def plan_rounds(
    corpus: Corpus,
    examples: Examples,
    *,
    n_folds: int | None = None,
    new_folds: bool = False,
    keep_groups: bool | None = None,
    rounds: Iterable[int] | None = None,
    random_state: int = 0,
) -> Plan:
    """Plan the rounds from the corpus's own `split`, from its own `fold`, or else from new folds.

    Asking for groups to be kept, or for another number of folds than the corpus has, asks for new folds.
    New folds keep groups whole where they can, unless `keep_groups` is False.
    """
    fixed = sorted({fold for fold in corpus.folds or () if fold is not None})
    as_given = not (new_folds or keep_groups)
    if as_given and n_folds is None and any(corpus.splits or ()):
        plan = _published_split(corpus, examples.copies)
    elif as_given and fixed and n_folds in (None, len(fixed)):
        plan = _fixed_folds(corpus, examples.copies, fixed)
    else:
        plan = _new_folds(
            corpus, examples, Splitter(5 if n_folds is None else n_folds, random_state), keep_groups
        )
    return plan if rounds is None else _select_rounds(plan, sorted(set(rounds)))


def _published_split(corpus: Corpus, copies: Ints) -> Plan:
    parts = np.array([SPLITS.get(split or "", -1) for split in corpus.splits or ()])
    _require(corpus, (parts >= 0).tolist(), "a split of train, validation or test")
    train, validation, test = (np.flatnonzero(parts == part) for part in range(3))
    if len(train) < 2 or not len(test):
        raise InputError(
            f"The corpus's split has {len(train):,} tagged entries in train and {len(test):,} in test, but "
            f"needs at least 2 and 1. Use {_new_folds_option()} to ignore it."
        )
    validating = f"{len(validation):,} to validate, " if len(validation) else ""
    description = f"The corpus's own split: {len(train):,} to train, {validating}{len(test):,} to test."
    return Plan([Round(0, train, validation, test)], description + _leakage_note(copies, parts))


def _fixed_folds(corpus: Corpus, copies: Ints, fixed: list[int]) -> Plan:
    _require(corpus, [fold is not None for fold in corpus.folds or ()], "a fold")
    if len(fixed) < MIN_FOLDS:
        raise InputError(
            f"The corpus's tagged entries are in {len(fixed)} folds, but evaluation needs at least "
            f"{MIN_FOLDS}. Use {_new_folds_option()} to ignore them."
        )
    folds = np.searchsorted(fixed, np.array(corpus.folds))
    return Plan(_rotate(folds), f"The corpus's own {len(fixed)} folds." + _leakage_note(copies, folds))


def _new_folds(corpus: Corpus, examples: Examples, splitter: Splitter, keep_groups: bool | None) -> Plan:
    if keep_groups and not any(corpus.groups or ()):
        raise InputError("Groups cannot be kept together, because no tagged entry has a group.")
    copies, about_groups = examples.copies, ""
    units = linked_units(len(corpus), copies.tolist())
    if keep_groups is not False and any(corpus.groups or ()):
        whole = linked_units(len(corpus), copies.tolist(), corpus.groups)
        sizes = np.bincount(whole)
        if keep_groups or (len(sizes) >= splitter.n_folds and sizes.max() <= len(corpus) / 2):
            units, about_groups = whole, ", groups kept whole"
        else:
            about_groups = ", across groups that are too few or too large to keep whole"
    description = f"{splitter.n_folds} new folds{about_groups} (seed {splitter.random_state})."
    if (repeated := np.bincount(copies)[copies] > 1).any():
        description += f" Copies and near copies kept together: {_counted(copies[repeated])}."
    return Plan(_rotate(splitter.assign_units(examples.tags, units)), description)


def _rotate(folds: Ints) -> list[Round]:
    """Round k tests on fold k, validates on the next, and trains on the rest."""
    n_folds = int(folds.max()) + 1
    offsets = ((folds - number) % n_folds for number in range(n_folds))
    return [
        Round(number, np.flatnonzero(offset > 1), np.flatnonzero(offset == 1), np.flatnonzero(offset == 0))
        for number, offset in enumerate(offsets)
    ]


def _select_rounds(plan: Plan, numbers: list[int]) -> Plan:
    if not numbers or not set(numbers) <= set(range(len(plan.rounds))):
        raise InputError(f"The rounds are numbered 0 to {len(plan.rounds) - 1}, so {numbers} cannot be run.")
    only = f" Only round{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}."
    return Plan([plan.rounds[number] for number in numbers], plan.description + only)


def _require(corpus: Corpus, present: list[bool], what: str) -> None:
    if not all(present):
        raise InputError(
            f"Entry {corpus.ids[present.index(False)]!r} is tagged but lacks {what}, which other entries "
            f"have. Fill it in, or use {_new_folds_option()}."
        )


def _leakage_note(copies: Ints, places: Ints) -> str:
    """Say in a sentence whether copies of a text are in different folds, or different parts of a split."""
    crossing = np.isin(copies, copies[places != places[copies]])
    if not crossing.any():
        return " No copy or near copy crosses them."
    return (
        f" Copies and near copies that cross them: {_counted(copies[crossing])}, which flatters the figures; "
        f"{_new_folds_option()} keeps them together."
    )


def _new_folds_option() -> str:
    return option("new_folds", True)


def _counted(copies: Ints) -> str:
    return f"{len(np.unique(copies)):,} ({len(copies):,} entries)"

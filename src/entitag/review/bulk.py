"""Accepting suggestions that nobody has read, and saying how many of them may be wrong."""

import logging
import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from entitag.errors import for_user
from entitag.review.decisions import Cut, Decision
from entitag.review.journal import Journal
from entitag.review.spot_check import SpotCheck
from entitag.review.training import fit_candidates
from entitag.scoring.matrix import pair_rows
from entitag.tagging.outlook import forecast
from entitag.terminal import counted

if TYPE_CHECKING:
    from entitag.tagging.tagger import Tagger

log = logging.getLogger(__name__)


def accept_in_bulk(journal: Journal, pairs: Iterable[tuple[int, str]], cut: Cut) -> list[Decision]:
    """Make, without recording them, the decisions that accept these (position, entity) pairs unread."""
    return [
        decision._replace(cut=cut)
        for position, entity in pairs
        for decision in journal.on_entry(position, {entity: "accept"}, "bulk")
    ]


def accept_above(journal: Journal, tagger: Tagger, least: float) -> list[Decision]:
    """Fit, and make the decisions that accept each suggestion of at least this probability."""
    probabilities: dict[tuple[int, str], float] = {}
    for rows, _, (tags, _), _ in fit_candidates(tagger, journal, threshold=least):
        entities = tagger.vocabulary_.entities
        for row, column, probability in zip(
            rows[pair_rows(tags)].tolist(), tags.indices, tags.data, strict=True
        ):
            if entities[column].name not in journal.entry(row).known.tags:
                probabilities[row, entities[column].name] = float(probability)
    about = f" {describe_precision(journal, tagger, list(probabilities.values()))}" if probabilities else ""
    log.info(f"Accepted unread: {counted(len(probabilities), 'tag')}.{about}")
    return accept_in_bulk(journal, probabilities, Cut("probability", float(least)))


def accept_verified(journal: Journal, precision: float) -> list[Decision]:
    """Make the decisions that accept all that the spot check vouches for, or warn why there are none."""
    pairs, advice = SpotCheck.required(journal).verified(precision)
    if advice:
        warnings.warn(advice, stacklevel=3)
    else:
        log.info(
            f"Accepted unread: {counted(len(pairs), 'tag')}. By the spot check, at least {precision:.0%} of "
            "them are right, with 90% confidence."
        )
    return accept_in_bulk(journal, pairs, Cut("precision", float(precision)))


def describe_precision(journal: Journal, tagger: Tagger, probabilities: Sequence[float]) -> str:
    """Sentences that give the forecast for some suggestions, and what a spot check has found, if any."""
    forecast_text = "unknown, as no entry is tagged" if tagger.unchecked_ else forecast(probabilities)
    check = SpotCheck.latest(journal)
    if check and (checked := check.precision()).checked:
        more = f"That of all new suggestions, when the spot check was drawn: {checked}."
    else:
        more = f"{for_user('spot_check()', '`entitag audit --spot-check`')} measures it."
    return f"Their precision: {forecast_text}. {more}"

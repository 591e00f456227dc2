"""Accepting suggestions that nobody has read."""

import logging
from typing import TYPE_CHECKING

from entitag.review.decisions import Decision
from entitag.review.journal import Journal
from entitag.review.taught import training_corpus
from entitag.scoring.matrix import pair_rows
from entitag.terminal import counted

if TYPE_CHECKING:
    from entitag.tagging.tagger import Tagger

log = logging.getLogger(__name__)


def accept_unread(journal: Journal, tagger: "Tagger", least: float) -> list[Decision]:
    """Fit, and make the decisions that accept each suggestion of at least this probability."""
    corpus, decisions, n_wrong = training_corpus(journal), [], 0.0
    for rows, _, (tags, _), _ in tagger.fit_candidates(corpus, least):
        entities = tagger.vocabulary_.entities
        for row, column, chance in zip(rows[pair_rows(tags)].tolist(), tags.indices, tags.data, strict=True):
            if entities[column].name not in corpus.tags[row]:
                decisions += journal.on_entry(row, {entities[column].name: "accept"}, "bulk")
                n_wrong += 1 - float(chance)
    expected = "" if tagger.unchecked_ else f" Expect about {n_wrong:,.0f} of them to be wrong."
    log.info(f"Accepted unread: {counted(len(decisions), 'tag')}.{expected}")
    return decisions

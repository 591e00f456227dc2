"""The suggestions for the corpus that a tagger was fitted on, as sparse matrices."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from entitag._util.arrays import Ints
from entitag.corpus.corpus import Corpus
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores, keep, pair_rows, tag_matrix
from entitag.tagging import missing_tags
from entitag.tagging.pipeline import Assessment, FitResult
from entitag.tagging.suggestion import Kind


class ScoredPairs(NamedTuple):
    """Suggestions of one kind for some entries of a corpus, as a sparse matrix.

    Attributes:
        rows: The entries' positions in the corpus.
        entries: Those entries.
        assessment: The probabilities of the suggested pairs, and each entry's chance of being on topic.
        kind: The kind of all these suggestions.
    """

    rows: Ints
    entries: Entries
    assessment: Assessment
    kind: Kind


def example_pairs(
    fitted: FitResult,
    rows: Ints,
    corpus: Corpus,
    choose_missing: Callable[[Scores], Scores],
    doubtful: bool,
) -> Iterator[ScoredPairs]:
    """The missing tags of the training entries and, if wanted, their doubtful ones, from held-out scores.

    Args:
        fitted: The result of fitting.
        rows: The training entries' positions in the corpus.
        corpus: What was fitted on.
        choose_missing: Picks the suggestions from the probabilities of the absent tags.
        doubtful: Also give the existing tags that look wrong.
    """
    examples, held_out, known = fitted.examples, fitted.held_out.scores, corpus.known()

    def scored(pairs: Scores, kind: Kind) -> ScoredPairs:
        return ScoredPairs(rows, examples.entries, Assessment(pairs, np.ones(len(rows))), kind)

    may_lack_tags = (np.diff(examples.tags.indptr) > 0) & ~np.array(
        [known[row].checked for row in rows], bool
    )
    if may_lack_tags.any():
        missing = choose_missing(missing_tags.absent_tags(examples, held_out))
        yield scored(keep(missing, may_lack_tags[pair_rows(missing)]), "missing")
    if doubtful:
        accepted = tag_matrix([known[row].accepted for row in rows], examples.vocabulary.names)
        yield scored(missing_tags.doubtful_tags(examples, held_out, accepted), "doubtful")


def untagged_parts(examples: Examples, rows: Ints, corpus: Corpus) -> list[tuple[Ints, Entries]]:
    """The entries that may get new tags, by position: the sample that fitting scored, and the rest."""
    scored = [(examples.untagged.rows, examples.untagged.entries)] if examples.untagged else []
    is_settled = (np.diff(examples.tags.indptr) > 0) | examples.complete
    done = np.concatenate([rows[is_settled], corpus.crowded(), *(part for part, _ in scored)])
    others = np.setdiff1d(np.arange(len(corpus)), done)
    return [*scored, (others, Entries.of(corpus, others, examples.entries.embedder))]

"""What a judge is asked: which candidates of an entry, and with which tagged entries as examples."""

import numpy as np
from scipy.sparse import csr_array, vstack

from entitag._util.arrays import Ints, row_blocks
from entitag.algorithms.kernel import Kernel
from entitag.corpus.entry_text import shareable
from entitag.judges.judge import Example, Question
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores, keep, ranks, values_at, with_values
from entitag.words.copies import copy_groups, exact_copies

CANDIDATES = 25  # for each entry, however unlikely the model finds them
MOST_CANDIDATES = 100  # the most properties that every provider's structured output takes
#: With up to this many tagged entries, the model often misses an entity, so a small vocabulary is sent whole.
FEW_TAGGED = 200
N_EXAMPLES = 4


def n_candidates(n_entities: int, n_tagged: int) -> int:
    """Return the usual number of candidates in a question."""
    shows_all = n_entities <= MOST_CANDIDATES and n_tagged <= FEW_TAGGED
    return n_entities if shows_all else min(CANDIDATES, n_entities)


def candidates_of(scores: Scores, threshold: float, examples: Examples) -> Scores:
    """Keep the scores to ask about: each entry's best, and any others that reach the threshold."""
    size = n_candidates(scores.shape[1], int(examples.complete.sum()))
    if size == scores.shape[1]:
        every = csr_array(np.ones(scores.shape, bool))
        return with_values(every, values_at(scores, every))
    return keep(scores, ranks(scores) < np.where(scores.data >= threshold, MOST_CANDIDATES, size))


def sent_text(text: str) -> str:
    """Return an entry's text for a judge, without the columns that the user has not named."""
    return str(shareable(text))


def questions_about(
    entries: Entries, candidates: Scores, examples: Examples, kernel: Kernel | None
) -> list[Question]:
    """Build a question for each entry. Given a kernel, each includes the most similar tagged entries."""
    entities, example_ids = examples.vocabulary.entities, examples.entries.ids or range(len(examples))

    def example(row: int) -> Example:
        tags = examples.tags.indices[examples.tags.indptr[row] : examples.tags.indptr[row + 1]]
        names = tuple(sorted(entities[column].name for column in tags))
        return Example(str(example_ids[row]), sent_text(examples.entries.texts[row]), names)

    similar = _similar_examples(entries, examples, kernel) if kernel is not None else None
    questions = []
    for row, (entry_id, text) in enumerate(
        zip(entries.ids or range(len(entries)), entries.texts, strict=True)
    ):
        columns = candidates.indices[candidates.indptr[row] : candidates.indptr[row + 1]]
        # By name, so that the order does not tell the judge what the model thinks.
        asked = tuple(sorted((entities[column] for column in columns), key=lambda entity: entity.name))
        shown = () if similar is None else tuple(map(example, similar[row].tolist()))
        questions.append(Question(str(entry_id), sent_text(text), asked, shown))
    return questions


def _similar_examples(entries: Entries, examples: Examples, kernel: Kernel) -> list[Ints]:
    """Find each entry's most similar fully tagged examples, leaving out the entry and its near copies."""
    can_show = examples.complete & (np.diff(examples.tags.indptr) > 0)
    if not (can_show.any() and len(entries)):
        return [np.empty(0, int)] * len(entries)
    both = (examples.entries, entries)
    kinds = exact_copies([text for part in both for text in part.texts])
    groups = copy_groups(kinds, vstack([part.read_by(kernel.reader).terms for part in both], format="csr"))
    example_groups, own_groups = np.split(groups, [len(examples)])
    profiles, found = kernel.profiles(entries), []
    for block in row_blocks(len(entries), kernel.width):
        similarities = kernel.compare(profiles[block])
        compared = np.arange(len(examples)) if similarities.rows is None else similarities.rows
        is_allowed = can_show[compared] & (example_groups[compared] != own_groups[block, None])
        allowed = similarities._replace(values=np.where(is_allowed, similarities.values, -1))
        for rows, values in zip(*allowed.nearest(N_EXAMPLES), strict=True):
            found.append(rows[np.argsort(-values, kind="stable")[: np.count_nonzero(values >= 0)]])
    return found

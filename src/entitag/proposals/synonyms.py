"""Finding other names of known entities, by their spelling and by the tags of the entries that use them."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from entitag.scoring.matrix import Tags, pair_rows, values_at
from entitag.words.tokens import folded

# Of the entries that have the phrase but not the entity's name, at least this share must have the tag, at the
# low end of Wilson's interval. A phrase that is spelled like the name needs a smaller share.
LEAST_SHARE, LEAST_SHARE_IF_ALIKE, WILSON_Z = 0.5, 0.1, 1.3
# An entity that is named in a smaller share of its entries is a topic. Words that predict a topic are seldom
# names for it, so its aliases must be spelled like its name.
USUALLY_NAMED = 0.5
SHORTEST_PREFIX, LEAST_SIMILARITY = 3, 0.88


def find_aliases(
    in_entries: csr_array, spelled: Sequence[str], tags: Tags, named: Tags, names: Sequence[str]
) -> Iterator[tuple[int, int, float]]:
    """Yield (phrase, entity, score) for each phrase that seems to be another name of an entity.

    Args:
        in_entries: Candidate phrases by tagged entries: 1 where the entry has the phrase.
        spelled: The text of each candidate phrase.
        tags: Tagged entries by entities: true where the entry has the tag.
        named: Tagged entries by entities: true where the entry's text has the entity's name.
        names: The entities' names.
    """
    unexplained = (tags > named).astype(np.float32)
    hits = (in_entries @ unexplained).sorted_indices()
    phrases, entities = pair_rows(hits), hits.indices
    n_trials = np.diff(in_entries.indptr)[phrases] - values_at(
        (in_entries @ named.astype(np.float32)).sorted_indices(), hits
    )
    spread = WILSON_Z * np.sqrt(hits.data * (1 - hits.data / n_trials) + WILSON_Z**2 / 4)
    shares = (hits.data + WILSON_Z**2 / 2 - spread) / (n_trials + WILSON_Z**2)
    is_named = (unexplained.sum(axis=0) <= (1 - USUALLY_NAMED) * tags.sum(axis=0))[entities]
    for at in np.flatnonzero(shares >= LEAST_SHARE_IF_ALIKE).tolist():
        is_alike = _is_alike(spelled[phrases[at]], names[entities[at]])
        if is_alike or (is_named[at] and shares[at] >= LEAST_SHARE):
            yield int(phrases[at]), int(entities[at]), float(1 - (1 - shares[at]) / (1 + is_alike))


def find_name_variants(stems: Sequence[Sequence[str]]) -> Iterator[tuple[int, int]]:
    """The pairs of names that differ only in their endings, their spaces or the order of their words."""
    groups: dict[str, set[int]] = {}
    for entity, own in enumerate(stems):
        for key in filter(None, {"".join(own), "".join(sorted(own))}):
            groups.setdefault(key, set()).add(entity)
    for group in groups.values():
        yield from combinations(sorted(group)[:10], 2)


def _is_alike(one: str, other: str) -> bool:
    """Whether the shorter name is a prefix of the longer, is its initials, or is spelled nearly the same."""
    short, long = sorted((folded(name).replace("-", " ") for name in (one, other)), key=len)
    is_start = len(short) >= SHORTEST_PREFIX and " " not in long and long.startswith(short)
    initials = "".join(word[0] for word in long.split())
    return is_start or short == initials or SequenceMatcher(None, short, long).ratio() >= LEAST_SIMILARITY

"""Whether a phrase stands for a known entity: by its spelling, and by the tags of its entries."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array

from entitag.scoring.matrix import Tags, pair_rows, values_at
from entitag.words.tokens import folded

# Where the phrase stands and the entity's name does not, the entry must have the tag at least this often,
# at the low end of Wilson's interval. A like spelling needs less.
LEAST_SHARE, LEAST_SHARE_IF_ALIKE, WILSON_Z = 0.5, 0.1, 1.3
USUALLY_NAMED = 0.5  # an entity that is named less often than this is a topic, and has cues but no aliases
SHORTEST_PREFIX, LEAST_SIMILARITY = 3, 0.88


def find_aliases(
    in_entries: csr_array, spelled: Sequence[str], tags: Tags, named: Tags, names: Sequence[str]
) -> Iterator[tuple[int, int, float]]:
    """Each phrase and entity that seem to be one, and how surely.

    Args:
        in_entries: Some phrases by the tagged entries.
        spelled: Those phrases.
        tags: The tagged entries by entities.
        named: Where the entry has the entity's name.
        names: The entities.
    """
    unexplained = (tags > named).astype(np.float32)
    hits = (in_entries @ unexplained).sorted_indices()
    phrases, entities = pair_rows(hits), hits.indices
    chances = np.diff(in_entries.indptr)[phrases] - values_at(
        (in_entries @ named.astype(np.float32)).sorted_indices(), hits
    )
    spread = WILSON_Z * np.sqrt(hits.data * (1 - hits.data / chances) + WILSON_Z**2 / 4)
    shares = (hits.data + WILSON_Z**2 / 2 - spread) / (chances + WILSON_Z**2)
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
    """Whether the shorter is the start of the longer, its initials, or nearly the same."""
    short, long = sorted((folded(name).replace("-", " ") for name in (one, other)), key=len)
    is_start = len(short) >= SHORTEST_PREFIX and " " not in long and long.startswith(short)
    initials = "".join(word[0] for word in long.split())
    return is_start or short == initials or SequenceMatcher(None, short, long).ratio() >= LEAST_SIMILARITY

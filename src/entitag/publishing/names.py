"""Which words of an entry's text become links to entities."""

from collections.abc import Container, Iterator
from itertools import groupby

from scipy.sparse import csr_array

from entitag.words.mentions import FIELDS
from entitag.words.rules import WordRules

_ENTITY, _FIRST, _END, _LOWER, _EXACT = map(FIELDS.index, ("entity", "first", "end", "lower", "exact"))


def linked_names(
    text: str,
    rules: WordRules,
    matches: csr_array,
    row: int,
    tags: Container[int],
    rejected: Container[int],
    capitalised: Container[int],
    start: int,
) -> Iterator[tuple[int, int, int]]:
    """Yield the entity, the start and the end of the first mention of each entity, in order.

    Of overlapping names, the first and longest counts. An entity that is no tag of the entry is linked only
    where the words are its own, with any capital, and could name no other.

    Args:
        text: The entry's text.
        rules: Those of the text's language.
        matches: The name matches of all entries, among which this entry is `row`.
        row: The entry's position.
        tags: The entry's entities.
        rejected: The entities that review turned down for the entry.
        capitalised: The entities whose name starts with a capital.
        start: The character from which the text can have links.
    """

    def is_plausible(match: list[int]) -> bool:
        is_own_spelling = match[_EXACT] and not (match[_LOWER] and match[_ENTITY] in capitalised)
        return bool(is_own_spelling) and match[_ENTITY] not in rejected

    def place(match: list[int]) -> tuple[int, int]:
        return match[_FIRST], -match[_END]

    found = matches.data[slice(*matches.indptr[row : row + 2])].reshape(-1, len(FIELDS)).tolist()
    found = sorted((match for match in found if match[_ENTITY] in tags or is_plausible(match)), key=place)
    if not found:
        return
    spans, linked, free_from = rules.spans(text, max(match[_END] for match in found)), set[int](), 0
    for _, group in groupby(found, place):
        same_span = list(group)
        first, end, entities = (
            same_span[0][_FIRST],
            same_span[0][_END],
            {match[_ENTITY] for match in same_span},
        )
        if first < free_from or spans[first][0] < start:
            continue
        free_from, entities = end, {entity for entity in entities if entity in tags} or entities
        if len(entities) == 1 and (entity := entities.pop()) not in linked:
            linked.add(entity)
            yield entity, spans[first][0], spans[end - 1][1]

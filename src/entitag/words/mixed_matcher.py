"""Finding names in texts that may mix languages."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from entitag.corpus.vocabulary import Entity
from entitag.words.detection import is_written_in
from entitag.words.matcher import NameMatcher
from entitag.words.rules import WordRules
from entitag.words.tokens import BREAKS

Found = tuple[int, int, int, bool]

FEWEST_LETTERS = 7  # a shorter word often means something else in another language, as `gift` does


class MixedMatcher(NameMatcher):
    """Finds the names of a text's own language, and those of the collection's other languages.

    A name of another language is matched by that language's rules. It counts in a sentence of that language.
    Elsewhere it must be long and exact, and its words must not be a name in the text's own language.

    Args:
        matchers: The matcher of each language, under its tag. It may be filled later, and include this one.
    """

    def __init__(self, entities: Iterable[Entity], rules: WordRules, matchers: Mapping[str, MixedMatcher]):
        super().__init__(entities, rules)
        self._matchers = matchers

    def find_in_words(self, stems: list[str], written: list[str]) -> list[Found]:
        own = super().find_in_words(stems, written)
        if len(self._matchers) == 1:
            return own
        found = {match[:3]: match for match in (*self._foreign(stems, written, own), *own)}
        return sorted(found.values())

    def _foreign(self, stems: list[str], written: list[str], own: list[Found]) -> Iterator[Found]:
        named = {place for first, end, _, _ in own for place in range(first, end)}
        breaks = [-1, *(place for place, stem in enumerate(stems) if stem in BREAKS), len(stems)]

        @cache
        def is_sentence_in(language: str, number: int) -> bool:
            return is_written_in(" ".join(written[breaks[number - 1] + 1 : breaks[number]]), language)

        for language, other in self._matchers.items():
            if other is self:
                continue
            [their_stems] = other._rules.stemmed([written]).stems
            for match in NameMatcher.find_in_words(other, their_stems, written):
                first, end, _, is_exact = match
                is_clear = is_exact and sum(map(len, written[first:end])) >= FEWEST_LETTERS
                if (is_clear and not named.issuperset(range(first, end))) or is_sentence_in(
                    language, bisect(breaks, first)
                ):
                    yield match

"""The cross-encoder's input: a description of an entity, and the passage of an entry that bears on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from entitag.scoring.matrix import Scores
from entitag.storable import model_part
from entitag.words.text_reader import LanguageReader, TextReader

Pair = tuple[str, str]

PASSAGE_WORDS = 48
#: Shorter words of a name or description say little about where an entry speaks of the entity.
MIN_KEYWORD_LETTERS = 4


@model_part("passages", shares=("entities",))
@dataclass(frozen=True)
class Passages:
    """Finds the passage of an entry, `length` words long, that is most likely to be about an entity.

    The passage is centred on the entity's first mention. Failing that, it is centred on a word of the
    entity's card, which is its name, aliases and description. Failing both, it is the start of the entry.
    """

    reader: TextReader
    length: int

    def pairs(self, texts: Sequence[str], candidates: Scores) -> list[Pair]:
        """Return the entity's card and the entry's passage for each pair in `candidates`, in order."""
        pairs = []
        for row, text in enumerate(texts):
            reader = self.reader.for_text(text)
            text = text.encode(errors="replace").decode()  # no lone surrogates
            words = reader.rules.words([text])
            stems, written = words.stems[0], words.written[0]
            starts = [0, *(start for start, _ in reader.rules.spans(text)[1:])]
            named = {
                column: first
                for first, _, column, _ in reversed(reader.matcher.find_in_words(stems, written))
            }
            places = {stem: place for place, stem in reversed(list(enumerate(stems)))}
            for column in candidates.indices[candidates.indptr[row] : candidates.indptr[row + 1]].tolist():
                card, keywords = self._cards[reader][column]
                centre = named.get(
                    column, next((places[keyword] for keyword in keywords if keyword in places), 0)
                )
                first = max(0, min(centre - self.length // 2, len(starts) - self.length))
                end = starts[first + self.length] if first + self.length < len(starts) else None
                pairs.append((card, text[starts[first] : end]))
        return pairs

    @cached_property
    def _cards(self) -> dict[LanguageReader, list[tuple[str, list[str]]]]:
        return {reader: _cards_with_keywords(reader) for reader in self.reader.by_language.values()}


def _cards_with_keywords(reader: LanguageReader) -> list[tuple[str, list[str]]]:
    """Return each entity's card, with the stems of its words that are long enough to search for."""
    cards = reader.cards
    stems = reader.rules.words(cards).stems
    keywords = ([stem for stem in card if len(stem) >= MIN_KEYWORD_LETTERS] for card in stems)
    return list(zip(cards, keywords, strict=True))

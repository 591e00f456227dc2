"""Finding the names of entities in texts."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import compress, count
from typing import Any

from entitag.corpus.vocabulary import Entity
from entitag.words.rules import WordRules
from entitag.words.spelled_names import SpelledNames
from entitag.words.tokens import BREAKS, STOP
from entitag.words.wrapping import Unwrapped, unwrappings

_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_END = None  # the trie's key for the entities whose name ends at a node; no stem can equal it

Found = tuple[int, int, int, bool]


def spellings(entity: Entity) -> Iterator[str]:
    """Yield the entity's names and variants: `Mercury` for `Mercury (planet)`, `Ed Lear` for `Lear, Ed`."""
    for name in (entity.name, *entity.aliases):
        yield name
        if (bare := _QUALIFIER.sub("", name)) != name:
            yield bare
        if len(parts := bare.split(", ")) == 2:
            yield f"{parts[1]} {parts[0]}"
        if len(parts := re.split("[-_ ]", bare)) == 2 and all(p.isalpha() and len(p) > 2 for p in parts):
            yield "".join(parts)


class NameMatcher:
    """Finds every name and alias, overlapping or not, in time linear in the text.

    Names match whole words, whatever their case, accents and endings, across one line break but never across
    a sentence's end.
    """

    def __init__(self, entities: Iterable[Entity], rules: WordRules) -> None:
        self._rules, self._stop_words = rules, set(rules.stop_words)
        self._trie: dict[str | None, Any] = {}
        self._spelled, self._lower = SpelledNames(rules), rules.orthography.lower
        forms = [(column, form) for column, entity in enumerate(entities) for form in spellings(entity)]
        if rules.orthography.turkic:
            forms += [(column, recased) for column, form in forms for recased in self._recased(form)]
        self._with_word: defaultdict[str, set[int]] = defaultdict(set)
        self._like_stop_words: set[tuple[int, str]] = set()
        base_form = cache(self._base_form)
        # A name can be an inflected form of another word, so it is also stemmed without its lemma.
        for lemmatise in {True, not rules.morphology.lemmatiser}:
            words = rules.words([form for _, form in forms], lemmatise)
            for (column, _), written, stems in zip(forms, words.written, words.stems, strict=True):
                for token in written:
                    self._with_word[base_form(token)].add(column)
                if not self._spelled.add(written, column):
                    self._add_form(column, written, stems)

    def find(self, text: str) -> list[tuple[int, int, int]]:
        """Return each match as the entity's column, and the start and end of its characters in the text."""
        words = self._rules.words([text])
        matches = self.find_in_words(words.stems[0], words.written[0])
        spans = self._rules.spans(text) if matches else []
        return [(column, spans[first][0], spans[end - 1][1]) for first, end, column, _ in matches]

    def find_in_words(self, stems: list[str], written: list[str]) -> list[Found]:
        """Return each match's start and end in words, its entity's column, and whether it is exact.

        An exact match ends in the name's own word, its plural or a form of its lemma, and not just in its
        stem.
        """
        found, spelled, base_form = set[Found](), set[tuple[int, int, int]](), cache(self._base_form)
        for words in unwrappings(stems, written, self._rules):
            firsts, ends = words.firsts.tolist(), words.ends.tolist()
            for columns, first, last in self._walk(words):
                token, start, end = words.written[last], firsts[first], ends[last]
                if last == first and token.lower() in self._stop_words:
                    columns = self._written_as_names(columns, token, start == 0 or stems[start - 1] in BREAKS)
                exact = self._with_word.get(base_form(token), ())
                for column in columns:
                    found.add((start, end, column, column in exact))
            if self._spelled:
                for named, first, last in self._spelled.find(words.written):
                    spelled.update((firsts[first], ends[last], column) for column in named)
        for start, end, column in spelled:
            found.discard((start, end, column, False))
            found.add((start, end, column, True))
        return sorted(found)

    def _walk(self, words: Unwrapped) -> Iterator[tuple[list[int], int, int]]:
        stems = words.stems
        for first in compress(count(), map(self._trie.__contains__, stems)):
            node: Any = self._trie[stems[first]]
            last = first
            while node is not None:
                if _END in node:
                    yield node[_END], first, last
                last += 1
                node = node.get(stems[last]) if last < len(stems) else None

    def _recased(self, name: str) -> Iterator[str]:
        """Yield a Turkish name as it is written where `I` is the capital of `i`: `Istanbul` or `UNICEF`.

        A form that is another word is left out, as `KIR` is `kır` and not `kir`.
        """
        dotless, knows = unicodedata.normalize("NFC", name).replace("İ", "I"), self._rules.morphology.knows
        for form in (dotless.lower(), dotless.title(), dotless.upper()):
            pairs = zip(self._lower(name).split(), self._lower(form).split(), strict=False)
            changed = [pair for pair in pairs if pair[0] != pair[1]]
            if changed and not any(knows(ours) and knows(theirs) for ours, theirs in changed):
                yield form

    def _base_form(self, token: str) -> str:
        return self._rules.morphology.lemma(self._lower(token)).rstrip("s").removesuffix("e")

    def _written_as_names(self, columns: list[int], stop_word: str, opens_sentence: bool) -> list[int]:
        """Keep the entities that a stop word names by its capitals: `WHO`, or `May` inside a sentence."""
        in_capitals = len(stop_word) > 1 and stop_word.isupper()
        if opens_sentence and not in_capitals:
            return []
        return [column for column in columns if (column, stop_word) in self._like_stop_words]

    def _add_form(self, column: int, written: list[str], stems: list[str]) -> None:
        if len(written) == 1 and self._lower(written[0]) in self._stop_words:
            self._like_stop_words.update((column, form) for form in _as_a_name(written[0]))
        self._add([stem for stem in stems if stem != STOP], column)
        if written:  # stemmers can cut a name shorter than its inflections: Fuchs, but Füchse
            self._add([*stems[:-1], self._rules.orthography.unaccented(self._lower(written[-1]))], column)
        if STOP in stems[:-1]:  # as in "Mrs. Dalloway"
            self._add(stems[:-1] if stems[-1] == STOP else stems, column)

    def _add(self, stems: list[str], column: int) -> None:
        node = self._trie
        for stem in stems:
            node = node.setdefault(stem, {})
        if set(stems) - {STOP} and column not in node.setdefault(_END, []):
            node[_END].append(column)


def _as_a_name(word: str) -> set[str]:
    return {word.upper()} if word.isupper() else {word.upper(), word.capitalize()}

"""A suggested tag, an entry's list of them, and a table of such lists."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal, NamedTuple, SupportsIndex, overload

from entitag._util.tabular import Tabular
from entitag.corpus.known import Known
from entitag.terminal import counted

Kind = Literal["new", "missing", "existing", "doubtful", "audit"]

#: An entry looks unlike the tagged ones if its chance of being on topic is under this.
UNLIKE = 0.5


class Match(NamedTuple):
    """Words of the entry that name the entity: `entry_text[start:end]`."""

    text: str
    start: int
    end: int


class SimilarEntry(NamedTuple):
    """A training entry that carries the entity, and its similarity to this entry, at most 1."""

    id: str
    similarity: float


@dataclass(frozen=True)
class Evidence:
    """Why an entity was suggested. `rating` is a judge's, from 0 to 1, if one rated the pair."""

    matches: tuple[Match, ...] = ()
    similar: tuple[SimilarEntry, ...] = ()
    rating: float | None = None

    def as_sentence(self, unlike: bool = False) -> str:
        """The evidence for a person to read: `says "Pan"; similar to entry "m012" (0.71)`."""
        words = ", ".join(dict.fromkeys(_quoted(match.text) for match in self.matches))
        entries = ", ".join(f"{_quoted(entry.id)} ({entry.similarity:.2f})" for entry in self.similar)
        caution = "the entry looks unlike the tagged ones" if unlike else ""
        rated = "" if self.rating is None else f"the judge rated it {self.rating:.2f}"
        parts = [caution, words and f"says {words}", entries and f"similar to entry {entries}", rated]
        return "; ".join(filter(None, parts))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


@dataclass(frozen=True)
class Suggestion:
    """An entity for an entry.

    Attributes:
        entity: The entity's name.
        probability: The calibrated probability that the tag is right.
        evidence: The matched words, the most similar tagged entries, and any rating by a judge.
        kind: `new` for an untagged entry, `missing` for a tagged one, `existing` for a tag that the entry
            already has, and `doubtful` for one that it has and that looks wrong.
        id: The entry's id, or its position if it was given without one.
        notation: The entity's code in its vocabulary, such as a class number, or empty.
    """

    entity: str
    probability: float
    evidence: Evidence = Evidence()
    kind: Kind = "new"
    id: str = field(default="", compare=False)
    notation: str = field(default="", compare=False)

    @property
    def judge_rating(self) -> float | None:
        """A judge's rating from 0 to 1, which the probability takes into account. None if it gave none."""
        return self.evidence.rating


def with_kinds(
    suggestions: Iterable[Suggestion], known: Known, is_left_out: Callable[[str], bool]
) -> list[Suggestion]:
    """Set the kinds of an entry's `new` suggestions from the tags that the entry already has.

    As in fitting, an entry counts as untagged if its only tags are left out or were accepted in bulk.
    """
    is_tagged = not all(map(is_left_out, known.without_automatic().tags))
    absent: Kind = "missing" if is_tagged else "new"
    return [
        replace(s, kind="existing" if s.entity in known.tags else absent)
        if known.tags and s.kind == "new"
        else s
        for s in suggestions
    ]


class EntrySuggestions(list[Suggestion]):
    """The list of one entry's suggestions, best first.

    Attributes:
        on_topic: The chance that the entry is about anything in the vocabulary. The probabilities allow for
            it.
        text: The entry's text.
        tags: The tags that the entry already has.
    """

    def __init__(
        self,
        suggestions: Iterable[Suggestion] = (),
        on_topic: float = 1.0,
        text: str = "",
        tags: Iterable[str] = (),
    ) -> None:
        super().__init__(suggestions)
        self.on_topic, self.text, self.tags = on_topic, text, list(tags)

    @property
    def unlike(self) -> bool:
        """Whether the entry looks unlike the tagged ones: more likely than not, no entity applies."""
        return self.on_topic < UNLIKE

    def with_suggestions(self, suggestions: Iterable[Suggestion]) -> EntrySuggestions:
        """A list of other suggestions for the same entry."""
        return EntrySuggestions(suggestions, self.on_topic, self.text, self.tags)


class SuggestionTable(Tabular, list[EntrySuggestions]):
    """The suggestions of some entries: a list for each. It prints as a table of the first suggestions.

    As a data frame, it has a row for each suggestion, with the columns `id`, `entity`, `probability`, `kind`,
    `evidence` (a sentence), `text`, `tags` (those that the entry has), `matches` and `similar`. If a
    suggested entity has a `notation`, or a suggestion has a `judge_rating`, that is a column too.
    """

    @overload
    def __getitem__(self, key: SupportsIndex) -> EntrySuggestions: ...
    @overload
    def __getitem__(self, key: slice) -> SuggestionTable: ...
    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(key)
        return SuggestionTable(found) if isinstance(key, slice) else found

    def to_columns(self) -> dict[str, list[Any]]:
        rows = list(self._rows())
        return _main_columns(rows) | {
            "matches": [[match.text for match in s.evidence.matches] for _, s in rows],
            "similar": [[entry.id for entry in s.evidence.similar] for _, s in rows],
        }

    def _summary(self) -> str:
        n_suggestions, n_entries = sum(map(len, self)), sum(map(bool, self))
        entries = counted(len(self), "entry", "entries")
        return f"{counted(n_suggestions, 'suggestion')} for {n_entries:,} of {entries}"

    def _head(self, n_rows: int) -> tuple[dict[str, list[Any]], int]:
        return _main_columns(list(islice(self._rows(), n_rows))), sum(map(len, self))

    def _rows(self) -> Iterator[tuple[EntrySuggestions, Suggestion]]:
        return ((entry, suggestion) for entry in self for suggestion in entry)


def _main_columns(rows: list[tuple[EntrySuggestions, Suggestion]]) -> dict[str, list[Any]]:
    notation = ["notation"] if any(s.notation for _, s in rows) else []
    rating = ["judge_rating"] if any(s.judge_rating is not None for _, s in rows) else []
    fields = ("id", "entity", *notation, "probability", *rating, "kind")
    return {name: [getattr(s, name) for _, s in rows] for name in fields} | {
        "evidence": [s.evidence.as_sentence(entry.unlike) for entry, s in rows],
        "text": [entry.text for entry, _ in rows],
        "tags": [list(entry.tags) for entry, _ in rows],
    }

"""What the page shows of an item. Texts go out in pieces, so the page never builds HTML from them."""

from collections.abc import Iterable
from typing import Any

from entitag.corpus.vocabulary import Entity, Vocabulary
from entitag.review import evidence
from entitag.review.decisions import NOTHING_ELSE, EdgeSubject
from entitag.review.session import Item, Session
from entitag.review.suggestions_file import AUDIT, EdgeRow, TagRow
from entitag.words.matcher import NameMatcher
from entitag.words.rules import WordRules

Card = dict[str, Any]


class CardWriter:
    """Describes the items of a session, with what the vocabulary says about their entities."""

    def __init__(self, session: Session, vocabulary: Vocabulary, language: str) -> None:
        self._session, self._corpus, self._language = session, session.corpus, language
        self._entities = {entity.name: entity for entity in vocabulary}

    def full(self, item: Item) -> Card:
        """All that is needed to decide."""
        details = self._edge(item.row) if isinstance(item.row, EdgeRow) else self._tag(item, item.row)
        return self.brief(item) | details

    def brief(self, item: Item) -> Card:
        """A line for the list of recent decisions."""
        subject = item.row.subject
        return {
            "key": item.key,
            "entity": item.entity,
            "names": list(subject) if isinstance(subject, EdgeSubject) else [subject.entity],
            "id": None if item.position is None else self._corpus.ids[item.position],
            "verdict": item.verdict,
        }

    def _tag(self, item: Item, row: TagRow) -> Card:
        assert item.position is not None
        suggestion, text = row.suggestion, self._corpus.texts[item.position]
        entity = self._entities.get(suggestion.entity, Entity(suggestion.entity, type=row.type, uri=row.uri))
        decided = self._session.verdicts(item.position)
        decided.pop(NOTHING_ELSE, None)
        spans = (
            self._spans([entity], text)
            if suggestion.kind == AUDIT
            else evidence.spans(text, suggestion.evidence.matches)
        )
        tags = [tag for tag in self._corpus.tags[item.position] if decided.get(tag) != "reject"]
        return {
            "kind": "closing" if entity.name == NOTHING_ELSE else suggestion.kind,
            "probability": suggestion.probability,
            "about": [part for part in (entity.type, entity.description, entity.uri) if part],
            "entries": [
                {
                    "id": self._corpus.ids[item.position],
                    "pieces": pieces(text, spans),
                    "tags": tags,
                    "accepted": [name for name, v in decided.items() if v == "accept" and name not in tags],
                }
            ],
            # The model may have learned from another corpus, whose ids mean nothing here.
            "similar": [
                {"id": entry_id, "similarity": similarity, "text": self._tagged_text(entry_id, entity.name)}
                for entry_id, similarity in suggestion.evidence.similar
            ],
        }

    def _tagged_text(self, entry_id: str, name: str) -> str:
        position = self._session.positions.get(entry_id)
        if position is None:
            return ""
        carries = (
            name in self._corpus.tags[position] or self._session.verdicts(position).get(name) == "accept"
        )
        return evidence.excerpt(self._corpus.texts[position], ()) if carries else ""

    def _spans(self, entities: list[Entity], text: str) -> list[tuple[int, int]]:
        matcher = NameMatcher(Vocabulary(entities), WordRules.current(self._language))
        return sorted((start, end) for _, start, end in matcher.find(text))

    def _edge(self, row: EdgeRow) -> Card:
        pair = [self._entities.get(name, Entity(name)) for name in row.subject]
        entries = [
            {"id": e["id"], "pieces": pieces(e["text"], self._spans(pair, e["text"]))} for e in row.entries
        ]
        about = [f"Together in {row.weight:,} {'entry' if row.weight == 1 else 'entries'}"]
        return {"kind": "edge", "about": about, "entries": entries, "similar": []}


def pieces(text: str, spans: Iterable[tuple[int, int]]) -> list[str]:
    """The text cut at the spans, which are in order: plain, highlighted, plain, and so on."""
    cut, done = [], 0
    for start, end in spans:
        if end > done:
            start = max(start, done)
            cut += [text[done:start], text[start:end]]
            done = end
    return [*cut, text[done:]]

"""What a site says of each entry and entity. Templates get these objects, and nothing else of the corpus."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from entitag._util.arrays import Floats
from entitag.algorithms.similarity import Similarity
from entitag.corpus.corpus import Corpus
from entitag.corpus.entry_text import EntryText
from entitag.corpus.vocabulary import Entity, Vocabulary
from entitag.graph.explorer import excerpt
from entitag.graph.relations import relations
from entitag.metrics.edges import cooccurrence
from entitag.publishing.addresses import entry_stems, file_stems, public_ids
from entitag.publishing.names import linked_names
from entitag.scoring.matrix import best_first, tag_matrix, values_at
from entitag.words.text_reader import TextReader
from entitag.words.tokens import folded

N_SIMILAR = 5
MOST_UNUSED = 1000  # with more entities that no entry has, the vocabulary is an outside thesaurus
LONGEST_TITLE, OPENING_CHARACTERS = 200, 70


@dataclass(eq=False, repr=False)
class PublishedEntity:
    """An entity's page.

    Attributes:
        name: Its name, which is distinct. `label` is the one to show.
        page: The address of its page, from the top of the site.
        link: Its URI, if that is a web address.
        relations: The entities under `broader`, `narrower` and `related`.
        neighbours: The entities that share entries with it, most first, each with the number of those entries
            and of those among them that rest on an unread tag.
        colour: The CSS colour of its type.
        in_graph: Whether the explorer has it.
    """

    name: str
    label: str
    type: str
    description: str
    aliases: Sequence[str]
    link: str
    page: str
    relations: dict[str, list[PublishedEntity]] = field(default_factory=dict)
    neighbours: list[tuple[PublishedEntity, int, int]] = field(default_factory=list)
    entries: list[PublishedEntry] = field(default_factory=list)
    colour: str = ""
    in_graph: bool = False


@dataclass(eq=False, repr=False)
class PublishedEntry:
    """An entry's page.

    Attributes:
        id: Its id, or empty if the corpus has none.
        title: The first of several text columns, if that is one short line, and else empty.
        text: The rest of its text. `pieces` has that in parts, each with the entity that it names or None.
        tags: Its entities, each with whether it was accepted unread.
        columns: The further columns that were named, without empty cells.
        page: The address of its page, from the top of the site.
    """

    id: str
    title: str
    text: str
    pieces: list[tuple[str, PublishedEntity | None]]
    language: str
    tags: list[tuple[PublishedEntity, bool]]
    columns: dict[str, str]
    page: str
    similar: list[PublishedEntry] = field(default_factory=list)

    @property
    def heading(self) -> str:
        """Its title, or else its id or its opening words."""
        if self.title:
            return self.title
        return f"Entry {self.id}" if self.id else excerpt(self.text, OPENING_CHARACTERS) or "Entry"


def published_vocabulary(vocabulary: Vocabulary, corpus: Corpus) -> Vocabulary:
    """The entities that get a page: all, or from a thesaurus only those in use and the terms above them."""
    vocabulary = vocabulary.with_tags(corpus.tags)
    kept = {tag for tags in corpus.tags for tag in tags} & vocabulary.by_name.keys()
    if len(vocabulary) - len(kept) <= MOST_UNUSED:
        return vocabulary
    linked, waiting = relations(vocabulary), list(kept)
    while waiting:
        above = {name for name in linked[waiting.pop()]["broader"] if name in linked} - kept
        kept |= above
        waiting += above
    return Vocabulary((entity for entity in vocabulary if entity.name in kept), vocabulary.excluded)


def published_entities(vocabulary: Vocabulary, corpus: Corpus) -> list[PublishedEntity]:
    """The entities in the vocabulary's order, with their relations and neighbours but no entries yet."""
    stems = file_stems((name, "") for name in vocabulary.names)
    entities = [_published(entity, stem) for entity, stem in zip(vocabulary, stems, strict=True)]
    by_name = {entity.name: entity for entity in entities}
    for name, own in relations(vocabulary).items():
        by_name[name].relations = {
            kind: alphabetical(by_name[other] for other in others if other in by_name)
            for kind, others in own.items()
        }
    shared, reviewed = (
        cooccurrence(tag_matrix(part.tags, vocabulary.names)) for part in (corpus, corpus.without_automatic())
    )
    shared = (shared + shared.T).tocsr().sorted_indices()
    unread = shared.data - values_at((reviewed + reviewed.T).tocsr().sorted_indices(), shared)
    others, counts, n_unread = (
        values.astype(int).tolist() for values in (shared.indices, shared.data, unread)
    )
    for entity, places in zip(entities, best_first(shared), strict=True):
        entity.neighbours = [(entities[others[at]], counts[at], n_unread[at]) for at in places]
    return entities


def published_entries(
    corpus: Corpus,
    reader: TextReader,
    entities: list[PublishedEntity],
    vectors: Floats | None,
    columns: Mapping[str, Mapping[str, str]],
) -> list[PublishedEntry]:
    """The entries of a corpus of shareable texts. Each is also added to its entities' `entries`."""
    reading, entries = reader.read([*map(_without_context, corpus.texts)]), []
    number = {entity.name: at for at, entity in enumerate(entities)}
    capitalised = {at for at, entity in enumerate(entities) if entity.label[:1].isupper()}
    rows = zip(corpus.texts, corpus.known(), public_ids(corpus), entry_stems(corpus), strict=True)
    for row, (text, known, entry_id, stem) in enumerate(rows):
        tags, rejected = ([number[n] for n in names if n in number] for names in (known.tags, known.rejected))
        title = _title(text)
        start = len(title) + 1 if title else 0
        language = reader.languages.assign(text)
        rules = reader.by_language[language].rules
        names = linked_names(text, rules, reading.matches, row, tags, rejected, capitalised, start)
        entry = PublishedEntry(
            id=entry_id,
            title=title,
            text=str(text[start:]),
            pieces=_pieces(text, start, [(entities[at], first, end) for at, first, end in names]),
            language=language,
            tags=[(entities[at], entities[at].name in known.automatic) for at in tags],
            columns={name: cell for name, cells in columns.items() if (cell := cells.get(corpus.ids[row]))},
            page=f"entries/{stem}.html",
        )
        entries.append(entry)
        for at in tags:
            entities[at].entries.append(entry)
    nearest = Similarity(reading.terms, vectors).nearest(N_SIMILAR)
    for entry, places in zip(entries, best_first(nearest), strict=True):
        entry.similar = [entries[row] for row in nearest.indices[places]]
    return entries


def alphabetical(entities: Iterable[PublishedEntity]) -> list[PublishedEntity]:
    """The entities by their labels, whatever the case and accents."""
    return sorted(entities, key=lambda entity: (folded(entity.label), entity.name))


def _published(entity: Entity, stem: str) -> PublishedEntity:
    link = entity.uri if re.match("https?://", entity.uri) else ""
    details = entity.type, entity.description, entity.aliases, link
    return PublishedEntity(entity.name, entity.label, *details, f"entities/{stem}.html")


def _without_context(text: str) -> str:
    """Return a text without its context columns, so that the similar entries cannot reveal them."""
    return text.layout.text(text.parts, "", text.language) if isinstance(text, EntryText) else text


def _title(text: str) -> str:
    first, *others = text.parts if isinstance(text, EntryText) else [text]
    return first if any(others) and len(first) <= LONGEST_TITLE and "\n" not in first else ""


def _pieces(
    text: str, start: int, names: list[tuple[PublishedEntity, int, int]]
) -> list[tuple[str, PublishedEntity | None]]:
    cuts = [start, *(place for _, *span in names for place in span), len(text)]
    named = [None, *(item for entity, *_ in names for item in (entity, None))]
    return [(text[first:end], entity) for (first, end), entity in zip(pairwise(cuts), named, strict=True)]

"""Choosing the column and the words of a new tag, so that it is like its neighbours."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache, cached_property

from entitag.corpus.cells import column_key
from entitag.corpus.column_names import declared_language, element, is_numbered
from entitag.corpus.labels import as_tag, is_in_language
from entitag.corpus.naming import EntityNames
from entitag.corpus.tag_cells import written_tags
from entitag.corpus.vocabulary import Entity, Vocabulary
from entitag.review.export.source_files import ANNIF, SourceFile

#: A tag's form is this, or the language of its label, or empty if that is not known.
BY_URI = "uri"
_LANGUAGE_COLUMN = re.compile(r"^(lang|languages?|dc\.language\.\w+)$")


class Wording:
    """Chooses the column and the spelling of new tags, following the tags that a file already has.

    Args:
        file: The file.
        entities: All entities, as review has left them.
        new_names: The names that review has given. They keep their letter case, whatever the file's is.
        label_language: The language of new tags, where neither their column nor their record declares one.
    """

    def __init__(
        self, file: SourceFile, entities: Vocabulary, new_names: Container[str], label_language: str | None
    ) -> None:
        self._file, self._entities, self._names = file, entities, EntityNames.of(entities)
        self._form, self._new_names = cache(self._form_of), new_names
        self._label_language = label_language

    def tags_of(self, row: int) -> dict[str, list[str]]:
        """The tags in each of a row's columns, as they are written there."""
        cells, part = self._file.records[row].cells, self._file.part
        columns = self._file.layouts[row].tags or self._file.tags_columns
        return {column: part.split(written_tags(cells.get(column))) for column in columns}

    def entity(self, name: str) -> Entity:
        """The entity that has a name."""
        return self._entities.by_name.get(name) or Entity(name)

    def column(self, row: int, name: str, tags: Mapping[str, Sequence[str]]) -> str:
        """The column for a new tag in a row that has these tags.

        That is one which holds tags of the same vocabulary, in the row's language, and best of all one that
        the row uses. In a series of columns with a tag each, it is the next that is free.
        """
        if len(tags) == 1:
            return next(iter(tags))
        is_listed, language = self._is_listed(name), self._text_language(row) or self._record_language(row)

        def suitability(column: str) -> tuple[bool, bool, bool, int]:
            counts = self._listed_counts[column]
            is_alike = not counts or counts[is_listed] > 0
            is_same_language = bool(language) and is_in_language(declared_language(column), language)
            return is_alike, bool(tags[column]), is_same_language, counts[is_listed]

        best = max(tags, key=suitability)
        series = [column for column in tags if _in_one_series(column, best, tags)]
        return next((column for column in series if not tags[column]), best)

    def text(self, row: int, column: str, name: str, neighbours: Iterable[str]) -> str:
        """An entity as a tag in this cell: its URI, or its label in the language that is declared or used."""
        entity, declared = self.entity(name), self._record_language(row)
        in_cell = Counter(map(self._form, neighbours))
        in_like_rows = self._forms[column, declared, self._text_language(row)]
        usual = _commonest(self._forms_of_columns[column]) or _commonest(self._forms_of_file)
        by_uri = (_commonest(in_cell) or usual) == BY_URI or (self._file.tool == ANNIF and not usual)
        if by_uri and entity.uri:
            return entity.uri
        shown = [_commonest(in_cell), _commonest(in_like_rows)]
        languages = [declared_language(column), *shown, declared, usual, self._text_language(row)]
        if self._label_language and not (declared_language(column) or declared or self._text_language(row)):
            languages.insert(0, self._label_language)
        language = next(
            (own for own in languages if own and any(is_in_language(tag, own) for tag in entity.labels)), ""
        )
        label = entity.label_in(language) if language else entity.label
        wordings = [
            label if label in self._new_names else self._spellings.get(label.casefold(), label),
            label,
        ]
        read_in = declared_language(column) or None
        return next((text for text in wordings if self._names(text, read_in) == name), name)

    def _form_of(self, tag: str) -> str:
        return BY_URI if self._names.is_uri(tag) else self._names.language_of(tag) or ""

    def _is_listed(self, tag: str) -> bool:
        return self._file.part.names.listed(tag) is not None

    def _record_language(self, row: int) -> str:
        """The language that a row names in a cell such as `dc.language.iso`."""
        cells = self._file.records[row].cells
        tags = (cell for column in self._language_columns if isinstance(cell := cells.get(column), str))
        return next(map(_language_of_cell, filter(str.strip, tags)), "")

    def _text_language(self, row: int) -> str:
        """The language that the first of a row's filled text columns declares."""
        cells, texts = self._file.records[row].cells, self._file.layouts[row].texts
        return next(filter(None, (declared_language(column) for column in texts if cells[column])), "")

    @cached_property
    def _language_columns(self) -> list[str]:
        return [
            column for column in self._file.part.reader.header if _LANGUAGE_COLUMN.search(element(column))
        ]

    @cached_property
    def _uses(self) -> Counter[tuple[str, str, str, str]]:
        """How often each tag stands in each column, by the row's declared language and that of its text."""
        uses = Counter[tuple[str, str, str, str]]()
        for row, entry in enumerate(self._file.part.entries):
            if any(entry.tags):
                languages = self._record_language(row), self._text_language(row)
                for column, tags in self.tags_of(row).items():
                    uses.update((tag, column, *languages) for tag in tags)
        return uses

    @cached_property
    def _forms(self) -> dict[tuple[str, ...], Counter[str]]:
        forms = defaultdict[tuple[str, ...], Counter[str]](Counter)
        for (tag, *place), count in self._uses.items():
            forms[tuple(place)][self._form(tag)] += count
        return forms

    @cached_property
    def _forms_of_columns(self) -> dict[str, Counter[str]]:
        forms = defaultdict[str, Counter[str]](Counter)
        for (column, *_), own in self._forms.items():
            forms[column] += own
        return forms

    @cached_property
    def _forms_of_file(self) -> Counter[str]:
        return sum(self._forms_of_columns.values(), Counter[str]())

    @cached_property
    def _listed_counts(self) -> dict[str, Counter[bool]]:
        """How many of each column's tags the vocabulary lists, and how many it does not."""
        counts = defaultdict[str, Counter[bool]](Counter)
        for (tag, column, *_), count in self._uses.items():
            counts[column][self._is_listed(tag)] += count
        return counts

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """The file's commonest spelling of each tag, by the tag in lower case."""
        counts = Counter[str]()
        for (tag, *_), count in self._uses.items():
            counts[tag] += count
        return {tag.casefold(): tag for tag, _ in reversed(counts.most_common())}


def _language_of_cell(cell: str) -> str:
    """The language that a cell names first, by its English name or by a code of two or three letters."""
    return as_tag(re.split("[|;,]", cell)[0].strip())


def _commonest(forms: Counter[str]) -> str:
    return next((form for form, _ in forms.most_common() if form), "")


def _in_one_series(column: str, other: str, columns: Iterable[str]) -> bool:
    """Whether two columns differ only by a number, as `Tag` and `Tag 2`, or repeat one name."""
    if declared_language(column) != declared_language(other):
        return False
    is_numbered_series = element(column) == element(other) and any(map(is_numbered, columns))
    return is_numbered_series or column_key(column) == column_key(other)

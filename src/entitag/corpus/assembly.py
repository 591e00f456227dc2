"""Building a `Corpus` from the parsed entries of one source.

Tags are split here, and not row by row, because only the whole column shows how they are written.
"""

import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache, cached_property
from itertools import chain
from operator import attrgetter
from typing import Any

from entitag.corpus import limits
from entitag.corpus.cells import clean_name
from entitag.corpus.column_names import declared_language
from entitag.corpus.columns import KNOWN_COLUMNS
from entitag.corpus.corpus import TAG_COLUMNS, Corpus
from entitag.corpus.entry_ids import repeated_id
from entitag.corpus.entry_reader import EntryReader
from entitag.corpus.entry_text import shareable
from entitag.corpus.naming import EntityNames
from entitag.corpus.parsed_entries import ParsedEntries, ParsedEntry, TagCells
from entitag.corpus.tag_cells import UNLABELLED, TagCell, checked_name
from entitag.corpus.tag_checks import TagChecks
from entitag.corpus.tag_styles import TagStyle
from entitag.errors import InputError


class Assembly:
    """Splits and resolves the tags of a source's entries, and joins the rows that belong to one entry.

    Args:
        reader: The reader that parsed the entries.
        entries: All of the source's entries, or a batch of them.
        names: Resolves tags to entities.
        file: The source's name among the files of a corpus, or empty if it is the only one.
    """

    def __init__(
        self, reader: EntryReader, entries: Iterable[ParsedEntry], names: EntityNames, file: str = ""
    ) -> None:
        self.reader, self.entries, self.names, self.file = reader, ParsedEntries(entries), names, file
        self._entity_of = cache(lambda tag: names(checked_name(tag)))

    @cached_property
    def style(self) -> TagStyle:
        """How the cells hold several tags."""
        texts = {cell for cell in chain.from_iterable(self._cell_counts) if isinstance(cell, str) and cell}
        return TagStyle.of([cell for cell in texts if not self._is_name(cell)], self._separators)

    @cached_property
    def has_single_tags(self) -> bool:
        """Whether no row has several tags."""
        return all(len(self._entities_of_row(cells)) < 2 for cells in self._cell_counts)

    @cached_property
    def rows_of_entries(self) -> list[list[int]]:
        """The rows that make each entry. That is one, except in a file with a row for each entry and tag."""
        groups = []
        for rows in _rows_by_key(self._entry_keys):
            if len(rows) == 1:
                groups.append(rows)
            elif not self.has_single_tags and len({self.entries.tags[row] for row in rows}) > 1:
                raise repeated_id(self.entries[rows[-1]], self.entries[rows[0]].place)
            elif self.entries.fingerprints[rows[0]] is None or self._have_several_tags(rows):
                groups.append(rows)
            else:
                groups += [[row] for row in rows]  # identical rows without ids stay separate entries
        return sorted(groups)

    def checked(self) -> Corpus:
        """Return the corpus with an entry for each id, and raise if its ids or tags are ambiguous."""
        self._check_repeated_ids()
        checks = TagChecks(self._cell_counts, self._tags_by_cell, self.style, self._place_of, self._is_listed)
        checks.check(separator_is_named=bool(self._separators))
        corpus = self.corpus()
        if _has_repeats(self._entry_keys) and len(groups := self.rows_of_entries) < len(corpus):
            warnings.warn(
                f"{self.reader.name}: rows that differ only in their tag were joined, so its {len(corpus):,} "
                f"rows are {len(groups):,} entries.",
                stacklevel=2,
            )
            corpus = corpus.with_rows_joined(groups)
        return corpus.with_hand_edits()

    def corpus(self) -> Corpus:
        """Return the corpus with an entry for each row. It has only the optional lists that are filled."""
        entries, distinct = self.entries, set(self.entries.details)

        def column(detail: str) -> list[Any]:
            return list(map(attrgetter(detail), entries.details))

        def is_filled(detail: str) -> bool:
            return any(map(attrgetter(detail), distinct))

        tags = self._entities_of_rows()
        optional: dict[str, list[Any] | None] = {
            "cell_digests": entries.cell_digests if any(entries.cell_digests) else None,
            "fingerprints": entries.fingerprints if any(entries.fingerprints) else None,
            "files": [self.file] * len(entries) if self.file else None,
            "groups": column("group") if is_filled("group") else None,
            "splits": column("split") if is_filled("split") else None,
            "folds": column("fold") if any(details.fold is not None for details in distinct) else None,
        }
        for name in KNOWN_COLUMNS:
            if name in TAG_COLUMNS and (is_filled(name) or self.reader.used(name)):
                optional[name] = [self._entities(self.split(cell)) if cell else [] for cell in column(name)]
            elif is_filled(name):
                optional[name] = column(name)
        return Corpus(entries.ids, entries.texts, tags, **optional)

    def language_in(self, column: str, tags: Iterable[str]) -> str | None:
        """The language of a cell's tags: the one that its column declares, or that they or all tags show."""
        return declared_language(column) or self.names.commonest_language(tags) or self._language

    def split(self, cell: TagCell) -> list[str]:
        """The tags in a cell, as they are written there."""
        is_name = isinstance(cell, str) and self.style.marking and self._is_name(cell)
        tags = [str(cell)] if is_name else self.style.split(cell)
        return [] if len(tags) == 1 and self._means_unlabelled(tags[0]) else tags

    def _entities_of_rows(self) -> list[list[str]]:
        """Each row's entities. A label that several concepts share is read in the language of its cell."""
        entities = list(map(self._entities_of_row, self.entries.tags))
        if shared := set(filter(self.names.depends_on_language, self._distinct_tags)):
            for row, cells in enumerate(self.entries.tags):
                if not shared.isdisjoint(self._tags_in(cells)):
                    entities[row] = self._entities_by_language(self.entries.details[row].tag_columns, cells)
        return entities

    def _entities_of_row(self, cells: TagCells) -> list[str]:
        try:
            if len(entities := self._entities(self._tags_in(cells))) > limits.ENTRY_TAGS:
                raise InputError(f"the entry is over the limit of {limits.ENTRY_TAGS:,} tags.")
        except InputError as error:
            raise InputError(f"{self._place_of(cells)}: {error}") from error
        return entities

    def _entities_by_language(self, columns: Sequence[str], cells: TagCells) -> list[str]:
        names: list[str] = []
        for column, cell in zip(columns, cells, strict=True):
            language = self.language_in(column, tags := self._tags_by_cell[cell])
            names += (self.names(tag, language) for tag in tags)
        return list(dict.fromkeys(filter(None, names)))

    def _entities(self, tags: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self._entity_of, tags))))

    def _tags_in(self, cells: TagCells) -> tuple[str, ...]:
        return sum(map(self._tags_by_cell.__getitem__, cells), ())

    def _check_repeated_ids(self) -> None:
        """Refuse two rows that have the same id and different texts."""
        entries, first_rows = self.entries, dict[str, int]()
        for row, entry_id in enumerate(entries.ids if _has_repeats(entries.ids) else ()):
            first = first_rows.setdefault(entry_id, row)
            if first != row and shareable(entries.texts[first]) != shareable(entries.texts[row]):
                raise repeated_id(entries[row], entries[first].place)

    def _have_several_tags(self, rows: list[int]) -> bool:
        """Whether some rows name several entities. An export keeps a rejected tag in a row of its own."""
        cells = (
            cell for row in rows for cell in (*self.entries.tags[row], self.entries.details[row].rejected)
        )
        return len(self._entities(tag for cell in cells for tag in self.split(cell))) > 1

    def _means_unlabelled(self, tag: str) -> bool:
        return tag in UNLABELLED and (not self._is_listed(tag) or self.names.is_excluded(tag))

    def _is_name(self, cell: str) -> bool:
        """Whether the vocabulary lists a cell with its marks, as `#MeToo`."""
        return cell[:1] in "#<[{" and self.names.listed(cell) == clean_name(cell)

    def _is_listed(self, tag: str) -> bool:
        return self.names.listed(tag) is not None

    def _place_of(self, cells: TagCells) -> str:
        return self.entries[self.entries.tags.index(cells)].place

    @cached_property
    def _entry_keys(self) -> Sequence[Hashable]:
        """A key that the rows of one entry share: the id, or else the cells if each row has one tag."""
        if self.entries.fingerprints[0] is not None and self.has_single_tags:
            return list(zip(self.entries.fingerprints, self.entries.texts, strict=True))
        return self.entries.ids

    @cached_property
    def _language(self) -> str | None:
        return self.names.commonest_language(self._distinct_tags)

    @cached_property
    def _separators(self) -> list[str]:
        return self.reader.options.separators or self.reader.used("separators")

    @cached_property
    def _cell_counts(self) -> Counter[TagCells]:
        return Counter(self.entries.tags)

    @cached_property
    def _tags_by_cell(self) -> dict[TagCell, tuple[str, ...]]:
        """The tags in each distinct cell. Equal tags are one string, and a list is not copied."""
        return {
            cell: cell
            if isinstance(cell, tuple) and len(cell) > 1
            else tuple(map(sys.intern, self.split(cell)))
            for cell in chain.from_iterable(self._cell_counts)
        }

    @cached_property
    def _distinct_tags(self) -> set[str]:
        return set(chain.from_iterable(self._tags_by_cell.values()))


def _has_repeats(keys: Sequence[Hashable]) -> bool:
    return len(set(keys)) < len(keys)


def _rows_by_key(keys: Iterable[Hashable]) -> Iterable[list[int]]:
    rows = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    return rows.values()

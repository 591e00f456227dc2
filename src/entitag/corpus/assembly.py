"""The entries of one source as a corpus. Only the whole column shows how their tags are written."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

from entitag.corpus import limits
from entitag.corpus.cells import clean_name
from entitag.corpus.column_names import declared_language
from entitag.corpus.columns import KNOWN_COLUMNS
from entitag.corpus.corpus import TAG_COLUMNS, Corpus
from entitag.corpus.entry_ids import repeated_id
from entitag.corpus.entry_reader import EntryReader, ParsedEntry
from entitag.corpus.naming import EntityNames
from entitag.corpus.tag_cells import UNLABELLED, Written, clean_names
from entitag.corpus.tag_checks import Cells, TagChecks
from entitag.corpus.tag_styles import TagStyle
from entitag.errors import InputError


@dataclass
class Assembly:
    """Some entries of a source.

    Attributes:
        file: The source's name among the files of a corpus, or empty if it is the only one.
    """

    reader: EntryReader
    entries: list[ParsedEntry]
    names: EntityNames
    file: str = ""
    _entities: dict[str, str] = field(default_factory=dict)

    @cached_property
    def style(self) -> TagStyle:
        """How the cells hold several tags."""
        texts = {cell for cells in self._counts for cell in cells if isinstance(cell, str) and cell}
        return TagStyle.of({cell for cell in texts if not self._is_name(cell)}, self._separators)

    @cached_property
    def has_uris(self) -> bool:
        """Whether tags are given by their entity's URI."""
        return any(map(self.names.is_uri, set(chain.from_iterable(self._parts.values()))))

    @cached_property
    def has_single_tags(self) -> bool:
        """Whether no row has several tags."""
        return all(len(tags) < 2 for tags in self._tags.values())

    @cached_property
    def rows_of_entries(self) -> list[list[int]]:
        """The rows that make each entry. That is one, except in a file with a row for each entry and tag."""
        rows = defaultdict(list)
        is_single = self.has_single_tags
        for row, entry in enumerate(self.entries):
            by_cells = entry.fingerprint is not None and is_single
            rows[(entry.fingerprint, entry.text) if by_cells else entry.id].append(row)
        groups = []
        for own in rows.values():
            if len(own) == 1:
                groups.append(own)
                continue
            entry = self.entries[own[-1]]
            if not is_single and len({self.entries[row].tags for row in own}) > 1:
                raise repeated_id(entry, self.entries[own[0]].place.rpartition(", ")[2])
            if entry.fingerprint is not None and not self._stand_for_several_tags(own):
                groups += [[row] for row in own]  # mere copies
            else:
                groups.append(own)
        return groups if len(groups) == len(rows) else sorted(groups)

    def checked(self) -> Corpus:
        """The corpus, if its tags can be read in only one way."""
        checks = TagChecks(self._counts, self._parts, self.style, self._place_of, self._is_listed)
        checks.check(separator_is_named=bool(self._separators))
        corpus, groups = self.corpus(), self.rows_of_entries
        if len(groups) == len(corpus):
            return corpus.with_hand_edits()
        warnings.warn(
            f"{self.reader.name}: rows that differ only in their tag were joined, so its {len(corpus):,} "
            f"rows are {len(groups):,} entries.",
            stacklevel=2,
        )
        return corpus.with_rows_joined(groups).with_hand_edits()

    def corpus(self) -> Corpus:
        """An entry for each row. It has an optional list only if the source fills it."""
        _, ids, texts, _, fingerprints, digests, groups, folds, splits, *rest, _ = map(
            list, zip(*self.entries, strict=True)
        )
        known = dict(zip(KNOWN_COLUMNS, rest, strict=True))
        tags = list(map(self.tags_of, self.entries))
        reviewed = {
            name: [self.entities_in(cell) if cell else [] for cell in known[name]]
            for name in known
            if name in TAG_COLUMNS and (any(known[name]) or self.reader.used(name))
        }
        details = {
            "cell_digests": digests,
            "groups": groups,
            "splits": splits,
            "fingerprints": fingerprints,
            "files": [self.file] * len(ids),
        }
        optional: dict[str, list[Any]] = {
            name: column for name, column in (details | known).items() if any(column)
        } | reviewed
        return Corpus(ids, texts, tags, folds=folds if set(folds) != {None} else None, **optional)

    def tags_of(self, entry: ParsedEntry) -> list[str]:
        """The names of a row's entities. A label that concepts share is read in its cell's language."""
        if not self._shared_labels or all(self._shared_labels.isdisjoint(self._parts[c]) for c in entry.tags):
            return list(self._tags[entry.tags])
        names = (
            self.names(tag, self.language_in(column, self._parts[cell]))
            for column, cell in zip(entry.tag_columns, entry.tags, strict=True)
            for tag in self._parts[cell]
        )
        return list(dict.fromkeys(filter(None, names)))

    def language_in(self, column: str, tags: Iterable[str]) -> str | None:
        """The language of a cell's tags: the one that its column declares, or that they or all tags show."""
        return declared_language(column) or self.names.commonest_language(tags) or self._language

    def entities_in(self, *cells: Written) -> list[str]:
        """The names of the entities in some cells."""
        parts = (part for cell in cells for part in self._parts.get(cell) or self.split(cell))
        return list(dict.fromkeys(filter(None, map(self._entity, parts))))

    def _entity(self, tag: str) -> str:
        if tag not in self._entities:
            self._entities[tag] = self.names("".join(clean_names([tag])))
        return self._entities[tag]

    def split(self, cell: Written) -> list[str]:
        """The tags in a cell, as they are written there."""
        is_name = isinstance(cell, str) and self.style.marking and self._is_name(cell)
        tags = [str(cell)] if is_name else self.style.split(cell)
        return [] if self._is_unlabelled(tags) else tags

    def _is_unlabelled(self, tags: list[str]) -> bool:
        is_mark = len(tags) == 1 and tags[0] in UNLABELLED
        return is_mark and (not self._is_listed(tags[0]) or self.names.is_excluded(tags[0]))

    def _is_name(self, cell: str) -> bool:
        """Whether the vocabulary lists a cell with its marks, as `#MeToo`."""
        return cell[:1] in "#<[{" and self.names.listed(cell) == clean_name(cell)

    def _is_listed(self, tag: str) -> bool:
        return self.names.listed(tag) is not None

    def _stand_for_several_tags(self, rows: list[int]) -> bool:
        """An export leaves the row of a rejected tag without one."""
        entries = [self.entries[row] for row in rows]
        return (
            len(self.entities_in(*(cell for entry in entries for cell in (*entry.tags, entry.rejected)))) > 1
        )

    def _place_of(self, cells: Cells) -> str:
        return next(entry.place for entry in self.entries if entry.tags == cells)

    @cached_property
    def _language(self) -> str | None:
        return self.names.commonest_language(chain.from_iterable(self._parts.values()))

    @cached_property
    def _shared_labels(self) -> set[str]:
        return set(filter(self.names.depends_on_language, set(chain.from_iterable(self._parts.values()))))

    @cached_property
    def _separators(self) -> list[str]:
        return self.reader.options.separators or self.reader.used("separators")

    @cached_property
    def _counts(self) -> Counter[Cells]:
        return Counter(entry.tags for entry in self.entries)

    @cached_property
    def _parts(self) -> dict[Written, list[str]]:
        return {cell: self.split(cell) for cells in self._counts for cell in cells}

    @cached_property
    def _tags(self) -> dict[Cells, list[str]]:
        tags = {}
        for cells in self._counts:
            try:
                tags[cells] = self.entities_in(*cells)
                if len(tags[cells]) > limits.ENTRY_TAGS:
                    raise InputError(f"the entry is over the limit of {limits.ENTRY_TAGS:,} tags.")
            except InputError as error:
                raise InputError(f"{self._place_of(cells)}: {error}") from error
        return tags

"""Working out what the decisions change in each record of a file."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from entitag.corpus.columns import KNOWN_COLUMNS
from entitag.corpus.corpus import TAG_COLUMNS
from entitag.corpus.formats.interface import Edit, NewTag, TagChange
from entitag.corpus.known import Known
from entitag.corpus.naming import EntityNames
from entitag.errors import InputError
from entitag.review.export.cell_writer import CellWriter
from entitag.review.export.source_files import SourceFile
from entitag.review.export.wording import Wording
from entitag.review.journal import Journal

#: The fields of `Known` that the review columns hold.
REVIEW_ROLES = ("accepted", "rejected", "audited", "confirmed", "automatic")


def roles_in_use(entries: Sequence[Known]) -> list[str]:
    """List the review columns that these entries need. `accepted` and `rejected` come with any other."""
    used = [role for role in REVIEW_ROLES if any(getattr(entry, role) for entry in entries)]
    return list(dict.fromkeys([*REVIEW_ROLES[:2], *used])) if used else []


@dataclass
class Editor:
    """Makes the edits of one file.

    Attributes:
        journal: The whole corpus as its files have it, and the decisions.
        decided: What is known of each of its entries after the decisions.
        new_roles: The review columns to add. Those that the file has are always kept up to date.
        normalise: Whether to write each alias as its entity's name.
        has_lists: Whether the output can hold lists.
        is_own_format: Whether the output is in the file's own format.
        label_language: The language of new tags, where the file declares none.
    """

    file: SourceFile
    journal: Journal
    decided: Sequence[Known]
    new_roles: Collection[str]
    normalise: bool
    has_lists: bool
    is_own_format: bool
    label_language: str | None = None

    def __post_init__(self) -> None:
        new_names = {subject.entity for subject in self.journal.names if subject.change == "rename"}
        self._wording = Wording(self.file, self.journal.entities, new_names, self.label_language)
        self.cells = CellWriter(self.file, is_strict=self.is_own_format and bool(self.file.tool))
        self._resolve = cache(self._resolve_tag)

    def entries(self) -> Iterator[tuple[str, dict[int, Edit]]]:
        """Each entry's id, and the edits of those of its rows that change."""
        part, in_files = self.file.part, self.journal.corpus.known()
        for rows in part.rows_of_entries:
            entry_id = part.entries[rows[0]].id
            position = self.journal.positions[entry_id]
            before, now = in_files[position], self.decided[position]
            may_change = before != now or self.normalise or self._merged
            try:
                yield entry_id, self._edits(rows, before, now) if may_change else {}
            except InputError as error:
                raise InputError(f"{self.file.records[rows[0]].place}: {error}") from error

    def listing(self, names: Sequence[str]) -> object:
        """Format tags as a cell of a column that entitag adds."""
        return list(names) if self.has_lists else self.file.part.style.join(names)

    def blank(self, role: str) -> object:
        """Return the empty value of a review column."""
        return self.listing([]) if role in TAG_COLUMNS else False if self.has_lists else ""

    @property
    def columns_of_names(self) -> list[str]:
        """The review columns that list entities."""
        return [column for role, column in self.review_columns.items() if role in TAG_COLUMNS]

    def _edits(self, rows: list[int], before: Known, now: Known) -> dict[int, Edit]:
        had, wanted = (list(map(self.journal.spelled, known.tags)) for known in (before, now))
        tags = {row: self._wording.tags_of(row) for row in rows}
        changes = self._removed_and_renamed(tags, set(had) - set(wanted))
        added_rows, in_added_rows = [], []
        for name in dict.fromkeys(name for name in wanted if name not in had):
            free = (row for row in rows if not (self._has_a_row_per_tag and any(tags[row].values())))
            row = next(free, None)
            example = rows[-1] if row is None else row
            column = self._wording.column(example, name, tags[example])
            text = self._wording.text(example, column, name, tags[example][column])
            new = NewTag(text, self._wording.entity(name), name in now.automatic)
            if row is None:
                in_added_rows.append(TagChange(column, None, new))
                cell = self.cells.changed(None, in_added_rows[-1:])
                added_rows.append(
                    {other: None for other in tags[example] if tags[example][other]} | {column: cell}
                )
            else:
                changes[row].append(TagChange(column, None, new))
                tags[row][column].append(text)
        edits, redundant = {}, self._redundant_rows(tags, changes)
        for row in rows:
            record, review = self.file.record(row), self._review_cells(row, before, now)
            cells = self._tag_cells(record.cells, changes[row]) | review
            added = [review | own for own in added_rows] if row == rows[-1] else []
            if cells or added:
                edits[row] = Edit(
                    record, cells, changes[row] + (in_added_rows if added else []), added, row in redundant
                )
        return edits

    def _removed_and_renamed(
        self, tags: dict[int, dict[str, list[str]]], removed: set[str]
    ) -> dict[int, list[TagChange]]:
        """The changes to the tags that an entry's rows have. They are also made in `tags`."""
        changes = defaultdict[int, list[TagChange]](list)
        resolved = {
            (row, column, tag): self._resolve(tag, self.file.part.language_in(column, cell))
            for row, own in tags.items()
            for column, cell in own.items()
            for tag in cell
        }
        present = {name for name, is_renamed in resolved.values() if not is_renamed}
        for (row, column, tag), (name, is_renamed) in resolved.items():
            if not (is_renamed or name in removed):
                continue
            cell, new = [other for other in tags[row][column] if other != tag], None
            if name not in removed and name not in present:
                new = NewTag(self._wording.text(row, column, name, cell), self._wording.entity(name))
                present.add(name)
            tags[row][column] = [*cell, new.text] if new else cell
            changes[row].append(TagChange(column, tag, new))
        return changes

    def _tag_cells(self, cells: dict[str, Any], changes: list[TagChange]) -> dict[str, Any]:
        return {
            column: self.cells.changed(cells.get(column), [c for c in changes if c.column == column])
            for column in dict.fromkeys(change.column for change in changes)
        }

    def _redundant_rows(
        self, tags: dict[int, dict[str, list[str]]], changes: dict[int, list[TagChange]]
    ) -> list[int]:
        """The rows that have lost their tag, and hold nothing that a tagged row of the entry lacks."""
        if not self._has_a_row_per_tag:
            return []

        def others(row: int) -> list[object]:
            return [self.file.records[row].cells[name] for name in self.file.layouts[row].others]

        emptied = [row for row in tags if changes[row] and not any(tags[row].values())]
        staying = [row for row in tags if row not in emptied] or emptied[:1]
        return [row for row in emptied if row not in staying and others(row) in map(others, staying)]

    def _review_cells(self, row: int, before: Known, now: Known) -> dict[str, object]:
        """The review columns' cells that change."""
        cells: dict[str, object] = {}
        for role, column in self.review_columns.items():
            old, new = getattr(before, role), getattr(now, role)
            was_hand_edited = before.removed and before != now
            if role in TAG_COLUMNS and (list(old) != list(new) or was_hand_edited):
                tags_column = self.file.tags_columns[0]
                cells[column] = self.listing([self._review_name(row, tags_column, name) for name in new])
            elif role not in TAG_COLUMNS and old != new:
                cells[column] = new if self.has_lists else "yes" if new else ""
        if not cells:
            return {}
        blank = {column: self.blank(role) for role, column in self.review_columns.items()}
        return {c: cell for c, cell in blank.items() if c not in self.file.records[row].cells} | cells

    def _review_name(self, row: int, column: str, name: str) -> str:
        uri = self._wording.entity(name).uri
        return uri if uri and self._wording.text(row, column, name, ()) == uri else name

    def _resolve_tag(self, tag: str, language: str | None) -> tuple[str, bool]:
        """Return a written tag's entity, and whether a merge or `normalise` calls for rewriting the tag."""
        listed = self.file.part.names(tag, language)
        name = self.journal.spelled(listed)
        is_merged = listed.casefold() in self._merged and name != listed
        is_alias = self.normalise and EntityNames.of(self.journal.entities).is_alias(tag, language)
        return name, is_merged or is_alias

    @cached_property
    def review_columns(self) -> dict[str, str]:
        """The review columns that the export has, by their roles."""
        own = {role: self.file.part.reader.used(role) for role in REVIEW_ROLES}
        return {
            role: next(iter(names), KNOWN_COLUMNS[role])
            for role, names in own.items()
            if names or role in self.new_roles
        }

    @cached_property
    def _merged(self) -> set[str]:
        """The names that review has given to another entity, in lower case."""
        merges = (name for name, d in self.journal.names.items() if name.entity and d.verdict == "accept")
        return {self.file.part.names(merge.name).casefold() for merge in merges}

    @cached_property
    def _has_a_row_per_tag(self) -> bool:
        part, can_grow = self.file.part, self.file.format.is_table or not self.is_own_format
        return can_grow and len(part.rows_of_entries) < len(part.entries) and part.has_single_tags

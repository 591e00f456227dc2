"""The entries of one file, looked up by their texts and by the values that identify them."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

from entitag._util.memo import Memo
from entitag.corpus.cell_digests import short_digest, unpack_digests
from entitag.corpus.corpus import Corpus
from entitag.corpus.entry_text import layouts_of, without_inferred
from entitag.review.identity import (
    ALL_CELLS,
    ID,
    EntryContext,
    EntryRef,
    Identifier,
    entry_digest,
    opening,
    variant_digests,
)

# A column is a key, as an accession number is, if so many rows have a value of their own. A few may be blank.
LEAST_DISTINCT, MOST_KEYS = 0.9, 3


class EntryIndex(Memo):
    """An index of a corpus. Each part is built when it is first needed.

    Attributes:
        by_variants: Whether an entry is also found by the text that only some of its columns make.
    """

    def __init__(self, corpus: Corpus, by_variants: bool = False) -> None:
        self.corpus, self.by_variants = corpus, by_variants

    @cached_property
    def with_variants(self) -> EntryIndex:
        """An index that also finds each entry by the texts that subsets of its columns make."""
        return EntryIndex(self.corpus, by_variants=True) if layouts_of(self.corpus.texts) else self

    def ref(self, row: int) -> EntryRef:
        """Make a reference to an entry, with the context that tells it from entries of the same text."""
        digest, following = self._digests[row], self._next_unique[row]
        identifiers = [
            Identifier(
                column,
                own,
                self.copies_digest(digest, column),
                0 if following is None else self.values(column)[following] or 0,
            )
            for column in self._identifying_columns
            if (own := self.values(column)[row]) is not None and len(self.copies_by(digest, column)[own]) == 1
        ]
        next_text = "" if following is None else self._digests[following]
        context = EntryContext(len(self.copies(digest)), next_text, identifiers)
        begins = opening(without_inferred(self.corpus.texts[row]))
        return EntryRef(self.corpus.ids[row], digest, self._fingerprints[row] or "", begins, "", str(context))

    def copies(self, digest: str) -> list[int]:
        """The rows that have the text with this digest."""
        return self._by_text.get(digest, [])

    def copies_by(self, digest: str, column: str) -> dict[int | None, list[int]]:
        """The copies of a text, grouped by their value in a column."""
        rows, values = self.copies(digest), self.values(column)
        if len(rows) == 1:
            return {values[rows[0]]: rows}
        return self.once((digest, column), lambda: _grouped((values[row], row) for row in rows))

    def copies_digest(self, digest: str, column: str, n_first: int | None = None) -> int:
        """A digest of the values, in any order, that the copies of a text have in a column."""
        rows, values = self.copies(digest), self.values(column)

        def compute() -> int:
            return _digest_of_numbers(values[row] or 0 for row in rows[:n_first])

        return self.once((digest, column, n_first), compute) if len(rows) > 1 else compute()

    def identical(self, digest: str, fingerprint: str) -> list[int]:
        """The copies of a text whose other cells have this fingerprint."""
        groups = self.once(
            ("identical", digest),
            lambda: _grouped((self._fingerprints[row], row) for row in self.copies(digest)),
        )
        return groups.get(fingerprint, [])

    def rows_with(self, column: str, value: int) -> list[int]:
        """The rows whose value in a column has this digest."""
        values = self.values(column)
        return self.once(("rows", column), lambda: _grouped((v, row) for row, v in enumerate(values))).get(
            value, []
        )

    def values(self, column: str) -> Sequence[int | None]:
        """The digest of each row's value in an `Identifier`'s column, or None for an empty cell."""
        if column == ID:
            return self._id_digests
        if column == ALL_CELLS:
            return self._row_digests
        return self._columns.get(column) or self._empty_column

    def is_unique(self, row: int) -> bool:
        """Whether no other entry has this one's text."""
        return len(self._by_text[self._digests[row]]) == 1

    def is_row_number(self, column: str) -> bool:
        """Whether a column holds running numbers, which may be reassigned when the file is edited."""

        def compute() -> bool:
            numbers = {short_digest(str(number)) for number in range(len(self.corpus) + 1)}
            return numbers.issuperset(self.values(column))

        return self._ids_are_row_numbers if column == ID else self.once(("is row number", column), compute)

    @cached_property
    def row_of_id(self) -> dict[str, int]:
        """Each id's row."""
        return {entry_id: row for row, entry_id in enumerate(self.corpus.ids)}

    @cached_property
    def _ids_are_row_numbers(self) -> bool:
        found = [re.search(r"\d{1,18}(?=\D*$)", entry_id) for entry_id in self.corpus.ids]
        numbers = {int(number[0]) for number in found if number}
        return bool(self.corpus.fingerprints) or (
            bool(numbers) and len(found) == max(numbers) - min(numbers) + 1
        )

    @cached_property
    def _identifying_columns(self) -> list[str]:
        n_distinct = {column: len(set(values) - {None}) for column, values in self._columns.items()}
        keys = [column for column in n_distinct if n_distinct[column] >= LEAST_DISTINCT * len(self.corpus)]
        keys = sorted(keys, key=lambda column: -n_distinct[column])[:MOST_KEYS]
        return [ID, *keys, *([ALL_CELLS] if len(n_distinct) > len(keys) else [])]

    @cached_property
    def _digests(self) -> list[str]:
        return list(map(entry_digest, self.corpus.texts))

    @cached_property
    def _by_text(self) -> dict[str, list[int]]:
        if self.by_variants:
            digests = map(variant_digests, self.corpus.texts)
            return _grouped((digest, row) for row, own in enumerate(digests) for digest in own)
        return _grouped((digest, row) for row, digest in enumerate(self._digests))

    @cached_property
    def _next_unique(self) -> list[int | None]:
        following: list[int | None] = [None] * len(self.corpus)
        for row in reversed(range(1, len(self.corpus))):
            following[row - 1] = row if self.is_unique(row) else following[row]
        return following

    @cached_property
    def _fingerprints(self) -> Sequence[str | None]:
        return self.corpus.fingerprints or [None] * len(self.corpus)

    @cached_property
    def _id_digests(self) -> list[int]:
        return list(map(short_digest, self.corpus.ids))

    @cached_property
    def _row_digests(self) -> list[int | None]:
        rows = map(unpack_digests, self.corpus.cell_digests or [None] * len(self.corpus))
        return [_digest_of_numbers(column ^ value for column, value in row.items()) or None for row in rows]

    @cached_property
    def _columns(self) -> dict[str, list[int | None]]:
        """The digests of each row's cell, for the columns that at least half of the rows fill."""
        cells = defaultdict[int, dict[int, int]](dict)
        for row, packed in enumerate(self.corpus.cell_digests or ()):
            for column, value in unpack_digests(packed).items():
                cells[column][row] = value
        rows = range(len(self.corpus))
        return {
            f"{column:x}": list(map(values.get, rows))
            for column, values in cells.items()
            if 2 * len(values) >= len(rows)
        }

    @cached_property
    def _empty_column(self) -> list[None]:
        return [None] * len(self.corpus)


def _grouped[Key: Hashable](pairs: Iterable[tuple[Key, int]]) -> dict[Key, list[int]]:
    groups: dict[Key, list[int]] = {}
    for key, row in pairs:
        groups.setdefault(key, []).append(row)
    return groups


def _digest_of_numbers(numbers: Iterable[int]) -> int:
    return short_digest(",".join(map(str, sorted(numbers))))

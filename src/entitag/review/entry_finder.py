"""Finding the entry that a decision is about, after its corpus was sorted, extended, renumbered or edited.

A text that was and is unique identifies its entry. Among copies, the id, a key column or the other cells
decide, but only if there is evidence that they have not been reassigned, and only if they agree. An entry
that cannot be told for certain is not found, since a lost decision does less harm than a misplaced one.

A reference may date from a time when fewer columns were read, so an entry also has the texts that those make.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache, partial

from entitag._util.memo import Memo
from entitag.corpus.cell_digests import short_digest, unpack_digests
from entitag.corpus.corpus import Corpus
from entitag.corpus.entry_text import whole_forms
from entitag.review.entry_index import EntryIndex
from entitag.review.identity import (
    ALL_CELLS,
    ID,
    EntryContext,
    EntryRef,
    Identifier,
    opening,
    text_digest,
    variant_digests,
)

# How similar the openings of an edited text must be: in general, and if its id may be another entry's by now.
SIMILAR, NEARLY_EQUAL = 0.6, 0.9


class EntryFinder(Memo):
    """Makes references to the entries of a corpus, and finds the entries that references mean."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def ref(self, position: int) -> EntryRef:
        """A reference to an entry, by its id in the whole corpus."""
        return self._index("")[0].ref(position)

    def ref_in_file(self, position: int) -> EntryRef:
        """A reference to an entry as it would be if its file were the whole corpus."""
        file = self._corpus.files[position] if self._corpus.files else ""
        index, positions = self._index(file)
        return index.ref(position - positions[0])._replace(file=file)

    def find(self, refs: Iterable[EntryRef]) -> dict[EntryRef, Sequence[int]]:
        """Map each reference to the present position of its entry, as a list that is empty if it is lost.

        Only a reference without context, from a file without ids, can have several: all identical rows.
        """
        by_file = defaultdict[str, list[EntryRef]](list)
        for ref in dict.fromkeys(refs):
            by_file[ref.file].append(ref)
        found: dict[EntryRef, Sequence[int]] = {}
        for file, own in by_file.items():
            index, positions = self._index(file)
            any_moved = cache(partial(_was_renumbered, index, own))
            older_moved = _was_renumbered(index, [ref for ref in own if not (ref.context or ref.fingerprint)])
            same_columns = not _had_other_columns(index, own)
            for ref in own:
                rows = (
                    _find(index, ref, any_moved)
                    if ref.context
                    else _find_without_context(index, ref, older_moved, same_columns)
                )
                found[ref] = [positions[row] for row in rows] if positions and positions[0] else rows
        return found

    def has_text(self, text: str) -> bool:
        """Whether any entry has this text."""
        return bool(self._index("")[0].with_variants.copies(text_digest(text)))

    def _index(self, file: str) -> tuple[EntryIndex, Sequence[int]]:
        """The index of one file's entries or of all, and their positions, which are consecutive."""

        def build() -> tuple[EntryIndex, Sequence[int]]:
            if not (file and self._corpus.files):
                return EntryIndex(self._corpus), range(len(self._corpus))
            positions = [position for position, own in enumerate(self._corpus.files) if own == file]
            part = self._corpus.select(positions)
            return EntryIndex(replace(part, ids=[id.removeprefix(f"{file}:") for id in part.ids])), positions

        return self.once(("index", file), build)


def relevant_entries(batches: Iterable[Corpus], refs: Collection[EntryRef]) -> Corpus:
    """Keep only the entries that an `EntryFinder` needs to find these references, to save memory."""
    contexts = [EntryContext.parse(ref.context) for ref in refs if ref.context]
    texts = {ref.digest for ref in refs} | {context.next_text for context in contexts}
    values = {short_digest(ref.id) for ref in refs} | {i.own for c in contexts for i in c.identifiers}

    def is_relevant(batch: Corpus, row: int) -> bool:
        text, entry_id, file = batch.texts[row], batch.ids[row], batch.files[row] if batch.files else ""
        cells = unpack_digests(batch.cell_digests[row]).values() if batch.cell_digests else ()
        ids = map(short_digest, {entry_id, entry_id.removeprefix(f"{file}:")})
        return not (texts.isdisjoint(variant_digests(text)) and values.isdisjoint([*ids, *cells]))

    parts = [batch.select(row for row in range(len(batch)) if is_relevant(batch, row)) for batch in batches]
    return Corpus.joined(parts)


def _find(index: EntryIndex, ref: EntryRef, any_moved: Callable[[], bool]) -> list[int]:
    """Find the row of a reference that has a context: by its text, and then by its identifiers."""
    context = EntryContext.parse(ref.context)
    if len(index.copies(ref.digest)) < context.n_copies:
        index = index.with_variants
    copies = index.copies(ref.digest)
    if len(copies) == context.n_copies == 1 and (
        not index.by_variants or _keeps_identity(index, copies[0], ref)
    ):
        return copies
    found = {
        identifier.column: rows
        for identifier in context.identifiers
        if (rows := index.copies_by(ref.digest, identifier.column).get(identifier.own))
        and _is_trustworthy(index, ref.digest, context, identifier)
    }
    if not found and len(copies) < context.n_copies:
        found = {
            i.column: rows
            for i in context.identifiers
            if (rows := _find_edited(index, ref, context, i, any_moved))
        }
    # A running number can seem unchanged by chance, so it gives way to a permanent id or key.
    permanent = [
        rows for column, rows in found.items() if column != ALL_CELLS and not index.is_row_number(column)
    ]
    agreed = set().union(*(permanent or found.values()))
    return list(agreed) if len(agreed) == 1 else []


def _keeps_identity(index: EntryIndex, row: int, ref: EntryRef) -> bool:
    """Whether a row has the reference's id, or its fingerprint in a file without ids."""
    now = EntryRef.of(index.corpus, row)
    return now.fingerprint == ref.fingerprint if ref.fingerprint else now.id == ref.id


def _is_trustworthy(index: EntryIndex, digest: str, context: EntryContext, identifier: Identifier) -> bool:
    """Whether the copies of a text can be trusted to have kept their values in the identifier's column."""
    column, n_before, n_now = identifier.column, context.n_copies, len(index.copies(digest))
    next_kept = _has_next_kept_its_value(index, context, identifier)
    if n_now == n_before and index.copies_digest(digest, column) == identifier.of_copies:
        return column != ALL_CELLS or next_kept is not False  # an edit can swap the few values of a column
    if next_kept is False or column == ALL_CELLS:
        return False
    if index.is_row_number(column):
        was_appended_to = index.copies_digest(digest, column, n_before) == identifier.of_copies
        return n_now != n_before and (bool(next_kept) or was_appended_to)
    return n_now != n_before or bool(next_kept)


def _find_edited(
    index: EntryIndex,
    ref: EntryRef,
    context: EntryContext,
    identifier: Identifier,
    any_moved: Callable[[], bool],
) -> list[int]:
    """The row that has the identifier's value and a text like the entry's former one, if there is one."""
    next_kept = _has_next_kept_its_value(index, context, identifier)
    if next_kept is False or identifier.column == ALL_CELLS:
        return []
    rows = index.rows_with(identifier.column, identifier.own)
    if len(rows) != 1 or identifier.own in index.copies_by(ref.digest, identifier.column):
        return []
    is_doubtful = index.is_row_number(identifier.column) and not next_kept
    if is_doubtful and (any_moved() or not index.is_unique(rows[0])):
        return []
    least = NEARLY_EQUAL if is_doubtful and context.next_text else SIMILAR
    return rows if _has_similar_opening(index, rows[0], ref, least) else []


def _has_next_kept_its_value(index: EntryIndex, context: EntryContext, identifier: Identifier) -> bool | None:
    """Whether the next unique text has the value that it had, or None if there is no such text now."""
    if not (context.next_text and index.copies(context.next_text)):
        return None
    return (identifier.of_next or None) in index.copies_by(context.next_text, identifier.column)


def _find_without_context(index: EntryIndex, ref: EntryRef, any_moved: bool, same_columns: bool) -> list[int]:
    """Find the rows of a reference from format 1 or 2, or from a row typed into a spreadsheet."""
    copies = index.with_variants.copies(ref.digest)
    if len(copies) == 1 and _is_same_entry(index.with_variants, copies[0], ref):
        return copies
    if ref.fingerprint and (identical := index.with_variants.identical(ref.digest, ref.fingerprint)):
        return identical
    row = None if ref.fingerprint else index.row_of_id.get(ref.id)
    if row is not None and not any_moved and ref.digest in variant_digests(index.corpus.texts[row]):
        return [row]
    if same_columns and len(whole := index.copies(ref.digest)) == 1:
        return whole
    if row is None:
        return []
    is_bare = not (ref.digest or ref.opening)  # the user typed only an id
    return [row] if is_bare or (not any_moved and _has_similar_opening(index, row, ref)) else []


def _had_other_columns(index: EntryIndex, refs: Iterable[EntryRef]) -> bool:
    """Whether a reference without context was made when only some of today's text columns were read."""
    digests = (ref.digest for ref in refs if not ref.context)
    return any(not index.copies(digest) and index.with_variants.copies(digest) for digest in digests)


def _is_same_entry(index: EntryIndex, row: int, ref: EntryRef) -> bool:
    """Whether the only row with a reference's text is its entry, and not one that merely contains it."""
    if not index.by_variants or index.is_row_number(ID) or _keeps_identity(index, row, ref):
        return True
    return ref.digest in map(text_digest, whole_forms(index.corpus.texts[row]))


def _was_renumbered(index: EntryIndex, refs: Iterable[EntryRef]) -> bool:
    """Whether ids were reassigned: a reference's id has another text now, and its own text remains.

    One such id may come from an edit to a copy, but only if its text is still similar.
    """
    moved = {
        row: ref
        for ref in refs
        if (row := index.row_of_id.get(ref.id)) is not None
        and index.with_variants.copies(ref.digest)
        and short_digest(ref.id) not in index.with_variants.copies_by(ref.digest, ID)
    }
    return len(moved) > 1 or not all(_has_similar_opening(index, row, ref) for row, ref in moved.items())


def _has_similar_opening(index: EntryIndex, row: int, ref: EntryRef, least: float = SIMILAR) -> bool:
    """Whether a row's text begins much like the reference's, with or without the reference's hashtags."""
    return bool(ref.opening) and any(
        (before and before in now) or SequenceMatcher(None, before, now, autojunk=False).ratio() >= least
        for before in {ref.opening, " ".join(word for word in ref.opening.split() if word[0] != "#")}
        for now in set(map(opening, whole_forms(index.corpus.texts[row])))
    )

"""A collection of entries, some of them tagged."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from entitag._util.garbage import no_garbage_collection
from entitag.corpus import entry_text
from entitag.corpus.known import Known
from entitag.errors import InputError

#: The attributes of a corpus that hold entities' names.
TAG_COLUMNS = ("tags", "accepted", "rejected", "automatic", "removed")
#: The attributes that say whether an entry's tags are all of them.
MARK_COLUMNS = ("complete", "audited", "confirmed")
# An entry is crowded, and would outweigh all others, if it has more than FEWEST_CROWDED tags and more than
# CROWDED_TIMES as many as the tagged entry at the USUAL_SHARE quantile.
FEWEST_CROWDED, CROWDED_TIMES, USUAL_SHARE = 30, 5, 0.95


@dataclass(frozen=True, repr=False)
class Corpus:
    """Entries as parallel lists. An entry without tags has not been looked at yet, unless it is `complete`.

    Attributes:
        ids: Each entry's id, as the user wrote it.
        texts: Each entry's text. Use `shareable` for those that are sent anywhere, or shown to others.
        tags: Each entry's entity names, including those that came from review.
        groups: Entries of one group can be kept in one fold.
        folds: Fixed cross-validation folds.
        splits: A published split: `train` or `test`.
        accepted: Those of each entry's tags that came from review.
        rejected: The entities that review turned down for each entry.
        fingerprints: In a file without ids, a digest of each entry's cells, which sorting does not change.
        complete: Whether someone has checked the entry, so that its tags are all of them, even if there are
            none.
        audited: As `complete`, where that was done in an audit.
        files: In a corpus of several files, the name of each entry's.
        confirmed: As `complete`, where that was done on the review page with the suggestions in view.
        automatic: Those of each entry's tags that were accepted in bulk. No model learns from them.
        removed: Those of each entry's rejected entities that were deleted by hand from an export's tags.
        cell_digests: For each entry, digests of the cells that hold neither its id, nor its text, nor its
            tags. They tell entries with the same text apart.
    """

    ids: list[str]
    texts: list[str]
    tags: list[list[str]]
    groups: list[str | None] | None = None
    folds: list[int | None] | None = None
    splits: list[str | None] | None = None
    accepted: list[list[str]] | None = None
    rejected: list[list[str]] | None = None
    fingerprints: list[str | None] | None = None
    complete: list[bool] | None = None
    audited: list[bool] | None = None
    files: list[str] | None = None
    confirmed: list[bool] | None = None
    automatic: list[list[str]] | None = None
    removed: list[list[str]] | None = None
    cell_digests: list[bytes | None] | None = field(default=None, compare=False)

    @classmethod
    def joined(cls, parts: Sequence[Corpus]) -> Corpus:
        """The entries of several corpora, in order."""
        if len(parts) == 1:
            return parts[0]
        columns: dict[str, list[Any]] = {name: [] for part in parts for name in part._columns()}
        for part in parts:
            for name, column in columns.items():
                blank = False if name in MARK_COLUMNS else None
                column += getattr(part, name) or [[] if name in TAG_COLUMNS else blank for _ in part.ids]
        return cls(**columns)

    def __post_init__(self) -> None:
        for name, column in self._columns().items():
            if len(column) != len(self.texts):
                raise InputError(f"There are {len(self.texts)} texts but {len(column)} items in {name}.")

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} entries, {sum(map(bool, self.tags)):,} tagged>"

    def select(self, rows: Iterable[int]) -> Corpus:
        """The entries at these positions."""
        rows = list(rows)
        return Corpus(**{name: [column[row] for row in rows] for name, column in self._columns().items()})

    def with_rows_joined(self, groups: Sequence[Sequence[int]]) -> Corpus:
        """Merge each group of positions into one entry, which is the group's first with the tags of all."""
        columns: dict[str, Any] = {
            name: [list(dict.fromkeys(tag for row in rows for tag in column[row])) for rows in groups]
            for name in TAG_COLUMNS
            if (column := getattr(self, name))
        }
        return replace(self.select(rows[0] for rows in groups), **columns)

    def crowded(self) -> list[int]:
        """The positions of the entries that have far more tags than the others. No model learns from them."""
        counts = sorted(filter(None, map(len, self.tags))) or [0]
        most = max(FEWEST_CROWDED, CROWDED_TIMES * counts[int(USUAL_SHARE * (len(counts) - 1))])
        return [row for row, tags in enumerate(self.tags) if len(tags) > most]

    def tagged(self) -> Corpus:
        """The entries that have a tag."""
        return self.select(row for row, tags in enumerate(self.tags) if tags)

    def shareable(self) -> Corpus:
        """The corpus with only those parts of its texts that may be sent, quoted in a report or published.

        That leaves out the columns that were chosen by their content, since they may hold private notes.
        """
        return replace(self, texts=list(map(entry_text.shareable, self.texts)))

    def known(self) -> list[Known]:
        """What is known about each entry's tags."""
        none: list[list[str]] = [[]] * len(self)
        marks = (map(bool, getattr(self, name) or [False] * len(self)) for name in MARK_COLUMNS)
        accepted, rejected, automatic, removed = (getattr(self, name) or none for name in TAG_COLUMNS[1:])
        with no_garbage_collection():
            return list(map(Known, self.tags, accepted, rejected, *marks, automatic, removed, strict=True))

    def with_known(self, known: list[Known]) -> Corpus:
        """A copy in which these records replace what is known of each entry's tags."""
        columns: dict[str, Any] = {name: [getattr(entry, name) for entry in known] for name in Known._fields}
        unused = (name for name in (*MARK_COLUMNS, "automatic", "removed") if not any(columns[name]))
        columns |= dict.fromkeys(unused)
        return replace(self, **columns)

    def with_tags_renamed(self, rename: Callable[[str], str]) -> Corpus:
        """Apply `rename` to every entity's name. Names that become empty or repeated are dropped."""
        columns: dict[str, Any] = {
            name: [list(dict.fromkeys(filter(None, map(rename, tags)))) for tags in column]
            for name in TAG_COLUMNS
            if (column := getattr(self, name))
        }
        return replace(self, **columns)

    def with_hand_edits(self) -> Corpus:
        """Reconcile each entry's review columns with its tags, as `Known.with_hand_edits` does."""
        if not (self.accepted or self.rejected or self.automatic):
            return self
        return self.with_known([entry.with_hand_edits() for entry in self.known()])

    def without_automatic(self) -> Corpus:
        """The corpus without the tags that were accepted in bulk: all that a model may learn from."""
        return self.with_known([e.without_automatic() for e in self.known()]) if self.automatic else self

    def curated(self) -> Corpus:
        """The corpus without what came from review: the only tags that a model may be scored on."""
        corpus = self
        if self.accepted or self.automatic:
            corpus = self.with_known([entry.without_review() for entry in self.known()])
        review: dict[str, Any] = dict.fromkeys(set(Known._fields) - {"tags", "complete"})
        return replace(corpus, complete=corpus.complete if any(corpus.complete or ()) else None, **review)

    def _columns(self) -> dict[str, list[Any]]:
        return {f.name: column for f in fields(self) if (column := getattr(self, f.name)) is not None}

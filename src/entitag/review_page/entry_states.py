"""What is known of every entry, as arrays that are updated after each decision."""

from collections import Counter, defaultdict
from collections.abc import Collection

import numpy as np

from entitag._util.arrays import Bools
from entitag.corpus.known import Known
from entitag.review.decisions import NOTHING_ELSE, NameSubject
from entitag.review.journal import Journal
from entitag.review.replay import EntryState


class EntryStates:
    """The entries' tags and progress, for filtering, sorting and counting.

    Attributes:
        curated: Whether each entry's file gave it a tag.
        checked: Whether its tags are known to be all.
        decided: Higher if it was decided on later, and 0 if it never was.
        skipped: Higher if it was skipped later, and 0 if it is not skipped.
        n_tags: How many tags it has.
        n_accepted: How many of those were accepted in review.
        n_bulk: How many were accepted in bulk.
        n_removed: How many of the curator's own tags review has removed.
        by_tag: The positions of the entries that have each tag.
        bulk_counts: How many of each bulk step's tags are still there, unread.
    """

    def __init__(self, journal: Journal) -> None:
        known = journal.corpus.known()
        self.curated = np.array([bool(entry.curated) for entry in known], bool)
        self.checked = np.zeros(len(known), bool)
        self.decided, self.skipped, self.n_removed = np.zeros((3, len(known)), int)
        self.n_tags, self.n_accepted, self.n_bulk = np.zeros((3, len(known)), int)
        self.by_tag, self.bulk_counts = defaultdict[str, set[int]](set), Counter[str]()
        self._journal, self._tags = journal, [list[str]()] * len(known)
        self._bulk_steps: dict[int, list[str]] = {}
        for position, entry in enumerate(known):
            if entry.tags or entry.checked:
                self._note_tags(position, entry)

    def __len__(self) -> int:
        return len(self.curated)

    @property
    def has_own_tag(self) -> Bools:
        """Whether each entry has a tag that was not accepted in bulk."""
        return self.n_tags > self.n_bulk

    @property
    def is_untagged(self) -> Bools:
        """Whether each entry has no tag, and nobody has said that it needs none."""
        return (self.n_tags == 0) & ~self.checked

    def update(self, position: int, entry: EntryState, time: int | None) -> None:
        """Store an entry's new state. `time` orders the decisions, and is None if only names changed."""
        known = entry.known
        self._note_tags(position, known)
        self.n_removed[position] = sum(tag not in known.tags for tag in entry.undecided.curated)
        self.bulk_counts.subtract(self._bulk_steps.pop(position, ()))
        if steps := [
            d.step for tag, d in entry.decisions.items() if d.via == "bulk" and tag in known.automatic
        ]:
            self._bulk_steps[position] = steps
            self.bulk_counts.update(steps)
        if time is not None:
            self.decided[position] = time if entry.decisions else 0
            self.skipped[position] = time if NOTHING_ELSE in entry.skipped else 0

    def affected_by(self, subjects: Collection[NameSubject]) -> set[int]:
        """Return the entries whose tags may be renamed by deciding on these names, or by undoing that."""
        spelled = self._journal.spelled
        owners = {name for s in subjects if s.entity for name in (s.entity, spelled(s.entity))}
        names = (name for name in self.by_tag if name in owners or spelled(name) != name) if owners else ()
        return {position for name in names for position in self.by_tag[name]}

    def tags(self, position: int) -> list[str]:
        """An entry's tags."""
        return self._tags[position]

    def _note_tags(self, position: int, known: Known) -> None:
        for tag in self._tags[position]:
            self.by_tag[tag].discard(position)
        for tag in known.tags:
            self.by_tag[tag].add(position)
        self._tags[position], self.checked[position] = known.tags, known.checked
        self.n_tags[position], self.n_accepted[position] = len(known.tags), len(known.accepted)
        self.n_bulk[position] = len(known.automatic)

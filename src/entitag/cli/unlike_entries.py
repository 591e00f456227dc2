"""Telling which entries look unlike the tagged ones."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from entitag.cli.shared import note

if TYPE_CHECKING:
    from entitag.tagging.streaming import SuggestedBatch

N_EXAMPLES = 3


@dataclass
class UnlikeEntries:
    """Counts the entries that look unlike the tagged ones. All are kept only if there is a file for them."""

    path: Path | None
    force: bool
    n_unlike: int = 0
    _kept: list[tuple[str, float]] = field(default_factory=list)

    def watch(self, batches: Iterable[SuggestedBatch]) -> Iterator[SuggestedBatch]:
        """Pass the batches on, counting the entries that look unlike the tagged ones."""
        for corpus, suggestions in batches:
            for entry_id, found in zip(corpus.ids, suggestions, strict=True):
                self.n_unlike += found.unlike
                if found.unlike and (self.path or len(self._kept) < N_EXAMPLES):
                    self._kept.append((entry_id, round(found.on_topic, 4)))
            yield corpus, suggestions

    def report(self) -> None:
        """Say how many there were, and write their file."""
        from entitag.corpus.tables import write_table

        if self.path:
            write_table(self.path, ["id", "on_topic"], self._kept, force=self.force)
        if self.n_unlike:
            examples = ", ".join(repr(entry_id) for entry_id, _ in self._kept[:N_EXAMPLES])
            where = f"{self.path} lists them" if self.path else "--unlike FILE lists them"
            note(
                f"Entries that look unlike the tagged ones, and probably need no tag: {self.n_unlike:,}, "
                f"such as {examples}. {where}."
            )

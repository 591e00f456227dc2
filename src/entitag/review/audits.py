"""The audits that a collection has had. Every one is kept, and the latest is open until it is ended."""

import shutil
from pathlib import Path
from typing import NamedTuple

from entitag._util.files import atomic_path
from entitag.errors import InputError
from entitag.review.audit import AuditResult, AuditSample, read_audit
from entitag.review.identity import EntryRef
from entitag.review.journal import Journal
from entitag.review.samples import new_sample_name, record_sample, sample_path, samples, samples_folder

#: The name of the audit that the review page of release 0.2.0 kept, as `entries.audit.jsonl`.
LEGACY_NAME = "audit"


class Audit(NamedTuple):
    """An audit's sample, matched to the entries of a collection.

    Attributes:
        entries: Those that were found, by position, in the sample's order.
    """

    name: str
    sample: AuditSample
    entries: dict[int, EntryRef]
    is_ended: bool = False

    @classmethod
    def read(cls, journal: Journal, path: Path, name: str = "") -> Audit:
        """Read a sample's file, and find its entries."""
        sample = read_audit(path)
        found = journal.finder.find(sample.asked)
        return cls(name, sample, {rows[0]: entry for entry, rows in found.items() if rows})

    def result(self, journal: Journal) -> AuditResult | None:
        """Estimate precision and recall from the completed entries, or return None if there are none."""
        known = {entry: journal.entry(position).known for position, entry in self.entries.items()}
        return self.sample.result(known, journal.spelled)


def audits(journal: Journal) -> list[Audit]:
    """All audits whose files are there, oldest first."""
    if (folder := samples_folder(journal.log)) is None:
        return []
    is_ended = {LEGACY_NAME: False} | {sample.name: sample.is_ended for sample in samples(journal, "audit")}
    paths = {name: next(folder.glob(f"{Path(name).name}.*"), None) for name in is_ended}
    paths[LEGACY_NAME] = folder.with_suffix(".audit.jsonl")

    def read(name: str, path: Path) -> Audit:
        audit = journal.finder.once(("audit", name), lambda: Audit.read(journal, path, name))
        return audit._replace(is_ended=is_ended[name])

    return [read(name, path) for name, path in paths.items() if path and path.is_file()]


def open_audit(journal: Journal) -> Audit | None:
    """The latest audit, unless it was ended."""
    return next((audit for audit in audits(journal)[-1:] if not audit.is_ended), None)


def keep_audit(journal: Journal, path: Path) -> None:
    """Keep a copy of a sample's file with the collection, as its open audit."""
    name = new_sample_name("audit")
    if copy := sample_path(journal.log, name, "".join(path.suffixes[-2 if path.suffix == ".gz" else -1 :])):
        with atomic_path(copy) as draft:
            shutil.copyfile(path, draft)
        record_sample(journal, name)


def end_audit(journal: Journal) -> str:
    """End the open audit, and return that step. Its figures are kept, and its other entries are released."""
    if (audit := open_audit(journal)) is None:
        raise InputError("No audit is open.")
    return record_sample(journal, audit.name, is_ended=True)

"""Messages that say how many decisions were applied to a corpus, and how many fit no entry."""

import logging
from collections import Counter

from entitag.review.decisions import NOTHING_ELSE, DocumentSubject
from entitag.review.journal import Journal
from entitag.terminal import counted

log = logging.getLogger(__name__)


def log_decisions(journal: Journal) -> None:
    """Log how many decisions are used, and warn of those that are not."""
    counts = Counter[str]()
    for entry in journal.decided_entries().values():
        counts["overruled"] += entry.n_overruled
        for entity, decision in entry.decisions.items():
            if entity == NOTHING_ELSE:
                counts["completed"] += decision.verdict == "accept"
            elif decision.via != "export":
                counts["bulk" if decision.via == "bulk" else decision.verdict] += 1
    counts["taught"] = len(journal.standing(DocumentSubject))
    if counts.total():
        details = {
            "bulk": "Accepted in bulk",
            "completed": "Entries completed",
            "taught": "Documents that the server was taught",
            "overruled": "Changed by hand since they were exported",
        }
        more = "".join(f" {label}: {counts[kind]:,}." for kind, label in details.items() if counts[kind])
        log.info(f"From review: {counts['accept']:,} accepted, {counts['reject']:,} rejected.{more}")
    if notice := lost_notice(journal):
        log.warning(notice)


def lost_notice(journal: Journal) -> str:
    """A message that counts the decisions which fit no entry, or an empty string if all do."""
    if not (lost := journal.lost):
        return ""
    entries = counted(len({tag.entry for tag in lost}), "entry that is", "entries that are")
    return (
        f"Left out: {len(lost):,} of the decisions, on {entries} gone, changed, or not to be told from a "
        f"copy. The first is {lost[0].entity!r} on entry {lost[0].entry.id!r}. They are kept in their file."
    )

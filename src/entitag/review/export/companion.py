"""The decisions file of an export that has no review columns.

Without it, the tags that came from review would pass for the curator's own, and a model would be scored on
its own suggestions. It lies beside the export, where every command looks. A copy is kept in the cache under
the export's digest, for an export that is renamed or downloaded.
"""

import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from entitag._util.files import atomic_path, cache_folder, file_digest
from entitag._util.outputs import is_untouched_output, record_output
from entitag.errors import OutputError
from entitag.review.decisions import Decision, DocumentSubject, ExportSubject
from entitag.review.journal import Journal
from entitag.review.log import DecisionLog, log_path
from entitag.review.past_exports import export_record

log = logging.getLogger(__name__)


def write_companion(journal: Journal, sources: Sequence[Path], output: Path, is_needed: bool) -> None:
    """Write the decisions file beside an export that needs one, replacing that of an earlier export."""
    held = DecisionLog(unrecorded=filter(_is_part_of_export, journal.log.lines))
    added = held.append(_unrecorded(journal))
    path, logs = log_path(output), [own.resolve() for own in journal.log.files.values()]
    if path.resolve() in logs:
        if is_needed:  # a spreadsheet's decisions would be forgotten
            journal.log.append_steps([[d for d in held.lines if d.step == added and d.via != "bulk"]])
    elif path.resolve() not in (log_path(source).resolve() for source in sources):
        _write_beside(output, held.lines, is_needed)
    if is_needed and output.is_file() and journal.reviewed().tags != journal.corpus.tags:
        with suppress(OutputError), atomic_path(_copies(output) / f"{file_digest(output)}.jsonl") as draft:
            _add_export(DecisionLog({"": draft}), held.lines, None)


def remembered_log(corpus: Path) -> Path | None:
    """Return the cached decisions file of the export that has exactly this file's content, if any."""
    if not (corpus.is_file() and _copies(corpus).is_dir()):
        return None
    return path if (path := _copies(corpus) / f"{file_digest(corpus)}.jsonl").is_file() else None


def _copies(file: Path) -> Path:
    """The cache folder for exports of this file's size. If it is absent, no digest need be computed."""
    return cache_folder() / "exports" / str(file.stat().st_size)


def _write_beside(output: Path, held: Sequence[Decision], is_needed: bool) -> None:
    """Write an export's decisions file. One that only earlier exports wrote is replaced, others grow."""
    path = log_path(output)
    is_own = is_untouched_output(path) or not path.exists()
    earlier = {d.subject.path for d in DecisionLog({"": path}).lines if isinstance(d.subject, ExportSubject)}
    if is_own and earlier == {output.name}:
        path.unlink()
    if is_needed or (path.exists() and output.name in earlier):
        _add_export(DecisionLog({"": path}), held, output)
        if is_own:
            record_output(path)
    if is_needed:
        log.info(f"{path} says which of the tags came from review. Keep it beside {output.name}.")


def _add_export(companion: DecisionLog, held: Sequence[Decision], output: Path | None) -> None:
    present = set(companion.lines)
    companion.append_steps([decision] for decision in held if decision not in present)
    exports = [decision for decision in companion.lines if isinstance(decision.subject, ExportSubject)]
    companion.append(export_record(companion, [*held, *exports], output))


def _is_part_of_export(decision: Decision) -> bool:
    return decision.is_recorded and not isinstance(decision.subject, ExportSubject | DocumentSubject)


def _unrecorded(journal: Journal) -> list[Decision]:
    """List the decisions in force that no decisions file holds, such as those from a spreadsheet."""
    on_entries = (d for entry in journal.decided_entries().values() for d in entry.decisions.values())
    return [d for d in dict.fromkeys([*journal.names.values(), *on_entries]) if not d.is_recorded]

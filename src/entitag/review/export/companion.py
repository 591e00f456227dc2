"""The decisions file of an export that has no review columns.

Without it, the tags that came from review would pass for the curator's own, and a model would be scored on
its own suggestions. It lies beside the export, where every command looks. A copy is kept in the cache under
the export's digest, for an export that is renamed or downloaded.
"""

import logging
import shutil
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


def write_companion(journal: Journal, output: Path, is_needed: bool) -> None:
    """Give an export the decisions that it holds, unless the corpus's own decisions file serves it too.

    One that an earlier export left is replaced, or added to if it has been used since.
    """
    path = log_path(output)
    if any(path.resolve() == own.resolve() for own in journal.log.files.values()):
        if is_needed:  # those of a spreadsheet, which would be forgotten
            journal.log.append([d for d in _unrecorded(journal) if d.via != "bulk"])
        return
    if is_untouched_output(path):
        path.unlink()
    is_new = not path.exists()
    if is_new and not is_needed:
        return
    companion = DecisionLog({"": path})
    recorded = [d for d in journal.log.lines if d.is_recorded and _is_held(d)]
    present = set(companion.lines)
    companion.append_steps([decision] for decision in recorded if decision not in present)
    step = companion.append(_unrecorded(journal))
    added = [d for d in companion.lines if d.step == step or isinstance(d.subject, ExportSubject)]
    companion.append(export_record(companion, [*recorded, *added], output))
    if is_new:
        record_output(path)
    log.info(f"{path} says which of the tags came from review. Keep it beside {output.name}.")


def remember_companion(output: Path) -> None:
    """Keep a copy of an export's decisions file, by which `remembered_log` finds it under any name."""
    if output.is_file() and (path := log_path(output)).is_file():
        with suppress(OutputError), atomic_path(_copies(output) / f"{file_digest(output)}.jsonl") as draft:
            shutil.copyfile(path, draft)


def remembered_log(corpus: Path) -> Path | None:
    """The decisions of the export that a file equals, if any."""
    if not (corpus.is_file() and _copies(corpus).is_dir()):
        return None
    return path if (path := _copies(corpus) / f"{file_digest(corpus)}.jsonl").is_file() else None


def _copies(file: Path) -> Path:
    """The folder for exports of a file's size, which spares most files the time that a digest takes."""
    return cache_folder() / "exports" / str(file.stat().st_size)


def _is_held(decision: Decision) -> bool:
    return not isinstance(decision.subject, ExportSubject | DocumentSubject)


def _unrecorded(journal: Journal) -> list[Decision]:
    """The decisions that count, and are in no decisions file."""
    on_entries = (d for entry in journal.decided_entries().values() for d in entry.decisions.values())
    return [d for d in dict.fromkeys([*journal.names.values(), *on_entries]) if not d.is_recorded]

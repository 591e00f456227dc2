"""Exporting a collection, and noting the export in its decisions log."""

import logging
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from entitag._util.files import StrPath
from entitag._util.outputs import check_outputs
from entitag.collection.source import CorpusSource
from entitag.corpus.columns import ReadOptions
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import OutputError
from entitag.review.decisions import Decision
from entitag.review.export.destination import export_name
from entitag.review.export.exporter import check_destination, export_corpus
from entitag.review.journal import Journal
from entitag.review.past_exports import export_record

log = logging.getLogger(__name__)


class Download(NamedTuple):
    """An export as one file, and the decisions as they were matched to it."""

    name: str
    content: bytes
    journal: Journal


def check_export(
    source: CorpusSource, path: StrPath | None, changes: bool, in_place: bool, force: bool
) -> None:
    """Refuse an export that cannot be written, before a model is fitted for it."""
    check_destination(source.paths, ReadOptions(**source.options), path, changes, in_place, force)
    check_outputs([path], source.inputs, force)


def export_source(
    source: CorpusSource, listed: Vocabulary, path: StrPath | None, unread: Sequence[Decision], **how: Any
) -> Journal:
    """Export a corpus as its file is now, and return the decisions as they were matched to it.

    Args:
        source: The corpus and its decisions.
        listed: Its vocabulary.
        path: What to write. Without it, a folder is changed in place.
        unread: Further decisions that only this export holds.
        **how: As for `export_corpus`.
    """
    decisions = source.log.including(unread)
    how["label_language"] = source.label_language
    exported = export_corpus(
        source.data, path, decisions, vocabulary=listed, in_place=path is None, **how, **source.options
    )
    _note_export(source, exported, unread, None if how.get("changes") else Path(path or source.paths[0]))
    return exported


def download(source: CorpusSource, listed: Vocabulary) -> Download:
    """Export a corpus in its own format, or else as a table. A folder is packed with its decisions file."""
    name = export_name(list(map(ReadOptions(**source.options).source, source.paths)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export", name)
        exported = export_corpus(
            source.data,
            path,
            source.log,
            vocabulary=listed,
            label_language=source.label_language,
            **source.options,
        )
        _note_export(source, exported, (), None)
        if path.is_dir():
            path = Path(shutil.make_archive(str(Path(folder, name)), "zip", path.parent))
        return Download(path.name, path.read_bytes(), exported)


def _note_export(
    source: CorpusSource, exported: Journal, unread: Sequence[Decision], path: Path | None
) -> None:
    """Record which steps an export holds, and the model's own tags, which may turn up anywhere."""
    decisions = source.log
    decisions.refresh()
    noted = {decision.subject for decision in decisions.lines if decision.via == "export"}
    record = [decision._replace(via="export") for decision in unread if decision.subject not in noted]
    record += export_record(decisions, exported.log.lines, path)
    try:
        decisions.append(record)
    except OutputError as error:
        log.warning(f"Only the export itself records this review, since {error}")

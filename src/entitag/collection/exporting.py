"""Exporting a collection, and noting the export in its decisions log."""

import logging
from collections.abc import Sequence
from pathlib import Path

from entitag.collection.source import CorpusSource
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import OutputError
from entitag.review.decisions import Decision
from entitag.review.export import export_corpus
from entitag.review.journal import Journal
from entitag.review.past_exports import export_record

log = logging.getLogger(__name__)


def export_source(
    source: CorpusSource,
    listed: Vocabulary,
    path: Path,
    unread: Sequence[Decision] = (),
    *,
    is_download: bool = False,
    changes: bool = False,
    force: bool = False,
) -> Journal:
    """Export a corpus as its file is now, and return the decisions as they were matched to it.

    Args:
        source: The corpus and its decisions.
        listed: Its vocabulary.
        path: The file to write.
        unread: Further decisions that only this export holds.
        is_download: Whether the file will end up at a path that is not known.
        changes: As for `export_corpus`.
        force: As for `export_corpus`.
    """
    decisions = source.log
    exported = export_corpus(
        source.data,
        path,
        decisions.including(unread),
        vocabulary=listed,
        changes=changes,
        force=force,
        **source.options,
    )
    # The model's own tags are noted too, so that they are known wherever they turn up.
    noted = {decision.subject for decision in decisions.lines if decision.via == "export"}
    record = [decision._replace(via="export") for decision in unread if decision.subject not in noted]
    record += export_record(decisions, exported.log.lines, None if is_download or changes else path)
    try:
        decisions.append(record)
    except OutputError as error:
        log.warning(f"Only the export's own columns record this review, since {error}")
    return exported

"""An export from start to end: read the corpus, match the decisions, and write the edits."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Unpack

from entitag._util.files import StrPath, tree_state
from entitag._util.garbage import no_garbage_collection
from entitag._util.outputs import check_outputs
from entitag.corpus.columns import ReadOptions
from entitag.corpus.formats.interface import Edit
from entitag.corpus.reading import ReadKeywords, file_names, join_parts, source_paths
from entitag.corpus.tables import is_json, table_format
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.errors import InputError, for_user, option
from entitag.review.decisions import Decision
from entitag.review.export import destination
from entitag.review.export.companion import write_companion
from entitag.review.export.conversion import write_changes, write_converted
from entitag.review.export.edits import Editor, roles_in_use
from entitag.review.export.source_files import read_files
from entitag.review.journal import Journal
from entitag.review.log import DecisionLog
from entitag.review.suggestions_file import check_holds_no_decisions


def export_corpus(
    source: Any,
    output: StrPath | None,
    decisions: Iterable[Decision] | DecisionLog,
    *,
    vocabulary: Vocabulary | Iterable[str] | None = None,
    label_language: str | None = None,
    changes: bool = False,
    normalise: bool = False,
    review_columns: bool = True,
    in_place: bool = False,
    force: bool = False,
    **options: Unpack[ReadKeywords],
) -> Journal:
    """Copy a corpus, adding the accepted tags and dropping the rejected ones. Nothing else changes.

    A plain table gains columns that record the review, such as `tags_from_review` and `tags_rejected`. Any
    other export gets a decisions file beside it. Either way, a model is never scored on its own suggestions,
    and never repeats a rejected one.

    Args:
        source: The corpus: a file or folder, several files with the same columns, or a data frame.
        output: A file or folder of the corpus's own format, or a CSV, TSV, JSON Lines, JSON or Excel file.
        decisions: From `read_decisions`.
        vocabulary: As for `read_corpus`.
        label_language: The language of new tags, where neither their column nor their record declares one.
        changes: Write only `id`, `added` and `removed`, for the entries whose tags change.
        normalise: Write each tag that is an alias as its entity's name.
        review_columns: Whether a plain table gains the columns that record the review.
        in_place: Change the files of a folder where they are. The `output` is then None.
        force: Replace a file that is not entitag's own untouched output.
        **options: As for `read_corpus`.

    Returns:
        The decisions as they were matched to the entries. Its `lost` lists those that fit none.
    """
    paths, listed, reading = source_paths(source), as_vocabulary(vocabulary), ReadOptions(**options)
    is_own_format = check_destination(paths, reading, output, changes, in_place, force)
    target, state = paths[0] if output is None else Path(output), list(map(tree_state, paths))
    log = decisions if isinstance(decisions, DecisionLog) else DecisionLog(unrecorded=decisions)
    with no_garbage_collection():
        files = read_files(source, reading, listed)
        corpus = join_parts([file.part for file in files], listed)
        journal = Journal(corpus, listed, log, dict(zip(file_names(paths), paths, strict=True)))
        decided, first = journal.reviewed().known(), files[0]

        is_plain_table = (first.format.is_table or not is_own_format) and not first.tool
        needed = roles_in_use(
            [now for before, now in zip(corpus.known(), decided, strict=True) if now != before]
        )
        new_roles = needed if review_columns and is_plain_table and not changes else []
        has_lists = first.format.has_lists if is_own_format else is_json(target)
        editors = [
            Editor(f, journal, decided, new_roles, normalise, has_lists, is_own_format, label_language)
            for f in files
        ]
        if changes:
            write_changes(editors, target, force)
            return journal
        if is_own_format and first.source:
            edits = _edits_in_order(editors[0])
            if state != list(map(tree_state, paths)):
                raise InputError(f"{paths[0]} was changed while it was read. Export it again.")
            if in_place:
                destination.write_in_place(first.format, first.source, edits, state[0])
            elif first.source.path.is_dir():
                destination.write_folder(first.format, first.source, edits, target, force)
            else:
                destination.write_file(first.format, first.source, edits, target, force)
        else:
            write_converted(editors, target, force)

    has_columns = editors[0].review_columns.keys()
    if target.is_file() or target.is_dir():  # and not a pipe
        write_companion(journal, paths, target, is_needed=not has_columns >= set(needed))
    if has_columns and not review_columns:
        warnings.warn("The corpus has review columns already, so they are kept up to date.", stacklevel=2)
    return journal


def check_destination(
    paths: list[Path],
    reading: ReadOptions,
    output: StrPath | None,
    changes: bool,
    in_place: bool,
    force: bool,
) -> bool:
    """Refuse an export that cannot be written, and return whether it is in the corpus's own format."""
    if (output is None) != in_place or (in_place and changes):
        raise InputError(f"Give either {for_user('a path', '-o FILE')}, or {option('in_place', True)} alone.")
    sources = [reading.source(path) for path in paths]
    if output is None:
        destination.check_in_place(sources)
        return True
    check_holds_no_decisions(output)
    if changes:
        table_format(output)
    is_own_format = not changes and destination.keeps_format(sources, Path(output))
    check_outputs([output], paths, force)
    return is_own_format


def _edits_in_order(editor: Editor) -> list[Edit]:
    by_row = {row: edit for _, edits in editor.entries() for row, edit in edits.items()}
    return [by_row[row] for row in sorted(by_row)]

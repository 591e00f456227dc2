"""Where an export goes, and in which format."""

import gzip
import shutil
import stat
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

from entitag._util.files import atomic_path, file_state
from entitag._util.outputs import output_path
from entitag.corpus.annotation_tools import annotation_tool
from entitag.corpus.formats.interface import Edit, Format, Source
from entitag.corpus.formats.lines import extension, is_gzipped, opened
from entitag.corpus.formats.records import format_of
from entitag.corpus.tables import is_table_name
from entitag.errors import InputError, option


def keeps_format(sources: Sequence[Source], output: Path) -> bool:
    """Return True for an output in the corpus's own format and False for a table. Refuse any other."""
    is_own = [_has_name_like(source, output) for source in sources]
    if is_own == [True] and _can_write(sources[0]):
        if sources[0].path.is_dir() and output.resolve().is_relative_to(sources[0].path.resolve()):
            raise InputError(
                f"{output} is within the corpus. Choose another folder, or change the files where they are "
                f"with {option('in_place', True)}."
            )
        return True
    tables = "a .csv, .tsv, .jsonl, .json or .xlsx file"
    if is_own == [True]:
        other = ".jsonl" if extension(output) == ".csv" else ".csv"
        what = _annotation_tool(sources[0]) or sources[0].extension or "this folder"
        raise InputError(
            f"{output}: the format of {sources[0].path} ({what}) can be read, but not written. Export to a "
            f"table, such as {_stem(output)}{other}, or list the changes with {option('changes', True)}."
        )
    if any(is_own) and not (is_table_name(output) and all(format_of(source).is_table for source in sources)):
        raise InputError(
            f"{output}: several files of this format cannot be joined. Export each by itself, or all to a "
            f"table of another format: {tables}."
        )
    if not is_table_name(output):
        own = [s.extension or "a folder" for s in sources if len(sources) == 1 and _can_write(s)]
        as_corpus = "".join(f", or {kind} like the corpus" for kind in own)
        raise InputError(f"{output}: unknown format. Name {tables}{as_corpus}.")
    return False


def export_name(sources: Sequence[Source]) -> str:
    """A name for the export of a corpus: in its own format if that can be written, and else a table's."""
    first = sources[0]
    stem = f"{first.path.resolve().name if first.path.is_dir() else _stem(first.path)}-reviewed"
    can_join = is_table_name(first.path) and all(format_of(source).is_table for source in sources)
    if _can_write(first) and (len(sources) == 1 or can_join):
        return stem + first.extension
    return stem + (".jsonl" if first.extension == ".csv" else ".csv")


def write_file(format: Format, source: Source, edits: Sequence[Edit], output: Path, force: bool) -> None:
    """Write a file in its own format, packed if the output's name says so."""
    with (
        output_path(output, force) as draft,
        draft.open("wb") as plain,
        gzip.GzipFile("", "wb", fileobj=plain, mtime=0) if is_gzipped(output) else nullcontext(plain) as file,
    ):
        if edits:
            format.write(source, edits, file)  # type: ignore[arg-type]
        else:
            with opened(source.path, source.limit, "rb") as original:
                shutil.copyfileobj(original, file)


def write_folder(format: Format, source: Source, edits: Sequence[Edit], output: Path, force: bool) -> None:
    """Copy a folder with all that it holds, and write the files that change."""
    with output_path(output, force) as draft:
        shutil.copytree(source.path, draft, symlinks=True)
        for path, content in format.changed_files(source, edits) if edits else ():
            folder = (draft / path).parent
            folder.chmod(folder.stat().st_mode | stat.S_IWUSR)
            (draft / path).unlink(missing_ok=True)  # a link would lead back to the curator's file
            (draft / path).write_bytes(content)
            if (source.path / path).exists():
                shutil.copymode(source.path / path, draft / path)


def write_in_place(
    format: Format, source: Source, edits: Sequence[Edit], as_read: Mapping[Path, object]
) -> None:
    """Replace those of a folder's files that change. None is touched unless all can take their edits.

    Args:
        as_read: The `file_state` of each file from before it was read. One that differs is never replaced.
    """

    def check_unchanged(path: Path) -> None:
        if file_state(path) != as_read.get(path):
            raise InputError(f"{path} was changed during the export, and is left as it is. Export again.")

    changed = format.changed_files(source, edits) if edits else ()
    contents = {source.path / path: content for path, content in changed}
    for path in contents:
        check_unchanged(path)
    for path, content in contents.items():
        with atomic_path(path) as draft:
            draft.write_bytes(content)
            check_unchanged(path)


def check_in_place(sources: Sequence[Source]) -> None:
    """Refuse to change anything in place but a folder whose format can be written."""
    if not (len(sources) == 1 and sources[0].path.is_dir() and _can_write(sources[0])):
        raise InputError(
            f"{option('in_place', True)} is for one folder of notes. Give this corpus an output instead."
        )


def _has_name_like(source: Source, output: Path) -> bool:
    return not is_table_name(output) if source.path.is_dir() else source.extension == extension(output)


def _can_write(source: Source) -> bool:
    return format_of(source).can_write(source) and not _annotation_tool(source)


def _annotation_tool(source: Source) -> str:
    """Name the annotation tool whose tasks a table holds, if any. Such tables can only be read."""
    format = format_of(source)
    return next(map(annotation_tool, format.records(source)), "") if format.is_table else ""


def _stem(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem

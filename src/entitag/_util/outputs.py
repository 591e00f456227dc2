"""Replacing only those files that entitag wrote and nobody has changed since, unless it is told otherwise.

The path and the digest of each output are recorded in the cache folder. The digest alone would not do, since
an export can equal the curator's own file.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from entitag._util.files import StrPath, atomic_path, cache_folder, check_writable, file_digest, tree_state
from entitag.errors import InputError, option


@contextmanager
def output_path(path: StrPath, force: bool = False) -> Iterator[Path]:
    """A temporary path to write a file or folder at. It becomes `path` only if the block finishes.

    Args:
        path: The output.
        force: Replace the file even if it is not entitag's own untouched output. A file that changes while
            the block runs is never replaced.
    """
    path = Path(path)
    before = tree_state(path)
    check_replaceable(path, force)
    with ExitStack() as afterwards, atomic_path(path) as draft:
        yield draft
        digest = _digest(draft)
        if tree_state(path) != before:
            raise InputError(f"{path} was changed while its replacement was written, and is left as it is.")
        if path.is_dir():  # nothing can be renamed onto a folder that holds files
            aside = afterwards.enter_context(TemporaryDirectory(prefix=".replaced", dir=draft.parent))
            path.resolve().rename(Path(aside, "folder"))
    _record(path, digest)


def record_output(path: Path) -> None:
    """Note that a file which was written in another way is entitag's own, as it is now."""
    _record(path, _digest(path))


def is_untouched_output(path: Path) -> bool:
    """Whether entitag wrote a file or folder, and nobody has changed it since."""
    return bool(recorded := _recorded(path)) and recorded == _digest(path)


def write_json(path: StrPath, value: object, force: bool = False) -> None:
    """Write JSON for people to read, as an output."""
    with output_path(path, force) as draft:
        draft.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None], force: bool) -> None:
    """Refuse, before the work, outputs that cannot be written or would replace a file that must stay."""
    taken = [Path(path) for path in inputs if path is not None]
    for output in (Path(path) for path in outputs if path is not None):
        if any(_same_file(output, other) for other in taken):
            raise InputError(f"{output}: this command already uses that file. Choose another output.")
        check_writable(output)
        check_replaceable(output, force)
        taken.append(output)


def check_replaceable(path: Path, force: bool) -> None:
    """Refuse to replace a file that holds anything but entitag's own untouched output, unless forced."""
    is_filled = any(path.iterdir()) if path.is_dir() else path.is_file() and path.stat().st_size
    if path.is_dir() and is_filled and not _recorded(path):
        raise InputError(f"{path} is a folder that holds other files. Choose a new or empty one.")
    if is_filled and not (force or is_untouched_output(path)):
        cause = (
            "has been changed since entitag wrote it"
            if _recorded(path)
            else "exists, and is no output of entitag's"
        )
        raise InputError(
            f"{path} {cause}. Choose another output, or replace it with {option('force', True)}."
        )


def _digest(path: Path) -> str:
    """The digest of a file, or of the names and contents of a folder's files. A pipe has none."""
    if not path.is_dir():
        return file_digest(path) if path.is_file() else ""
    files = [
        (str(own.relative_to(path)), file_digest(own)) for own in sorted(path.rglob("*")) if own.is_file()
    ]
    return hashlib.sha256(ascii(files).encode()).hexdigest()


def _record(path: Path, digest: str) -> None:
    if digest:
        with suppress(OSError):  # without the record, replacing this output will only need `force`
            _record_of(path).parent.mkdir(parents=True, exist_ok=True)
            _record_of(path).write_text(digest)


def _recorded(path: Path) -> str:
    try:
        return _record_of(path).read_text()
    except OSError:
        return ""


def _record_of(path: Path) -> Path:
    return cache_folder() / "outputs" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]


def _same_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()

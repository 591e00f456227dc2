"""Writing files so that nothing is lost or left half-written."""

import hashlib
import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

import platformdirs

from entitag.errors import OutputError

StrPath = str | os.PathLike[str]

CUT_SHORT = b" [cut short]"
TRIAL_BYTES = 16_384  # more than a file system keeps beside a file's name


@contextmanager
def writing(path: StrPath) -> Iterator[None]:
    """Tell of a full disk or a read-only folder by the name of the file that the block writes."""
    try:
        yield
    except BrokenPipeError, OutputError:
        raise
    except OSError as error:
        raise OutputError(
            f"{path} cannot be written: {error.strerror or error}. Choose a place that has room, and that "
            "you may write to."
        ) from error


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """A temporary path to write a file or folder at. It becomes `path` only if the block finishes."""
    with (
        writing(path),
        nullcontext(Path(path)) if _is_stream(Path(path)) else _draft(Path(path).resolve()) as draft,
    ):
        yield draft


@contextmanager
def _draft(target: Path) -> Iterator[Path]:
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        if draft.is_file():
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
        elif target.is_dir():
            target.rmdir()  # Windows renames nothing onto a folder, even an empty one
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        elif draft.exists():
            draft.unlink()


def append_lines(lines: Mapping[Path, Sequence[str]]) -> None:
    """Add lines of JSON to files, and return once they are on the disk. If any write fails, all are removed.

    A last line that a crash left unfinished is closed with `CUT_SHORT`.
    """
    with ExitStack() as appended:
        for path, own in lines.items():
            appended.enter_context(_appending(path, "".join(f"{line}\n" for line in own)))


@contextmanager
def _appending(path: Path, text: str) -> Iterator[None]:
    """Append to a file, and remove the addition if that or the block fails."""
    data, n_written = text.encode(errors="backslashreplace"), 0
    with writing(path), path.open("ab+", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - 1))
        if file.read(1) not in (b"", b"\n"):
            data = _ending(path.read_bytes().rpartition(b"\n")[2]) + data
        try:
            while n_written < len(data):
                n_written += file.write(memoryview(data)[n_written:])
            os.fsync(file.fileno())
            yield
        except BaseException:
            if file.seek(0, os.SEEK_END) == size + n_written:  # or another process has appended too
                file.truncate(size)
            raise


def _ending(last_line: bytes) -> bytes:
    try:
        json.loads(last_line)
    except ValueError:
        return CUT_SHORT + b"\n"
    return b"\n"


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_state(path: Path) -> tuple[int, ...] | None:
    """A value that changes whenever a file may have changed, or None if there is no such file."""
    if not path.is_file():
        return None
    stat = path.stat()
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def tree_state(path: Path) -> dict[Path, tuple[int, ...] | None]:
    """The `file_state` of a file, or of all that a folder holds."""
    return {file: file_state(file) for file in list(path.rglob("*")) or [path]}


def cache_folder() -> Path:
    """The folder of entitag's caches: `ENTITAG_CACHE_DIR`, or else the platform's usual cache folder."""
    return Path(os.environ.get("ENTITAG_CACHE_DIR") or platformdirs.user_cache_dir("entitag")).expanduser()


def check_writable(path: Path) -> None:
    """Refuse a file whose folder is read-only or full."""
    with writing(path):
        if not _is_stream(path):
            folder = next(folder for folder in path.resolve().parents if folder.exists())
            with tempfile.TemporaryFile(dir=folder) as trial:
                trial.write(bytes(TRIAL_BYTES))
                trial.flush()


def _is_stream(path: Path) -> bool:
    """Whether a path is a device or a pipe, such as /dev/stdout, which must not be replaced."""
    return path.is_char_device() or path.is_fifo()

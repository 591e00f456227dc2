"""Writing files so that nothing is lost or left half-written."""

import json
import os
import secrets
import shutil
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from entitag.errors import InputError, OutputError

StrPath = str | os.PathLike[str]

CUT_SHORT = b" [cut short]"
TRIAL_BYTES = 16_384  # more than a file system keeps beside a file's name


@contextmanager
def writing(path: StrPath) -> Iterator[None]:
    """Tell of a full disk or a read-only folder by the name of the file that the block writes."""
    try:
        yield
    except (BrokenPipeError, OutputError):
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


def append_lines(path: Path, lines: Iterable[str]) -> None:
    """Add lines of JSON to a file, and return once they are on the disk.

    A last line that a crash left unfinished is closed with `CUT_SHORT`.
    """
    if data := "".join(lines).encode(errors="backslashreplace"):
        with writing(path), path.open("ab+") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
            if file.read() not in (b"", b"\n"):
                file.seek(0)
                data = _ending(deque(file, maxlen=1).pop()) + data
            file.write(data)
            file.flush()
            os.fsync(file.fileno())


def _ending(last_line: bytes) -> bytes:
    try:
        json.loads(last_line)
    except ValueError:
        return CUT_SHORT + b"\n"
    return b"\n"


def write_json(path: StrPath, value: object) -> None:
    """Write JSON for people to read, atomically."""
    with atomic_path(path) as draft:
        draft.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None]) -> None:
    """Refuse, before the work, outputs that cannot be written or would replace an input or each other."""
    taken = [Path(path) for path in inputs if path is not None]
    for output in (Path(path) for path in outputs if path is not None):
        if any(_same_file(output, other) for other in taken):
            raise InputError(f"{output}: this command already uses that file. Choose another output.")
        check_writable(output)
        taken.append(output)


def check_writable(path: Path) -> None:
    """Refuse a file whose folder is read-only or full."""
    with writing(path):
        if not _is_stream(path):
            folder = next(folder for folder in path.resolve().parents if folder.exists())
            with tempfile.TemporaryFile(dir=folder) as trial:
                trial.write(bytes(TRIAL_BYTES))
                trial.flush()


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which must not be replaced."""
    return path.is_char_device() or path.is_fifo()


def _same_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()

"""Writing files so that nothing is lost or left half-written."""

import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from entitag.errors import InputError

StrPath = str | os.PathLike[str]


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """A temporary path to write a file or folder at. It becomes `path` only if the block finishes."""
    if Path(path).is_char_device() or Path(path).is_fifo():  # such as /dev/stdout, which must not be replaced
        yield Path(path)
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        if draft.is_file():
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        elif draft.exists():
            draft.unlink()


def write_json(path: StrPath, value: object) -> None:
    """Write JSON for people to read, atomically."""
    with atomic_path(path) as draft:
        draft.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None]) -> None:
    """Refuse, before any work is done, outputs that would replace an input or each other."""
    taken = [Path(path) for path in inputs if path is not None]
    for output in (Path(path) for path in outputs if path is not None):
        if any(_same_file(output, other) for other in taken):
            raise InputError(f"{output}: this command already uses that file. Choose another output.")
        taken.append(output)


def _same_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()

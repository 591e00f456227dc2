"""The lines of a text file, gzipped or not."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from entitag.corpus import limits
from entitag.errors import InputError, option


def extension(path: Path) -> str:
    """The extension that gives a file's format: `.csv` for `Entries.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_gzipped(path: Path) -> bool:
    """Whether a file's name says that it is gzipped."""
    return path.suffix.lower() == ".gz"


def read_bytes(path: Path, limit: int) -> bytes:
    """The whole of a file, unpacked."""
    with opened(path, limit, "rb") as file:
        data = file.read(limit + 1)
    limits.check_size(len(data), limit, f"{path}: the unpacked file", "bytes")
    return data


def read_lines(path: Path, encoding: str, limit: float, errors: str = "strict") -> Iterator[str]:
    """Each line with its ending as `\\n`, and without a byte order mark, up to `limit` characters in all."""
    # Undecodable bytes are let through as surrogates, so that the error can name their line.
    size, errors = 0, "surrogateescape" if errors == "strict" else errors
    try:
        with opened(path, limit, "rt", encoding=encoding, errors=errors) as file:
            for number, line in enumerate(iter(partial(file.readline, limits.LINE_CHARACTERS), ""), 1):
                size += len(line)
                if size > limit:
                    raise limits.exceeded(limit, f"{path}: the unpacked file", "characters")
                if not (line.isascii() or _is_text(line)) or (number == 1 and "\0" in line):  # as in UTF-16
                    raise _wrong_encoding(f"{path}, line {number}", encoding)
                if len(line) == limits.LINE_CHARACTERS and extension(path) != ".json":
                    raise limits.exceeded(len(line), f"{path}, line {number}", "characters")
                yield line.removeprefix("\ufeff").replace("\0", "")
    except UnicodeError as error:
        raise _wrong_encoding(str(path), encoding) from error
    except LookupError as error:
        raise InputError(f"{option('encoding', encoding)} is not a known encoding.") from error


@contextmanager
def opened(path: Path, limit: float, mode: str, **options: str) -> Iterator[IO[Any]]:
    """Open a file that may be gzipped, and is at most `limit` bytes long."""
    opener: Any = gzip.open if is_gzipped(path) else open
    try:
        limits.check_size(path.stat().st_size, limit, f"{path}: the file", "bytes")
        with opener(path, mode, **options) as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: this is not a whole gzip file ({error}).") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def _is_text(line: str) -> bool:
    try:
        line.encode()
    except UnicodeEncodeError:
        return False
    return True


def _wrong_encoding(place: str, encoding: str) -> InputError:
    return InputError(
        f"{place}: this is not {encoding.upper()} text. Save the file as UTF-8 (in Excel: CSV UTF-8), or, "
        f"for a corpus, use {option('encoding')} (Windows often writes cp1252 or utf-16)."
    )

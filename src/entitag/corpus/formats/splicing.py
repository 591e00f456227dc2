"""Changing parts of a text file while all its other bytes stay as they are."""

import codecs
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import IO, NamedTuple

from entitag.corpus.formats.interface import Edit, Source
from entitag.corpus.formats.lines import opened
from entitag.errors import InputError

BYTE_ORDER_MARK = "\ufeff"


class Listing(NamedTuple):
    """Some text that lists items, cut into the items and all that surrounds them.

    Attributes:
        lead: What precedes the first item.
        gaps: What stands between each item and the next.
        trail: What follows the last item.
    """

    lead: str
    items: list[str]
    gaps: list[str]
    trail: str

    @classmethod
    def of(cls, text: str, spans: Sequence[tuple[int, int]]) -> Listing:
        """Cut a text, given where each of its items starts and ends. There is at least one."""
        gaps = [text[end:start] for (_, end), (start, _) in pairwise(spans)]
        return cls(text[: spans[0][0]], [text[slice(*span)] for span in spans], gaps, text[spans[-1][1] :])

    def with_items(self, items: Iterable[tuple[int | None, str]], usual_gap: str) -> str:
        """The text with other items, each given with its old position, or with None if it is new.

        An old item keeps the gap before it. A new one takes the last gap, or the usual one if there is none.
        """
        pieces: list[str] = []
        for position, item in items:
            gap = self.gaps[position - 1] if position else self.gaps[-1] if self.gaps else usual_gap
            pieces += [gap if pieces else "", item]
        return "".join([self.lead, *pieces, self.trail])


def raw_lines(source: Source) -> Iterator[str]:
    """The lines of a text file with their own endings, and with any byte order mark."""
    with opened(source.path, source.limit, "rt", encoding=_exact_encoding(source), newline="") as file:
        yield from file


def write_text(source: Source, pieces: Iterable[str], file: IO[bytes]) -> None:
    """Write text in the encoding of the source, as `raw_lines` reads it."""
    encoder = codecs.getincrementalencoder(_exact_encoding(source))()
    try:
        file.writelines(map(encoder.encode, pieces))
    except UnicodeEncodeError as error:
        near = error.object[max(0, error.start - 20) : error.end + 20].strip()
        raise InputError(
            f"{source.path}: its encoding, {source.encoding}, has no {error.object[error.start]!r}, which a "
            f"new tag needs ({near!r}). Save the file as UTF-8, or export it to another format."
        ) from error
    file.write(encoder.encode("", final=True))


def line_parts(line: str) -> tuple[str, str, str]:
    """Cut a line into its byte order mark, its content and its ending."""
    mark = BYTE_ORDER_MARK if line.startswith(BYTE_ORDER_MARK) else ""
    content = line[len(mark) :].rstrip("\r\n")
    return mark, content, line[len(mark) + len(content) :]


def as_lines(line: str, contents: Sequence[str], newline: str) -> str:
    """Replace a line with any number of others, which get its ending, or `newline` if it has none."""
    mark, _, ending = line_parts(line)
    return mark + ((ending or newline).join(contents) + ending if contents else "")


def write_lines(
    source: Source, edits: Sequence[Edit], edited: Callable[[str, Edit], list[str]], file: IO[bytes]
) -> None:
    """Write a file that has a record on each line. `edited` gives the lines that replace an edit's line."""
    by_number, newline = {edit.record.number: edit for edit in edits}, newline_of(source)
    lines = (
        as_lines(line, edited(line_parts(line)[1], by_number[number]), newline)
        if number in by_number
        else line
        for number, line in enumerate(raw_lines(source), 1)
    )
    write_text(source, lines, file)


def newline_of(source: Source) -> str:
    """The ending of a file's first line."""
    return line_parts(next(raw_lines(source), ""))[2] or "\n"


def _exact_encoding(source: Source) -> str:
    """The source's encoding, with a fixed byte order, and with a byte order mark read as a character."""
    name = codecs.lookup(source.encoding).name.removesuffix("-sig")
    if name not in ("utf-16", "utf-32"):
        return name
    with opened(source.path, source.limit, "rb") as file:
        return f"{name}-le" if file.read(2) == codecs.BOM_LE else f"{name}-be"

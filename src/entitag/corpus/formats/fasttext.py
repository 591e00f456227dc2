"""fastText's training files."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import IO

from entitag.corpus.formats.interface import Edit, Format, Record, Source
from entitag.corpus.formats.splicing import write_lines
from entitag.errors import InputError

_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")


class FastText(Format):
    """On each line a text, with its tags anywhere in it as `__label__otter`."""

    name = "fasttext"
    extensions = ("", ".txt", ".tsv", ".train", ".valid", ".dev", ".test", ".ft")

    def recognises(self, source: Source) -> bool:
        if not super().recognises(source) or not any(map(_LABEL.search, source.top)):
            return False
        titles = re.split("[\t,;|]", source.top[0])
        return bool(_LABEL.search(source.top[0])) or not any(map(source.columns.is_known, titles))

    def records(self, source: Source) -> Iterator[Record]:
        for number, line in enumerate(source.lines(), 1):
            if line.strip():
                cells = {"text": _LABEL.sub("", line).strip(), "labels": _LABEL.findall(line)}
                yield Record(f"{source.path}, line {number}", cells, number=number)

    def write(self, source: Source, edits: Sequence[Edit], file: IO[bytes]) -> None:
        labels_lead = any(_LABEL.match(line.lstrip()) for line in source.top)
        write_lines(source, edits, partial(_relabelled, labels_lead=labels_lead), file)


def _relabelled(line: str, edit: Edit, labels_lead: bool) -> list[str]:
    """A line after an edit. New labels follow its last, or stand where other lines have theirs."""
    for change in edit.tags:
        if change.new and change.new.text.split() != [change.new.text]:
            raise InputError(
                f"{edit.record.place}: a fastText label cannot hold a space, as {change.new.text!r} does. "
                "Rename it, or export to a .csv file."
            )
    written = [(change.old, change.new and f"__label__{change.new.text}") for change in edit.tags]
    if added := " ".join(new for old, new in written if old is None and new):
        ends = [found.end(1) for found in _LABEL.finditer(line)]
        at = ends[-1] if ends else len(line.rstrip())
        line = f"{added} {line}" if labels_lead and not ends else f"{line[:at]} {added}{line[at:]}"
    for old, new in written:
        if old is not None:
            label = rf"(?<!\S)__label__{re.escape(old)}(?!\S)"
            # A label that goes takes the space after it along, or at the end of a line the space before it.
            pattern = label if new else rf"{label} (?=\s*\S)| ?{label}"
            line = re.sub(pattern, (new or "").replace("\\", r"\\"), line)
    return [line]

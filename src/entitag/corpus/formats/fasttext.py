"""fastText's training files."""

import re
from collections.abc import Iterator

from entitag.corpus.formats.interface import Format, Record, Source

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
                yield Record(f"{source.path}, line {number}", cells)

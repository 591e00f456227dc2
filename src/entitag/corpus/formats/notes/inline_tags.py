"""The `#tags` in the body of a Markdown note."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import Any

import regex

# As in Obsidian: after a space, of letters, digits, emoji, `_`, `-` and `/`, and not a mere number.
_NAME = r"(?![\d/-]*+(?![\w\p{So}]))[\w\p{So}][\w\p{So}/-]*+"
_COLOUR = r"(?=[a-fA-F]*\d)(?:[\da-fA-F]{2}){3,4}\b"
_TAG = regex.compile(rf"(?<!\S)#(?!{_COLOUR})({_NAME})")
_CODE_BLOCKS = ("fence", "code_block", "html_block")
# Code spans, HTML tags, links within brackets, and formulas.
_NOT_PROSE = re.compile(r"``[^`\n]*``|`[^`\n]*`|<[a-zA-Z!][^<>]*>|\[\[[^\[\]\n]*\]\]|\$\$[^$]*\$\$")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SENTENCE_ENDS = tuple(".!?:…。")


def inline_tags(body: str) -> list[str]:
    """The names of the tags, in order."""
    return [tag[1] for _, tags in _lines_with_tags(body) for tag in tags]


def is_inline_name(name: str) -> bool:
    """Whether a name can stand after a `#`."""
    return bool(_TAG.fullmatch(f"#{name}"))


def prose(body: str) -> str:
    """The body without its tags, which would give away the answers when a model is trained and scored on it.

    A tag within a line is one of its words, and only loses its `#`.
    """
    return _rewritten(body, lambda tag, ends_line, _: "" if ends_line else tag)


def retagged(body: str, old: str, new: str | None) -> str:
    """The body with a tag renamed or removed. Where it may be a word of a sentence, the word stays."""

    def replacement(tag: str, _: bool, stands_apart: bool) -> str:
        return f"#{tag}" if tag != old else f"#{new}" if new else "" if stands_apart else tag

    return _rewritten(body, replacement)


def _rewritten(body: str, replacement: Callable[[str, bool, bool], str]) -> str:
    """Replace each tag, and drop the lines that this empties.

    Args:
        replacement: Takes a tag's name, whether only tags follow it on its line, and whether these tags
            also begin the line or follow a whole sentence.
    """
    lines = []
    for line, tags in _lines_with_tags(body):
        if not tags:
            lines.append(line)
            continue
        n_within, end = len(tags), len(line)
        while n_within and not line[tags[n_within - 1].end() : end].strip(", \t\r\n"):
            n_within, end = n_within - 1, tags[n_within - 1].start()
        before = line[:end].strip()
        stand_apart = not before or before.endswith(_SENTENCE_ENDS)
        pieces, rest = [line[: tags[0].start()]], line[tags[-1].end() :]
        gaps = [line[tag.end() : following.start()] for tag, following in pairwise(tags)]
        for number, (tag, gap) in enumerate(zip(tags, [*gaps, ""], strict=True)):
            if text := replacement(tag[1], number >= n_within, number >= n_within and stand_apart):
                pieces += [text, gap]
        if not text:  # the last tag went, so the gap before it goes too
            pieces[-1] = pieces[-1].rstrip(", \t")
        if (line := "".join(pieces) + rest).strip():
            lines.append(line)
    return "".join(lines)


def _lines_with_tags(body: str) -> Iterator[tuple[str, list[regex.Match[str]]]]:
    """Each line with its ending, and the tags in it."""
    if "#" not in body or not _TAG.search(body):
        yield body, []
        return
    blocks = (token.map for token in _markdown().parse(body) if token.type in _CODE_BLOCKS)
    code = {number for first, last in blocks for number in range(first, last)}
    hidden = _NOT_PROSE.sub(lambda found: re.sub(r"[^\r\n]", ".", found[0]), body)
    for number, line in enumerate(_LINE.finditer(body)):
        yield line[0], [] if number in code else list(_TAG.finditer(hidden[line.start() : line.end()]))


@cache
def _markdown() -> Any:
    """A parser that only finds the blocks."""
    from markdown_it import MarkdownIt

    return MarkdownIt().disable("inline")

"""Telling from a sample of records which columns hold prose."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import regex

from entitag.corpus.cells import URI, plain_text
from entitag.corpus.column_names import has_other_meaning
from entitag.corpus.tag_cells import unpacked

Cells = Mapping[str, Any]

READ_CELLS, READ_CHARACTERS = 100, 600  # how much of a column is checked for prose, and of each cell
FEWEST_WORDS, FEWEST_WORDS_PER_CLAUSE = 5, 3
# Most words of a list of names are capitalised. Even in German prose, more than this share is not.
LEAST_UNCAPITALISED = 0.4
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# In a script without spaces, two characters count as a word. Letters beside digits or slashes are none.
_WORD = regex.compile(
    rf"(?:[{_UNSPACED}]\p{{M}}*){{2}}|(?<![\w/\\@=]|\w\.)[\p{{L}}\p{{M}}'’-]++(?![\w/\\@=]|\.\w)"
)
_BETWEEN_CLAUSES = regex.compile(r"[,;|、，；]+")
_PATH = regex.compile(r"^\S*[/\\].*\.\w{2,5}\s*(?:[;:,]|$)")
_HTML = regex.compile(r"</[a-z][a-z\d]*>|<(?:p|br|div)\s*/?>|&(?:[a-z]+|#\d+);", regex.IGNORECASE)


def is_html(text: str) -> bool:
    """Whether a text has HTML's elements or character references."""
    return ("<" in text or "&" in text) and bool(_HTML.search(text))


def prose_columns(
    sample: Sequence[Cells], candidates: Iterable[str], texts: Sequence[str] = (), tags: Sequence[str] = ()
) -> list[str]:
    """Return the candidate columns that mostly hold prose, and that repeat neither the text nor the tags.

    Args:
        sample: The first records of a source.
        candidates: The columns that have no other use.
        texts: The columns that are text already. One that repeats their words is not chosen.
        tags: The columns of tags. One that restates them, as a translation does, would give them away.
    """
    chosen = []
    for name in candidates:
        filled = [cells for cells in sample if isinstance(cells.get(name), str) and cells[name].strip()]
        if not filled or not name.strip() or has_other_meaning(name):
            continue
        uses = Counter(cells[name] for cells in filled)
        is_boilerplate = max(uses.values()) > max(2, len(filled) / 2)
        if not is_boilerplate and _is_mostly_prose(filled, name, texts) and not _restates(filled, name, tags):
            chosen.append(name)
    return chosen


def _is_mostly_prose(records: Sequence[Cells], name: str, texts: Sequence[str]) -> bool:
    """Whether most of a column's text is prose. Cells are weighted by their length."""
    balance = 0
    for cells in records[:: math.ceil(len(records) / READ_CELLS)]:
        text = cells[name][:READ_CHARACTERS]
        is_prose = _is_prose(text, (str(cells.get(other))[:READ_CHARACTERS] for other in texts))
        balance += len(text) if is_prose else -len(text)
    return balance > 0


def _is_prose(text: str, known_texts: Iterable[str]) -> bool:
    if (text.isascii() and text.count(" ") < FEWEST_WORDS - 1) or not isinstance(unpacked(text), str):
        return False
    text = URI.sub(" ", plain_text(text) if is_html(text) else text)
    words, n_clauses = _WORD.findall(text), len(_BETWEEN_CLAUSES.split(text))
    if len(words) < max(FEWEST_WORDS, FEWEST_WORDS_PER_CLAUSE * n_clauses) or _PATH.search(text):
        return False
    n_uncapitalised = sum(not word.istitle() for word in words)
    if 2 * sum(map(len, words)) < len(text) or n_uncapitalised < LEAST_UNCAPITALISED * len(words):
        return False
    known = set(_WORD.findall(" ".join(known_texts).casefold()))
    return not known.issuperset(map(str.casefold, words))


def _restates(records: Sequence[Cells], name: str, tags: Sequence[str]) -> bool:
    """Whether a column seems to repeat the tags in other words, as a translation of them does.

    Only tagged records fill such a column. It has one value for each set of tags, or an item for each tag.
    """
    values, n_alike, has_several = defaultdict[str, set[str]](set), 0, False
    for cells in records:
        if not (
            own := ";".join(str(cells[column]) for column in tags if cells.get(column) not in (None, "", []))
        ):
            return False
        values[own].add(cells[name])
        n_tags = len(_BETWEEN_CLAUSES.split(own))
        n_alike += n_tags == len(_BETWEEN_CLAUSES.split(cells[name])) and not cells[name].endswith(".")
        has_several |= n_tags > 1
    follows_tags = len(values) < len(records) and all(len(own) == 1 for own in values.values())
    return follows_tags or (has_several and n_alike == len(records))

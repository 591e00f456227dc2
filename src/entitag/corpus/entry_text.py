"""An entry's text as a string that knows which columns it was made from.

The columns are recorded on the string itself, so they are still known where a program passes on
`corpus.texts` alone. Each function here takes plain strings too.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, compress
from typing import NamedTuple

from entitag.errors import InputError, for_user, option

MOST_PARTS = 4  # `variants` treats all further columns as one, since each doubles its work


class TextLayout(NamedTuple):
    """The columns that make the texts of a source.

    Attributes:
        columns: Those that are joined, in order.
        guessed: Those of them that were chosen by their content. They may hold private notes.
        supplied: Those of them that the format took from elsewhere, such as a title from a file's name.
        context: Those that a model learns from, but that are no part of the text.
        has_html: Whether any of the guessed columns holds HTML.
    """

    columns: tuple[str, ...]
    guessed: tuple[str, ...] = ()
    supplied: tuple[str, ...] = ()
    context: tuple[str, ...] = ()
    has_html: bool = False

    def text(self, parts: Sequence[str], context: str = "", language: str = "") -> str:
        """Join one part for each column by line breaks. Empty parts are left out."""
        if len(parts) == 1 and not (self.supplied or self.context or language):
            return parts[0]
        text = EntryText("\n".join(filter(None, parts)))
        text.layout, text.lengths, text.context = self, tuple(map(len, parts)), context
        text.language = language
        return text


class EntryText(str):
    """A text that was made from several columns, or that has a context or a stated language.

    Attributes:
        lengths: The length of each column's part.
        context: The words of the context columns.
        language: The cell of the `language` column, whatever it holds.
    """

    __slots__ = ("context", "language", "layout", "lengths")
    layout: TextLayout
    lengths: tuple[int, ...]
    context: str
    language: str

    @property
    def parts(self) -> list[str]:
        """Each column's part of the text."""
        parts, start = [], 0
        for length in self.lengths:
            parts.append(self[start : start + length])
            start += length and length + 1
        return parts

    def without(self, columns: tuple[str, ...]) -> str:
        """The text as it would be if these columns had not been read. It keeps its context."""
        if not columns:
            return self
        layout, is_kept = _reduced(self.layout, columns)
        return layout.text(list(compress(self.parts, is_kept)), self.context, self.language)


@lru_cache(maxsize=256)
def _reduced(layout: TextLayout, left_out: tuple[str, ...]) -> tuple[TextLayout, list[bool]]:
    """A layout without some columns, and whether each of its columns remains."""
    columns, guessed, supplied = (
        tuple(name for name in names if name not in left_out)
        for names in (layout.columns, layout.guessed, layout.supplied)
    )
    reduced = layout._replace(columns=columns, guessed=guessed, supplied=supplied)
    return reduced, [name in columns for name in layout.columns]


def shareable(text: str) -> str:
    """The part of a text that may be sent, quoted or published: all but the columns that were guessed."""
    return text.without(text.layout.guessed) if isinstance(text, EntryText) else text


def without_inferred(text: str) -> str:
    """A text without its guessed and supplied columns. Models of formats 1 and 2 were fitted on this."""
    return text.without(text.layout.guessed + text.layout.supplied) if isinstance(text, EntryText) else text


def context_of(text: str) -> str:
    """The words of a text's context columns."""
    return text.context if isinstance(text, EntryText) else ""


def language_cell(text: str) -> str:
    """What a text's `language` column holds."""
    return text.language if isinstance(text, EntryText) else ""


def layouts_of(texts: Iterable[str]) -> list[TextLayout]:
    """The distinct layouts of some texts."""
    return list(dict.fromkeys(text.layout for text in texts if isinstance(text, EntryText)))


def whole_forms(text: str) -> set[str]:
    """Return the text as it is, without its guessed columns, and without its supplied ones as well."""
    return {text, shareable(text), without_inferred(text)}


def variants(text: str) -> Iterator[str]:
    """Yield a text, and what it would be if only some of its columns were read. There may be repeats."""
    yield text
    if isinstance(text, EntryText):
        parts = text.parts
        if len(filled := list(filter(None, parts))) < len(parts):
            yield ""
        if len(filled) > MOST_PARTS:
            yield from whole_forms(text)
            filled[MOST_PARTS - 1 :] = ["\n".join(filled[MOST_PARTS - 1 :])]
        for size in range(1, len(filled)):
            yield from map("\n".join, combinations(filled, size))


def check_shareable(texts: Iterable[str], recipient: str) -> None:
    """Raise an `InputError` if any of the texts that are to be sent to `recipient` has a guessed column."""
    if layout := next((layout for layout in layouts_of(texts) if layout.guessed), None):
        named = [name.strip() for name in layout.columns if name not in layout.guessed]
        guessed = [name.strip() for name in layout.guessed]
        html = for_user(", ", " ") + option("strip_html", True) if layout.has_html else ""
        raise InputError(
            f"Nothing was sent to {recipient}, because the texts include {' and '.join(map(repr, guessed))}, "
            "which you did not name and which may hold private notes. To send that too, read the corpus "
            f"with {option('text_columns', *named, *guessed)}{html}. To leave it out, read it with "
            f"{option('text_columns', *named)}. `entitag init` keeps either choice."
        )

"""A note's text, taken apart into its front matter and its body."""

import re
from functools import cached_property

from entitag.corpus.formats.notes.front_matter import PLACEHOLDER, YAML, Dialect, FrontMatter
from entitag.corpus.formats.notes.inline_tags import inline_tags, prose

_FRONT_MATTER = re.compile(
    r"(\ufeff?\s*(---|\+\+\+)[ \t]*\r?\n)(.*?)^((?:\2|\.\.\.)[ \t]*(?:\r?\n|\Z))", re.DOTALL | re.MULTILINE
)
_BLANK_VALUE = re.compile(rf"""[:=-] ["']?(?:{PLACEHOLDER.pattern})""")


def has_template_code(text: str) -> bool:
    """Whether a note's front matter has the marks of a template, which need not be valid YAML."""
    found = _FRONT_MATTER.match(text)
    return bool(found and re.search(r"\{\{|\{%|<%", found[3]))


class Note:
    """A note. Front matter that is not valid raises a `ValueError` or a `RecursionError`.

    Its text is `opening + front.text + closing + body`. Without front matter, `closing` is empty.

    Attributes:
        fields: Those of its front matter.
        has_inline_tags: Whether `#words` in its body are tags.
    """

    def __init__(self, text: str, dialect: Dialect, has_inline_tags: bool) -> None:
        self.text, self.has_inline_tags = text, has_inline_tags
        found = _FRONT_MATTER.match(text)
        front = found and FrontMatter(found[3], found[2], dialect)
        if found and front and isinstance(front.data, dict):  # anything else is text between two rules
            self.opening, self.front, self.closing, self.body = found[1], front, found[4], text[found.end() :]
        else:
            self.body, self.front = text.removeprefix("\ufeff"), FrontMatter("", YAML, dialect)
            self.opening, self.closing = text[: len(text) - len(self.body)], ""
        self.fields = self.front.fields()

    def with_parts(self, front: str | None = None, body: str | None = None) -> Note:
        """The note with other front matter or another body."""
        parts = self.front.text if front is None else front, self.body if body is None else body
        return Note(self.opening + self.closing.join(parts), self.front.dialect, self.has_inline_tags)

    def with_fences(self, fence: str) -> Note:
        """The note with empty front matter, if it has none."""
        if self.closing:
            return self
        return Note(f"{self.opening}{fence}\n{fence}\n{self.body}", self.front.dialect, self.has_inline_tags)

    @cached_property
    def inline_tags(self) -> list[str]:
        """The tags in its body."""
        return inline_tags(self.body) if self.has_inline_tags else []

    @property
    def prose(self) -> str:
        """Its body as an entry's text."""
        return (prose(self.body) if self.inline_tags else self.body).strip()

    @property
    def has_heading(self) -> bool:
        """Whether its body begins with a title."""
        return bool(re.match(r"\s*+(# +\S|[^\n]++\n=++\s)", self.body))

    @property
    def is_template(self) -> bool:
        """Whether it is a template: its front matter has placeholders, and its body is empty or has some."""
        has_blanks = _BLANK_VALUE.search(self.front.text)
        return bool(has_blanks and (not self.body.strip() or PLACEHOLDER.search(self.body)))

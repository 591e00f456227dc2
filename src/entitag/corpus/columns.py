"""Which columns of a corpus hold what."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from entitag.corpus.cells import column_key
from entitag.errors import InputError

ID_NAMES = ("id", "identifier", "entry id", "record id", "document id", "doc id", "item id", "uid", "uuid")
TEXT_NAMES = ("text", "title", "headline", "body", "content", "description", "abstract", "summary", "entry")
TAGS_NAMES = (
    "tags", "tag", "entities", "labels", "label", "subjects", "subject", "keywords", "topics", "categories",
)  # fmt: skip
ACCEPTED, REJECTED = "tags_from_review", "tags_rejected"
COMPLETE, AUDITED = "tags_complete", "tags_audited"


@dataclass(frozen=True)
class ReadOptions:
    """How to read a corpus. Column names match in any letter case.

    Attributes:
        id_column: The column of ids. Without one, entries are numbered from 1.
        text_columns: One or several columns, joined by line breaks.
        tags_column: The column of tags.
        group_column: The column of groups.
        tag_separator: What stands between the tags in a cell. By default `;`.
        encoding: The encoding of a text file.
        sheet: The sheet of a workbook.
        strip_html: Whether the texts are HTML, of which only the words are wanted.
    """

    id_column: str | None = None
    text_columns: str | Sequence[str] = ()
    tags_column: str | None = None
    group_column: str | None = None
    tag_separator: str | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    strip_html: bool = False

    @property
    def named_texts(self) -> list[str]:
        """The text columns that were asked for."""
        return [self.text_columns] if isinstance(self.text_columns, str) else list(self.text_columns)

    @property
    def header_names(self) -> list[str]:
        """The names by which a header row is known."""
        named = [self.id_column, self.tags_column, self.group_column, *self.named_texts]
        return [*ID_NAMES, *TEXT_NAMES, *TAGS_NAMES, *filter(None, named)]


class Columns(NamedTuple):
    """The names, as the file spells them, of the columns that a record has."""

    id: str | None
    texts: list[str]
    tags: str | None
    group: str | None
    fold: str | None
    split: str | None
    accepted: str | None
    rejected: str | None
    complete: str | None
    audited: str | None


def find_columns(header: Sequence[str], options: ReadOptions) -> Columns:
    """The columns that the options name, or else those with the usual names."""
    asked = {options.id_column, options.tags_column, options.group_column, *options.named_texts}
    taken = {column_key(name) for name in asked if name}
    free = [name for name in header if column_key(name) not in taken]

    def find(named: str | None, usual: Sequence[str], option: str = "") -> str | None:
        return find_column(header, [named]) if named else find_column(free, usual, option)

    if options.named_texts:
        texts = [name for wanted in options.named_texts if (name := find(wanted, ()))]
    elif text := find(None, TEXT_NAMES[:1]):
        texts = [text]
    else:
        texts = [name for usual in TEXT_NAMES if (name := find(None, [usual]))]
    if not texts:
        raise missing_column(header, " or ".join(options.named_texts) or "text", "--text-column")
    return Columns(
        find(options.id_column, ID_NAMES, "--id-column"),
        texts,
        find(options.tags_column, TAGS_NAMES, "--tags-column"),
        find(options.group_column, ["group"]),
        *(find(None, [name]) for name in ("fold", "split", ACCEPTED, REJECTED, COMPLETE, AUDITED)),
    )


def find_column(header: Sequence[str], names: Sequence[str], option: str = "") -> str | None:
    """The column with the first of these names, or else the only one with another of them."""
    for wanted in (names[:1], names[1:]):
        keys = {column_key(name) for name in wanted}
        found = [name for name in header if column_key(name) in keys]
        if len(found) > 1:
            fix = f"Choose one with {option}." if option and wanted != names[:1] else "Rename all but one."
            raise InputError(f"the columns {_listed(found)} could all be the {names[0]}. {fix}")
        if found:
            return found[0]
    return None


def missing_column(header: Sequence[str], name: str, option: str = "") -> InputError:
    """The error for a column that is needed and not there."""
    fix = f" Name the right one with {option}." if option else ""
    return InputError(f"there is no {name!r} column. The columns are {_listed(header)}.{fix}")


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name.strip()[:40]) for name in names[:30])

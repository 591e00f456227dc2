"""Finding the columns of a corpus that hold its ids, texts, tags and other details."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from entitag.corpus import limits
from entitag.corpus.cells import column_key, listed_names, missing_column
from entitag.corpus.column_names import (
    ID_NAMES,
    TAGS_NAMES,
    TEXT_NAMES,
    element,
    is_dublin_core,
    is_language_name,
    is_numbered,
)
from entitag.corpus.formats.interface import Source, WantedColumns
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.errors import InputError, option

ACCEPTED, REJECTED, COMPLETE = "tags_from_review", "tags_rejected", "tags_complete"
#: The columns that say what is known of the tags, by the field of `Known` that each fills.
KNOWN_COLUMNS = {
    "accepted": ACCEPTED,
    "rejected": REJECTED,
    "complete": COMPLETE,
    "audited": "tags_audited",
    "confirmed": "tags_confirmed",
    "automatic": "tags_from_model",
}
# Only the header shows that `Otters, Rivers` is one tag in Zotero's export, and two in Calibre's.
ZOTERO_COLUMNS, CALIBRE_COLUMNS = {"key", "manualtags"}, {"title", "authors", "comments", "tags", "uuid"}
_UNNAMED = re.compile(r"\s*|Unnamed: \d+")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a corpus. Column names match in any letter case, and `content.text` is a nested field.

    Attributes:
        id_column: The column of ids. Without one, or with `""`, entries are numbered from 1.
        text_columns: One or several columns, joined by line breaks. Without them, the text is made of the
            columns with the usual names, and of any others that hold prose.
        tags_column: One or several columns of tags.
        group_column: The column of groups.
        tag_separator: What stands between the tags in a cell: one separator or several. By default `;`.
        encoding: The encoding of a text file.
        sheet: The sheet of a workbook, or the key of a JSON file's list of entries.
        strip_html: Whether the texts are HTML, of which only the words are wanted.
        context_columns: One or several columns, such as an author, whose words a model learns from but never
            matches as a name.
    """

    id_column: str | None = None
    text_columns: str | Sequence[str] = ()
    tags_column: str | Sequence[str] | None = None
    group_column: str | None = None
    tag_separator: str | Sequence[str] | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    strip_html: bool = False
    context_columns: str | Sequence[str] = ()

    @property
    def named_columns(self) -> dict[str, list[str]]:
        """The columns that were asked for, by the option that names them."""
        return {
            "id_column": _several(self.id_column),
            "text_columns": _several(self.text_columns),
            "tags_column": _several(self.tags_column),
            "group_column": _several(self.group_column),
            "context_columns": _several(self.context_columns),
        }

    @property
    def dotted_columns(self) -> list[str]:
        """The columns that were asked for and may be nested fields."""
        return [name for names in self.named_columns.values() for name in names if "." in name]

    @property
    def separators(self) -> list[str]:
        """The separators that were asked for."""
        return [mark.replace(r"\n", "\n").replace(r"\t", "\t") for mark in _several(self.tag_separator)]

    def source(
        self, path: Path, limit: float = limits.CORPUS_BYTES, vocabulary: Vocabulary | None = None
    ) -> Source:
        """Return the `Source` by which a format reads this file or folder with these options."""
        return Source(
            path,
            self.wanted,
            self.encoding,
            self.sheet,
            limit,
            named=self.named_columns,
            separators=self.separators,
            vocabulary=as_vocabulary(vocabulary),
        )

    @property
    def wanted(self) -> WantedColumns:
        """The column names by which to recognise the header row."""
        outermost = (name.partition(".")[0] for name in self.dotted_columns)
        names = chain(["text"], TEXT_NAMES, *ID_NAMES, *TAGS_NAMES, *self.named_columns.values(), outermost)
        keys = set(map(column_key, names))
        main = next(iter(_several(self.text_columns)), "text")
        return WantedColumns(
            lambda name: column_key(name) in keys or element(name) in keys, main, "text_columns"
        )


class Columns(NamedTuple):
    """The names, as the file spells them, of the columns that a record has.

    Attributes:
        known: The columns of `KNOWN_COLUMNS` that are present, by field.
        overflow: A column without a name right after the tags, where more of them may have landed.
        separators: The tag separators of the program that wrote the file, if the header identifies it.
        others: The columns that hold neither the id, nor one of `texts`, nor anything about the tags.
        context: The columns that were named as context.
        unused: Those of `others` that have no use at all.
        languages: The columns whose name says that they hold the entry's language.
    """

    id: str | None
    texts: list[str]
    tags: list[str]
    group: str | None
    fold: str | None
    split: str | None
    known: dict[str, str]
    overflow: str | None
    separators: list[str]
    others: list[str]
    context: list[str]
    unused: list[str]
    languages: list[str]


def find_columns(header: Sequence[str], options: ReadOptions, supplied: Sequence[str] = ()) -> Columns:
    """Give each role the columns that the options name, or else those with the usual names.

    `texts` is empty if there is no text column. The `supplied` columns of a record are text even beside a
    column named `text`.
    """
    ids, texts, tags, groups, context = (
        [name for wanted in names for name in header if column_key(name) == column_key(wanted)]
        for names in options.named_columns.values()
    )
    free = [name for name in header if name not in {*ids, *texts, *tags, *groups}]
    keys = set(map(column_key, header))
    is_zotero = keys >= ZOTERO_COLUMNS
    if options.id_column is None:
        ids = _usual_ids(free, is_zotero, with_catalogue=not texts)
    elif options.id_column and not ids:
        raise missing_column(header, options.id_column, "id_column")
    if both := [name for name in context if name in texts or name in tags]:
        raise InputError(f"{both[0]!r} cannot be a context column if it also holds the text or the tags.")
    not_context = [name for name in free if name not in context]
    texts = texts if options.text_columns else _usual_texts(not_context, supplied)
    tags = tags if options.tags_column else _usual_tags(not_context)
    known = {role: found for role, name in KNOWN_COLUMNS.items() if (found := find_column(free, [name]))}
    used = {*ids, *texts, *tags, *known.values()}
    others = [name for name in header if name not in used]
    group = _only(groups, "group") if options.group_column else find_column(free, ["group"])
    fold, split = find_column(free, ["fold"]), find_column(free, ["split"])
    return Columns(
        _only(ids, "id"),
        texts,
        tags,
        group,
        fold,
        split,
        known,
        next((after for name, after in pairwise(header) if name in tags and _UNNAMED.fullmatch(after)), None),
        [";"] if is_zotero else [","] if keys >= CALIBRE_COLUMNS else [],
        others,
        context,
        [name for name in others if name not in (group, fold, split, *context)],
        [name for name in others if is_language_name(name)],
    )


def find_column(header: Sequence[str], names: Sequence[str]) -> str | None:
    """Find the column called `names[0]`, or else one with another of the names. Several are an error."""
    return _only(_named(header, names[:1]) or _named(header, names[1:]), names[0])


def _usual_ids(header: list[str], is_zotero: bool, with_catalogue: bool) -> list[str]:
    ranks = [_named(header, names) for names in ID_NAMES]
    if is_zotero:
        ranks.append(_named(header, ["key"]))
    if with_catalogue:
        ranks.append([name for name in header if is_dublin_core(name) and element(name) == "identifier"])
    found = next(filter(None, ranks), [])
    _only(found, "id", "id_column")
    return found


def _usual_texts(header: list[str], supplied: Sequence[str] = ()) -> list[str]:
    if text := find_column(header, ["text"]):
        return (
            [*_usual_texts([name for name in header if name in supplied and name != text]), text]
            if supplied
            else [text]
        )
    texts = []
    for usual in map(column_key, ["text", *TEXT_NAMES]):
        forms = [name for name in header if element(name) == usual]
        plain = [name for name in forms if column_key(name) == usual]
        # Beside `title`, `title[en]` is the same field, but `title_fr` or `title2` may be anything.
        texts += [name for name in forms if not plain or name in plain or is_dublin_core(name) or "[" in name]
    return texts


def _usual_tags(header: list[str]) -> list[str]:
    """Find the column with a usual name for tags, and its numbered, translated and Dublin Core variants."""
    plain = (_named(header, names) for names in TAGS_NAMES)
    any_form = ([name for name in header if element(name) in map(column_key, names)] for names in TAGS_NAMES)
    if not (found := next(filter(None, chain(plain, any_form)), [])):
        return []
    _only(list({_singular(element(name)): name for name in found}.values()), "tags", "tags_column")
    kind = _singular(element(found[0]))
    return [
        name
        for name in header
        if name in found
        or (_singular(element(name)) == kind and (is_numbered(name) or is_dublin_core(name) or "[" in name))
    ]


def _singular(key: str) -> str:
    return re.sub("(ies|y|s)$", "", key)


def _named(header: Sequence[str], names: Sequence[str]) -> list[str]:
    keys = set(map(column_key, names))
    return [name for name in header if column_key(name) in keys]


def _only(found: Sequence[str], role: str, setting: str = "") -> str | None:
    if len(found) > 1:
        can_choose = setting and len(set(map(column_key, found))) > 1
        fix = f"Choose with {option(setting)}." if can_choose else "Rename all but one."
        raise InputError(f"the columns {listed_names(found)} could all be the {role}. {fix}")
    return next(iter(found), None)


def _several(given: str | Sequence[str] | None) -> list[str]:
    return [name for name in ([given] if isinstance(given, str) else given or []) if name]

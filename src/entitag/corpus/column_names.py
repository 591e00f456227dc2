"""The names under which catalogues and other tools export an id, a text and tags."""

import re
from functools import lru_cache

from entitag.corpus.cells import clean_name, column_key
from entitag.corpus.languages import CODES

# The names are grouped by preference. A group is only tried if the header has no name of an earlier group.
ID_NAMES = [
    ["id"],
    ["identifier", "entry id", "record id", "document id", "doc id", "item id", "uid", "uuid"],
]
TAGS_NAMES = [
    ["tags"],
    ["label text", "label name", "label names"],  # beside `label`, which then holds numbers
    ["tag", "entities", "labels", "label", "subjects", "subject", "keywords", "topics", "categories"],
    ["subject uris", "manual tags", "hashtags", "cats", "keyword", "topic"],
]
#: Without a column named `text`, all of these are joined.
TEXT_NAMES = [
    "title", "headline", "body", "content", "description", "abstract", "abstract note", "summary", "entry",
]  # fmt: skip

_TAGS_KEYS = {column_key(name) for names in TAGS_NAMES for name in names}
_LANGUAGE_KEYS = set(map(column_key, ["language", "languages", "lang", "language code", "locale"]))
_DUBLIN_CORE = re.compile(
    r"(?:\{?https?://purl\.org/dc/(?:terms|elements/1\.1)/\}?"
    r"|(?:oai_dc|dc[ _.]?terms|dct|dc|dublin ?core)[ _.:-]+)"
    r"(?P<element>[a-z]+)(?:[._:](?P<qualifier>[a-z]{3,}))?"
)
# The qualified elements that hold the same kind of thing. `description.provenance` and `subject.ddc` do not.
_NOT_SUBJECTS = {"ddc", "lcc", "udc", "classification", "uri"}
_TEXT_QUALIFIERS = {"alternative", "subtitle", "abstract", "summary", "tableofcontents"}
_LANGUAGE = re.compile(
    rf"(?:\[[\w*-]*\]|@[\w-]+|\s*\([a-z]{{2}}\)|[ _.-](?:{'|'.join(sorted(CODES - {'id', 'no', 'mul'}))})"
    r"(?:[_-][a-z]{2})?)$"
)
_NUMBER = re.compile(r"(?<!\d)[ _./#(\[-]*\d{1,2}[)\]]?$")


@lru_cache(maxsize=4096)
def element(name: str) -> str:
    """Return a column's key without any Dublin Core prefix, language or number.

    The result is `subject` for `dc.subject.lcsh[en]`, `Dublin Core:Subject` and `Subject 2`.
    """
    bare = _LANGUAGE.sub("", _NUMBER.sub("", clean_name(name).lower()))
    if found := _DUBLIN_CORE.fullmatch(bare):
        qualifier, is_subject = found["qualifier"], found["element"] == "subject"
        if not qualifier or (qualifier not in _NOT_SUBJECTS if is_subject else qualifier in _TEXT_QUALIFIERS):
            return found["element"]
    return column_key(bare)


def declared_language(name: str) -> str:
    """The language tag at the end of a column's name, as in `dc.subject[sv]` or `tags_en`, or else empty."""
    found = _LANGUAGE.search(_NUMBER.sub("", clean_name(name).lower()))
    return found[0].strip("[]()@ _.-*").replace("_", "-") if found else ""


def is_text_name(name: str) -> bool:
    """Whether a column has one of the usual names for a part of the text, in any form."""
    return element(name) in map(column_key, TEXT_NAMES)


def is_tags_name(name: str) -> bool:
    """Whether a column has one of the usual names for tags, in any form."""
    return element(name) in _TAGS_KEYS


def is_language_name(name: str) -> bool:
    """Whether a column has one of the usual names for an entry's language, such as `dc.language.iso`."""
    found = _DUBLIN_CORE.match(name.strip().lower())
    return (found["element"] if found else element(name)) in _LANGUAGE_KEYS


def has_other_meaning(name: str) -> bool:
    """Whether a column's name shows that it is no text: it names tags, or another element of Dublin Core."""
    return is_tags_name(name) or is_dublin_core(name)


def is_numbered(name: str) -> bool:
    """Whether a column is one of a series, such as `Tag 2`."""
    return bool(_NUMBER.search(name.strip()))


def is_dublin_core(name: str) -> bool:
    """Whether a column has one of the prefixes of Dublin Core."""
    return bool(_DUBLIN_CORE.match(name.strip().lower()))

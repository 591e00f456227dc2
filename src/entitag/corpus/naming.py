"""Resolving tags to the names of entities, in the same way for every format and for `Tagger.fit`."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import chain

from entitag.corpus.cells import URI, clean_name
from entitag.corpus.corpus import TAG_COLUMNS, Corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.terminal import first_few

N_EXAMPLES = 3


class EntityNames:
    """Finds a vocabulary's entities by name, URI, name in another letter case, or unambiguous alias."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._entities, names = vocabulary.entities, [*vocabulary.names, *vocabulary.excluded]
        self._by_uri = {entity.uri: entity.name for entity in vocabulary if entity.uri}
        self._by_name = {clean_name(name): name for name in names} | {name: name for name in names}
        self._by_case = defaultdict(list)
        for name in names:
            self._by_case[clean_name(name).casefold()].append(name)

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "EntityNames":
        """Return the `EntityNames` of a vocabulary, which is built once and cached on it."""
        return vocabulary.once("names", lambda: cls(vocabulary))

    def __call__(self, tag: str) -> str:
        """Return the name of the tag's entity, or the normalised tag if the vocabulary lacks it."""
        return self.listed(tag) or _plain(tag)

    def listed(self, tag: str) -> str | None:
        """Return the name of the tag's entity, or None if the vocabulary lacks it."""
        return self._named(tag) or self._by_alias.get(_plain(tag).casefold())

    def is_alias(self, tag: str) -> bool:
        """Whether the tag gives an entity by another name than its own."""
        return self._named(tag) is None and self.listed(tag) is not None

    def _named(self, tag: str) -> str | None:
        plain = _plain(tag)
        alike = self._by_case.get(plain.casefold(), ())
        found = self._by_name.get(tag) or self._by_name.get(plain) or self._by_uri.get(plain)
        return found or (alike[0] if len(alike) == 1 else None)

    @cached_property
    def _by_alias(self) -> dict[str, str]:
        owners = defaultdict(set)
        for entity in self._entities:
            for alias in entity.aliases:
                owners[clean_name(alias).casefold()].add(entity.name)
        return {a: min(names) for a, names in owners.items() if len(names) == 1 and a not in self._by_case}

    def is_uri(self, tag: str) -> bool:
        """Whether the tag gives an entity by its URI."""
        return tag not in self._by_name and _plain(tag) in self._by_uri

    def spellings(self, tags: Iterable[str], others: Iterable[str] = ()) -> dict[str, str]:
        """Map each tag to its entity's name.

        Unlisted tags that differ only in case all get their commonest spelling. The tags in `others` are
        mapped too, but do not count toward which spelling is commonest.
        """
        counts, variants = Counter(tags), defaultdict[str, Counter[str]](Counter)
        names = {tag: self(tag) for tag in chain(counts, others)}
        for tag, name in names.items():
            variants[self._group(name)][name] += counts[tag]
        commonest = {key: max(uses, key=lambda name: (uses[name], name)) for key, uses in variants.items()}
        return {tag: commonest[self._group(name)] for tag, name in names.items()}

    def _group(self, name: str) -> str:
        """Return a key that all spellings of one entity share. Listed names and URIs keep their case."""
        return f" {name}" if name in self._by_name or URI.fullmatch(name) else name.casefold()


def with_one_spelling(corpus: Corpus, vocabulary: Vocabulary) -> Corpus:
    """The corpus with each entity under one name. A warning tells of tags that differed in case."""
    columns = {name: column for name in TAG_COLUMNS if (column := getattr(corpus, name))}
    others = {tag for name, column in columns.items() if name != "tags" for tags in column for tag in tags}
    spelled = EntityNames.of(vocabulary).spellings(chain.from_iterable(corpus.tags), others)
    if all(tag == name != "" for tag, name in spelled.items()):
        return corpus
    merged = [
        f"{tag!r} as {name!r}"
        for tag, name in spelled.items()
        if name in spelled and _plain(tag) != name and _plain(tag).casefold() == name.casefold()
    ]
    if merged:
        warnings.warn(
            f"Tags that differ only in case were merged: {first_few(merged, N_EXAMPLES)}. To keep two "
            "apart, list both in a vocabulary.",
            stacklevel=3,
        )
    for name, column in columns.items():
        columns[name] = [list(dict.fromkeys(filter(None, map(spelled.get, tags)))) for tags in column]
    return replace(corpus, **columns)


def _plain(tag: str) -> str:
    name = clean_name(tag)
    return name[1:-1] if name.startswith("<") and name.endswith(">") and URI.fullmatch(name[1:-1]) else name

"""Resolving tags to the names of entities, in the same way for every format and for `Tagger.fit`."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from entitag.corpus.cells import URI, clean_name
from entitag.corpus.corpus import TAG_COLUMNS, Corpus
from entitag.corpus.labels import is_in_language
from entitag.corpus.vocabulary import Vocabulary
from entitag.terminal import counted, first_few

N_EXAMPLES = 3


class _LabelUse(NamedTuple):
    """An entity that has a label, with the label's language and spelling."""

    name: str
    language: str
    text: str


_Index = dict[str, list[_LabelUse]]  # by the label in lower case


class EntityNames:
    """Finds the entity that a tag stands for.

    A tag is tried as a name or URI, a name in another letter case, an alias, a preferred label of any
    language, another label of any language, a deprecated concept's label, and a notation. The first of these
    that any entity has decides, and it must fit only one. Where a method is given the tag's `language`, the
    labels of that language come before a name in another.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        names, listed = [*vocabulary.names, *vocabulary.excluded], [*vocabulary, *vocabulary.inactive]
        self._current = [entity for entity in listed if not entity.deprecated]
        self._deprecated = [entity for entity in listed if entity.deprecated]
        self._replacements = vocabulary.replacements
        self._by_uri = {e.uri: self._replacements.get(e.name, e.name) for e in listed if e.uri}
        self._by_name = {clean_name(name): name for name in names}
        self._by_name.update(zip(names, names, strict=True))
        self._names, self._excluded = names, set(vocabulary.excluded)

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> EntityNames:
        """Return the `EntityNames` of a vocabulary, which is built once and cached on it."""
        return vocabulary.once("names", lambda: cls(vocabulary))

    def __call__(self, tag: str, language: str | None = None) -> str:
        """Return the name of the tag's entity, or the normalised tag if the vocabulary lacks it."""
        return self.listed(tag, language) or _plain(tag)

    def listed(self, tag: str, language: str | None = None) -> str | None:
        """Return the name of the tag's entity, or None if the vocabulary lacks it or it fits several."""
        names = self._find(tag, language)[0]
        return min(names) if len(names) == 1 else None

    def is_ambiguous(self, tag: str) -> bool:
        """Whether the tag fits several entities equally well."""
        return len(self._find(tag, None)[0]) > 1

    def depends_on_language(self, tag: str) -> bool:
        """Whether the tag may stand for different entities in different languages."""
        if self.is_uri(tag):
            return False
        key = _plain(tag).casefold()
        uses = (*self._preferred.get(key, ()), *self._alternative.get(key, ()))
        names = {use.name for use in uses if use.language}
        return bool(names) and len(names | self._find(tag, None)[0]) > 1

    def is_excluded(self, tag: str) -> bool:
        """Whether the tag is one that the vocabulary leaves out."""
        return self.listed(tag) in self._excluded

    def is_alias(self, tag: str, language: str | None = None) -> bool:
        """Whether the tag gives an entity by an alias, as opposed to a preferred label of any language."""
        names, is_alias = self._find(tag, language)
        preferred = self._preferred.get(_plain(tag).casefold(), ()) if is_alias else ()
        return is_alias and len(names) == 1 and not any(use.name in names for use in preferred)

    def is_uri(self, tag: str) -> bool:
        """Whether the tag gives an entity by its URI."""
        return tag not in self._by_name and _plain(tag) in self._by_uri

    def language_of(self, tag: str) -> str | None:
        """Return the language in which the tag is a preferred label, or None if there is none or several."""
        uses = self._preferred.get(_plain(tag).casefold(), ())
        languages = {use.language for use in uses if use.language}
        return min(languages) if len({own.partition("-")[0] for own in languages}) == 1 else None

    def commonest_language(self, tags: Iterable[str]) -> str | None:
        """Return the language that most of the distinct tags are labels in, or None if there is a tie."""
        counts = Counter(filter(None, map(self.language_of, set(tags))))
        leading = [language for language, count in counts.items() if count == max(counts.values())]
        return leading[0] if len(leading) == 1 else None

    def _find(self, tag: str, language: str | None) -> tuple[set[str], bool]:
        """Return the entities that fit the tag best, and whether they have it as an alias."""
        if not language and (named := self._by_name.get(tag)):
            return {named}, False
        plain = _plain(tag)
        key = plain.casefold()
        named = self._by_name.get(tag) or self._by_name.get(plain) or self._by_uri.get(plain)
        alike = (named,) if named else self._by_case.get(key, ())
        if language and all(self._is_named_in_another(name, language) for name in alike):
            for index in (self._preferred, self._alternative):
                if uses := [use for use in index.get(key, ()) if is_in_language(use.language, language)]:
                    return _best_spelled(uses, plain), index is self._alternative
        if alike:
            return set(alike), False
        for index in (self._aliases, self._preferred, self._alternative, self._former, self._notations):
            if key in index:
                return _best_spelled(index[key], plain), index is self._aliases or index is self._alternative
        return set(), False

    def _is_named_in_another(self, name: str, language: str) -> bool:
        labels = self._labels_by_name.get(name, {})
        tags = [tag for tag, text in labels.items() if tag and text == name]
        return bool(tags) and not any(is_in_language(tag, language) for tag in tags)

    @cached_property
    def _labels_by_name(self) -> dict[str, dict[str, str]]:
        return {entity.name: entity.labels for entity in self._current}

    @cached_property
    def _by_case(self) -> dict[str, tuple[str, ...]]:
        names: dict[str, tuple[str, ...]] = {}
        for name in self._names:
            key = _folded(name)
            names[key] = (*names.get(key, ()), name)
        return names

    @cached_property
    def _aliases(self) -> _Index:
        return _index((e.name, "", alias) for e in self._current for alias in e.aliases)

    @cached_property
    def _preferred(self) -> _Index:
        return _index((e.name, tag, text) for e in self._current for tag, text in e.labels.items())

    @cached_property
    def _alternative(self) -> _Index:
        return _index(
            (entity.name, language, text)
            for entity in self._current
            for language, texts in entity.alt_labels.items()
            for text in texts
        )

    @cached_property
    def _former(self) -> _Index:
        return _index(
            (self._replacements.get(entity.name, entity.name), "", text)
            for entity in self._deprecated
            for text in entity.all_names
        )

    @cached_property
    def _notations(self) -> _Index:
        current = _index((e.name, "", e.notation) for e in self._current if e.notation)
        former = ((self._replacements.get(e.name, e.name), "", e.notation) for e in self._deprecated)
        return _index(label for label in former if label[2]) | current

    def spellings(self, tags: Iterable[str], others: Iterable[str] = ()) -> dict[str, str]:
        """Map each tag to its entity's name.

        Unlisted tags that differ only in case all get their commonest spelling. The tags in `others` are
        mapped too, but do not count toward which spelling is commonest.
        """
        counts, uses = Counter(tags), Counter[str]()
        names = {tag: self(tag) for tag in chain(counts, others)}
        for tag, name in names.items():
            if name not in self._by_name and not URI.fullmatch(name):  # those keep their case
                uses[name] += counts[tag]
        commonest = {name.casefold(): name for name in sorted(uses, key=lambda name: (uses[name], name))}
        return {tag: commonest[name.casefold()] if name in uses else name for tag, name in names.items()}


def with_one_spelling(corpus: Corpus, vocabulary: Vocabulary) -> Corpus:
    """The corpus with each entity under one name. A warning tells of tags that differed in case."""
    others = {tag for name in TAG_COLUMNS[1:] for tags in getattr(corpus, name) or () for tag in tags}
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
    return corpus.with_tags_renamed(spelled.__getitem__)


def warn_of_unusable_tags(corpus: Corpus, vocabulary: Vocabulary, again: bool = True) -> None:
    """Warn of the tags that stand for no one entity of the vocabulary.

    If `again` is false, a kind of warning that was already given for this vocabulary is not repeated.
    """
    if not len(vocabulary):
        return
    uses, said = Counter(chain.from_iterable(corpus.tags)), vocabulary.once("warnings", set[str])
    deprecated = {entity.name for entity in vocabulary.inactive if entity.deprecated}
    kinds: dict[str, Callable[[str], bool]] = {
        "URIs that the vocabulary does not list are never learned or suggested": vocabulary.is_unlisted_uri,
        "Deprecated concepts with no replacement, or with several, are never learned or suggested": (
            deprecated.__contains__
        ),
        "Labels that fit several entities are read as further entities; give their URIs or full names": (
            EntityNames.of(vocabulary).is_ambiguous
        ),
    }
    for what, is_such in kinds.items():
        if (again or what not in said) and (tags := list(filter(is_such, uses))):
            tags.sort(key=uses.__getitem__, reverse=True)
            said.add(what)
            n_uses, examples = sum(uses[tag] for tag in tags), first_few(list(map(repr, tags)), N_EXAMPLES)
            warnings.warn(f"{what}: {len(tags):,} in {counted(n_uses, 'tag')} ({examples}).", stacklevel=4)


def _index(labels: Iterable[tuple[str, str, str]]) -> _Index:
    index: _Index = {}
    for name, language, text in labels:
        index.setdefault(_folded(text), []).append(_LabelUse(name, language, text))
    return index


def _folded(text: str) -> str:
    """A label as the indexes hold it: normalised and in lower case. If it is so already, it is not copied."""
    folded = clean_name(text).casefold()
    return text if folded == text else folded


def _best_spelled(uses: list[_LabelUse], tag: str) -> set[str]:
    """Return the entities whose label has the tag's exact letter case, or all of them if none has."""
    return {use.name for use in uses if use.text == tag} or {use.name for use in uses}


def _plain(tag: str) -> str:
    """Normalise a tag, and remove the angle brackets around a URI."""
    name = clean_name(tag)
    return name[1:-1] if name.startswith("<") and name.endswith(">") and URI.fullmatch(name[1:-1]) else name

"""Naming a vocabulary's entities by their labels in another language."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from entitag.corpus.concepts import with_unique_names
from entitag.corpus.corpus import Corpus
from entitag.corpus.labels import is_in_language
from entitag.corpus.languages import language_tag
from entitag.corpus.naming import with_one_spelling
from entitag.corpus.vocabulary import Entity, Vocabulary
from entitag.errors import InputError, option


class Relabelled(NamedTuple):
    """A vocabulary with the same entities in the same order as another, under other names.

    Attributes:
        new_names: The new name of each entity whose name has changed.
    """

    vocabulary: Vocabulary
    new_names: dict[str, str]

    @classmethod
    def of(cls, vocabulary: Vocabulary, language: str | None) -> Relabelled:
        """Name each entity that has a label in the language by that label. With None, nothing changes."""
        if language is None:
            return cls(vocabulary, {})
        return vocabulary.once(("relabelled", language), lambda: _relabelled(vocabulary, language))

    def name(self, old: str) -> str:
        """Return the new name of the entity that had this name."""
        return self.new_names.get(old, old)

    def corpus(self, corpus: Corpus, original: Vocabulary) -> Corpus:
        """Rename a corpus's tags from the names of the original vocabulary to the new ones."""
        if not self.new_names:
            return corpus
        return with_one_spelling(corpus, original).with_tags_renamed(self.name)


def _relabelled(vocabulary: Vocabulary, language: str) -> Relabelled:
    tag, available = language_tag(language), vocabulary.languages
    if available and not any(is_in_language(own, tag) for own in available):
        raise InputError(
            f"The vocabulary has no labels for {option('label_language', language)}. "
            f"Its languages are {', '.join(available)}."
        )
    before = [*vocabulary, *vocabulary.inactive]
    after = list(with_unique_names([_in_language(entity, tag) for entity in before]))
    while clashes := _clashes(before, after):  # without URIs, only their former names tell these apart
        for at in clashes:
            after[at] = before[at]
    new_names = {old.name: new.name for old, new in zip(before, after, strict=True) if old.name != new.name}
    if not new_names:
        return Relabelled(vocabulary, {})
    name = Relabelled(vocabulary, new_names).name
    excluded = set(map(name, vocabulary.excluded)) - set(map(name, vocabulary.names))
    return Relabelled(Vocabulary((entity.with_links(name) for entity in after), excluded), new_names)


def _in_language(entity: Entity, tag: str) -> Entity:
    if entity.label_in(tag) == entity.label:
        return entity if entity.name == entity.label else replace(entity, name=entity.label)
    own = entity.in_language(tag)
    return replace(entity, name=own.name, aliases=own.aliases, description=own.description)


def _clashes(before: list[Entity], after: list[Entity]) -> list[int]:
    """Return the positions of the renamed entities whose new name another entity has too."""
    uses = Counter(entity.name for entity in after)
    return [at for at, new in enumerate(after) if uses[new.name] > 1 and new.name != before[at].name]

"""Choosing which of a catalogue's headings are its tags, as it may mix several thesauri."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from entitag.corpus.columns import KNOWN_COLUMNS
from entitag.corpus.formats.marc.headings import GENRE, UNSPECIFIED, Heading
from entitag.corpus.naming import EntityNames
from entitag.corpus.vocabulary import Vocabulary

#: The column of the tags, unless the user names a thesaurus or a field in its place.
SUBJECTS = "subjects"
#: The column of those that are marked as machine-generated.
FROM_MODEL = KNOWN_COLUMNS["automatic"]
_MAIN_HEADING = re.compile(r"(\$|(?<=^\d{3}))a$")


class HeadingSelection:
    """Decides which headings are tags, and which tag each stands for.

    Args:
        headings: All those of the catalogue.
        columns: The columns of tags. With `$a` after them, as in `lcsh$a`, subdivisions are left out.
    """

    def __init__(self, headings: Sequence[Heading], vocabulary: Vocabulary, columns: Sequence[str]) -> None:
        self._main_only = any(map(_MAIN_HEADING.search, columns))
        self.headings, self._vocabulary, self.names = headings, vocabulary, EntityNames.of(vocabulary)
        self._uris = {_without_scheme(entity.uri): entity.uri for entity in vocabulary if entity.uri}

    def is_in(self, column: str, heading: Heading) -> bool:
        """Whether a heading belongs in a column: `SUBJECTS`, a thesaurus's code or a field's number."""
        if (code := code_in(column).lower()) != SUBJECTS:
            return code in (heading.source.lower(), heading.thesaurus, heading.field.number)
        if heading.thesaurus in self.thesauri or self._listed_uri(heading):
            return True
        return heading.thesaurus == UNSPECIFIED and not heading.uris and bool(self._listed_text(heading))

    def tag(self, heading: Heading) -> str:
        """The heading's text, or its URI if the vocabulary would not find the same entity by the text."""
        if self._main_only and heading.main != heading:  # its URI is that of the whole
            return self._listed_text(heading.main) or heading.main.texts[0]
        uri, text = self._listed_uri(heading), self._listed_text(heading)
        if uri and (not text or self.names(text) != self.names(uri)):
            return uri
        return text or heading.texts[0]

    @cached_property
    def thesauri(self) -> list[str]:
        """The codes under which the catalogue has the vocabulary's headings.

        Equal words do not show that, since thesauri share many. So a vocabulary with URIs is the thesaurus
        whose URIs are like its own or, where the catalogue gives none, most of whose headings it lists.
        A vocabulary without URIs, or none, goes with the thesaurus that fits it best or is used most.
        """
        groups: dict[str, list[Heading]] = defaultdict(list)
        for heading in self.headings:
            groups[heading.thesaurus].append(heading)
        namespaces = set(map(_namespace, self._uris))
        uris = {code: list(filter(None, (h.uris for h in own))) for code, own in groups.items()}
        if by_uri := [code for code in groups if _are_mostly_within(uris[code], namespaces)]:
            return by_uri
        n_listed = {code: sum(bool(self._listed_text(h)) for h in own) for code, own in groups.items()}
        if self._uris:
            groups = {c: own for c, own in groups.items() if not uris[c] and 2 * n_listed[c] >= len(own)}

        def rank(code: str) -> tuple[int, bool, int]:
            n_subjects = sum(heading.field.number != GENRE for heading in groups[code])
            return n_listed[code], code != UNSPECIFIED and n_subjects > 0, n_subjects

        return sorted(groups, key=rank, reverse=True)[:1]

    @property
    def counts(self) -> Counter[str]:
        """How many headings each thesaurus has."""
        return Counter(heading.thesaurus for heading in self.headings)

    def _listed_uri(self, heading: Heading) -> str | None:
        return next(filter(None, (self._uris.get(_without_scheme(uri)) for uri in heading.uris)), None)

    def _listed_text(self, heading: Heading) -> str | None:
        """The form of the heading that the vocabulary lists: the whole, or else its main heading."""
        if not len(self._vocabulary):
            return None
        whole = heading.texts
        forms = (*whole, *(text.replace("--", " -- ") for text in whole), *heading.main.texts)
        return next(filter(self.names.listed, dict.fromkeys(forms)), None)


def code_in(column: str) -> str:
    """The thesaurus or the field that a column names."""
    return _MAIN_HEADING.sub("", column)


def _are_mostly_within(uris: list[list[str]], namespaces: set[str]) -> bool:
    """Whether at least half of some headings, given by their URIs, have one in these namespaces."""
    n_within = sum(any(_namespace(_without_scheme(uri)) in namespaces for uri in own) for own in uris)
    return n_within > 0 and 2 * n_within >= len(uris)


def _without_scheme(uri: str) -> str:
    """Catalogues and vocabularies often differ in `http` and `https`."""
    return re.sub("^https?://", "", uri)


def _namespace(uri: str) -> str:
    return uri[: max(map(uri.rfind, "/#:")) + 1]

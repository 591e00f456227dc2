"""Choosing what of a collection is published, and writing its site."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from entitag.collection.search import entry_vectors
from entitag.collection.source import CorpusSource
from entitag.corpus.cells import plain_text
from entitag.corpus.corpus import Corpus
from entitag.corpus.entry_text import context_of, layouts_of
from entitag.corpus.prose import is_html
from entitag.corpus.reading import read_corpus
from entitag.errors import InputError, option
from entitag.publishing.folder import check_site_folder, updating
from entitag.publishing.search import pagefind_program
from entitag.publishing.site import Site
from entitag.terminal import counted
from entitag.words.detection import Languages

if TYPE_CHECKING:
    from entitag.collection.collection import Collection

log = logging.getLogger(__name__)


def check_publishing(source: CorpusSource, folder: Path, templates: Path | None, force: bool) -> None:
    """Refuse, before the work, what would keep the site from being written."""
    pagefind_program()
    if templates and not templates.is_dir():
        raise InputError(f"{templates} is no folder of templates.")
    check_site_folder(folder, source.inputs, force)


def publish_collection(
    collection: Collection,
    folder: Path,
    *,
    title: str | None,
    introduction: str,
    columns: Sequence[str],
    accept_above: float | None,
    min_weight: int,
    templates: Path | None,
    force: bool,
) -> None:
    """Do what `Collection.publish` describes."""
    source = collection.source
    check_publishing(source, folder, templates, force)
    corpus = collection.corpus if accept_above is None else _with_suggestions(collection, accept_above)
    _warn_of_private_columns(corpus, columns)
    corpus, cells = corpus.shareable(), {name: _cells(collection, name) for name in columns}
    languages = Languages.of(collection.language, corpus.texts)
    vectors = entry_vectors(collection.tagger, corpus, languages)
    site = Site(corpus, collection.journal.vocabulary, languages, vectors, cells, min_weight)
    with updating(folder, force) as draft:
        site.write(draft, title or _default_title(source), introduction, templates)
    entries, entities = len(site.entries), len(site.entities)
    log.info(
        f"Published {counted(entries, 'entry', 'entries')} and {counted(entities, 'entity', 'entities')}."
    )


def _with_suggestions(collection: Collection, least: float) -> Corpus:
    """The corpus with the suggestions of this probability and up, as tags that were accepted unread."""
    suggestions, corpus = collection.suggest(threshold=least), collection.corpus
    known = corpus.known()
    for row, own in enumerate(suggestions):
        for suggestion in own:
            if known[row].state(suggestion.entity) == "none":
                known[row] = known[row].with_state(suggestion.entity, "automatic")
    return corpus.with_known(known)


def _cells(collection: Collection, column: str) -> dict[str, str]:
    """A column's cells as text, by id. They are read as a context column's are."""
    source = collection.source
    options: dict[str, Any] = source.options | {"context_columns": [column]}
    corpus = read_corpus(source.data, vocabulary=source.listed(collection.language), **options)
    cells = (plain_text(cell) if is_html(cell) else cell for cell in map(context_of, corpus.texts))
    return dict(zip(corpus.ids, cells, strict=True))


def _warn_of_private_columns(corpus: Corpus, shown: Sequence[str]) -> None:
    guessed = (name.strip() for layout in layouts_of(corpus.texts) for name in layout.guessed)
    if left_out := [name for name in dict.fromkeys(guessed) if name not in shown]:
        warnings.warn(
            f"Left out of the site: {' and '.join(map(repr, left_out))}, which you did not name and which "
            f"may hold private notes. To publish that too, name it with {option('show_columns', *left_out)}.",
            stacklevel=4,
        )


def _default_title(source: CorpusSource) -> str:
    name = source.paths[0].name.partition(".")[0].replace("_", " ").replace("-", " ") if source.paths else ""
    return name[:1].upper() + name[1:] or "Collection"

"""Writing the files of a site from its templates."""

import json
import shutil
import traceback
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any

from jinja2 import BaseLoader, ChoiceLoader, FileSystemLoader, PackageLoader, PrefixLoader, TemplateError
from markdown_it import MarkdownIt
from markupsafe import Markup

from entitag._util.arrays import Floats
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import InputError
from entitag.graph.building import build_graph
from entitag.graph.explorer import TEMPLATES, Explorer, d3_script, excerpt, html_environment
from entitag.graph.layout import LINKS_EACH, N_LEADING
from entitag.publishing import content
from entitag.publishing.search import write_search_index
from entitag.terminal import counted, progress
from entitag.words.detection import Languages
from entitag.words.text_reader import TextReader

ENTRIES_PER_PAGE, ENTITIES_PER_PAGE = 50, 1000
ASSETS = ("theme.css", "site.css", "custom.css", "explorer.css", "icon.svg")
SCRIPTS = ("elements.js", "drawing.js", "explorer.js", "search.js")


class Site:
    """Everything that is published of a collection.

    Args:
        corpus: The entries, with shareable texts only.
        vocabulary: The collection's entities.
        languages: Those of the texts.
        vectors: The entries' unit vectors, if there are any, by which similar entries are found.
        columns: Under the name of each further column to show, its cells by id.
        min_weight: How many entries must carry both entities of an edge of the graph.
    """

    def __init__(
        self,
        corpus: Corpus,
        vocabulary: Vocabulary,
        languages: Languages,
        vectors: Floats | None,
        columns: Mapping[str, Mapping[str, str]],
        min_weight: int,
    ) -> None:
        vocabulary = content.published_vocabulary(vocabulary, corpus)
        self._explorer = Explorer(build_graph(corpus, vocabulary=vocabulary, min_weight=min_weight))
        self.entities = content.published_entities(vocabulary, corpus)
        reader = TextReader.current(vocabulary, languages)
        self.entries = content.published_entries(corpus, reader, self.entities, vectors, columns)
        self._by_id = dict(zip(corpus.ids, self.entries, strict=True))
        self._by_name: dict[Hashable, content.PublishedEntity] = {e.name: e for e in self.entities}
        self._language, self._min_weight = languages.tags[0], min_weight
        for entity in self.entities:
            entity.colour = self._explorer.colour(entity.type)
        for name in self._explorer.nodes:
            self._by_name[name].in_graph = True

    def write(self, folder: Path, title: str, introduction: str, templates: Path | None) -> None:
        """Write the site into an empty folder. The introduction is Markdown."""
        own: list[BaseLoader] = [PackageLoader("entitag.publishing"), TEMPLATES]
        given = [FileSystemLoader(templates)] if templates else []
        environment = html_environment(
            ChoiceLoader([*given, *own, PrefixLoader({"default": ChoiceLoader(own)})])
        )
        environment.filters |= {"excerpt": excerpt, "counted": counted}
        environment.globals["site"] = {
            "title": title,
            # A picture could be fetched from another site.
            "introduction": Markup(
                MarkdownIt("commonmark", {"html": False}).disable("image").render(introduction)
            ),
            "n_entries": len(self.entries),
            "n_entities": len(self.entities),
            "n_links": len(self._explorer.edges),
            "min_weight": self._min_weight,
            "has_unread": any(is_unread for entry in self.entries for _, is_unread in entry.tags),
        }
        # An entry is listed on many pages, all of them one folder deep.
        environment.globals["card"] = cache(
            lambda entry: Markup(environment.get_template("card.html").render(entry=entry, root="../"))
        )
        for name in ("assets", "browse", "entries", "entities", "graph"):
            (folder / name).mkdir()
        with _reporting_template_errors(templates):
            for address, template, values in progress(self._pages(), "Writing", unit="page"):
                root = "../" * address.count("/")
                _write(folder / address, environment.get_template(template).render(values, root=root))
            for name in (*ASSETS, *SCRIPTS):
                _write(folder / "assets" / name, environment.get_template(name).render())
        _write(folder / "assets/d3.js", d3_script())
        self._write_edge_entries(folder)
        write_search_index(folder, self._language)
        if templates and (templates / "static").is_dir():
            shutil.copytree(templates / "static", folder / "static")

    def _pages(self) -> Iterator[tuple[str, str, dict[str, Any]]]:
        """The address, the template and the values of each page."""
        commonest = sorted(self.entities, key=lambda entity: -len(entity.entries))
        yield "index.html", "index.html", {"entities": commonest, **self._graph_preview()}
        yield "search.html", "search.html", {}
        yield "graph.html", "graph.html", {"data": self._explorer.data(self._node_details)}
        for address, pager in _paged("browse/entries.html", self.entries, ENTRIES_PER_PAGE):
            yield address, "entries.html", pager
        ordered = content.alphabetical(self.entities)
        ordered.sort(key=lambda entity: (not entity.type, entity.type))
        for address, pager in _paged("browse/entities.html", ordered, ENTITIES_PER_PAGE):
            yield address, "entities.html", pager
        for entity in self.entities:
            for address, pager in _paged(entity.page, entity.entries, ENTRIES_PER_PAGE):
                yield address, "entity.html", {"entity": entity, **pager}
        for entry in self.entries:
            yield entry.page, "entry.html", {"entry": entry}

    def _graph_preview(self) -> dict[str, Any]:
        """The explorer's opening view for the first page: entities with their x and y, and links as pairs."""
        leading = zip(self._explorer.nodes[:N_LEADING], self._explorer.places.tolist(), strict=False)
        nodes = [(self._by_name[name], x, y) for name, (x, y) in leading]
        links, n_seen = [], [0] * len(nodes)
        for a, b, _ in self._explorer.edges:
            if b < len(nodes):
                if min(n_seen[a], n_seen[b]) < LINKS_EACH:
                    links.append((nodes[a], nodes[b]))
                n_seen[a] += 1
                n_seen[b] += 1
        return {"nodes": list(compress(nodes, n_seen)), "links": links}

    def _node_details(self, name: Hashable) -> dict[str, Any]:
        entity = self._by_name[name]
        entries = f"graph/{Path(entity.page).stem}.json"
        return {"label": entity.label, "aliases": entity.aliases, "page": entity.page, "entries": entries}

    def _write_edge_entries(self, folder: Path) -> None:
        """Write the entries behind each edge into a file of the less connected of its two entities."""

        @cache
        def preview(entry_id: str) -> tuple[str, str, str]:
            entry = self._by_id[entry_id]
            return (
                entry.heading if entry.title or entry.id else "Open the entry",
                excerpt(entry.text),
                entry.page,
            )

        edges_of = defaultdict(list)
        for edge, (_, node, _) in enumerate(self._explorer.edges):
            edges_of[self._explorer.nodes[node]].append(edge)
        for name, edges in edges_of.items():
            listing = json.dumps(self._explorer.entries(edges, preview), ensure_ascii=False)
            _write(folder / self._node_details(name)["entries"], listing)


def _paged[Item](address: str, items: Sequence[Item], size: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """Split a list over `name.html`, `name.2.html` and so on. Each page gets its `items` and its `number`."""
    starts = range(0, max(1, len(items)), size)
    addresses = [address, *(f"{address.removesuffix('html')}{n}.html" for n in range(2, len(starts) + 1))]
    for number, start in enumerate(starts, 1):
        yield (
            addresses[number - 1],
            {"items": items[start : start + size], "number": number, "pages": addresses},
        )


def _write(path: Path, text: str) -> None:
    path.write_bytes(text.encode(errors="replace"))


@contextmanager
def _reporting_template_errors(templates: Path | None) -> Iterator[None]:
    """Turn an error in one of the user's templates into an `InputError` with its file and line."""
    try:
        yield
    except TemplateError as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [f for f in frames if templates and Path(f.filename).is_relative_to(templates)]
        place = f"{places[-1].filename}, line {places[-1].lineno}" if places else templates
        raise InputError(f"{place}: this template cannot be used: {error.message}") from error

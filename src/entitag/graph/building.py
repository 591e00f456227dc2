"""The co-occurrence graph, and its files."""

from collections.abc import Callable, Iterable
from itertools import compress
from pathlib import Path

import networkx as nx
import numpy as np

from entitag._util.files import StrPath
from entitag._util.outputs import output_path
from entitag.corpus.corpus import Corpus
from entitag.corpus.tables import table_format, write_table
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.errors import InputError
from entitag.graph.attributes import EdgeAttributes, EdgeEntries
from entitag.graph.explorer import explorer_frame, explorer_page
from entitag.graph.suggested import Suggested, suggested_names
from entitag.graph.xml_text import for_xml
from entitag.metrics.edges import MIN_WEIGHT, cooccurrence, supporting_entries
from entitag.scoring.matrix import is_tag, pair_rows, tag_matrix, values_at
from entitag.terminal import counted

EDGE_ATTRIBUTES = ["kind", "weight", "curated_weight", "entries"]


class EntityGraph(nx.Graph):
    """A networkx graph with a one-line `repr`. A notebook shows it as the interactive explorer."""

    edge_attr_dict_factory = EdgeAttributes

    def __repr__(self) -> str:
        n_novel = sum(kind == "novel" for *_, kind in self.edges(data="kind"))
        entities, edges = counted(len(self), "entity", "entities"), counted(self.number_of_edges(), "edge")
        return f"<Graph of {entities} and {edges}, {n_novel:,} of them novel>"

    def _repr_html_(self) -> str:
        return explorer_frame(self)


def build_graph(
    corpus: Corpus,
    suggestions: Suggested | None = None,
    *,
    vocabulary: Vocabulary | Iterable[str] | None = None,
    min_weight: int = MIN_WEIGHT,
) -> EntityGraph:
    """The graph of the entities that share entries.

    Args:
        corpus: The entries. Accepted tags count as curated, unless in bulk. Rejected ones never count.
        suggestions: Further tags for each entry, from `Tagger.fit_suggest`, `suggest` or `predict`. Or a
            data frame of suggestions, with the columns `id` and `entity`, which may be filtered.
        vocabulary: Gives nodes their `type`, `description` and `uri`, and can exclude entities.
        min_weight: How many entries must carry both entities of an edge.

    Returns:
        A node for each entity in use, with its numbers of `curated` and `suggested` entries. An edge has a
        `weight`, the `curated_weight` from curated tags alone, the ids of its `entries`, and a `kind`:
        `curated` if curated tags alone make it an edge, and else `novel`. NetworkX's GraphML and GEXF
        writers get the ids as JSON text.
    """
    if min_weight < 1:
        raise InputError(f"An edge needs at least 1 entry, not {min_weight}.")
    suggested = suggested_names(corpus, suggestions)
    vocabulary = as_vocabulary(vocabulary).with_tags([*corpus.tags, *suggested])
    names = vocabulary.names
    curated = tag_matrix(corpus.without_automatic().tags, names)
    tags = tag_matrix(corpus.tags, names) + tag_matrix(suggested, names)

    graph = EntityGraph()
    for entity, n_curated, n in zip(
        vocabulary, curated.sum(axis=0).tolist(), tags.sum(axis=0).tolist(), strict=True
    ):
        if n:
            known = {key: value for key in ("type", "description", "uri") if (value := getattr(entity, key))}
            graph.add_node(entity.name, curated=n_curated, suggested=n - n_curated, **known)

    edges = cooccurrence(tags, min_weight)
    support, ids = supporting_entries(tags, edges), np.array(corpus.ids, dtype=object)
    is_unread = ~is_tag(support, supporting_entries(curated, edges))
    texts = dict(zip(corpus.ids, corpus.shareable().texts, strict=True))
    columns = pair_rows(edges), edges.indices, edges.data, values_at(cooccurrence(curated), edges)
    for edge, (source, target, weight, curated_weight) in enumerate(
        np.column_stack(columns).astype(int).tolist()
    ):
        own = slice(*support.indptr[edge : edge + 2])
        entries = ids[support.indices[own]].tolist()
        unread = frozenset(compress(entries, is_unread[own])) if curated_weight < weight else ()
        graph.add_edge(
            names[source],
            names[target],
            kind="curated" if curated_weight >= min_weight else "novel",
            weight=weight,
            curated_weight=curated_weight,
            entries=EdgeEntries(entries, texts, unread),
        )
    return graph


def graph_format(path: StrPath) -> str:
    """Return the format that `write_graph` would give this path, or refuse its extension."""
    try:
        suffix = Path(path).suffix.lower()
        return suffix if suffix in WRITERS else table_format(path)
    except InputError as error:
        raise InputError(f"{error} For the whole graph, end it in .graphml, .gexf or .html.") from error


def write_graph(graph: nx.Graph, path: StrPath, *, force: bool = False) -> None:
    """Write GraphML, GEXF, the explorer as HTML, or a table of the edges, as the file's extension says."""
    if write := WRITERS.get(graph_format(path)):
        with output_path(path, force) as draft:
            write(graph, draft)
        return
    edges = sorted(graph.edges(data=True), key=lambda edge: -edge[2]["weight"])
    rows = ([source, target, *(data[key] for key in EDGE_ATTRIBUTES)] for source, target, data in edges)
    write_table(path, ["source", "target", *EDGE_ATTRIBUTES], rows, force=force)


def _as_xml_values(graph: nx.Graph) -> nx.Graph:
    plain = nx.Graph()
    plain.add_nodes_from((for_xml(name), for_xml(data)) for name, data in graph.nodes(data=True))
    plain.add_edges_from(tuple(map(for_xml, edge)) for edge in graph.edges(data=True))
    return plain


WRITERS: dict[str, Callable[[nx.Graph, Path], object]] = {
    ".graphml": lambda graph, path: nx.write_graphml(_as_xml_values(graph), path, named_key_ids=True),
    ".gexf": lambda graph, path: nx.write_gexf(_as_xml_values(graph), path),
    ".html": lambda graph, path: path.write_text(explorer_page(graph), encoding="utf-8"),
}

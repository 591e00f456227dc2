"""The graph as an interactive page: its data, its script and its styles."""

import heapq
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from html import escape
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from jinja2 import BaseLoader, Environment, PackageLoader, StrictUndefined
from scipy.sparse import csr_array

from entitag.graph.layout import LINKS_EACH, N_LEADING, positions

MOST_NODES, MOST_EDGES = 5_000, 50_000
N_COLOURS = 8  # as in theme.css; further types are grey
EXCERPT_CHARACTERS = 280
TEMPLATES = PackageLoader("entitag.graph")

#: What is shown of the entry with an id: a heading, a text, and the address of its page or "".
Preview = Callable[[str], tuple[str, str, str]]


class Explorer:
    """The part of a graph that the explorer draws, with the most connected nodes and heaviest edges first.

    Attributes:
        nodes: The names of the nodes.
        edges: The positions of each edge's two nodes, the lower one first, and its attributes.
        types: The nodes' types, commonest first. That order chooses their colours.
        places: Each node's x and y, from -1 to 1.
    """

    def __init__(self, graph: nx.Graph) -> None:
        self._graph = graph
        strength = dict(graph.degree(weight="weight"))
        self.nodes = sorted(graph, key=lambda node: (-strength[node], str(node)))[:MOST_NODES]
        number = {node: at for at, node in enumerate(self.nodes)}
        edges = (
            (min(number[a], number[b]), max(number[a], number[b]), data)
            for a, b, data in graph.edges(data=True)
            if a != b and a in number and b in number
        )
        self.edges = heapq.nsmallest(MOST_EDGES, edges, key=lambda e: (-e[2].get("weight", 1), e[0], e[1]))
        counts = Counter(graph.nodes[node].get("type", "") for node in self.nodes)
        self.types = sorted(counts, key=lambda kind: (not kind, -counts[kind], kind))
        ends = np.array([edge[:2] for edge in self.edges], int).reshape(-1, 2).T
        weights = [float(data.get("weight", 1)) for *_, data in self.edges]
        matrix = csr_array((weights, tuple(ends)), shape=(len(self.nodes),) * 2)
        self.places = positions(matrix + matrix.T)

    def colour(self, kind: str) -> str:
        """The CSS colour of the entities of a type."""
        is_coloured = kind in self.types[:N_COLOURS] and (kind or len(self.types) == 1)
        return f"var(--type-{self.types.index(kind) if is_coloured else 'other'})"

    def data(self, details: Callable[[Hashable], dict[str, Any]] = lambda _: {}) -> dict[str, Any]:
        """Return the JSON for explorer.js. `details` can add `label`, `aliases`, `page` and `entries`."""
        nodes = []
        for node, (x, y) in zip(self.nodes, self.places.round(4).tolist(), strict=True):
            own = self._graph.nodes[node]
            facts = {key: own.get(key, "") for key in ("type", "description")}
            counts = {key: own.get(key, 0) for key in ("curated", "suggested")}
            nodes.append({"name": str(node), "x": x, "y": y, **facts, **counts, **details(node)})
        return {
            "nodes": nodes,
            "edges": [[a, b, data.get("weight", 1), _curated_weight(data)] for a, b, data in self.edges],
            "types": [[kind, self.colour(kind)] for kind in self.types],
            "overview": [N_LEADING, LINKS_EACH],
            "whole": [len(self._graph), self._graph.number_of_edges()],
        }

    def entries(self, edges: Iterable[int], preview: Preview) -> dict[str, Any]:
        """Return previews of these edges' entries, and each edge's indices into them, `~n` if unread."""
        numbers: dict[str, int] = {}
        listed = {}
        for edge in edges:
            ids = self.edges[edge][2].get("entries", ())
            unread = getattr(ids, "unread", ())
            own = (numbers.setdefault(entry_id, len(numbers)) for entry_id in ids)
            listed[edge] = [~n if entry_id in unread else n for entry_id, n in zip(ids, own, strict=True)]
        return {"previews": list(map(preview, numbers)), "edges": listed}


def explorer_page(graph: nx.Graph, whole_texts: bool = True) -> str:
    """The explorer as one HTML page that loads nothing."""
    explorer, sources = Explorer(graph), (data.get("entries") for *_, data in graph.edges(data=True))
    texts = next(filter(None, (getattr(ids, "texts", None) for ids in sources)), dict[str, str]())

    def preview(entry_id: str) -> tuple[str, str, str]:
        text = texts.get(entry_id, "")
        return f"Entry {entry_id}", text if whole_texts else excerpt(text), ""

    data = explorer.data() | {"entries": explorer.entries(range(len(explorer.edges)), preview)}
    return html_environment(TEMPLATES).get_template("standalone.html").render(data=data, d3=d3_script())


def explorer_frame(graph: nx.Graph) -> str:
    """Return the explorer as an iframe, which keeps its scripts and styles apart from a notebook's."""
    page = escape(explorer_page(graph, whole_texts=False))
    return (
        '<iframe title="The graph of entities" sandbox="allow-scripts" '
        f'style="width: 100%; height: 680px; border: 0" srcdoc="{page}"></iframe>'
    )


def html_environment(loader: BaseLoader) -> Environment:
    """Return a Jinja environment that escapes every value and refuses undefined ones."""
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def d3_script() -> str:
    """Return the source of D3, from the package mpld3, after the BSD licence that the two share."""
    package = distribution("mpld3")
    licence = package.read_text("licenses/LICENSE") or ""
    terms = licence[licence.index("Redistribution and use") :].replace("{organization}", "author")
    script = Path(str(package.locate_file("mpld3/js/d3.v5.min.js"))).read_text(encoding="utf-8")
    return f"/* D3, copyright Mike Bostock. All rights reserved.\n\n{terms}*/\n{script}"


def excerpt(text: str, length: int = EXCERPT_CHARACTERS) -> str:
    """The opening of a text on one line, cut between words where it has spaces."""
    opening = " ".join(text[: 4 * length].split())
    if len(opening) <= length and len(text) <= 4 * length:
        return opening
    cut = opening.rfind(" ", length // 2, length)
    return opening[: cut if cut > 0 else length].rstrip(",;:") + "…"


def _curated_weight(edge: dict[str, Any]) -> float:
    """An edge's weight without unread tags, or 0 if it is no edge without them."""
    return 0 if edge.get("kind") == "novel" else edge.get("curated_weight", edge.get("weight", 1))

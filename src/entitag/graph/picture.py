"""A graph's strongest edges as an SVG picture, for notebooks."""

import heapq
import math
from html import escape
from typing import Any

import networkx as nx

from entitag._util.tabular import short_text
from entitag.graph.xml_text import for_xml

Edge = tuple[Any, Any, dict[str, Any]]

EDGES_PER_KIND = 20
LONGEST_LABEL = 28
HALF_WIDTH, RADIUS, LINE_HEIGHT = 380, 170, 19  # in pixels
# The dashes tell the kinds apart without their colours.
STROKES = {"curated": 'stroke="#0072b2"', "novel": 'stroke="#d55e00" stroke-dasharray="6 3"'}


def strongest_edges_svg(graph: nx.Graph, title: str) -> str:
    """Draw the heaviest edges of each kind between entities on a ring. Each label has a line of its own."""
    by_kind = {kind: _strongest(graph, kind) for kind in STROKES}
    edges = [edge for strongest in by_kind.values() for edge in strongest]
    places = _ring(_neighbours_together(edges))
    half_height = max((y for _, y in places.values()), default=0)
    top, bottom = -half_height - 3 * LINE_HEIGHT, half_height + 3 * LINE_HEIGHT
    heaviest = max(map(_weight, edges), default=1)

    parts = [
        f'<rect x="{-HALF_WIDTH}" y="{top}" width="100%" height="100%" fill="white"/>',
        _text(0, top + LINE_HEIGHT, "middle", title),
    ]
    for kind, strongest in by_kind.items():
        for edge in strongest:
            width = 1 + 4 * _weight(edge) / heaviest
            parts.append(_curve(places[edge[0]], places[edge[1]], kind, width))
    for node, (x, y) in places.items():
        parts.append(f'<circle cx="{x:.0f}" cy="{y}" r="3.5"/>')
        label = short_text(node, LONGEST_LABEL)
        parts.append(_text(x + math.copysign(9, x), y, "start" if x > 0 else "end", label))
    for x, (kind, strongest) in zip((-210, 20), by_kind.items(), strict=True):
        y = bottom - LINE_HEIGHT
        parts.append(f'<path d="M{x} {y}h30" stroke-width="2" {STROKES[kind]}/>')
        parts.append(_text(x + 38, y, "start", f"{kind}: the strongest {len(strongest)}"))
    size = 2 * HALF_WIDTH, bottom - top
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0]}" height="{size[1]}" '
        f'viewBox="{-HALF_WIDTH} {top} {size[0]} {size[1]}" font-family="sans-serif" font-size="12" '
        f'fill="#3b4551">{"".join(parts)}</svg>'
    )


def _weight(edge: Edge) -> float:
    return edge[2].get("weight", 1)


def _strongest(graph: nx.Graph, kind: str) -> list[Edge]:
    edges = (edge for edge in graph.edges(data=True) if edge[2].get("kind") == kind)
    return heapq.nlargest(EDGES_PER_KIND, edges, key=_weight)


def _neighbours_together(edges: list[Edge]) -> list[Any]:
    """Order the edges' nodes depth first, so that most edges are short."""
    return list(nx.dfs_preorder_nodes(nx.Graph(edges)))


def _ring(nodes: list[Any]) -> dict[Any, tuple[float, float]]:
    """Place the nodes clockwise on an ellipse around the origin, at even steps of height."""
    n_lines, places = math.ceil(len(nodes) / 2), {}
    for number, node in enumerate(nodes):
        side, line = (1, number) if number < n_lines else (-1, 2 * n_lines - 1 - number)
        offset = line - (n_lines - 1) / 2
        places[node] = side * RADIUS * math.sqrt(1 - (2 * offset / n_lines) ** 2), offset * LINE_HEIGHT
    return places


def _curve(start: tuple[float, float], end: tuple[float, float], kind: str, width: float) -> str:
    """An edge that bends towards the centre, clear of the nodes between its ends."""
    x, y = (0.15 * (a + b) for a, b in zip(start, end, strict=True))
    path = f"M{start[0]:.0f} {start[1]}Q{x:.0f} {y:.0f} {end[0]:.0f} {end[1]}"
    return f'<path d="{path}" fill="none" opacity="0.75" stroke-width="{width:.1f}" {STROKES[kind]}/>'


def _text(x: float, y: float, anchor: str, text: str) -> str:
    return f'<text x="{x:.0f}" y="{y}" dy="0.35em" text-anchor="{anchor}">{escape(for_xml(text))}</text>'

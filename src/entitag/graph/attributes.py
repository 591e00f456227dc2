"""Edge attributes that are lists in Python, and text for NetworkX's GraphML and GEXF writers."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

from entitag.graph.xml_text import for_xml


class EdgeEntries(list[str]):
    """A list of the ids of an edge's entries, which also carries what the explorer shows of them.

    That way, copies and subgraphs of a graph can still be explored.

    Attributes:
        texts: The shareable text under each id. It is not pickled.
        unread: The ids of the entries that join the two entities only by a suggested or bulk-accepted tag.
    """

    __slots__ = ("texts", "unread")

    def __init__(
        self, ids: Iterable[str] = (), texts: Mapping[str, str] | None = None, unread: Container[str] = ()
    ) -> None:
        super().__init__(ids)
        self.texts, self.unread = texts or {}, unread

    def __reduce__(self) -> tuple[Any, ...]:
        return EdgeEntries, (list(self), None, self.unread)


class EdgeAttributes(dict[str, Any]):
    """A dictionary whose `items`, which is what NetworkX's XML writers read, gives each list as JSON text."""

    def items(self) -> Any:
        pairs = super().items()
        return {key: for_xml(value) if isinstance(value, list) else value for key, value in pairs}.items()

    def copy(self) -> EdgeAttributes:
        return EdgeAttributes(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return EdgeAttributes, (dict(self),)

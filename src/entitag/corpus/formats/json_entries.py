"""Finding the list of entries in a JSON document."""

from collections.abc import Iterable, Iterator
from typing import Any

from entitag.corpus import limits
from entitag.corpus.cells import column_key, listed_names
from entitag.corpus.formats.interface import Source
from entitag.errors import InputError, option

MOST_LEVELS = 4


def entries_path(document: Any, source: Source) -> tuple[str, ...]:
    """Return the keys that lead to the list of entries, or none if the document is that list or one entry.

    Of several lists, it is the one that `source.sheet` names, or else the one with the most known fields.
    """
    if not isinstance(document, dict):
        return ()
    lists = dict(_lists_of_objects(document))
    names = {path: ".".join(path) for path in lists}
    if source.sheet and lists:
        if named := [path for path in lists if column_key(names[path]) == column_key(source.sheet)]:
            return named[0]
        known = listed_names(list(names.values()))
        raise InputError(f"{source.path}: there is no list {source.sheet!r}. The lists are {known}.")

    def n_known(items: Iterable[Any]) -> int:
        return sum(
            map(source.columns.is_known, {key for item in items if isinstance(item, dict) for key in item})
        )

    scores = {path: n_known(items[: limits.SAMPLED_RECORDS]) for path, items in lists.items()}
    most = max(scores.values(), default=0)
    best = [path for path in lists if scores[path] == most]
    if not best or (len(best) > 1 and not most):
        return ()
    main = source.columns.main
    if isinstance(document.get(main), str) and (main == "text" or n_known([document]) >= most):
        return ()
    if len(best) > 1:
        raise InputError(
            f"{source.path}: the lists {listed_names([names[path] for path in best])} could all be the "
            f"entries. Choose with {option('sheet')}."
        )
    return best[0]


def _lists_of_objects(
    fields: dict[str, Any], path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    for key, value in fields.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield (*path, key), value
        elif isinstance(value, dict) and len(path) + 1 < MOST_LEVELS:
            yield from _lists_of_objects(value, (*path, key))

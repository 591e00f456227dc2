"""The suggestions file: a row for each suggestion, with a column for the decision."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from entitag._util.files import StrPath
from entitag.corpus.cells import cell_text, clean_name, column_key, missing_column
from entitag.corpus.corpus import Corpus
from entitag.corpus.formats.interface import Source, WantedColumns
from entitag.corpus.formats.records import read_records
from entitag.corpus.tables import is_json, write_table
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.errors import InputError
from entitag.review.decisions import NOTHING_ELSE, Decision, EdgeSubject, TagSubject, Verdict
from entitag.review.entry_finder import EntryFinder
from entitag.review.identity import EntryContext, EntryRef, opening
from entitag.review.log_format import is_log
from entitag.review.mangling import is_mangled
from entitag.tagging import evidence
from entitag.tagging.suggestion import EntrySuggestions, Evidence, Kind, Suggestion, with_kinds

COLUMNS = ("id", "entity", "probability", "decision", "kind", "evidence", "text")
AUDIT: Kind = "audit"  # the kind of every row of an audit's sample
_VERDICTS: dict[str, Verdict | None] = {
    **dict.fromkeys(["accept", "accepted", "a", "yes", "y", "true", "1", "ok", "keep"], "accept"),
    **dict.fromkeys(["reject", "rejected", "r", "no", "n", "false", "0", "remove"], "reject"),
    **dict.fromkeys(["", "skip", "s", "?"]),
}
_WANTED = WantedColumns(lambda name: column_key(name) in COLUMNS, "entity")
_KEY = re.compile(r"k([0-9a-f]{12})([0-9a-f]*)/([^/]+)/([^/]+)(?:/([^/]+))?")


class TagRow(NamedTuple):
    """A suggestion as a file holds it."""

    subject: TagSubject
    verdict: Verdict | None
    suggestion: Suggestion
    type: str
    uri: str
    is_typed: bool  # whether a person wrote the entity's name

    def decision(self, verdict: Verdict) -> Decision:
        """A verdict on this row. A row without a key was typed by the curator."""
        curated = self.suggestion.kind in ("doubtful", "existing") or not self.subject.entry.digest
        keys = (self.uri,) if self.uri and not self.is_typed else ()
        return Decision(self.subject, verdict, "spreadsheet", curated, keys=keys)


class EdgeRow(NamedTuple):
    """An edge of the graph's sample, with the entries that support it."""

    subject: EdgeSubject
    verdict: Verdict | None
    entries: list[dict[str, str]]
    weight: int

    def decision(self, verdict: Verdict) -> Decision:
        """A verdict on this row."""
        return Decision(self.subject, verdict, "spreadsheet")


def write_suggestions(
    path: StrPath,
    batches: Iterable[tuple[Corpus, Sequence[Sequence[Suggestion]]]],
    vocabulary: Vocabulary | None = None,
    *,
    force: bool = False,
) -> int:
    """Write suggestions as they come, and return their number. The file appears only when it is whole.

    Args:
        path: A CSV, TSV, JSON Lines, JSON or Excel file, which must not hold decisions.
        batches: Pairs of entries and their suggestions. For one corpus: `[(corpus, suggestions)]`.
        vocabulary: Gives each entity's type, URI and notation.
        force: Replace a file that is not entitag's own untouched output.
    """
    listed = as_vocabulary(vocabulary)

    def entries() -> Iterator[tuple[EntryRef, EntrySuggestions]]:
        for corpus, suggestions in batches:
            finder = EntryFinder(corpus)
            for row, (known, found) in enumerate(zip(corpus.known(), suggestions, strict=True)):
                if found:
                    own = with_kinds(found, known, listed.left_out)  # they may be for the texts alone
                    on_topic = found.on_topic if isinstance(found, EntrySuggestions) else 1
                    yield finder.ref(row), EntrySuggestions(own, on_topic, corpus.texts[row])

    return write_entry_suggestions(path, entries(), listed, force)


def write_entry_suggestions(
    path: StrPath, entries: Iterable[tuple[EntryRef, EntrySuggestions]], vocabulary: Vocabulary, force: bool
) -> int:
    """Write a suggestions file with these entries in this order, and return the number of its rows."""
    details = [name for name in ("type", "uri", "notation") if any(getattr(e, name) for e in vocabulary)]
    describe = evidence.as_object if is_json(path) else Evidence.as_sentence
    rows = (
        [
            *(entry.id, s.entity, round(float(s.probability), 4), "", s.kind),
            describe(s.evidence, found.unlike),
            evidence.excerpt(found.text, s.evidence.matches),
            *(getattr(vocabulary.by_name.get(s.entity), name, "") for name in details),
            row_key(entry, s.entity),
        ]
        for entry, found in entries
        for s in found
    )
    check_holds_no_decisions(path)
    return write_table(path, [*COLUMNS, *details, "key"], rows, force=force)


def row_key(entry: EntryRef, entity: str) -> str:
    """Encode an entry's reference and an entity as ASCII text that a spreadsheet will not alter."""
    parts = (
        f"k{entry.digest}{entry.fingerprint}",
        quote(entry.id, safe=""),
        quote(entity, safe=""),
        entry.context,
    )
    return "/".join(filter(None, parts))


def read_suggestions(path: StrPath) -> Iterator[TagRow | EdgeRow]:
    """The rows of a suggestions file or a sample of edges, also after a trip through a spreadsheet."""
    for place, cells in suggestion_records(Path(path)):
        try:
            yield _edge_row(cells) if cells.get("kind") == "edge" else tag_row(cells)
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"{place}: this is not a suggestion as entitag writes them ({error})."
            ) from error


def check_holds_no_decisions(path: StrPath) -> None:
    """Refuse to replace a file that holds decisions."""
    if (path := Path(path)).is_file() and (is_log(path) or _has_decisions(path)):
        raise InputError(
            f"{path}: this file holds review decisions, which would be lost. Choose another output."
        )


def _has_decisions(path: Path) -> bool:
    try:
        for _, cells in suggestion_records(path):
            if "id" not in cells and "entity" not in cells and "decision" not in cells:
                return False
            if str(cells.get("decision") or "").strip() or cells.get("decision") == 0:
                return True
    except InputError:
        return _has_decision_header(path)
    return False


def _has_decision_header(path: Path) -> bool:
    """Whether a file's first line names the columns of a suggestions file, for one with no readable row."""
    with path.open("rb") as file:
        head = file.read(2048).replace(b"\0", b"").lower().partition(b"\n")[0]
    return b"entity" in head and b"decision" in head


def suggestion_records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row's place and cells, with their columns' names in one spelling."""
    # The key is ASCII, so it does not matter what encoding a spreadsheet saved the other cells in.
    for record in read_records(Source(path, _WANTED, limit=float("inf"), errors="replace")):
        yield record.place, {column_key(name): cell for name, cell in reversed(record.cells.items())}


def is_suggestions_file(path: Path) -> bool:
    """Whether this file holds things to review, as opposed to a corpus."""
    with suppress(InputError):
        for _, cells in suggestion_records(path) if path.is_file() else ():
            return {"entity", "decision"} <= cells.keys() or cells.get("kind") == "edge"
    return path.is_file() and _has_decision_header(path)


def tag_row(cells: dict[str, Any], by_key: bool = False) -> TagRow:
    """Parse a row of a suggestions file. With `by_key`, a name typed over its entity is ignored."""
    for name in ("id", "entity"):
        if name not in cells:
            raise missing_column(list(reversed(cells)), name)
    entity, begins = clean_name(cell_text(cells["entity"])), opening(cell_text(cells.get("text")))
    entry, suggested = EntryRef(cell_text(cells["id"]).strip(), opening=begins), NOTHING_ELSE
    if key := cell_text(cells.get("key")).strip():
        if not (parts := _KEY.fullmatch(key)):
            raise InputError(f"the key {key!r} has been changed. Restore it, or empty it to go by the id.")
        entry = EntryRef(unquote(parts[3]), parts[1], parts[2], begins, context=parts[5] or "")
        if entry.context:
            EntryContext.parse(entry.context)
        suggested = unquote(parts[4])
        if by_key or is_mangled(suggested, entity):
            entity = suggested
    if not (entry.id and entity) or ("\ufffd" in entry.id + entity and key != row_key(entry, entity)):
        raise InputError("the id or the entity is empty, or is not UTF-8 text. Save the file as UTF-8.")
    kind: Any = cell_text(cells.get("kind")).strip().lower() or "new"
    entity_type, uri, notation = (cell_text(cells.get(name)) for name in ("type", "uri", "notation"))
    why = evidence.from_cell(cells.get("evidence"))
    suggestion = Suggestion(entity, _probability(cells), why, kind, notation=notation)
    return TagRow(
        TagSubject(entry, entity),
        read_verdict(cells.get("decision")),
        suggestion,
        entity_type,
        uri,
        entity != suggested,
    )


def _edge_row(cells: dict[str, Any]) -> EdgeRow:
    entries = [{"id": str(entry["id"]), "text": str(entry["text"])} for entry in cells["entries"]]
    edge = EdgeSubject(*sorted([str(cells["source"]), str(cells["target"])]))
    return EdgeRow(edge, read_verdict(cells.get("decision")), entries, int(cells.get("weight", len(entries))))


def _probability(cells: dict[str, Any]) -> float:
    written = cell_text(cells.get("probability")).strip().replace(",", ".") or "0"
    with suppress(ValueError):
        probability = float(written.removesuffix("%")) / (100 if written.endswith("%") else 1)
        if 0 <= probability <= 1:
            return probability
    raise InputError(f"the probability {written!r} is not a number from 0 to 1.")


def read_verdict(cell: object) -> Verdict | None:
    """What a cell of the decision column says, or None if it leaves the suggestion open."""
    word = cell_text(cell).strip()
    if word.lower() not in _VERDICTS:
        raise InputError(f"the decision {word!r} is not clear. Write accept or reject, or leave it empty.")
    return _VERDICTS[word.lower()]

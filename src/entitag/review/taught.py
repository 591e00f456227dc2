"""The documents that the server's `learn` was sent. They train the model, but are no part of the corpus."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from entitag.corpus.corpus import Corpus
from entitag.corpus.entry_text import whole_forms
from entitag.corpus.naming import EntityNames
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import OutputError
from entitag.review.decisions import Decision, DocumentSubject
from entitag.review.identity import text_digest
from entitag.review.journal import Journal
from entitag.review.log_format import EPOCH

ID_PREFIX = "learned:"


def document_decisions(documents: Iterable[Mapping[str, Any]], vocabulary: Vocabulary) -> list[Decision]:
    """Turn documents in Annif's form into decisions, skipping any that lacks its text or subjects."""
    name_of = vocabulary.names_by_uri
    return [
        Decision(
            DocumentSubject(d["text"], tuple((s["uri"], name_of.get(s["uri"], "")) for s in d["subjects"])),
            "accept",
            "learn",
        )
        for d in documents
        if {"text", "subjects"} <= d.keys()
    ]


def migrate_learned_file(journal: Journal, path: Path) -> None:
    """Copy the documents of a `*.learned.jsonl` file of release 0.2.0 into the log. The file stays as it is.

    A line always gets the same step, so it is copied only once, and it counts as older than any decision.
    """
    if not (path.name.endswith(".learned.jsonl") and path.is_file()):
        return
    recorded, steps = {decision.step for decision in journal.log.lines}, []
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            with suppress(ValueError):  # a line that a crash cut short was never confirmed
                step, time = text_digest(f"{number} {line.decode()}"), EPOCH + timedelta(seconds=number)
                if step not in recorded:
                    decisions = document_decisions([json.loads(line)], journal.entities)
                    steps.append([decision._replace(step=step, time=time) for decision in decisions])
    try:
        journal.log.append_steps(steps)
    except OutputError:
        journal.log.keep_in_memory(decision for step in steps for decision in step)
    journal.refresh()


def taught_documents(journal: Journal) -> Corpus:
    """Return the taught texts as a corpus, each with its latest tags. Unknown URIs are ignored."""
    latest: dict[str, tuple[str, str, list[str]]] = {}
    for number, (document, _) in enumerate(journal.standing(DocumentSubject), 1):
        name_of, names = journal.entities.names_by_uri, EntityNames.of(journal.entities)
        found = (
            name_of.get(uri) or names.listed(uri) or (name and names(name)) for uri, name in document.tags
        )
        if (tags := list(dict.fromkeys(filter(None, found)))) or not document.tags:
            latest[text_digest(document.text)] = f"{ID_PREFIX}{number}", document.text, tags
    rows = latest.values()
    return Corpus(
        ids=[entry_id for entry_id, _, _ in rows],
        texts=[text for _, text, _ in rows],
        tags=[tags for _, _, tags in rows],
        complete=[True] * len(rows),
    )


def training_corpus(journal: Journal, replacing: bool = False) -> Corpus:
    """The reviewed corpus, followed by the documents that were taught.

    Args:
        journal: The corpus and its decisions.
        replacing: Leave out the entries that have a taught document's text, since it corrects them.
    """
    corpus, taught = journal.reviewed(), taught_documents(journal)
    if not len(taught):
        return corpus
    if replacing:
        texts = set(map(text_digest, taught.texts))
        corpus = corpus.select(
            row
            for row, text in enumerate(corpus.texts)
            if texts.isdisjoint(map(text_digest, whole_forms(text)))
        )
    return Corpus.joined([corpus, taught])

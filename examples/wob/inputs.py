"""Turning Arcanum's entries and the study's two data files into a corpus and labelled cases."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from arcanum import Site

from entitag import Corpus, InputError, read_corpus
from entitag.study import Case

STUDY_DATA = (
    "https://raw.githubusercontent.com/varunr89/cosmere-graph/549a9ad16d574a0fa3509b22764eca61fd3b89aa/data"
)
TAG_TYPES = "tag_classifications.json"
CASES = "disambiguation_ground_truth.json"


def study_file(site: Site, name: str) -> Path:
    """One of the study's data files, downloaded unless it is in the site's folder."""
    if site.get(name, name) is None:
        raise InputError(f"{site.url}/{name} is gone. Put a copy in {site.folder}.")
    return site.folder / name


def read_types(tag_types: Path) -> dict[str, str]:
    """Read the type of each tag, leaving out the tags that are not entities."""
    with _expecting(tag_types, "the study's tag types"):
        types = {tag: facts["type"] for tag, facts in json.loads(tag_types.read_bytes()).items()}
    return {tag: kind for tag, kind in types.items() if kind not in ("meta", "book")}


def read_dump(dump: Path, entities: Collection[str]) -> Corpus:
    """Read the entries as the study does: their lines and note, without HTML or the speakers' names."""
    with _expecting(dump, "a JSON list of Arcanum entries (for other files, use --corpus)"):
        entries = {str(entry["id"]): entry for entry in json.loads(dump.read_bytes())}
        records = [
            {
                "id": entry["id"],
                "text": "<br>".join([*(line["text"] for line in entry["lines"]), entry["note"] or ""]),
                "tags": sorted(set(entities).intersection(entry["tags"])),
            }
            for entry in entries.values()
        ]
    return read_corpus(records, strip_html=True)


def read_cases(path: Path, corpus: Corpus) -> tuple[list[Case], int]:
    """Read the study's cases, and count the whole entries. A case that the corpus lacks is a snippet."""
    text_of = dict(zip(corpus.ids, corpus.texts, strict=True))
    cases, n_whole = [], 0
    with _expecting(path, "disambiguation cases in the study's form"):
        for number, label in json.loads(path.read_bytes())["labels"].items():
            # Another collection can use the same id for another entry.
            whole = label["entity"].casefold() in text_of.get(number, "").casefold()
            cases.append(
                Case(
                    text_of[number] if whole else label["snippet"], label["entity"], label["is_about_entity"]
                )
            )
            n_whole += whole
    return cases, n_whole


@contextmanager
def _expecting(path: Path, content: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path} should hold {content}, but reading it gave {error!r}.") from error

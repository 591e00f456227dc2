"""The record, in a fine-tuned model's folder, of the texts that it was tuned on."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from entitag.embedding.local.sources import ModelSource
from entitag.errors import EmbeddingError

FILE = "entitag-seen.json"
FORMAT = 1


def write_seen(folder: Path, texts: Iterable[str]) -> None:
    """Record in a model's folder which texts it was tuned on. Only their digests are written."""
    (folder / FILE).write_text(json.dumps({"format": FORMAT, "digests": sorted(set(map(digest, texts)))}))


def count_seen(source: ModelSource, texts: Iterable[str]) -> int:
    """Count the texts that the model was tuned on, ignoring spacing and letter case."""
    if not (record := source.json(FILE)):
        return 0
    if record.get("format") != FORMAT:
        raise EmbeddingError(
            f"{source.name}: {FILE} has format {record.get('format')}; this entitag reads {FORMAT}."
        )
    digests = set(record["digests"])
    return sum(digest(text) in digests for text in texts)


def digest(text: str) -> str:
    """Return a short hash of a text, which ignores its spacing and letter case."""
    return hashlib.sha256(" ".join(text.split()).casefold().encode(errors="replace")).hexdigest()[:16]

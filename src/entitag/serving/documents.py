"""Turning the text and metadata of a request into a text, as the same record is read in a corpus."""

import math

from entitag.corpus import limits
from entitag.corpus.column_names import TEXT_NAMES
from entitag.corpus.columns import ReadOptions
from entitag.corpus.entry_reader import EntryReader
from entitag.serving.schema import Json
from entitag.tagging.text_inputs import TextInputs

FORM_PREFIX = "metadata_"


def form_document(form: Json) -> Json:
    """Convert a form with fields such as `metadata_title` to a document as the JSON endpoints take it."""
    metadata = {name.removeprefix(FORM_PREFIX): form[name] for name in form if name.startswith(FORM_PREFIX)}
    return {"text": form.get("text", ""), "metadata": metadata}


def document_text(document: Json, inputs: TextInputs) -> str:
    """Join a document's title, abstract and the like to its text, and attach the model's context to it."""
    text, metadata = document.get("text", ""), document.get("metadata")
    if not metadata:
        return text
    size = len(text) + sum(map(len, metadata.values()))
    limits.check_size(size, limits.ENTRY_CHARACTERS, "A text with its metadata", "characters")
    options = ReadOptions(context_columns=[f"metadata.{name}" for name in _context_fields(inputs)])
    # Only at its end does the reader refuse a missing column, and a document may lack any context field.
    entry, _, _ = next(iter(EntryReader([{"text": text, "metadata": metadata}], options, math.inf)))
    return entry.text


def metadata_fields(inputs: TextInputs) -> list[str]:
    """The names of the metadata fields that a model reads."""
    return list(dict.fromkeys([*(TEXT_NAMES if inputs.reads_inferred else ()), *_context_fields(inputs)]))


def _context_fields(inputs: TextInputs) -> list[str]:
    """The model's context columns. A table calls one `author`, and Annif's JSON `metadata.author`."""
    return [name.removeprefix("metadata.") for name in inputs.context_columns]

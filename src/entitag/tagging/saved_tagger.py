"""The outermost part of a model file."""

from dataclasses import dataclass

from entitag.corpus.vocabulary import Vocabulary
from entitag.scoring.method import Method
from entitag.storable import model_part
from entitag.tagging.example_index import ExampleIndex
from entitag.tagging.pipeline import Pipeline
from entitag.tagging.recorded_embedder import RecordedEmbedder
from entitag.tagging.text_inputs import TextInputs


@model_part("tagger")
@dataclass(frozen=True)
class SavedTagger:
    """What a model file holds: a tagger's settings, and what it learned."""

    embedder: RecordedEmbedder | None
    method: str | Method
    vocabulary: Vocabulary
    random_state: int | None
    language: str
    label_language: str | None
    per_entity_thresholds: bool
    target_precision: float | None
    pipeline: Pipeline
    example_index: ExampleIndex
    indicator_names: list[str] | None
    text_inputs: TextInputs

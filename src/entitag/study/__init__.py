"""The study's three small tests: disambiguation, similar entities and discovery."""

from entitag.study.disambiguation import Case, Disambiguation, cases_from_tags, measure_disambiguation
from entitag.study.discovery import Discovery, measure_discovery
from entitag.study.similarity import similar_entities

__all__ = [
    "Case",
    "Disambiguation",
    "Discovery",
    "cases_from_tags",
    "measure_disambiguation",
    "measure_discovery",
    "similar_entities",
]

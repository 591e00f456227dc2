"""Exporting a corpus: a copy of its file in which only the decided tags have changed."""

from entitag.review.export.exporter import export_corpus

__all__ = ["export_corpus"]

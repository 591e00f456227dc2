"""The curator's own file again, with what was decided changed and nothing else."""

from entitag.review.export.exporter import export_corpus

__all__ = ["export_corpus"]

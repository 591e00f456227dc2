"""Writing suggestions for review, reading the decisions on them, auditing, and exporting the result."""

from entitag.review.audit import estimate_audit, write_audit
from entitag.review.export import export_corpus
from entitag.review.feedback import apply_decisions, read_decisions
from entitag.review.suggestions_file import read_suggestions, write_suggestions

__all__ = [
    "apply_decisions",
    "estimate_audit",
    "export_corpus",
    "read_decisions",
    "read_suggestions",
    "write_audit",
    "write_suggestions",
]

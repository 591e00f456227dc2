"""Cross-encoder reranking of each entry's likeliest entities."""

from entitag.scoring.rerank.method import Rerank

__all__ = ["Rerank"]

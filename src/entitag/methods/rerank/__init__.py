"""Cross-encoder reranking of each entry's likeliest entities."""

from entitag.methods.rerank.reranker import Rerank

__all__ = ["Rerank"]

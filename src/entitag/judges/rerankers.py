"""Hosted rerankers as judges. The entry is the query, and the candidates are the documents."""

from collections.abc import Iterable
from typing import Any

from entitag.embedding.hosted.cohere import CohereClient
from entitag.embedding.hosted.voyage import VoyageClient
from entitag.judges.hosted import HostedJudge, Rated
from entitag.judges.judge import Question, Ratings, count_tokens


class Reranker(HostedJudge):
    """A hosted reranker. It sees no examples, and reads the entry once for each candidate."""

    reads_examples = gives_probabilities = False

    def estimate_tokens(self, question: Question) -> int:
        query_tokens = count_tokens(self.opening(question.text))
        return len(question.candidates) * query_tokens + count_tokens(*self._cards(question))

    def _cards(self, question: Question) -> list[str]:
        return [self.opening(entity.card) for entity in question.candidates]


class CohereReranker(CohereClient, Reranker):
    """A reranker of Cohere."""

    provider = "cohere"

    def request(self, question: Question) -> Rated:
        query, cards = self.opening(question.text), self._cards(question)
        reply = self.client.rerank(model=self.model, query=query, documents=cards)
        return Rated(_in_order(reply.results, len(cards)))


class VoyageReranker(VoyageClient, Reranker):
    """A reranker of Voyage."""

    provider = "voyage"
    resource = "Reranking"

    def request(self, question: Question) -> Rated:
        query, cards = self.opening(question.text), self._cards(question)
        reply = self.client(model=self.model, query=query, documents=cards, truncation=True)
        return Rated(_in_order(reply.data, len(cards)), reply.get("usage", {}).get("total_tokens", 0))


def _in_order(results: Iterable[Any], n_candidates: int) -> Ratings | None:
    """Return the scores in the order of the candidates, or None if a candidate is missing or repeated."""
    ordered = sorted(results, key=lambda result: result.index)
    is_whole = [result.index for result in ordered] == list(range(n_candidates))
    return [result.relevance_score for result in ordered] if is_whole else None

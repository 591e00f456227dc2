"""The contrastive loss: an entry moves toward the names of its entities, and away from other names.

Entries are never contrasted with each other, so two that share a tag are never each other's negatives.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from entitag._util.arrays import Ints
from entitag.embedding.local.torch_models import forward, import_torch
from entitag.scoring.entries import Examples

#: A pair's log-odds are SHARPNESS * (cosine - BOUNDARY). All entities share the boundary, as they later share
#: one threshold.
BOUNDARY, SHARPNESS = 0.55, 20
#: The weight of a second term, which moves an entry toward the centroid of its tags' names. In that centroid,
#: rarer tags weigh more.
CENTROID_WEIGHT = 2
#: How many of the nearest wrong names each step encodes again. Other wrong names keep their earlier vectors.
N_HARD_NEGATIVES = 24


class ContrastiveLoss:
    """Computes a model's loss on a batch of these examples, when called with the batch's rows."""

    def __init__(self, model: Any, examples: Examples) -> None:
        self.model, self.examples = model, examples
        counts = np.bincount(examples.tags.indices, minlength=len(examples.vocabulary))
        # An entity without a tagged entry would only ever be pushed away.
        self.columns = np.flatnonzero(counts)
        names = examples.reader.main.cards
        self.names, self.rarity = [names[column] for column in self.columns], 1 / counts[self.columns]
        with import_torch().no_grad():
            self.name_vectors = self._encode(self.names, 64)

    def __call__(self, rows: Ints) -> Any:
        functional, batch = import_torch().nn.functional, self.examples.select(rows)
        entries = self._encode(batch.entries.texts, 4)
        is_tag = batch.tags[:, self.columns].toarray()
        is_known = batch.known.known_among(self.columns)
        tags, known, shares = (entries.new_tensor(a) for a in (is_tag, is_known, is_tag * self.rarity))

        priority = (entries.detach() @ self.name_vectors.T + 3 * tags).amax(dim=0)
        fresh = priority.topk(min(len(priority), int(is_tag.any(axis=0).sum()) + N_HARD_NEGATIVES)).indices
        names = self.name_vectors.index_put(
            (fresh,), self._encode([self.names[at] for at in fresh.tolist()], 48)
        )
        self.name_vectors = names.detach()

        log_odds = SHARPNESS * (entries @ names.T - BOUNDARY)
        contrast = functional.binary_cross_entropy_with_logits(log_odds, tags, known, reduction="sum")
        to_centroid = functional.cosine_similarity(entries, shares @ names).mean()
        return contrast / tags.sum() - CENTROID_WEIGHT * to_centroid

    def _encode(self, texts: Sequence[str], batch_size: int) -> Any:
        vectors = forward(self.model, texts, "sentence_embedding", batch_size)
        return import_torch().nn.functional.normalize(vectors)

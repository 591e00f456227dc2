"""Held-out vectors of the entries that a model was fine-tuned on.

A tuned model's own vector for such an entry gives its tags away. Thresholds and weights learned from
it would trust the embedder far too much. So the folder keeps, for each of these entries, the vector from a
training run that had not seen it.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from entitag._util.arrays import Floats, unit_rows
from entitag.embedding.local import seen
from entitag.embedding.local.sources import ModelSource

FILE = "entitag-held-out-1.npz"


def write_held_out(folder: Path, texts: Sequence[str], vectors: Floats) -> None:
    """Write the texts' held-out vectors to a model's folder, keyed by the texts' digests."""
    np.savez(
        folder / FILE,
        digests=np.array([seen.digest(t) for t in texts], bytes),
        vectors=vectors.astype(np.float16),
    )


def entry_vectors(
    source: ModelSource, texts: Sequence[str], embed: Callable[[Sequence[str]], Floats]
) -> Floats:
    """Return a vector per text: its held-out vector if the model has one, or else the one from `embed`."""
    if FILE not in source.files:
        return embed(texts)
    with np.load(source.path(FILE), allow_pickle=False) as record:
        row_of = {digest.decode(): row for row, digest in enumerate(record["digests"])}
        rows = np.array([row_of.get(seen.digest(text), -1) for text in texts], int)
        vectors = unit_rows(record["vectors"][rows])
    if len(new := np.flatnonzero(rows < 0)):
        vectors[new] = embed([texts[row] for row in new.tolist()])
    return vectors

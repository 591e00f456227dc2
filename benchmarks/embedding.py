"""The local embedder against sentence-transformers, on the same tokens of the same MiniLM.

python benchmarks/embedding.py CORPUS [--texts 2000]
"""

import os
import random
import tempfile
import time
from collections.abc import Callable

import click
import numpy as np
from sentence_transformers import SentenceTransformer

import entitag
from entitag.terminal import table


def timed(work: Callable[[], np.ndarray]) -> tuple[np.ndarray, float, float]:
    """Call `work`, and return its result, the wall time and the CPU time, in seconds."""
    wall, cpu = time.perf_counter(), time.process_time()
    return work(), time.perf_counter() - wall, time.process_time() - cpu


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True))
@click.option("--texts", "n_texts", default=2000, help="How many entries to sample.")
def main(corpus: str, n_texts: int) -> None:
    distinct = sorted(set(entitag.read_corpus(corpus).texts))
    peer = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    # The peer cuts a text at its limit, so both are given only what it would read.
    sample = random.Random(0).sample(distinct, min(n_texts, len(distinct)))
    cut = peer.tokenizer(sample, truncation=True, max_length=peer.max_seq_length, return_offsets_mapping=True)
    texts = list(
        {text[: spans[-2][1]]: None for text, spans in zip(sample, cut["offset_mapping"], strict=True)}
    )
    n_tokens = sum(map(len, peer.tokenizer(texts)["input_ids"]))

    with tempfile.TemporaryDirectory() as folder:
        os.environ["ENTITAG_CACHE_DIR"] = folder
        local = entitag.get_embedder("local")
        for warm_up in (local.embed, peer.encode):
            warm_up(["Loading the models is no part of the times."])
        runs = {
            "sentence-transformers": timed(lambda: peer.encode(texts)),
            "local": timed(lambda: local.embed(texts)),
            "local, cached": timed(lambda: local.embed(texts)),
        }
    expected, peer_seconds, _ = runs["sentence-transformers"]
    rows = [
        [
            name,
            f"{wall:.2f}",
            f"{cpu:.2f}",
            f"{n_tokens / wall:,.0f}",
            f"{peer_seconds / wall:.1f}",
            f"{(vectors * expected).sum(axis=1).mean():.3f}",
        ]
        for name, (vectors, wall, cpu) in runs.items()
    ]
    click.echo(f"{len(texts):,} texts, {n_tokens:,} tokens, {local.concurrency} cores")
    click.echo(
        table(["Embedder", "Seconds", "CPU seconds", "Tokens a second", "Ratio", "Cosine to the peer"], rows)
    )


if __name__ == "__main__":
    main()

"""Hosted embedding against a slow and flaky loopback server: concurrent, one at a time, and from the cache.

python benchmarks/hosted.py [--provider openai]... [--texts 16000]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np

import entitag
from entitag.terminal import table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from fake_providers import PROVIDERS, FakeProviders, slow_and_flaky, vector_of

LATENCY = 0.2
FAILING_SHARE = 0.1


def timed(server: FakeProviders, embedder: entitag.Embedder, texts: list[str]) -> tuple[float, int]:
    """The seconds and the requests that it takes to get every vector, right and in order."""
    server.interfere, server.requests = slow_and_flaky(LATENCY, FAILING_SHARE), []
    _ = embedder.client  # importing the SDK is no part of either time
    start = time.perf_counter()
    vectors = embedder.embed(texts)
    seconds = time.perf_counter() - start
    np.testing.assert_allclose(vectors, [vector_of(text, server.dimensions) for text in texts], atol=1e-6)
    return seconds, len(server.requests)


@click.command(help=__doc__)
@click.option("--provider", "providers", type=click.Choice(PROVIDERS), multiple=True, default=["openai"])
@click.option("--texts", "n_texts", default=16_000)
@click.option("--dimensions", default=256)
def main(providers: list[str], n_texts: int, dimensions: int) -> None:
    texts = [f"Entry {n}. " + "The heron waits by the river. " * 10 for n in range(n_texts)]
    rows = []
    with FakeProviders(dimensions) as server, tempfile.TemporaryDirectory() as folder:
        os.environ.update(server.environment)
        for provider in providers:
            os.environ["ENTITAG_CACHE_DIR"] = f"{folder}/serial"
            serial, _ = timed(server, entitag.get_embedder(provider, concurrency=1), texts)
            os.environ["ENTITAG_CACHE_DIR"] = f"{folder}/default"
            default, requests = timed(server, entitag.get_embedder(provider), texts)
            again, repeated = timed(server, entitag.get_embedder(provider), texts)
            times = [f"{serial:.1f}", f"{default:.1f}", f"{serial / default:.1f}"]
            rows.append([provider, *times, requests, f"{again:.2f}", repeated])
    header = [
        "Provider",
        "One at a time (s)",
        "Default (s)",
        "Ratio",
        "Requests",
        "Again (s)",
        "Requests again",
    ]
    click.echo(table(header, rows))


if __name__ == "__main__":
    main()

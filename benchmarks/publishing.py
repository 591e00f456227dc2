"""What publishing costs beside `suggest`, how it grows, and how fast the graph opens and moves.

Times are the CPU time of a command and its children. The larger corpus has the entries of the given one, and
nine times as many that join the halves of two of them, with the mean of their vectors.

    python benchmarks/publishing.py CORPUS [cost] [growth] [graph]
"""

import re
import resource
import shutil
import sys
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
from playwright.sync_api import sync_playwright
from processes import ENTITAG, run

import entitag
from entitag.corpus.tables import write_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from static_host import hosting

N_ENTITIES, N_EDGES = 800, 11_000
# Moves the mouse once in each frame, and gives the milliseconds between the frames.
PAN = """async () => {
  const frame = () => new Promise(requestAnimationFrame), times = [];
  const send = (type, x) => byId("stage").dispatchEvent(
    new MouseEvent(type, { bubbles: true, view: window, clientX: x, clientY: 300 }));
  send("mousedown", 300);
  for (let step = 1, last = await frame(); step <= 120; step++) {
    send("mousemove", 300 + 2 * step);
    const now = await frame();
    times.push(now - last);
    last = now;
  }
  send("mouseup", 540);
  return times;
}"""


def measured(label: str, *arguments: object) -> float:
    """Run a command without a cached model, print what it cost, and return its CPU time."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    wall, megabytes = run(*ENTITAG, *arguments, ENTITAG_MODEL_CACHE_MB=0)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    print(f"{label}: {seconds:.1f} s of CPU, {wall:.1f} s in all, {megabytes:,.0f} MB", flush=True)
    return seconds


def cost(path: str, folder: Path) -> None:
    """Compare with `suggest`, after a first run of that has cached the vectors."""
    suggest = ["suggest", path, "-o", folder / "suggestions.csv"]
    run(*ENTITAG, *suggest)
    ratio = measured("publish", "publish", path, "-o", folder / "site") / measured("suggest", *suggest)
    print(f"Publishing takes {ratio:.1f} times as long.")


def growth(path: str, folder: Path) -> None:
    """Publish the corpus, and one of ten times its entries."""
    corpus, embedder = entitag.read_corpus(path), entitag.get_embedder("local")
    vectors, texts, figures = embedder.embed(map(embedder.opening, corpus.texts)), corpus.texts, []
    for times in (1, 10):
        own = np.tile(np.arange(len(corpus)), times)
        other = np.concatenate([own[: len(corpus)], np.random.default_rng(0).permutation(own[len(corpus) :])])
        ids = [str(row) for row in range(len(own))]
        joined = (
            texts[a][: len(texts[a]) // 2] + texts[b][len(texts[b]) // 2 :]
            for a, b in zip(own, other, strict=True)
        )
        rows = zip(ids, joined, corpus.tags * times, strict=True)
        write_table(file := folder / f"{times}.jsonl", ["id", "text", "tags"], rows)
        np.savez(folder / "vectors.npz", ids=ids, vectors=(vectors[own] + vectors[other]) / 2)
        site = folder / f"site{times}"
        options = ["-o", site, "--vectors", folder / "vectors.npz"]
        seconds = measured(f"{len(ids):,} entries", "publish", file, *options)
        loaded = ["index.html", *re.findall(r'"(assets/[^"]+)"', (site / "index.html").read_text())]
        figures.append((seconds, n_bytes := sum((site / name).stat().st_size for name in loaded)))
        print(f"Its first page loads {n_bytes:,} bytes.")
    print("Times the time, and times the bytes:", np.divide(figures[1], figures[0]).round(2))


def graph(_: str, folder: Path) -> None:
    """Open and move a random graph of the study's size, in which a few entities have most of the edges."""
    random = np.random.default_rng(0)
    network = nx.barabasi_albert_graph(N_ENTITIES, N_EDGES // N_ENTITIES + 1, seed=0)
    pairs = [pair for pair in network.edges for _ in range(1 + min(random.zipf(2.5), 50))]
    entries = [
        {"text": f"Entry {at}.", "tags": [f"Entity {n}" for n in pair]} for at, pair in enumerate(pairs)
    ]
    entitag.Collection(entries, embedder="none").publish(site := folder / "a" / "b")
    with hosting(site) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for view in ("overview", "all"):
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            (tools := page.context.new_cdp_session(page)).send("Performance.enable")
            page.goto(f"{address}graph.html#show={view}", wait_until="commit")
            page.wait_for_selector("[data-drawn]")
            ready = page.evaluate("new Promise(requestAnimationFrame).then(() => performance.now())")
            metrics = {
                metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]
            }
            median, slow = np.percentile(page.evaluate(PAN), [50, 95])
            print(page.inner_text("#shown"))
            print(f"  Drawn after {ready:.0f} ms, and {metrics['ProcessTime']:.2f} s of the page's CPU.")
            print(f"  While panning, the median frame takes {median:.0f} ms, and 95% at most {slow:.0f} ms.")


if __name__ == "__main__":
    corpus_path, *chosen = sys.argv[1:]
    for name in chosen or ("cost", "growth", "graph"):
        with tempfile.TemporaryDirectory() as scratch:
            {"cost": cost, "growth": growth, "graph": graph}[name](corpus_path, Path(scratch))

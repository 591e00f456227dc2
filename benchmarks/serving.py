"""`entitag serve` beside Annif's own server, with eight clients on loopback.

Both learn from round 0 of a corpus. Annif serves an ensemble of MLLM and Omikuji, with uvicorn in one
process and in two, and its better figure counts. It also checks that Annif's `http` backend and Annif's own
description of the API hold against entitag, and that memory stays flat.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import psutil
from compare import run_peer, write_job
from page_client import serving

import entitag
from entitag.evaluation.rounds import plan_rounds
from entitag.scoring.entries import Examples
from entitag.terminal import table

N_CLIENTS, N_WARMING, N_TIMED = 8, 80, 1200
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def rate(address, texts, first, count):
    """Requests a second. No two have the same text."""

    def client(numbers):
        connection = HTTPConnection(urlsplit(address).netloc)
        for number in numbers:
            body = urlencode({"text": f"{texts[number % len(texts)]} word{number}"})
            headers = {"Content-Type": "application/x-www-form-urlencoded"}
            connection.request("POST", "/v1/projects/ensemble/suggest", body.encode(), headers)
            response = connection.getresponse()
            assert "results" in json.load(response), response.status

    start = time.perf_counter()
    with ThreadPoolExecutor(N_CLIENTS) as pool:
        list(pool.map(client, (range(first + n, first + count, N_CLIENTS) for n in range(N_CLIENTS))))
    return count / (time.perf_counter() - start)


def warm_rate(address, texts):
    rate(address, texts, 0, N_WARMING)
    return rate(address, texts, N_WARMING, N_TIMED)


@contextmanager
def annif_server(python, folder, n_workers):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        python,
        "-m",
        "uvicorn",
        "annif:create_app",
        "--factory",
        "--port",
        port,
        "--workers",
        n_workers,
    ]
    with subprocess.Popen(
        map(str, command), cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.5)
            rate(address := f"http://127.0.0.1:{port}/", ["Loading is not timed."], 0, 10 * N_WARMING)
            yield address
        finally:
            server.terminate()


def check_as_annif(python, folder, address, text):
    with (folder / "projects.cfg").open("a") as file:
        endpoint = f"{address}v1/projects/ensemble/suggest"
        file.write(f"\n[ours]\nname=ours\nlanguage=en\nvocab=tags\nbackend=http\nendpoint={endpoint}\n")
    annif = [Path(python).with_name("annif"), "suggest", "ours", "--limit", "3"]
    print(subprocess.run(annif, cwd=folder, input=text, capture_output=True, text=True, check=True).stdout)
    find = "import annif; print(annif.__path__[0])"
    spec = Path(subprocess.check_output([python, "-c", find], text=True).strip(), "openapi", "annif.yaml")
    (folder / "schemathesis.toml").write_text('[parameters]\nproject_id = "ensemble"\n')
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        spec,
        "--url",
        f"{address}v1",
        "--checks",
        CHECKS,
    ]
    done = subprocess.run([*command, "--seed", "0"], cwd=folder, capture_output=True, text=True)
    print(done.stdout[done.stdout.rfind("SUMMARY") :] if done.returncode == 0 else done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--annif", metavar="PYTHON", required=True, type=os.path.abspath)
    parser.add_argument("--requests", type=int, default=50_000, help="how many to watch the memory over")
    options = parser.parse_args()
    corpus = entitag.read_corpus(options.corpus).tagged()
    examples, rows = Examples.from_corpus(corpus)
    corpus = corpus.select(rows)
    names, first = examples.vocabulary.names, plan_rounds(corpus, examples).rounds[0]
    vocabulary = [entitag.Entity(name, uri=f"urn:tag:{number}") for number, name in enumerate(names)]
    texts, rates = corpus.select(first.test).texts, {}
    with tempfile.TemporaryDirectory() as scratch:
        write_job(folder := Path(scratch), names, corpus.texts, examples.tags, [first], "english")
        run_peer(options.annif, "run_annif.py", folder)
        for n_workers in (1, 2):
            with annif_server(options.annif, folder, n_workers) as address:
                rates[f"Annif, {n_workers} processes"] = warm_rate(address, texts)
        best = max(rates.values())
        for embedder in ("local", "none"):
            entitag.Tagger(embedder, vocabulary=vocabulary).fit(corpus.select(first.train)).save(
                folder / "ensemble.entitag"
            )
            with serving("serve", folder / "ensemble.entitag", quietly=True) as (_, address):
                rates[f"entitag, {embedder}"] = warm_rate(address, texts)
        print(
            table(
                ["Server", "Requests a second", "Against Annif"],
                [[name, f"{n:.0f}", f"{n / best:.1f}"] for name, n in rates.items()],
            )
        )
        with serving("serve", folder / "ensemble.entitag", quietly=True) as (server, address):
            for done in range(0, options.requests, step := max(1, options.requests // 5)):
                rate(address, texts, done, step)
                processes = [own := psutil.Process(server.pid), *own.children()]
                print(f"After {done + step:,}: {sum(p.memory_info().rss for p in processes) / 1e6:.0f} MB")
            check_as_annif(options.annif, folder, address, texts[0])


if __name__ == "__main__":
    main()

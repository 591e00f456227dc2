"""Against a real cluster on this machine: `dask scheduler` and two `dask worker` processes."""

import json
import os
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import dask.dataframe as dd
import pandas as pd
import pytest
from distributed import Client
from fake_providers import FakeProviders

import entitag
from entitag import distributed


@pytest.fixture(scope="module")
def provider():
    with FakeProviders() as server:
        yield server


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, provider):
    folder, processes = tmp_path_factory.mktemp("cluster"), []

    def start(*arguments):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *loopback, "--scheduler-file", "scheduler.json"]
        environment = os.environ | provider.environment
        processes.append(subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL))
        return processes[-1]

    def add_worker():
        return start("worker", "--nthreads", "1", "--no-nanny")

    try:
        start("scheduler", "--port", "0")
        workers = [add_worker(), add_worker()]
        with Client(
            scheduler_file=str(folder / "scheduler.json"), set_as_default=False, timeout=120
        ) as client:
            client.wait_for_workers(2, timeout=120)
            yield SimpleNamespace(
                address=client.scheduler.address, client=client, workers=workers, add=add_worker
            )
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def model(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model"
    entitag.Tagger("none").fit(sample).save(path)
    return path


def test_evaluate_gives_the_same_figures(cli, cluster, sample_path, tmp_path):
    def figures(*options):
        methods = ["--method", "learned", "--method", "kmeans"]
        assert (
            cli("evaluate", sample_path, *methods, "--json", tmp_path / "out.json", *options).exit_code == 0
        )
        return [result["rounds"] for result in json.loads((tmp_path / "out.json").read_text())["results"]]

    assert figures("--scheduler", cluster.address) == figures()


def test_a_data_frame_is_tagged(cluster, model, sample):
    tagger = entitag.Tagger.load(model)
    frame = dd.from_pandas(pd.DataFrame({"body": sample.texts}, index=sample.ids), npartitions=4, sort=False)
    tags = distributed.tag_frame(tagger, frame, "body").compute(scheduler=cluster.client)
    on_topic = distributed.on_topic_series(tagger, frame, "body").compute(scheduler=cluster.client)
    assert on_topic.tolist() == pytest.approx(tagger.on_topic(sample).tolist(), abs=1e-4)
    expected = [
        (entry, *tag) for entry, found in zip(sample.ids, tagger.rank(sample), strict=True) for tag in found
    ]
    assert list(zip(tags.index, tags.entity, strict=True)) == [row[:2] for row in expected]
    assert tags.probability.tolist() == pytest.approx([row[2] for row in expected], abs=1e-4)
    with pytest.raises(entitag.InputError, match="no column 'text'"):
        distributed.tag_frame(tagger, frame)


def test_keys_stay_with_the_workers(cli, cluster, provider, sample_path, tmp_path, monkeypatch):
    for name, value in provider.environment.items():
        monkeypatch.setenv(name, value)
    assert cli("fit", sample_path, "--embedder", "openai", "-o", tmp_path / "model").exit_code == 0
    assert os.environ["OPENAI_API_KEY"].encode() not in (tmp_path / "model").read_bytes()
    monkeypatch.delenv("OPENAI_API_KEY")
    (tmp_path / "new.csv").write_text("id,text\n1,Zeus sat on a cloud.\n")
    tag = [
        "tag",
        tmp_path / "model",
        tmp_path / "new.csv",
        "-o",
        tmp_path / "tags.csv",
        "--scheduler",
        cluster.address,
    ]

    assert "--embedder openai" in cli(*tag).output
    assert "Zeus sat on a cloud." not in provider.texts
    assert cli(*tag, "--embedder", "openai").exit_code == 0
    assert "Zeus sat on a cloud." in provider.texts


def test_tag_gives_the_same_file_when_a_worker_is_killed(cli, cluster, model, sample, tmp_path):
    lines = (json.dumps({"text": f"{text} {copy}"}) + "\n" for copy in range(100) for text in sample.texts)
    (corpus := tmp_path / "entries.jsonl").write_text("".join(lines))
    assert cli("tag", model, corpus, "-o", tmp_path / "alone.csv").exit_code == 0

    def both_are_busy():
        return all(any("call" in str(key) for key in keys) for keys in cluster.client.processing().values())

    command = ["tag", model, corpus, "-o", tmp_path / "spread.csv", "--scheduler", cluster.address]
    with subprocess.Popen([sys.executable, "-m", "entitag", *command]) as process:
        while process.poll() is None and not (
            both_are_busy() and any(p.stat().st_size for p in tmp_path.glob(".spr*"))
        ):
            time.sleep(0.02)
        assert process.poll() is None
        cluster.workers.pop().kill()
    cluster.workers.append(cluster.add())
    assert process.returncode == 0
    assert (tmp_path / "spread.csv").read_bytes() == (tmp_path / "alone.csv").read_bytes()


def test_each_worker_gets_the_work_once_and_forgets_it(cluster):
    class Work:
        def __call__(self, _):
            time.sleep(0.3)
            return os.getpid(), id(self)

    with distributed.cluster_map(cluster.address) as spread:
        seen = set(spread(Work(), range(24)))
    assert len(seen) == len({pid for pid, _ in seen})
    plugins = cluster.client.run(lambda dask_worker: list(dask_worker.plugins))
    assert not [name for names in plugins.values() for name in names if name.startswith("entitag")]


def test_a_restart_is_a_clear_error(cluster):
    def work_through_a_restart():
        with distributed.cluster_map(cluster.address) as spread:
            results = spread(time.sleep, [0.5] * 20)
            next(results)
            cluster.client.restart(wait_for_workers=False)
            list(results)

    with pytest.raises(entitag.InputError, match="was restarted"):
        work_through_a_restart()


def test_no_scheduler(cli, model, sample_path, tmp_path, monkeypatch):
    monkeypatch.setattr(distributed, "CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        result = cli("tag", model, sample_path, "-o", tmp_path / "tags.csv", "--scheduler", address)
    assert f"No Dask scheduler answers at {address}" in result.output

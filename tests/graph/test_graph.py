import copy
import csv
import json
import math
import pickle
from collections import defaultdict
from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from evaluation_support import field_notes
from hypothesis import given, settings, strategies as st
from review_support import append_to_log
from scipy.spatial.distance import pdist

from entitag import Corpus, Entity, InputError, Suggestion, Vocabulary, graph as graphs
from entitag.corpus.tables import write_table
from entitag.graph.explorer import Explorer
from entitag.review.decisions import Decision, EdgeSubject
from entitag.review.log import log_path

names = st.lists(st.sampled_from("abcde"), max_size=3, unique=True)


def corpus_of(tags, **columns):
    ids = [f"{row:03}" for row in range(len(tags))]
    return Corpus(ids, [f"text {id}" for id in ids], list(tags), **columns)


def entries_by_pair(ids, tags):
    found = defaultdict(list)
    for id, entry in zip(ids, tags, strict=True):
        for pair in combinations(sorted(set(entry)), 2):
            found[pair].append(id)
    return found


@given(st.lists(st.tuples(names, names), min_size=1, max_size=15), st.integers(1, 3))
def test_edges_list_their_entries_and_say_if_they_are_novel(rows, min_weight):
    tags, suggested = zip(*rows, strict=True)
    corpus = corpus_of(tags)
    curated, both = entries_by_pair(corpus.ids, tags), entries_by_pair(corpus.ids, [a + b for a, b in rows])
    graph = graphs.build_graph(corpus, suggested, min_weight=min_weight)
    assert {tuple(sorted(pair)): data for *pair, data in graph.edges(data=True)} == {
        pair: {
            "kind": "curated" if len(curated[pair]) >= min_weight else "novel",
            "weight": len(ids),
            "curated_weight": len(curated[pair]),
            "entries": ids,
        }
        for pair, ids in both.items()
        if len(ids) >= min_weight
    }


def test_rejected_doubtful_and_excluded_tags_add_nothing():
    corpus = corpus_of([["otter", "fox"]] * 2, rejected=[["lynx"]] * 2)
    suggested = [
        [Suggestion("lynx", 0.9), Suggestion("wren", 0.1, kind="doubtful"), Suggestion("heron", 0.7)]
    ] * 2
    vocabulary = Vocabulary([Entity("otter", type="mammal", uri="urn:otter"), "unused"], excluded=["fox"])
    assert dict(graphs.build_graph(corpus, suggested, vocabulary=vocabulary).nodes(data=True)) == {
        "otter": {"curated": 2, "suggested": 0, "type": "mammal", "uri": "urn:otter"},
        "heron": {"curated": 0, "suggested": 2},
    }
    with pytest.raises(InputError, match="each of the 2 entries"):
        graphs.build_graph(corpus, ["otter", "heron"])


def test_names_stay_text_in_graphml_and_csv(tmp_path):
    graph = graphs.build_graph(corpus_of([["<script>&", "=1+1", "bell\a"]] * 2))
    graphs.write_graph(graph, tmp_path / "graph.graphml")
    graphs.write_graph(graph, tmp_path / "graph.csv")
    read = nx.read_graphml(tmp_path / "graph.graphml")
    assert set(read) == {"<script>&", "=1+1", r"bell\u0007"}
    assert json.loads(read.edges["<script>&", "=1+1"]["entries"]) == ["000", "001"]
    with (tmp_path / "graph.csv").open(encoding="utf-8-sig", newline="") as file:
        first = next(csv.DictReader(file))
    assert (first["source"], first["target"], first["kind"]) == ("<script>&", "'=1+1", "curated")
    assert [id.strip() for id in first["entries"].split(";")] == ["000", "001"]


def test_the_sample_is_seeded_holds_only_novel_edges_and_survives_a_file(tmp_path):
    corpus = corpus_of([["a", "b"]] * 2)
    graph = graphs.build_graph(corpus, [list("cdefgh")] * 2)
    sample = graphs.sample_novel_edges(graph, 10)
    everything = graphs.sample_novel_edges(graph, 100)
    assert (len(everything.edges), sample.population) == (27, 27)
    assert ("a", "b") not in everything.edges
    assert everything.edges[:10] == sample.edges != graphs.sample_novel_edges(graph, 10, random_state=1).edges
    graphs.write_sample(sample, graph, corpus, tmp_path / "edges.jsonl")
    assert graphs.read_sample(tmp_path / "edges.jsonl") == sample


@pytest.mark.parametrize("n_right", [0, 12, 100, 190])
def test_the_interval_covers_the_true_precision(n_right):
    edges = [(str(number), "x") for number in range(200)]
    verdicts = {edge: number < n_right for number, edge in enumerate(edges)}
    random = np.random.default_rng(0)
    samples = [graphs.EdgeSample([edges[n] for n in random.permutation(200)[:40]], 200) for _ in range(60)]
    estimates = [graphs.estimate_precision(sample, verdicts) for sample in samples]
    assert np.mean([estimate.low <= n_right / 200 <= estimate.high for estimate in estimates]) >= 0.9
    assert max(estimate.high - estimate.low for estimate in estimates) < 0.3
    assert graphs.estimate_precision(graphs.EdgeSample(edges, 200), verdicts)[:3] == (n_right / 200,) * 3


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table("notes.csv", ["id", "text", "tags"], [[id, f"text {id}", ["otter", "heron"]] for id in "ab"])
    write_table("new.csv", ["id", "entity", "probability"], [[id, "lynx", 0.9] for id in "ab"])
    return tmp_path


def test_the_command_goes_from_suggestions_to_an_estimate(cli, files):
    command = "graph notes.csv --suggestions new.csv -o g.graphml -o g.csv --sample edges.jsonl"
    run = cli(*command.split())
    assert "3 entities, 1 curated edges and 2 novel ones" in run.stderr
    assert nx.read_graphml("g.graphml").edges["otter", "lynx"]["kind"] == "novel"
    assert (
        "has been accepted or rejected yet" in cli("graph", "notes.csv", "--estimate", "edges.jsonl").stderr
    )

    verdicts = [(EdgeSubject("lynx", "otter"), "accept"), (EdgeSubject("heron", "lynx"), "reject")]
    append_to_log(log_path("notes.csv"), [Decision(edge, verdict, "page") for edge, verdict in verdicts])
    assert "About 50% of the 2 novel edges" in cli("graph", "notes.csv", "--estimate", "edges.jsonl").stdout


def test_without_a_file_the_command_makes_its_own_suggestions(cli, files):
    corpus = field_notes()
    rows = [
        *zip(corpus.texts, corpus.tags, strict=True),
        *[(f"a wren and a stoat {n}", []) for n in range(9)],
    ]
    write_table("notes.csv", ["text", "tags"], rows)
    cli("graph", "notes.csv", "--embedder", "none", "-o", "all.graphml")
    cli("graph", "notes.csv", "--curated-only", "-o", "curated.graphml")
    both, curated = (
        nx.read_graphml(name).edges["wren", "stoat"] for name in ("all.graphml", "curated.graphml")
    )
    assert both["weight"] > both["curated_weight"] == curated["weight"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "Give -o"),
        ("-o graph.png", "end it in .graphml"),
        ("-o notes.csv", "already uses that file"),
        ("--suggestions new.csv -o new.csv", "already uses that file"),
        ("--suggestions new.csv --curated-only -o g.csv", "one source of suggestions"),
        ("--sample edges.csv", "must end in .jsonl"),
        ("--estimate notes.csv", "notes.csv"),
    ],
)
def test_bad_options_get_a_message(cli, files, options, message):
    run = cli("graph", "notes.csv", *options.split())
    assert run.exit_code != 0
    assert message in run.stderr


def test_a_filtered_frame_of_suggestions_makes_a_graph():
    corpus = corpus_of([["otter"]] * 3, rejected=[[], [], ["heron"]])
    rows = [
        (id, *rest) for id in corpus.ids for rest in [("heron", 0.9, "missing"), ("lynx", 0.2, "missing")]
    ]
    frame = pd.DataFrame([*rows, ("000", "wren", 0.9, "doubtful")], columns=["id", "entity", "p", "kind"])
    graph = graphs.build_graph(corpus, frame[frame.p > 0.5])
    assert list(graph.edges(data="entries")) == [("heron", "otter", ["000", "001"])]
    assert list(graphs.build_graph(corpus, frame[frame.p > 1])) == ["otter"]
    with pytest.raises(InputError, match="row 1: no entry has the id 'x'"):
        graphs.build_graph(corpus, frame.assign(id="x"))
    with pytest.raises(InputError, match="'id' and 'entity'"):
        graphs.build_graph(corpus, frame[["id", "p"]])


@pytest.mark.parametrize(
    "derive", [lambda g: g, nx.Graph.copy, copy.deepcopy, lambda g: g.subgraph(["otter", "heron"])]
)
def test_the_writers_of_networkx_accept_the_graph(derive, tmp_path):
    graph = derive(graphs.build_graph(corpus_of([["otter", "heron", "lynx"]] * 2)))
    for write, read in [
        (nx.write_graphml, nx.read_graphml),
        (nx.write_graphml_xml, nx.read_graphml),
        (nx.write_gexf, nx.read_gexf),
        (partial(graphs.write_graph, force=True), nx.read_gexf),
    ]:
        write(graph, tmp_path / "graph.gexf")
        assert json.loads(read(tmp_path / "graph.gexf").edges["otter", "heron"]["entries"]) == ["000", "001"]
    assert graph.edges["otter", "heron"]["entries"] == ["000", "001"]
    assert b"text 000" not in pickle.dumps(graph.copy())


@given(st.integers(0, 90), st.floats(0, 0.3), st.integers(0, 9))
@settings(max_examples=12)
def test_every_node_gets_a_place_of_its_own(n_nodes, density, seed):
    places = Explorer(nx.gnp_random_graph(n_nodes, density, seed)).places
    assert places.shape == (n_nodes, 2)
    assert np.abs(places).max(initial=0) < 1.1
    assert pdist(places).min(initial=1) > 0.01


def test_linked_nodes_lie_near_each_other():
    explorer = Explorer(nx.connected_caveman_graph(10, 3))
    lengths = [math.dist(explorer.places[a], explorer.places[b]) for a, b, _ in explorer.edges]
    assert np.mean(lengths) < pdist(explorer.places).mean() / 2

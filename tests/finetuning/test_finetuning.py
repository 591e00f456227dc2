"""Fine-tuning the real MiniLM on a few dozen entries."""

import json
import sys
from dataclasses import replace

import numpy as np
import pytest
from evaluation_support import field_notes

import entitag
from entitag.embedding.local import torch_models
from entitag.finetuning import training
from entitag.finetuning.loss import ContrastiveLoss
from entitag.finetuning.whitening import whitening_matrix
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import tag_matrix

Dense = pytest.importorskip("sentence_transformers.base.modules").Dense
Identity = pytest.importorskip("torch.nn").Identity

BASE = "sentence-transformers"


def write_csv(path, corpus):
    rows = zip(corpus.ids, corpus.texts, corpus.tags, strict=True)
    path.write_text("id,text,tags\n" + "".join(f"{id},{text},{';'.join(tags)}\n" for id, text, tags in rows))
    return path


@pytest.fixture(scope="module")
def coded():
    """Tags that the base model cannot guess from the texts."""
    code = {"otter": "alpha", "heron": "bravo", "lynx": "delta"}
    places = ["weir", "ford", "marsh", "wood", "hill", "lane", "pond", "field"]
    animals = list(code) * 16
    texts = [f"{row} {animal} tracks by the {places[row % 8]}" for row, animal in enumerate(animals)]
    return entitag.Corpus([f"c{row}" for row in range(48)], texts, [[code[animal]] for animal in animals])


@pytest.fixture(scope="module")
def tuning(coded, tmp_path_factory):
    return entitag.finetune(coded, tmp_path_factory.mktemp("empty"), epochs=6)


@pytest.fixture
def trained_texts(monkeypatch):
    """The texts of each training run."""
    runs = []

    def recording(model, examples):
        runs.append(set(examples.entries.texts))
        return ContrastiveLoss(model, examples)

    monkeypatch.setattr(training, "ContrastiveLoss", recording)
    return runs


def test_tuning_learns_the_tags_and_stops_early(tuning):
    assert tuning.before < 0.8 < 0.9 < tuning.after
    assert min(tuning.epochs) < 5


@pytest.mark.parametrize("provider", ["", "sentence-transformers:", "local:"])
def test_the_folder_is_an_embedder_with_cache_keys_of_its_own(tuning, provider):
    texts = [f"an otter, for {provider}", "alpha", "bravo"]
    base, tuned = entitag.get_embedder(BASE), entitag.get_embedder(f"{provider}{tuning.folder}")
    untuned = base.embed(texts)
    assert texts[0] in tuned.uncached(texts)
    otter, alpha, bravo = tuned.embed(texts)
    assert otter @ alpha > max(otter @ bravo, untuned[0] @ untuned[1])


def test_the_last_layer_damps_what_varies_within_an_entity_and_little_on_few_entries():
    random = np.random.default_rng(0)
    kinds = np.arange(400) % 2
    vectors = random.normal(0, 0.01, (400, 40))
    vectors[:, 0] += kinds
    vectors[:, 1] += random.normal(size=400)
    tags = tag_matrix([[str(kind)] for kind in kinds], ["0", "1"])
    kept, damped = np.diag(whitening_matrix(vectors, tags))[:2]
    assert damped < 0.2 < 0.99 < kept
    assert whitening_matrix(vectors[:6], tags[:6])[1, 1] > 0.85


def test_the_local_embedder_runs_the_last_layer_too(sample, tmp_path):
    model, texts = (
        torch_models.load("SentenceTransformer", entitag.get_embedder(BASE).source),
        sample.texts[:3],
    )
    model.append(Dense(384, 384, False, Identity())).save(str(tmp_path), create_model_card=False)
    on_onnx, on_torch = (entitag.get_embedder(f"{kind}:{tmp_path}").embed(texts) for kind in ("local", BASE))
    assert (on_onnx * on_torch).sum(axis=1).min() > 0.95


def test_the_folder_holds_no_text_and_no_pickle(tuning):
    files = [path for path in tuning.folder.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} <= {".json", ".txt", ".safetensors", ".npz"}
    assert not any(b"tracks by the" in path.read_bytes() for path in files)


@pytest.mark.parametrize("provider", ["", "local:"])
def test_entries_that_it_was_tuned_on_get_their_held_out_vectors(tuning, coded, provider):
    embedder, texts = entitag.get_embedder(f"{provider}{tuning.folder}"), [coded.texts[0], "a new entry"]
    seen, new = (embedder.embed_entries(None, texts) * embedder.embed(texts)).sum(axis=1)
    assert 0.7 < seen < 0.999
    assert new == pytest.approx(1, abs=1e-5)


def test_a_tagger_on_the_folder_saves_and_loads(tuning, coded, tmp_path):
    entitag.Tagger(str(tuning.folder), "kmeans").fit(coded).save(tmp_path / "model")
    ranked = entitag.Tagger.load(tmp_path / "model").rank(["heron tracks by the gate"], threshold=0)
    assert ranked[0][0][0] == "bravo"


@pytest.mark.parametrize("measure", [entitag.evaluate, entitag.sweep_centroids])
def test_entries_that_it_was_tuned_on_cannot_measure_it(tuning, coded, measure):
    others = field_notes(30)
    with_a_copy = replace(others, texts=[f" {coded.texts[0].upper()}", *others.texts[1:]])
    with pytest.raises(entitag.InputError, match="was fine-tuned on"):
        measure(with_a_copy, str(tuning.folder))
    assert "F1" in str(measure(others, str(tuning.folder))).upper()


def test_evaluate_tunes_on_the_training_folds_alone_and_only_once(coded, trained_texts):
    corpus = replace(coded, folds=[row // 12 for row in range(48)])
    changed = replace(corpus, tags=[["delta"]] * 12 + corpus.tags[12:])
    first, second = (
        entitag.evaluate(each, entitag.FineTuned(epochs=1), ["kmeans", "kde"], rounds=[0])["kmeans"]
        for each in (corpus, changed)
    )
    assert len(trained_texts) == training.RUNS
    assert set.union(*trained_texts) == set(corpus.texts[24:])
    assert not set.intersection(*trained_texts)
    np.testing.assert_array_equal(first.scores.toarray(), second.scores.toarray())
    assert first.embedder.startswith("finetuned:")


def test_entries_that_share_a_tag_do_not_push_each_other_away():
    """The loss of a batch is the mean of its entries' own losses, so no entry is another's negative."""
    corpus = entitag.Corpus(
        list("abc"), ["an otter", "otter cubs", "a heron"], [["otter"], ["otter"], ["heron"]]
    )
    loss = ContrastiveLoss(entitag.get_embedder(BASE).encoder, Examples.from_corpus(corpus)[0])
    alone = [loss(np.array([row])).item() for row in (0, 1)]
    assert loss(np.array([0, 1])).item() == pytest.approx(np.mean(alone), abs=0.02)


def test_a_tag_that_review_left_open_is_no_negative():
    texts, tags = ["a heron", "a heron too"], [["otter"], ["heron"]]
    model, losses = entitag.get_embedder(BASE).encoder, []
    for rejected in ([], ["heron"]):
        corpus = entitag.Corpus(["a", "b"], texts, tags, accepted=[["otter"], []], rejected=[rejected, []])
        losses.append(ContrastiveLoss(model, Examples.from_corpus(corpus)[0])(np.array([0])).item())
    assert losses[0] < losses[1] - 1


def test_an_interrupted_run_leaves_nothing(coded, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(training, "write_held_out", interrupt)  # the weights are on disk by then
    with pytest.raises(KeyboardInterrupt):
        entitag.finetune(coded.select(range(6)), tmp_path / "model", epochs=1)
    assert not list(tmp_path.iterdir())


def test_the_commands(cli, tmp_path):
    corpus, folder = write_csv(tmp_path / "notes.csv", field_notes(24)), tmp_path / "tuned"
    assert "map_entry went from" in cli("finetune", corpus, "-o", folder, "--epochs", 1).output
    assert cli("fit", corpus, "--embedder", folder, "-o", tmp_path / "model").exit_code == 0
    assert "fine-tuned on 24 of these" in cli("evaluate", corpus, "--embedder", folder).output
    assert "fine-tuned already" in cli("finetune", corpus, "-o", tmp_path / "again", "--base", folder).output
    for taken in (folder, corpus):
        assert "already exists" in cli("finetune", corpus, "-o", taken).output

    outputs = ["--json", tmp_path / "out.json", "--report", tmp_path / "out.html"]
    cli("evaluate", corpus, "--method", "kmeans", "--finetune", "--round", 0, *outputs)
    results = json.loads((tmp_path / "out.json").read_text())["results"]
    assert [result["embedder"].split(":")[0] for result in results] == ["local", "finetuned"]


def test_too_few_entries_are_refused(coded, tmp_path):
    with pytest.raises(entitag.InputError, match="at least 3"):
        entitag.finetune(coded.select([0, 1]), tmp_path / "model")


def test_a_missing_extra_names_the_install_command(coded, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(entitag.MissingExtraError, match=rf"pip install .*{torch_models.EXTRA}"):
        entitag.finetune(coded, tmp_path / "model")

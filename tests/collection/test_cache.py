"""A cached model gives what a fresh one gives, and is never used once anything it depends on has changed."""

import json
import logging
import os
import shutil
import stat
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import numpy as np
import pytest
from fake_providers import FakeJudges, FakeProviders
from letters import Letters
from own_methods import Damped, NearestEntry

import entitag
from entitag.embedding.cache import VectorCache, without_cache
from entitag.methods.registry import installed_methods
from entitag.review.taught import document_decisions
from entitag.review_page.fitting import would_wait_for_vectors
from entitag.review_page.session import Session
from entitag.storage import cache_keys
from entitag.storage.result_cache import LIMIT_VARIABLE, MODELS, VOCABULARIES, ResultCache, Slot
from entitag.tagging.checks import CheckedSuggestions
from entitag.tagging.pipeline import Trainer


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache that takes even the small sample."""
    monkeypatch.setenv("ENTITAG_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr("entitag.tagging.fit_cache.FEWEST_ENTRIES", 0)
    monkeypatch.setattr("entitag.collection.cached_vocabulary.LEAST_BYTES", 0)
    return tmp_path / "cache"


@pytest.fixture
def fits(monkeypatch):
    """A list that grows by one with each real fit."""
    done, fit = [], Trainer.fit

    def counted(trainer, examples, **options):
        done.append(len(examples))
        return fit(trainer, examples, **options)

    monkeypatch.setattr(Trainer, "fit", counted)
    return done


@pytest.fixture
def names(sample_path, tmp_path):
    return shutil.copy(sample_path.with_name("myths-vocabulary.csv"), tmp_path / "names.csv")


@pytest.fixture
def provider(monkeypatch):
    with FakeProviders() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


def quick(corpus, **options):
    return entitag.Collection(corpus, **{"embedder": "none", "method": "keyword"} | options)


def in_full(table):
    """All that a table of suggestions says, with the details that its `==` passes over."""
    return [(found.on_topic, found.text, found.tags, [vars(s) for s in found]) for found in table]


def random_vectors(sample, seed=0):
    return entitag.PrecomputedVectors(sample.ids, np.random.default_rng(seed).normal(size=(len(sample), 8)))


def files(cache, kind=MODELS):
    return sorted(path for path in cache.glob(f"{kind}/*/*") if path.name != "title")


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("learned", {"embedder": "none"}),
        ("learned", {"per_entity_thresholds": True}),
        ("hybrid", {"target_precision": 0.8}),
    ],
)
def test_each_later_call_gives_what_a_fresh_fit_gives(myths, names, sample, fits, method, options):
    def collection():
        given = {"embedder": random_vectors(sample)} | options
        return entitag.Collection(myths, vocabulary=names, method=method, **given)

    collection().reject("002", "Perseus")
    calls = [{}, {}, {"threshold": 0.3, "limit": 1, "doubtful": True}, {"threshold": 0.001}]
    cached = [in_full(collection().suggest(**call)) for call in calls]
    tagger = collection().fit()
    assert len(fits) == 1
    assert cached[0] == cached[1]
    with without_cache():
        assert cached[1:] == [in_full(collection().suggest(**call)) for call in calls[1:]]
        fresh = collection().fit()
    assert len(fits) == 5
    assert np.array_equal(tagger.predict_proba(sample), fresh.predict_proba(sample))
    assert (tagger.threshold_, str(tagger.outlook_)) == (fresh.threshold_, str(fresh.outlook_))


def test_the_commands_share_one_fit_and_write_the_same_files(cli, myths, names, fits, tmp_path, monkeypatch):
    commands = {
        "model.entitag": ["fit"],
        "suggestions.csv": ["suggest", "--doubtful"],
        "edges.csv": ["graph"],
        "export.csv": ["export", "--accept-above", "0.6"],
    }

    def run_all():
        given = [myths, "--vocabulary", names, "--embedder", "none"]
        done = {name: cli(*command, *given, "-o", tmp_path / name) for name, command in commands.items()}
        assert [result.exit_code for result in done.values()] == [0] * len(commands)
        return {name: (result.output, (tmp_path / name).read_bytes()) for name, result in done.items()}

    first, second = run_all(), run_all()
    assert len(fits) == 1
    monkeypatch.setenv(LIMIT_VARIABLE, "0")
    fresh = run_all()
    for name in commands:
        assert (name, first[name] == fresh[name], second[name] == fresh[name]) == (name, True, True)
    assert len(fits) == 1 + len(commands)


def test_warnings_and_notes_are_given_again(tmp_path, fits, caplog):
    rows = [{"id": n, "text": f"The tale of hero{n % 3} at sea", "tags": f"hero{n % 3}"} for n in range(60)]
    rows[0]["tags"] = ";".join(f"tag{n}" for n in range(40))
    (path := tmp_path / "crowded.json").write_text(json.dumps(rows))
    caplog.set_level(logging.INFO, "entitag")

    def said():
        caplog.clear()
        with pytest.warns(UserWarning, match="far more tags") as caught:
            quick(path).suggest()
        return [str(warning.message) for warning in caught], caplog.messages

    assert said() == said()
    assert len(fits) == 1


def teach(collection):
    document = {"text": "The owl of Athena", "subjects": [{"uri": "urn:entitag:Athena"}]}
    collection.source.log.append(document_decisions([document], collection.vocabulary))


def answer_a_spot_check(collection):
    [suggestion] = collection.spot_check(1)[0]
    collection.reject(suggestion.id, suggestion.entity)


@pytest.mark.parametrize(
    "decide",
    [
        lambda collection: collection.accept("002", "Perseus"),
        lambda collection: collection.reject("002", "Perseus"),
        lambda collection: collection.confirm("002", []),
        lambda collection: collection.accept_above(0.5),
        lambda collection: collection.add_entity("Danae"),
        lambda collection: collection.rename_entity("Perseus", "Perseus of Argos"),
        lambda collection: collection.merge_entities("Hera", "Zeus"),
        lambda collection: collection.exclude_entity("Zeus"),
        teach,
        answer_a_spot_check,
    ],
)
def test_a_decision_makes_the_model_stale(myths, names, fits, cache, decide):
    quick(myths, vocabulary=names).suggest()
    n_files = len(files(cache))
    decide(quick(myths, vocabulary=names))
    assert len(fits) == 1
    quick(myths, vocabulary=names).suggest()
    assert len(fits) == 2
    assert len(files(cache)) == n_files  # the refit has replaced the fit


@pytest.mark.parametrize("column", ["id", "text", "tags", "group", "author", "language"])
def test_an_edited_entry_makes_the_model_stale(myths, table, fits, column):
    corpus = table(myths)
    corpus.write([row | {"group": "a", "author": "Ovid", "language": "en"} for row in corpus.read()])
    options = {"context_columns": ["author"], "group_column": "group"}
    quick(myths, **options).suggest()
    corpus.write(corpus.read())  # saved again, and unchanged
    quick(myths, **options).suggest()
    assert len(fits) == 1
    corpus.edit(0, **{column: "Hera"})
    quick(myths, **options).suggest()
    assert len(fits) == 2


@pytest.mark.parametrize("column", ["name", "aliases", "description", "type", "notation", "broader"])
def test_an_edited_vocabulary_is_parsed_and_fitted_again(myths, names, table, fits, column):
    vocabulary = table(names)
    vocabulary.write([row | {"notation": "", "broader": ""} for row in vocabulary.read()])
    quick(myths, vocabulary=names).suggest()
    before = names.stat()
    vocabulary.edit(0, **{column: "Kronos"})
    os.utime(names, ns=(before.st_atime_ns, before.st_mtime_ns))
    collection = quick(myths, vocabulary=names)
    collection.suggest()
    assert len(fits) == 2
    assert collection.journal.listed.entities == entitag.read_vocabulary(names).entities


@pytest.mark.parametrize(
    "other",
    [
        {"random_state": 1},
        {"language": "german"},
        {"per_entity_thresholds": True},
        {"target_precision": 0.7},
        {"exclude": "Zeus"},
        {"method": "kmeans"},
        {"method": entitag.KMeansRepresentation(n_centroids=2)},
    ],
    ids=str,
)
def test_other_settings_get_another_model(myths, sample, fits, other):
    usual = {"method": entitag.KMeansRepresentation(n_centroids=1), "embedder": random_vectors(sample)}
    for options in (usual, usual | other, usual | other):
        quick(myths, **options).suggest()
    assert len(fits) == 2


def test_other_answers_to_spot_checks_get_another_model(sample, fits):
    for is_right in (True, False, False):
        checks = CheckedSuggestions(np.array([0.5]), np.array([is_right]), np.array([100]))
        entitag.Tagger("none", "keyword").fit(sample, checks=checks, cache_as="myths")
    assert len(fits) == 2


def test_other_precomputed_vectors_of_the_same_name_get_another_model(myths, sample, fits):
    for seed in (0, 0, 1):
        quick(myths, method="kmeans", embedder=random_vectors(sample, seed)).suggest()
    assert len(fits) == 2


def test_a_hosted_model_is_stale_with_other_options_or_cleared_vectors(cli, myths, fits, provider, cache):
    def fit(embedder="openai"):
        quick(myths, method="kmeans", embedder=embedder).suggest()
        return len(fits)

    assert (fit(), fit(), fit("openai:text-embedding-3-large")) == (1, 1, 2)
    cli("cache", "--clear", "openai", "--yes")
    assert (fit(), fit()) == (3, 3)
    key = provider.environment["OPENAI_API_KEY"].encode()
    assert not any(key in path.read_bytes() for path in cache.glob("models/*/*"))


@pytest.mark.parametrize("changed", ["entitag/words.py", "libraries/numpy-9.dist-info"])
def test_other_code_makes_the_model_stale(myths, fits, tmp_path, monkeypatch, changed):
    def start_program():
        monkeypatch.setattr(cache_keys, "_CODE_AT_IMPORT", cache_keys._installed_code())

    def fit():
        quick(myths).suggest()
        return len(fits)

    for folder in ("entitag", "libraries"):
        (tmp_path / folder).mkdir()
    (tmp_path / "entitag" / "words.py").write_text("old")
    monkeypatch.setattr(cache_keys, "PACKAGE", tmp_path / "entitag")
    monkeypatch.setattr(cache_keys, "LIBRARY_FOLDERS", [tmp_path / "libraries"])
    start_program()
    assert (fit(), fit()) == (1, 1)
    (tmp_path / changed).write_text("new")
    assert (fit(), fit()) == (2, 3)  # this program may still be running the old code
    start_program()
    assert (fit(), fit()) == (4, 4)


@pytest.mark.parametrize(
    "options",
    [
        {"method": Damped()},
        {"method": entitag.Hybrid(Damped()), "embedder": "openai"},
        {"method": "kmeans", "embedder": Letters()},
        {"random_state": None},
        {"random_state": np.random.RandomState(0)},
    ],
    ids=["own method", "own inner method", "own embedder", "no seed", "generator"],
)
def test_what_cannot_be_keyed_is_not_cached(myths, cache, provider, options):
    assert any(quick(myths, **options).suggest())
    assert not files(cache)


def test_a_method_that_is_registered_by_name_is_not_cached_inside_a_built_in_one(myths, sample, cache):
    try:
        entitag.register(NearestEntry)
        assert any(
            quick(myths, method=entitag.Hybrid("nearestentry"), embedder=random_vectors(sample)).suggest()
        )
    finally:
        installed_methods.cache_clear()
    assert not files(cache)


def test_a_fit_with_a_judge_is_not_cached(myths, cache, monkeypatch):
    with FakeJudges() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        assert any(quick(myths, judge="openai:chat", judge_limit=5).suggest())
    assert not files(cache)


def test_evaluation_small_collections_and_plain_taggers_are_not_cached(myths, sample, cache, monkeypatch):
    quick(myths).evaluate(rounds=[0])
    entitag.Tagger("none", "keyword").fit_suggest(sample)
    monkeypatch.setattr("entitag.tagging.fit_cache.FEWEST_ENTRIES", len(sample) + 1)
    quick(myths).suggest()
    assert not files(cache)


def test_changing_a_result_does_not_change_the_cache(myths):
    first = quick(myths).suggest()
    expected = in_full(first)
    for found in first:
        found.clear()
    assert in_full(quick(myths).suggest()) == expected


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:200] + bytes([data[200] ^ 1]) + data[201:],
    ],
    ids=["empty", "half", "one bit"],
)
def test_a_damaged_file_is_computed_again(myths, names, cache, fits, damage):
    expected = in_full(quick(myths, vocabulary=names).suggest())
    for path in [*files(cache), *files(cache, VOCABULARIES)]:
        path.write_bytes(damage(path.read_bytes()))
    for _ in range(2):
        assert in_full(quick(myths, vocabulary=names).suggest()) == expected
    assert len(fits) == 2


def test_a_damaged_array_counts_as_missing(cache):
    results, array = ResultCache.of(MODELS, "title", None, []), np.arange(100_000)
    results.write("array", array)
    assert np.array_equal(results.read("array"), array)
    [path] = files(cache)
    path.write_bytes(path.read_bytes().replace(array[500:502].tobytes(), bytes(16)))
    assert results.read("array") is None


def test_a_cache_that_cannot_be_written_fails_no_command(cli, myths, names, cache, tmp_path):
    cache.write_text("This file is in the way of the folder.")
    options = ["--vocabulary", names, "--embedder", "none", "--method", "keyword"]
    assert cli("suggest", myths, *options, "-o", tmp_path / "out.csv").exit_code == 0


def test_nothing_is_written_to_a_nearly_full_disk(myths, cache, monkeypatch):
    usage = shutil.disk_usage(myths)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=1000))
    assert any(quick(myths).suggest())
    assert not files(cache)


def test_threads_that_replace_and_clear_each_others_results_read_only_their_own():
    def use(number):
        results = ResultCache.of(MODELS, "title", None, [number % 2])
        results.write("array", np.full(10_000, number % 2))
        found = results.read("array")
        for slot in Slot.all(MODELS) if number % 5 == 0 else ():
            with suppress(OSError):  # the folder may be filling again
                slot.clear()
        return found is None or (found == number % 2).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(use, range(20)))


def test_the_least_recently_used_results_make_room_and_vectors_stay(cache, monkeypatch):
    monkeypatch.setenv(LIMIT_VARIABLE, "1")
    Letters().embed(["paid for"])
    slots = {title: ResultCache.of(MODELS, title, None, []) for title in "abcd"}
    for time, title in enumerate("ab"):
        slots[title].write("array", np.zeros(400_000, np.uint8))
        os.utime(slots[title].folder, (time, time))
    slots["a"].read("array")
    slots["c"].write("array", np.zeros(400_000, np.uint8))
    slots["d"].write("array", np.zeros(1_100_000, np.uint8))  # too large by itself
    assert [title for title in slots if slots[title].read("array") is not None] == ["a", "c"]
    assert sorted(slot.title for slot in Slot.all(MODELS)) == ["a", "c"]
    assert [vectors.summary().n_vectors for vectors in VectorCache.all()] == [1]


def test_a_limit_that_is_no_number_is_refused(myths, monkeypatch):
    monkeypatch.setenv(LIMIT_VARIABLE, "2 GB")
    with pytest.raises(entitag.InputError, match=f"{LIMIT_VARIABLE} must be a whole number of megabytes"):
        quick(myths).suggest()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions")
def test_only_the_user_can_open_the_cached_models(myths, names, cache):
    quick(myths, vocabulary=names).suggest()
    assert {stat.S_IMODE((cache / kind).stat().st_mode) for kind in (MODELS, VOCABULARIES)} == {0o700}


SKOS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<http://example.org/none> a skos:Concept .
""" + "".join(
    f'<http://example.org/{n}> a skos:Concept; skos:prefLabel "god {n}"@en, "Gott {n}"@de; '
    f'skos:altLabel "deity {n}"@en; skos:broader <http://example.org/{n // 2}> .\n'
    for n in range(1, 150)
)


@pytest.mark.filterwarnings("ignore:The vocabulary matches none")
def test_a_cached_vocabulary_is_whole_and_gives_its_warnings_again(myths, tmp_path, caplog):
    (path := tmp_path / "gods.ttl").write_text(SKOS)
    caplog.set_level(logging.DEBUG, "entitag.storage")

    def details(vocabulary):
        return [vars(entity) for entity in (*vocabulary, *vocabulary.inactive)], vocabulary.excluded

    for language, excluded, n_read in [("en", [], 0), ("en", [], 1), ("de", [], 1), ("en", ["god 2"], 1)]:
        with pytest.warns(UserWarning, match="without a label were skipped"):
            found = quick(myths, vocabulary=path, language=language, exclude=excluded).journal.listed
        with warnings.catch_warnings(action="ignore"):
            assert details(found) == details(entitag.read_vocabulary(path, language, excluded=excluded))
        assert caplog.text.count("Read from the cache") == n_read


def test_the_command_lists_and_clears_each_kind_apart(cli, myths, names, cache):
    quick(myths, vocabulary=names).suggest()
    Letters().embed(["paid for"])
    (cache / "served").mkdir()
    (cache / "served" / "a-copy").write_bytes(b"model")
    shown = {"models": f"{myths} (keyword, words alone)", "vocabularies": str(names), "served": "a-copy"}
    for kind, row in shown.items():
        assert row in cli("cache").stdout
        assert cli("cache", "--clear", kind).exit_code == 0
        assert row not in cli("cache").stdout
    assert Letters().name in cli("cache").stdout
    quick(myths).suggest()
    cli("cache", "--clear-all", "--yes")
    assert "empty" in cli("cache").stderr


def test_a_reopened_page_starts_on_the_full_cached_model(sample, provider, cache, table, tmp_path):
    # The page fits in another process, where a corpus must really be large enough to be cached.
    rows = [
        {"id": f"{copy}-{entry}", "text": f"{text} {copy}", "tags": ";".join(tags) if not copy else ""}
        for copy in range(4)
        for entry, text, tags in zip(sample.ids, sample.texts, sample.tags, strict=True)
    ]
    path = table(tmp_path / "long.csv", rows).path

    def opened():
        collection = entitag.Collection(path, embedder=entitag.get_embedder("openai"))
        assert not would_wait_for_vectors(collection.tagger, collection.journal)
        with closing(Session.learning(collection)) as session:
            written = [file.stat().st_mtime_ns for file in files(cache)]
            return session.pending.probabilities.tolist(), session.pending.named.tolist(), written

    first = opened()
    assert all(first)
    assert opened() == first

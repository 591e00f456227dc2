import numpy as np
import pytest
from evaluation_support import WordCounts, field_notes
from hypothesis import given, strategies as st
from scipy.stats import multivariate_normal
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KernelDensity

import entitag
from entitag import GMMRepresentation, KDERepresentation, KMeansRepresentation
from entitag._util.arrays import unit_rows
from entitag.methods.registry import get_method
from entitag.methods.representations.clusters import cluster
from entitag.methods.representations.gaussians import log_density, shrunk_mixture
from entitag.scoring.entries import Entries, Examples

NAMES = ["kmeans", "gmm-diag", "gmm-full", "kde"]
every_form = pytest.mark.parametrize(
    "method",
    [get_method(name, as_published=published) for name in NAMES for published in (False, True)],
    ids=repr,
)


def blobs(sizes, dimensions=12, spread=0.1, seed=0):
    """Vectors of length 1 around one axis per size."""
    centres = np.repeat(np.eye(dimensions)[: len(sizes)], sizes, axis=0)
    return unit_rows(centres + np.random.default_rng(seed).normal(0, spread, centres.shape))


def scores_of(method, members, vectors):
    method.fit_entities(members, {"entity": np.arange(len(members))})
    return method.score_entities(vectors)[:, 0]


@every_form
def test_degenerate_tags_give_finite_scores_and_an_unused_entity_none(method):
    texts = [f"note {word}" for word in ["a", "b", "c", "d", "e", "f", "f", "f", "f"]]
    tags = [["fauna", "lynx"]] + [["fauna"]] * 4 + [["fauna", "copy"]] * 4
    corpus = entitag.Corpus(list("123456789"), texts, tags)
    examples, _ = Examples.from_corpus(corpus, WordCounts(), ["otter"])
    scores = method.fit(examples).score(Entries(["note a", "something else"], WordCounts()))
    assert scores.indices.tolist() == [1, 2, 3] * 2
    assert np.isfinite(scores.data).all()


@every_form
def test_a_saved_model_gives_the_same_probabilities(method, tmp_path):
    corpus = field_notes(20)
    tagger = entitag.Tagger(WordCounts(), method).fit(corpus)
    tagger.save(tmp_path / "model")
    loaded = entitag.Tagger.load(tmp_path / "model", embedder=WordCounts())
    np.testing.assert_allclose(loaded.predict_proba(corpus), tagger.predict_proba(corpus), atol=1e-5)


@pytest.mark.parametrize("name", NAMES)
def test_default_scores_compare_across_common_and_rare_entities(name):
    sizes = [60, 12, 3, 1]
    members = dict(zip("abcd", np.split(np.arange(76), np.cumsum(sizes)[:-1]), strict=True))
    method = get_method(name)
    method.fit_entities(blobs(sizes, spread=0.05), members)
    assert method.score_entities(blobs([1] * 4, spread=0.02, seed=1)).argmax(axis=1).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("as_published", [False, True])
@pytest.mark.parametrize(("n_entries", "n_centroids"), [(1, 1), (4, 1), (5, 2), (9, 2), (10, 3), (40, 3)])
def test_centroids_follow_the_studys_rule(n_entries, n_centroids, as_published):
    centroids = KMeansRepresentation(as_published=as_published).fit_entity(blobs([n_entries]))
    np.testing.assert_allclose(np.linalg.norm(centroids, axis=1), np.ones(n_centroids), rtol=1e-5)


def test_the_number_of_centroids_can_be_set_for_all_and_by_name():
    method = KMeansRepresentation(2, per_entity={"b": 4, "c": 4})
    method.fit_entities(blobs([20]), {"a": np.arange(20), "b": np.arange(20), "c": np.arange(3)})
    assert np.diff([*method.starts_, len(method.centroids_)]).tolist() == [2, 4, 3]


@given(st.lists(st.integers(4, 12), min_size=2, max_size=3), st.integers(0, 100))
def test_clusters_are_nearly_as_tight_as_scikit_learns(sizes, seed):
    vectors = blobs(sizes, seed=seed)
    members = cluster(vectors, len(sizes), seed)
    means = members @ vectors / members.sum(axis=1, keepdims=True)
    assert (members.sum(axis=0) == 1).all()
    assert (
        np.square(vectors - members.T @ means).sum()
        <= 1.05 * KMeans(len(sizes), random_state=0).fit(vectors).inertia_
    )


@pytest.mark.parametrize("covariance", ["diag", "full"])
def test_the_published_mixture_is_scikit_learns(covariance):
    members, vectors = blobs([25, 25], dimensions=5), blobs([3, 3, 3], dimensions=5, seed=1)
    pca = PCA(5).fit(members.astype(float))
    points = pca.transform(members)
    fits = [GaussianMixture(k, covariance_type=covariance, random_state=0).fit(points) for k in range(1, 6)]
    expected = min(fits, key=lambda fit: fit.bic(points)).score_samples(pca.transform(vectors))
    method = GMMRepresentation(covariance, as_published=True)
    np.testing.assert_allclose(scores_of(method, members, vectors), expected, rtol=1e-4)
    np.testing.assert_allclose(scores_of(method, members[:1], vectors), vectors @ members[0], atol=1e-6)


def test_the_published_density_is_scikit_learns():
    members, vectors = blobs([7, 7]), blobs([3, 3, 3], seed=1)
    expected = KernelDensity(bandwidth="silverman").fit(members).score_samples(vectors)
    np.testing.assert_allclose(
        scores_of(KDERepresentation(as_published=True), members, vectors), expected, 1e-5
    )


@given(st.integers(1, 15), st.integers(0, 100))
def test_a_low_rank_gaussian_equals_the_full_one(n, seed):
    points, others = np.split(np.random.default_rng(seed).normal(size=(n + 4, 8)), [n])
    mean = points.sum(axis=0) / (n + 1)
    covariance = ((points - mean).T @ (points - mean) + 200 * np.eye(8)) / (n + 200)
    expected = multivariate_normal(mean, covariance).logpdf(others) + np.log(n)
    np.testing.assert_allclose(log_density(shrunk_mixture(points, "full", 0), others), expected)


@pytest.mark.parametrize("covariance", ["diag", "full"])
@pytest.mark.parametrize("n_senses", [1, 2])
def test_bic_finds_the_number_of_senses(covariance, n_senses):
    points = np.random.default_rng(0).normal(size=(200, 4))
    points[:100] += 5 * (n_senses - 1)
    assert len(shrunk_mixture(points, covariance, 0)) == n_senses


def test_published_forms_try_only_the_studys_thresholds():
    evaluation = entitag.evaluate(field_notes(), WordCounts(), "kmeans", as_published=True)
    assert {round_["threshold"] for round_ in evaluation.best.rounds} <= set(np.arange(30, 95, 5) / 100)


def test_a_users_subclass_needs_two_short_methods():
    class NearestEntry(entitag.EntityRepresentation):
        def fit_entity(self, vectors):
            return vectors

        def score_entity(self, model, vectors):
            return (vectors @ model.T).max(axis=1)

    corpus = field_notes()
    result = entitag.evaluate(corpus, WordCounts(), NearestEntry())["NearestEntry"]
    assert result.mean["map_entry"] > 0.55  # a random order of the six gives under 0.5
    tagger = entitag.Tagger(WordCounts(), NearestEntry()).fit(corpus)
    assert set(corpus.tags[0]) <= set(tagger.predict(corpus.texts[:1])[0])


@pytest.mark.parametrize(
    ("method", "message"),
    [(KMeansRepresentation(0), "number of centroids"), (GMMRepresentation("tied"), "covariance")],
)
def test_a_wrong_setting_is_named(method, message):
    with pytest.raises(entitag.InputError, match=message):
        entitag.Tagger(WordCounts(), method).fit(field_notes(20))


def test_cosmere_figures(corpora):
    corpus = entitag.read_corpus(corpora / "cosmere.jsonl.gz")
    vectors = entitag.PrecomputedVectors.read(corpora / "cosmere-vectors.npz")
    default = entitag.evaluate(corpus, vectors, NAMES[1:])
    for result, least in zip(default, [0.55, 0.55, 0.52], strict=True):
        assert result.mean["tag_f1"] >= least
    kmeans, kde = entitag.evaluate(corpus, vectors, ["kmeans", "kde"], as_published=True)
    assert [kmeans.mean["tag_f1"], kmeans.mean["map_entry"]] == pytest.approx([0.431, 0.667], abs=0.01)
    assert kmeans.mean["augmented_edge_f1"] == pytest.approx(0.353, abs=0.02)
    assert kde.mean["tag_f1"] == pytest.approx(0.103, abs=0.03)


@pytest.mark.parametrize(
    "kind", [entitag.EntityRepresentation, KMeansRepresentation, GMMRepresentation, KDERepresentation]
)
def test_score_entity_takes_what_fit_entity_gives(kind):
    vectors = unit_rows(np.random.default_rng(0).normal(size=(24, 6)) + np.repeat([[3], [-3]], 12, axis=0))
    scores = kind().score_entity(kind().fit_entity(vectors[:12]), vectors)
    assert scores.shape == (24,)
    assert scores[:12].min() > scores[12:].max()

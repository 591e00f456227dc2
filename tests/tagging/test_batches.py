"""An entry's result depends on the model and on that entry alone."""

import numpy as np
import pytest
from evaluation_support import field_notes
from hypothesis import example, given, settings, strategies as st

from entitag import Tagger
from entitag._util.arrays import rowwise_product, top_columns

N_TEXTS = 120
LIMITS = {
    "exact ridge": [],
    "local ridge": ["entitag.methods.learned.ridge.MOST_EXACT_ENTRIES"],
    "index": [
        "entitag.methods.learned.ridge.MOST_EXACT_ENTRIES",
        "entitag.algorithms.kernel.MOST_WITHOUT_INDEX",
    ],
}


@pytest.fixture(scope="module")
def notes():
    """Templated entries with rare tags that come in threes, so that neighbours and candidates tie."""
    corpus = field_notes(400 + N_TEXTS)
    tags = [
        [*own, *(f"site {row // 2} {part}" for part in "xyz")] for row, own in enumerate(corpus.tags[:400])
    ]
    return corpus.texts, tags + [[]] * N_TEXTS


@pytest.mark.parametrize("embedder", ["none", "local"])
@pytest.mark.parametrize("model", LIMITS)
def test_an_entry_scores_the_same_in_any_batch(notes, monkeypatch, model, embedder):
    for limit in LIMITS[model]:
        monkeypatch.setattr(limit, 0)
    tagger, texts = Tagger(embedder).fit(*notes), np.array(notes[0][-N_TEXTS:], object)
    alone = np.vstack([tagger.predict_proba([text]) for text in texts])
    evidence = [{s.entity: s.evidence for s in tagger.suggest([text])[0]} for text in texts]

    @settings(max_examples=8)
    @given(st.lists(st.integers(0, N_TEXTS - 1), min_size=2, max_size=60))
    @example(list(range(N_TEXTS)) * 2)
    def check(rows):
        np.testing.assert_allclose(tagger.predict_proba(texts[rows]), alone[rows], atol=1e-5)
        found = [{s.entity: s.evidence for s in entry} for entry in tagger.suggest(texts[rows])]
        assert found == [evidence[row] for row in rows]

    check()


@given(st.integers(1, 40), st.integers(0, 900), st.integers(0, 900), st.sampled_from("CF"))
def test_a_rowwise_product_rounds_each_row_as_if_alone(n_rows, inner, width, order):
    random = np.random.default_rng(0)
    left = random.standard_normal((n_rows, inner), np.float32)
    right = np.asarray(random.standard_normal((inner, width), np.float32), order=order)
    product = rowwise_product(left, right)
    np.testing.assert_allclose(product, left @ right, atol=1e-3)
    np.testing.assert_array_equal(product, np.vstack([rowwise_product(row[None], right) for row in left]))


@given(st.integers(1, 3000), st.integers(1, 40))
def test_ties_among_the_top_columns_are_broken_as_if_alone(width, k):
    block = np.random.default_rng(0).integers(0, 3, (80, width)).astype(np.float32)
    np.testing.assert_array_equal(top_columns(block, k)[:1], top_columns(block[:1], k))

"""Long lists are stored column by column, and come back as they were."""

import json
import zipfile

import pytest
from hypothesis import given, strategies as st

from entitag import Entity, ModelFileError, Vocabulary
from entitag.storage.archive import LONG_LIST, Decoder, Encoder
from entitag.storage.model_file import read_model, write_model

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=3),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)


@given(VALUES, VALUES)
def test_long_lists_of_any_plain_values_come_back_the_same(first, second):
    value = [[first] * LONG_LIST, (first, second) * LONG_LIST, [(first,), (), (second, first)] * LONG_LIST]
    written = json.dumps(Encoder().encode(value), allow_nan=False)
    assert repr(Decoder(None, None).decode(json.loads(written))) == repr(value)


@pytest.fixture
def vocabulary():
    return Vocabulary(
        Entity(f"god {n}", ("deity",) * (n % 3), labels={"de": f"Gott {n}"}, alt_labels={"de": ("Gottheit",)})
        for n in range(LONG_LIST)
    )


def test_entities_keep_their_details_and_stay_shared(vocabulary, tmp_path):
    write_model(tmp_path / "file", [vocabulary, vocabulary.entities[::-1], vocabulary], force=False)
    (loaded, backwards, again), _ = read_model(tmp_path / "file", list, mapped=False)
    assert list(map(vars, loaded)) == list(map(vars, vocabulary))
    assert again is loaded
    assert list(map(id, backwards)) == list(map(id, loaded.entities[::-1]))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"god 7"', "7"),
        ('"god 7", ', ""),
        ('"deity"', "null"),
        ('"Gottheit"', "[]"),
        ('"notation"', '"code"'),
        ('"lengths": [0', '"lengths": [1'),
    ],
)
def test_a_damaged_column_is_refused(vocabulary, tmp_path, old, new):
    write_model(path := tmp_path / "file", vocabulary, force=False)
    with zipfile.ZipFile(path) as archive:
        index = archive.read("model.json").decode()
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", index.replace(old, new, 1))
    with pytest.raises(ModelFileError, match="is damaged"):
        read_model(path, Vocabulary, mapped=False)

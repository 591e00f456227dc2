import pytest
from browser_support import browser  # noqa: F401

import entitag


@pytest.fixture(scope="session")
def sample_site(sample_path, tmp_path_factory):
    """The sample's site, two folders deep, with its likely suggestions as unreviewed tags."""
    folder = tmp_path_factory.mktemp("host") / "some" / "where"
    vocabulary = sample_path.with_name("myths-vocabulary.csv")
    collection = entitag.Collection(sample_path, decisions=False, vocabulary=vocabulary, embedder="none")
    collection.publish(folder, title="Greek myths", introduction="Who meets *whom*.", accept_above=0.5)
    return folder

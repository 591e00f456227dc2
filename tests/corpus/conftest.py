import pytest

from entitag import read_corpus


@pytest.fixture
def read(tmp_path):
    """Read a file of this name and content."""

    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_corpus(tmp_path / name, **options)

    return read

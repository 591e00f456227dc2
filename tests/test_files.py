import os
from concurrent.futures import ThreadPoolExecutor

from entitag.files import atomic_path


def test_a_replaced_file_keeps_its_permissions_and_its_links(tmp_path):
    (file := tmp_path / "private").touch(0o600)
    (link := tmp_path / "link").symlink_to(file)
    with atomic_path(link) as draft:
        draft.write_text("new")
    assert (file.read_text(), file.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as pool, atomic_path(pipe) as draft:
        pool.submit(draft.write_text, "through")
        assert draft == pipe
        assert pipe.read_text() == "through"
    assert pipe.is_fifo()

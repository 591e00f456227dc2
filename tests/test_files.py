import os
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from entitag._util.files import atomic_path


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


def test_an_output_that_cannot_be_written_is_refused_before_the_work(cli, sample_path, tmp_path):
    (tmp_path / "file").touch()
    result = cli("fit", sample_path, "-o", tmp_path / "file" / "model.entitag")
    assert result.stderr.startswith("Error:")
    assert "model.entitag cannot be written" in result.stderr


@pytest.mark.parametrize("command", [["fit", "-o", "a.entitag"], ["suggest", "-o", "a.xlsx"]])
def test_a_disk_that_fills_gives_a_message_and_leaves_nothing(sample_path, tmp_path, command):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    arguments = [sys.executable, "-m", "entitag", *command, sample_path, "--embedder", "none"]
    done = subprocess.run(arguments, cwd=tmp_path, preexec_fn=limit_files, capture_output=True, text=True)
    assert f"Error: {command[-1]} cannot be written" in done.stderr
    assert "Traceback" not in done.stderr
    assert not list(tmp_path.iterdir())

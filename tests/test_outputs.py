"""An output replaces only what entitag wrote and nobody has changed."""

import shutil

import pytest

from entitag import Collection, InputError
from entitag._util.outputs import output_path

COMMANDS = [
    "suggest --embedder none -o out.csv",
    "export -o out.csv",
    "vocabulary -o out.ttl",
    "fit --embedder none -o out.entitag",
    "graph --curated-only -o out.graphml",
    "discover -o out.xlsx",
    "audit --embedder none -o out.csv",
    "evaluate --embedder none --round 0 --json out.json",
    "evaluate --embedder none --round 0 --report out.html",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_only_an_untouched_output_is_replaced_without_force(cli, sample_path, tmp_path, command):
    name, *options, output = command.split()
    arguments = [
        name,
        shutil.copy(sample_path, tmp_path / "myths.csv"),
        *options,
        output := tmp_path / output,
    ]
    output.write_text("name\nThe curator's own\n")
    assert (
        "is no output of entitag's. Choose another output, or replace it with --force"
        in cli(*arguments).stderr
    )
    assert output.read_text() == "name\nThe curator's own\n"

    assert [cli(*arguments, "--force").exit_code, cli(*arguments).exit_code] == [0, 0]
    output.write_bytes(edited := output.read_bytes() + b"\n")
    assert "has been changed since" in cli(*arguments).stderr
    assert output.read_bytes() == edited


def test_a_file_that_equals_an_export_is_still_the_curators(sample_path, tmp_path):
    collection = Collection(sample_path, decisions=False)
    collection.export(tmp_path / "out.csv")
    copy = shutil.copy(tmp_path / "out.csv", tmp_path / "mine.csv")
    with pytest.raises(InputError, match="force=True"):
        collection.export(copy)
    with pytest.raises(InputError, match="already uses that file"):
        Collection(copy).export(copy, force=True)


def test_a_file_that_is_saved_during_the_work_is_kept(tmp_path):
    def write():
        with output_path(tmp_path / "out.csv", force=True) as draft:
            draft.write_text("new")
            (tmp_path / "out.csv").write_text("saved meanwhile")

    with pytest.raises(InputError, match="was changed while"):
        write()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["saved meanwhile"]

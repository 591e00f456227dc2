"""Methods as plugin authors install them."""

import re
import sys
from pathlib import Path

import pytest

import entitag

PAGE = (Path(__file__).parents[2] / "docs" / "plugin-method.md").read_text()


def test_the_manuals_method_works_by_name_in_every_command(install, cli, sample_path, tmp_path):
    method, _, hook = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    install("frequency", method + hook)
    assert "frequency" in cli("methods").output
    assert "frequency" in cli("evaluate", sample_path, "--method", "frequency").stdout
    assert cli("fit", sample_path, "--method", "frequency", "-o", tmp_path / "model").exit_code == 0

    del sys.modules["plugin_frequency"], entitag.storable.STORABLE["example.frequency"]
    entitag.methods.registry.installed_methods.cache_clear()
    assert entitag.Tagger.load(tmp_path / "model").rank(["Any text"], threshold=0)[0][0][0] == "Zeus"


def test_broken_methods_harm_no_other(install, cli, sample_path):
    hook = "import entitag\n@entitag.hookimpl\ndef entitag_methods(): return [{}]"
    install("thief", hook.format("entitag.Keyword"))
    install("stranger", hook.format("dict"))
    lines = {line.split()[0]: line for line in cli("methods").output.splitlines()}
    assert "is taken" in lines["thief"]
    assert "is not a Method" in lines["stranger"]
    assert "broken" not in cli("embedders").output
    assert cli("evaluate", sample_path, "--method", "keyword").exit_code == 0
    with pytest.raises(entitag.InputError, match=r"Choose one of learned, .*'stranger' is broken"):
        entitag.get_method("mine")


def test_an_unknown_method_gets_the_choices(cli, sample_path):
    result = cli("evaluate", sample_path, "--method", "k-means")
    assert result.exit_code == 2
    assert "kmeans" in result.output


def test_a_plugin_can_build_on_a_built_in_method_and_is_loaded_once(install):
    install(
        "wrapper",
        "import entitag\ncalls = []\nclass Mine(entitag.Hybrid): name = 'mine'\n@entitag.hookimpl\n"
        "def entitag_methods():\n    calls.append(1)\n    return [Mine(entitag.get_method('kde'))]",
    )
    assert entitag.get_method("mine").representation.name == "kde"
    assert sys.modules["plugin_wrapper"].calls == [1]

"""The names that programs rely on."""

import ast
import pkgutil
import re
from pathlib import Path

import entitag

ROOT = Path(__file__).parent.parent
DOCUMENTED = re.findall(r"^::: (\S+)", (ROOT / "docs" / "api.md").read_text(), re.MULTILINE)


def test_every_documented_name_can_be_imported():
    for name in [*DOCUMENTED, *(f"entitag.{name}" for name in entitag.__all__)]:
        assert pkgutil.resolve_name(name)


def test_the_examples_import_only_documented_names():
    imported = {
        f"{node.module}.{alias.name}"
        for path in (ROOT / "examples").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("entitag")
        for alias in node.names
    }
    public = {*DOCUMENTED, *(f"entitag.{name}" for name in entitag.__all__)}
    assert [name for name in imported if not {name, name.rpartition(".")[0]} & public] == []

"""Names that a reader could confuse, and names that programs rely on."""

import ast
import pkgutil
import re
from collections import Counter
from pathlib import Path

import entitag

ROOT = Path(__file__).parent.parent
MODULES = [path for path in (ROOT / "src").rglob("*.py") if not path.stem.startswith("__")]
DOCUMENTED = re.findall(r"^::: (\S+)", (ROOT / "docs" / "api.md").read_text(), re.MULTILINE)


def near_twins(names):
    singulars = Counter(re.sub("(ies|y|s)$", "", name.strip("_")) for name in names)
    return [name for name, count in singulars.items() if count > 1]


def test_no_two_modules_or_classes_have_nearly_the_same_name():
    nodes = [node for path in MODULES for node in ast.parse(path.read_text()).body]
    assert near_twins(path.stem for path in MODULES) == []
    assert near_twins(node.name for node in nodes if isinstance(node, ast.ClassDef)) == []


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

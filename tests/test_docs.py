"""The Python examples of the manual run as they are written, and give the results that they show."""

import ast
import re
import shutil
from pathlib import Path

import pytest

import entitag

ROOT = Path(__file__).parent.parent
# What each page's examples must print.
PRINTED = {
    "README.md": r"^myths.csv: 306 entries",
    "docs/python.md": r"suggestions for .*more rows.*learned.*0\.[78]",
    "docs/checking.md": r"checked \(\d+ of 10 were right",
    "docs/api.md": r"probability.*learned \(.*\) is better than kmeans",
    "docs/methods.md": r"frequency +0\.[01].*keyword +0\.[78]",
    "docs/scaling.md": r"\['Perseus'\]",
    "docs/metrics.md": "",
    "docs/study.md": r"NearestEntry +0\.[2-6]",
    "docs/graph.md": r"About 50% of the \d+ novel edges are right",
}


def shown_result(line):
    """The value in a line's comment, as in `f()  # 0.8`, if it is one."""
    try:
        return ast.literal_eval(line.partition("  # ")[2])
    except SyntaxError, ValueError:
        return None


@pytest.mark.parametrize("page", PRINTED)
def test_the_examples_give_what_they_show(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names, n_compared = {"entitag": entitag}, 0
    for block in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        if "import dask" in block:  # tests/test_distributed.py has the cluster
            continue
        for statement in ast.parse(block).body:
            exec(code := ast.unparse(statement), names)
            if (shown := shown_result(block.splitlines()[statement.end_lineno - 1])) is not None:
                value = eval(code.removeprefix("print"), names)
                assert (round(value, 3) if isinstance(value, float) else value) == shown
                n_compared += 1
    assert re.search(PRINTED[page], capsys.readouterr().out, re.DOTALL)
    assert PRINTED[page] or n_compared

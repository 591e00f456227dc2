"""The Python examples of the README and the manual run as they are written, and give what they show.

Every page with a `python` block is found, and its blocks run in order, in a folder that has `examples/`.

- A value in a line's comment, as in `f()  # 0.8`, must be the value of that line.
- A `text` block right after a `python` block must be what that prints. Spacing is ignored, numbers need only
  be close, and `...` stands for anything.
- A block right after a line `<!-- not run: REASON -->` is left out.
"""

import ast
import re
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest

import entitag
from entitag.corpus.formats.records import installed_formats
from entitag.embedding.lookup import installed_embedders
from entitag.judges.lookup import installed_judges
from entitag.methods.registry import installed_methods

ROOT = Path(__file__).parent.parent
EXAMPLE = re.compile(
    r"(?P<not_run><!-- not run: [^\n]*-->\s*)?```python\n(?P<code>.*?)```(\s*```text\n(?P<output>.*?)```)?",
    re.DOTALL,
)
NUMBER = r"(\d+(?:,\d{3})*(?:\.\d+)?)"
# What the examples that contain this code must print, where the page shows no output.
PRINTED = {
    "print(collection)\n": r"myths.csv: 306 entries",
    "print(collection.precision())": r"checked \(\d+ of \d+ were right",
    "print(tagger.predict(batch)[:3])": r"\['Perseus'\]",
    "print(graph.estimate_precision(": r"About \d+% of the \d+ novel edges are right",
}


def examples_of(page):
    # tests/test_distributed.py has the cluster that the examples with Dask need.
    found = EXAMPLE.finditer(page.read_text())
    return [example for example in found if not example["not_run"] and "import dask" not in example["code"]]


PAGES = [page for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))] if examples_of(page)]


def shown_result(line):
    """The value in a line's comment, as in `f()  # 0.8`, if it is one."""
    try:
        return ast.literal_eval(line.partition("  # ")[2])
    except SyntaxError, ValueError:
        return None


def matches(shown, printed):
    """Whether an output is the one shown, but for spacing, gaps marked `...` and small changes of numbers."""
    parts = re.split(NUMBER, " ".join(shown.split()))
    texts = [".*?".join(re.escape(piece.strip()) for piece in text.split("...")) for text in parts[::2]]
    found = re.fullmatch(rf" ?{NUMBER} ?".join(texts), " ".join(printed.split()))
    return bool(found) and all(map(is_close, parts[1::2], found.groups(), strict=True))


def is_close(shown, printed):
    """Another processor or library release moves a figure a little, and a count with it."""
    shown_value, value = (float(number.replace(",", "")) for number in (shown, printed))
    return value == pytest.approx(shown_value, rel=0.15, abs=0.05)


@pytest.fixture
def scratch_folder(tmp_path, monkeypatch):
    """Work beside a copy of `examples/`, and forget afterwards what the examples have registered."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    yield
    for catalogue in (installed_embedders, installed_formats, installed_judges, installed_methods):
        catalogue.cache_clear()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_give_what_they_show(page, scratch_folder, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "script", ModuleType("script"))  # so that its classes can be pickled
    names = vars(sys.modules["script"])
    names["entitag"] = entitag
    for example in examples_of(page):
        block = example["code"]
        for statement in ast.parse(block).body:
            code, shown = ast.unparse(statement), shown_result(block.splitlines()[statement.end_lineno - 1])
            if shown is None:
                exec(code, names)
            else:
                value = eval(code.removeprefix("print"), names)
                assert (round(value, 3) if isinstance(value, float) else value) == shown
        printed = capsys.readouterr().out
        if example["output"]:
            assert matches(example["output"], printed), f"It printed:\n{printed}"
        else:
            assert all(re.search(pattern, printed) for code, pattern in PRINTED.items() if code in block)


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("learned 0.80\n 1,010 rows\nand so on", True),
        ("learned 0.50\n 1,010 rows\nand so on", False),
        ("keyword 0.80\n 1,010 rows\nand so on", False),
        ("learned 0.80", False),
    ],
)
def test_only_small_differences_from_a_shown_output_pass(printed, expected):
    assert matches("learned   0.81\n1,000 rows\n...", printed) == expected

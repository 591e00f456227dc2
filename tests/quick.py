"""The option `--quick`, which leaves out the tests that are slow or that need torch or a browser."""

import sys
import warnings
from pathlib import Path

import pytest

from entitag.errors import MissingExtraError

SLOW_LIST = Path(__file__).with_name("slow.txt")


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="leave out what is in slow.txt, or needs torch or a browser"
    )


def pytest_configure(config):
    if config.getoption("--quick"):
        sys.modules["sentence_transformers"] = None  # so the same tests run whether or not it is installed


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        slow, kept, left_out = slow_tests(config.rootpath), [], []
        for item in items:
            is_slow = not slow.isdisjoint([item.nodeid.partition("::")[0], item.nodeid.partition("[")[0]])
            (left_out if is_slow or "browser" in item.fixturenames else kept).append(item)
        config.hook.pytest_deselected(items=left_out)
        items[:] = kept


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    except MissingExtraError as error:
        if item.config.getoption("--quick") and "sentence-transformers" in str(error):
            pytest.skip("it needs torch")
        raise


def slow_tests(root):
    """The files and functions that are listed as slow. One that no longer exists gives a warning."""
    listed = {line for line in SLOW_LIST.read_text().splitlines() if line and not line.startswith("#")}
    for line in listed:
        file, _, name = line.partition("::")
        if not ((root / file).exists() and name.partition("::")[0] in (root / file).read_text("utf-8")):
            warnings.warn(f"{SLOW_LIST.name} lists {line}, which does not exist.", stacklevel=1)
    return listed

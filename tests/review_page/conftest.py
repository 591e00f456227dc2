import subprocess
import sys

import pytest
from browser_support import browser  # noqa: F401
from review_fixtures import corpus_path, suggest  # noqa: F401


@pytest.fixture
def start_review():
    """Start `entitag review` as a user does, and give its process and its address."""
    started = []

    def start(*arguments, port=0):
        command = [sys.executable, "-m", "entitag", "review", *arguments, "--port", str(port)]
        started.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return process, process.stdout.readline().split()[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def page(browser):  # noqa: F811
    """A browser tab, whose scripts must raise no error."""
    tab, errors = browser.new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    tab.close()
    assert not errors

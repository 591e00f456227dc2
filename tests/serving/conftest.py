import subprocess
import sys

import pytest
from browser_support import browser  # noqa: F401

from entitag import Entity, Tagger


@pytest.fixture(scope="module")
def tagger(sample):
    perseus = Entity("Perseus", uri="http://example.org/perseus", notation="1.10")
    return Tagger("none", vocabulary=[perseus, "Grey Sisters"]).fit(sample)


@pytest.fixture
def model(tagger, tmp_path):
    tagger.save(tmp_path / "myths.entitag")
    return tmp_path / "myths.entitag"


@pytest.fixture
def start(model):
    started = []

    def start_server(*options):
        command = [sys.executable, "-m", "entitag", "serve", model, "--port", "0", "--workers", "2", *options]
        started.append(
            process := subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        )
        return process, process.stdout.readline().split()[-1]

    yield start_server
    for process in started:
        process.kill()
        process.communicate()

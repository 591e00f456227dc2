"""Running a command and measuring it."""

import os
import subprocess
import sys
from typing import NamedTuple

ENTITAG = [sys.executable, "-m", "entitag"]

# A child inherits its parent's peak memory, so a small interpreter starts the command and reports on it.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


class Cost(NamedTuple):
    """Wall time, and the peak memory of the largest process."""

    seconds: float
    megabytes: float


def run(*command, **environment):
    """Run a command, and return its wall time and peak memory. Its output is shown only if it fails."""
    done = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, *map(str, command)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
    seconds, peak = map(float, done.stdout.split())
    return Cost(seconds, peak / (1024**2 if sys.platform == "darwin" else 1024))

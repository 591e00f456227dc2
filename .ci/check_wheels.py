"""Check that the base install needs no compiler, on each platform and each Python that the project claims."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.specifiers import SpecifierSet

PYPROJECT = Path(__file__).parent.parent / "pyproject.toml"
PLATFORMS = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
]
OLDEST_MACOS = "14.0"
PYTHON_CLASSIFIER = "Programming Language :: Python :: "


def claimed_pythons():
    """The versions that the classifiers name. `requires-python` must admit the same ones."""
    project = tomllib.loads(PYPROJECT.read_text(encoding="utf-8"))["project"]
    classifiers = [name for name in project["classifiers"] if name.startswith(PYTHON_CLASSIFIER)]
    named = [name.removeprefix(PYTHON_CLASSIFIER) for name in classifiers]
    admitted = list(SpecifierSet(project["requires-python"]).filter(f"3.{minor}" for minor in range(100)))
    if not named or named != admitted:
        sys.exit(f"The classifiers name Python {named}, but requires-python is {project['requires-python']}.")
    return named


def resolves(python, platform):
    """Whether uv finds a wheel for every requirement. If not, it prints the reason."""
    command = [sys.executable, "-m", "uv", "pip", "compile", PYPROJECT, "--quiet", "--system-certs"]
    target = ["--python-version", python, "--python-platform", platform, "--only-binary", ":all:"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    return subprocess.run([*command, *target], env=environment, stdout=subprocess.DEVNULL).returncode == 0


def main():
    outcomes = {(python, name): resolves(python, name) for python in claimed_pythons() for name in PLATFORMS}
    for (python, platform), is_resolved in outcomes.items():
        print(f"Python {python} on {platform}: {'wheels alone' if is_resolved else 'FAILED'}")
    sys.exit(not all(outcomes.values()))


if __name__ == "__main__":
    main()

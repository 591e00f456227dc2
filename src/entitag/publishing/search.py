"""The site's search index, which Pagefind builds from the pages."""

import subprocess
from pathlib import Path

from entitag.errors import MissingExtraError, OutputError, import_extra, install_command

UNUSED = ("pagefind*-ui.*", "pagefind-highlight.js")  # the site has a search page of its own
MOST_FRAGMENTS = 2000  # files of texts for the results; some hosts limit a site's number of files


def pagefind_program() -> Path:
    """Return the path of Pagefind's executable, or raise an error that says how to install it."""
    if (program := import_extra("pagefind.service", "publish").get_executable()) is None:
        raise MissingExtraError(
            f"Pagefind's program is missing. Install it with: {install_command('publish')}"
        )
    return program


def write_search_index(site: Path, language: str) -> None:
    """Index the pages of entries and entities, as one index whose words are stemmed in this language."""
    options = ["--site=.", f"--force-language={language}", f"--max-fragments={MOST_FRAGMENTS}", "--silent"]
    run = subprocess.run(
        [pagefind_program(), *options, "--glob={entries,entities}/*.html"],
        cwd=site,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if run.returncode:
        raise OutputError(f"Pagefind could not build the search: {(run.stderr or run.stdout).strip()}")
    for pattern in UNUSED:
        for unused in (site / "pagefind").glob(pattern):
            unused.unlink()

"""The text layer of PDFs."""

import json
import re
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from entitag.corpus import limits
from entitag.errors import install_command, is_installed
from entitag.terminal import progress

_WORKER = Path(__file__).with_name("pdf_worker.py")
# PDFium marks the hyphen of a word that is broken across two lines with U+FFFE or U+0002.
_BROKEN_WORD, _NOT_TEXT = re.compile(r"[\ufffe\x02]\s*"), re.compile(r"[\0-\x08\x0b-\x1f\ufffd]")


class Pdf(NamedTuple):
    """What was read of a PDF.

    Attributes:
        keywords: Those in its document properties, as one text.
        fault: Why it could not be read, or else nothing.
    """

    text: str = ""
    keywords: str = ""
    fault: str = ""


def read_pdfs(paths: Sequence[Path]) -> dict[Path, Pdf]:
    """Read each file. One that crashes the reader, or takes too long, is given up."""
    if paths and not is_installed("pypdfium2"):
        return dict.fromkeys(paths, Pdf(fault=f"reading them needs {install_command('pdf')}"))
    found: dict[Path, Pdf] = {}
    waiting = iter(progress(paths, "Reading PDFs", unit="file"))
    while len(found) < len(paths):
        found.update(_until_failure(waiting))
    return found


def _until_failure(paths: Iterator[Path]) -> Iterator[tuple[Path, Pdf]]:
    """Read files in one process, up to and including the first that ends it."""
    command, pipe = [sys.executable, "-P", str(_WORKER)], subprocess.PIPE
    with (
        suppress(BrokenPipeError),
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as worker,
    ):
        try:
            for path in paths:
                yield path, _ask(worker, path)
                if worker.poll() is not None:
                    return
        finally:
            worker.kill()


def _ask(worker: subprocess.Popen[str], path: Path) -> Pdf:
    assert worker.stdin is not None
    assert worker.stdout is not None
    most_characters = limits.ENTRY_CHARACTERS
    request = {"path": str(path), "most_pages": limits.PDF_PAGES, "most_characters": most_characters}
    timer, answer = threading.Timer(limits.PDF_SECONDS, worker.kill), ""
    timer.start()
    try:
        with suppress(OSError):
            print(json.dumps(request), file=worker.stdin, flush=True)
            answer = worker.stdout.readline()
    finally:
        timer.cancel()
    if not answer.endswith("\n"):
        worker.wait()
        return Pdf(fault=f"unreadable within {limits.PDF_SECONDS} seconds and 2 GB of memory")
    pdf = Pdf(**json.loads(answer))
    text = _NOT_TEXT.sub("", _BROKEN_WORD.sub("", pdf.text)).strip()
    if len(text) + len(path.name) > limits.ENTRY_CHARACTERS:  # the name becomes the title
        return Pdf(fault=f"over the limit of {limits.ENTRY_CHARACTERS:,} characters")
    has_words = any(map(str.isalpha, text))
    return pdf._replace(text=text, fault=pdf.fault or ("" if has_words else "no text layer"))

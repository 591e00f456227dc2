"""A program that reads PDFs, apart from entitag's own process, which a broken file must not crash or hang.

It takes a line of JSON with a path and the limits, and answers with a line that has the fields or a `fault`.
"""

import json
import sys
from contextlib import closing
from typing import Any

import pypdfium2

MOST_MEMORY = 2 << 30


def read(path: str, most_pages: int, most_characters: int) -> dict[str, Any]:
    """The text and the keywords of a PDF, or why it has none."""
    try:
        with closing(pypdfium2.PdfDocument(path)) as document:
            if len(document) > most_pages:
                return {"fault": f"over the limit of {most_pages:,} pages"}
            pages, size = [], 0
            for page in document:
                with closing(page):
                    pages.append(page.get_textpage().get_text_range())
                if (size := size + len(pages[-1])) > most_characters:
                    return {"fault": f"over the limit of {most_characters:,} characters"}
            return {"text": "\n".join(pages), "keywords": document.get_metadata_value("Keywords")}
    except (pypdfium2.PdfiumError, OSError, ValueError, MemoryError) as error:
        is_locked = getattr(error, "err_code", None) == pypdfium2.raw.FPDF_ERR_PASSWORD
        return {"fault": "encrypted" if is_locked else "unreadable"}


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        most = MOST_MEMORY if ceiling == resource.RLIM_INFINITY else min(MOST_MEMORY, ceiling)
        resource.setrlimit(resource.RLIMIT_DATA, (most, ceiling))
    for line in sys.stdin:
        print(json.dumps(read(**json.loads(line))), flush=True)

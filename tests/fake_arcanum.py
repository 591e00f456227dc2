"""A loopback Arcanum whose pages repeat and skip entries, as the real one's can."""

import html
import re

from loopback import Loopback, Reply


class FakeArcanum(Loopback):
    """Serves a corpus with ids from 1, and any `files` by name. Set `interfere` to answer otherwise."""

    def __init__(self, corpus, files):
        super().__init__()
        self.files, self.paths, self.interfere = files, [], lambda path: None
        self.entries = [
            _entry(n, *pair) for n, pair in enumerate(zip(corpus.texts, corpus.tags, strict=True), 1)
        ]
        self.events = [
            {"id": event, "entries": [entry["id"] for entry in self.entries if entry["event"] == event]}
            for event in sorted({entry["event"] for entry in self.entries})
        ]
        self.events[0]["entries"].insert(0, 999_999)  # listed, but hidden from the public

    def answer(self, path, headers, body):
        self.paths.append(path)
        found = self.files.get(path[1:]) or self._api(path)
        return self.interfere(path) or (Reply(found) if found else Reply({"detail": "Not found."}, 404))

    def _api(self, path):
        items = self.events if path.startswith("/api/events/") else self.entries
        if one := re.fullmatch(r"/api/\w+/(\d+)/", path):
            return next((item for item in items if item["id"] == int(one[1])), None)
        if not (query := re.fullmatch(r"/api/\w+/\?page_size=(\d+)&page=(\d+)", path)):
            return None
        size = min(int(query[1]), 250)
        start = size * (int(query[2]) - 1)
        # Every seventh place repeats an earlier item, so that its own is skipped.
        results = [
            items[at // 2 if at % 7 == 3 else at] for at in range(start, min(start + size, len(items)))
        ]
        following = f"{self.url}/next" if start + size < len(items) else None
        return results and {"count": len(items), "next": following, "previous": None, "results": results}


def _entry(number, text, tags):
    *lines, last = (f"<p>{html.escape(line)}</p>" for line in text.split("\n"))
    return {
        "id": number,
        "event": number // 20,
        "tags": [*tags, "writing advice"],
        "lines": [{"speaker": "<i>Questioner</i>", "text": line} for line in lines or [last]],
        "note": last if lines else "",
    }

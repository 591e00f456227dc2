"""A plain web server for a folder, on this machine."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@contextmanager
def hosting(site):
    """Serve the folder two levels above a site, and yield the site's address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=site.parents[1])) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{site.parent.name}/{site.name}/"
        finally:
            server.shutdown()

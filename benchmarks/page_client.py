"""Starting one of entitag's servers, and using the review page's API as its script does."""

import json
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlencode, urlsplit

from processes import ENTITAG


@contextmanager
def serving(*arguments, quietly=False):
    """Run an entitag command that serves on a free port, and yield its process and its address."""
    command = [*ENTITAG, *map(str, arguments), "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL if quietly else None, text=True
    ) as server:
        try:
            yield server, server.stdout.readline().split()[-1]
        finally:
            server.terminate()


class Page:
    def __init__(self, address):
        self._connection = HTTPConnection(urlsplit(address).netloc)
        [token] = parse_qs(urlsplit(address).query)["token"]
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def get(self, path, **query):
        self._connection.request("GET", f"/api/{path}?{urlencode(query)}", headers=self._headers)
        return self._reply()

    def post(self, path, **body):
        self._connection.request("POST", f"/api/{path}", json.dumps(body), self._headers)
        return self._reply()

    def wait_for_model(self):
        """Wait until the background fit ends, which would have happened by the time a person acts again."""
        while self.get("status")["is_fitting"]:
            time.sleep(0.2)

    def _reply(self):
        response = self._connection.getresponse()
        reply = json.load(response)
        assert response.status == 200, reply
        return reply

"""The server behind a real nginx, with the configuration and the command that the manual gives."""

import os
import re
import shlex
import shutil
import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
import requests
from waiting import eventually

MANUAL = (Path(__file__).parents[2] / "docs" / "deploying.md").read_text(encoding="utf-8")
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
NAME, SUGGEST = "tags.example.org", "v1/projects/myths/suggest"
COMMAND = re.search(r"^entitag serve \S+ (--no-token --allow-host .*)$", MANUAL, re.MULTILINE)


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@pytest.fixture(params=["127.0.0.1", "::1"])
def host(request):
    if request.param == "::1":
        try:
            socket.create_server(("::1", 0), family=socket.AF_INET6).close()
        except OSError:
            pytest.skip("this machine has no IPv6 on loopback")
    return request.param


@pytest.fixture
def proxy(tmp_path):
    """Start nginx on loopback in front of a server's address, and return its own."""
    if not NGINX:
        pytest.skip("nginx is not installed; `make test` does that when run as root")

    def start_proxy(upstream):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        server = re.search(r"```nginx\n(.*?)```", MANUAL, re.DOTALL)[1]
        for shown, own in [("listen 80;", f"listen 127.0.0.1:{port};"), ("http://127.0.0.1:5000", upstream)]:
            assert shown in server
            server = server.replace(shown, own.rstrip("/"))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        user = "user root root;" if os.geteuid() == 0 else ""  # or its workers could not enter the folder
        (tmp_path / "nginx.conf").write_text(
            f"{user} daemon off; pid nginx.pid; events {{}} http {{ access_log off; {folders} {server} }}"
        )
        command = [NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", tmp_path / "errors.log"]
        stack.callback(stack.enter_context(subprocess.Popen(command)).terminate)
        eventually(lambda: is_listening(port))
        return f"http://127.0.0.1:{port}/"

    with ExitStack() as stack:
        yield start_proxy


def test_the_named_host_is_served_through_nginx(start, proxy, host):
    address = proxy(start("--host", host, "--workers", "1", *shlex.split(COMMAND[1]))[1])

    def status(**headers):
        reply = requests.post(address + SUGGEST, {"text": "Perseus"}, headers={"Host": NAME} | headers)
        assert not reply.ok or reply.json()["results"][0]["label"] == "Perseus"
        return reply.status_code

    assert status() == 200
    assert status(Host=f"{NAME}:8080", Origin=f"http://{NAME}:8080") == 200  # as from the root page
    assert status(Host="other.example.org") == 400
    assert status(Origin="https://other.example.org") == 403
    assert "Suggest tags" in requests.get(address, headers={"Host": NAME}).text
    batch = {"documents": [{"text": "Perseus".ljust(132_000)}] * 32}
    assert len(requests.post(f"{address}{SUGGEST}-batch", json=batch, headers={"Host": NAME}).json()) == 32


def test_a_token_passes_through_nginx(start, proxy):
    address = proxy(start("--token", "s3cret", "--workers", "1")[1]) + "v1/projects"
    replies = [requests.get(address, headers={"Host": NAME}, auth=("any", word)) for word in ("s3cret", "x")]
    assert [reply.status_code for reply in replies] == [200, 401]


def test_by_default_the_server_answers_its_own_machine_but_no_proxy(start, proxy, host):
    own = start("--host", host, "--workers", "1")[1]
    assert requests.get(own + "v1/projects").status_code == 200
    address = proxy(own) + "v1/projects"
    assert [requests.get(address, headers={"Host": name}).status_code for name in (NAME, "localhost")] == [
        400,
        403,
    ]

"""The server as a WSGI application: its projects, its checks on access, its log and its root page."""

import logging
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from entitag import web
from entitag._util.files import StrPath
from entitag.errors import EntitagError, InputError, option
from entitag.serving import access
from entitag.serving.api import add_api
from entitag.serving.project import Project
from entitag.serving.schema import Json

log = logging.getLogger(__name__)

BODY_BYTES = 20_000_000  # as in Annif


def create_app(
    models: Iterable[StrPath] | StrPath,
    *,
    corpora: Mapping[str, StrPath] | None = None,
    token: str | None = None,
    no_token: bool = False,
    local_only: bool | None = None,
    allow_hosts: Sequence[str] = (),
    allow_origins: Sequence[str] = (),
    embedder: str | None = None,
) -> Any:
    """Annif's REST API as an application that any WSGI server can run.

    Args:
        models: Model files. A project's id is its file's stem.
        corpora: By project, the corpus that it was fitted on. This switches `learn` on, which needs a token.
        token: What every client must send. By default, the variable `ENTITAG_TOKEN`.
        no_token: Do without a token, also for other machines and for `learn`.
        local_only: Answer only this machine. That is so by default, unless there is a token or `no_token`.
        allow_hosts: The names by which clients reach it, as through a proxy. It then answers to no
            others but this machine's own. This needs a token or `no_token`.
        allow_origins: The sites whose pages may call it, such as `https://catalogue.example.org`.
        embedder: The models' provider, if it is hosted.
    """
    token = None if no_token else token or os.environ.get("ENTITAG_TOKEN")
    local_only = not (token or no_token) if local_only is None else local_only
    if (corpora or allow_hosts) and not (token or no_token):
        use = "`learn`" if corpora else "Another host name"
        raise InputError(f"{use} needs a token. Set ENTITAG_TOKEN, or pass {option('no_token', True)}.")
    hosts = [*web.LOOPBACK_NAMES, *map(access.as_host, allow_hosts)] if local_only or allow_hosts else None
    origins = list(map(access.as_origin, allow_origins))
    app = web.create_app(__name__, "serve", hosts, origins, BODY_BYTES)
    projects = _open_projects(models, corpora or {}, embedder)
    from flask import g, request
    from werkzeug.exceptions import BadRequest, ServiceUnavailable

    @app.before_request
    def admit() -> None:
        g.start = time.perf_counter()
        if local_only:
            access.check_local(request)
        if token and access.needs_token(request):
            access.check_token(request, token)
        for project in projects.values():
            project.follow_files()

    @app.after_request
    def log_request(response: Any) -> Any:
        """Log the route, the status and the time. Nothing that a client wrote is logged but a known id."""
        project_id = (request.view_args or {}).get("project_id")
        route = str(request.url_rule or "-").replace(
            "<project_id>", project_id if project_id in projects else "-"
        )
        took = 1000 * (time.perf_counter() - g.get("start", time.perf_counter()))
        log.info(
            "%s %s %d %.0f ms", request.method if request.url_rule else "-", route, response.status_code, took
        )
        return response

    @app.errorhandler(EntitagError)
    def refused(error: EntitagError) -> Any:
        problem = (
            BadRequest(str(error))
            if isinstance(error, InputError)
            else ServiceUnavailable(str(error), retry_after=1)
        )
        return app.handle_http_exception(problem)

    @app.get("/")
    def page() -> Any:
        return app.send_static_file("try.html")

    @app.get("/health")
    def health() -> Json:
        return {"status": "ok"}

    add_api(app, projects)
    return app


def _open_projects(
    models: Iterable[StrPath] | StrPath, corpora: Mapping[str, StrPath], embedder: str | None
) -> dict[str, Project]:
    paths = [Path(models)] if isinstance(models, str | os.PathLike) else list(map(Path, models))
    ids = [path.stem for path in paths]
    if len(set(ids)) < len(ids):
        raise InputError("Two model files have the same stem, which is a project's id. Rename one.")
    if strangers := corpora.keys() - ids:
        raise InputError(f"There is a corpus for {min(strangers)!r}, but the projects are {', '.join(ids)}.")
    return {
        path.stem: Project(path, Path(corpora[path.stem]) if path.stem in corpora else None, embedder)
        for path in paths
    }

"""The routes of Annif's API, as a WSGI application."""

import logging
import os
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from entitag import web
from entitag._util.files import StrPath
from entitag.errors import EntitagError, InputError, option
from entitag.serving import access
from entitag.serving.project import Json, Project, Query
from entitag.serving.requests_schema import description, from_fields, from_json

log = logging.getLogger(__name__)

DEFAULT_LIMIT = 10
KEPT_DICTIONARIES = 5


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
    app = web.create_app(__name__, "serve", hosts, list(map(access.as_origin, allow_origins)))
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
    def note(response: Any) -> Any:
        """Of what a client sends, only a known project's id gets into the log."""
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

    _add_api(app, projects)
    return app


def _add_api(app: Any, projects: dict[str, Project]) -> None:
    from flask import request

    def find(project_id: str) -> Project:
        if project_id not in projects:
            raise web.problem(404, "Project not found", f"Project '{project_id}' not found")
        return projects[project_id]

    def results(project: Project, texts: list[str], options: Json) -> list[list[Json]]:
        if (language := options.get("language", "")) and not project.answers_in(language[:40]):
            raise InputError(f'language "{language[:40]}" not supported by vocabulary')
        return project.suggest(
            Query(texts, options.get("limit", DEFAULT_LIMIT), options.get("threshold", 0.0), language[:40])
        )

    @app.get("/v1/", strict_slashes=False)
    def service() -> Json:
        return {name: description()["info"][name] for name in ("title", "version")}

    app.add_url_rule("/v1/openapi.json", view_func=description)

    @app.get("/v1/openapi.yaml")
    def description_as_yaml() -> Any:
        return app.response_class(yaml.safe_dump(description(), sort_keys=False), mimetype="application/yaml")

    @app.get("/v1/vocabs")
    def vocabularies() -> Json:
        return {"vocabs": [project.description()["vocab"] for project in projects.values()]}

    @app.get("/v1/projects")
    def all_projects() -> Json:
        return {"projects": [project.description() for project in projects.values()]}

    @app.get("/v1/projects/<project_id>")
    def one_project(project_id: str) -> Json:
        return find(project_id).description()

    @app.post("/v1/projects/<project_id>/suggest")
    def suggest(project_id: str) -> Json:
        form = from_fields(request.form.to_dict(), "SuggestForm")
        return {"results": results(find(project_id), [form["text"]], form)[0]}

    @app.post("/v1/projects/<project_id>/suggest-batch")
    def suggest_batch(project_id: str) -> list[Json]:
        options, documents = (
            from_fields(request.args.to_dict(), "Options"),
            from_json(request.get_data(), "Batch")["documents"],
        )
        found = results(find(project_id), [document["text"] for document in documents], options)
        return [
            {"results": own, "document_id": d.get("document_id")}
            for own, d in zip(found, documents, strict=True)
        ]

    @app.post("/v1/projects/<project_id>/learn")
    def learn(project_id: str) -> Any:
        documents, project = from_json(request.get_data(), "Documents"), find(project_id)
        if project.learning is None:
            detail = f"Project '{project_id}' is not configured to allow learning via API"
            raise web.problem(403, "Learning not allowed", detail)
        project.learn(documents)
        return app.response_class(status=204, mimetype="application/json")

    detecting = threading.Lock()  # or each waiting request would load the same dictionaries

    @app.post("/v1/detect-language")
    def detect_language() -> Json:
        from simplemma import LanguageDetector

        asked = from_json(request.get_data(), "LanguageQuestion")
        try:
            with detecting:
                detector = LanguageDetector(tuple(asked["languages"]), lemmatization_strategy=_lemmas())
                shares = detector.proportion_in_each_language(asked["text"])
        except ValueError:
            raise InputError("unsupported candidate languages") from None
        ranked = sorted(shares.items(), key=lambda item: -item[1])
        return {
            "results": [
                {"language": None if code == "unk" else code, "score": share} for code, share in ranked
            ]
        }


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


@cache
def _lemmas() -> Any:
    from simplemma.strategies import DefaultStrategy
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    return DefaultStrategy(dictionary_factory=DefaultDictionaryFactory(cache_max_size=KEPT_DICTIONARIES))

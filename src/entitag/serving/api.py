"""The routes of Annif's REST API, under `/v1/`."""

from typing import Any

import yaml

from entitag import web
from entitag.errors import InputError
from entitag.serving.documents import form_document
from entitag.serving.language_shares import language_shares
from entitag.serving.project import Project, Query
from entitag.serving.schema import Json, openapi_document, parse_fields, parse_json

DEFAULT_LIMIT = 10


def add_api(app: Any, projects: dict[str, Project]) -> None:
    """Add the routes for these projects, which are keyed by their ids, to a Flask application."""
    from flask import request

    def find(project_id: str) -> Project:
        if project_id not in projects:
            raise web.problem(404, "Project not found", f"Project '{project_id}' not found")
        return projects[project_id]

    @app.get("/v1/", strict_slashes=False)
    def service() -> Json:
        return {name: openapi_document()["info"][name] for name in ("title", "version")}

    @app.get("/v1/openapi.json")
    def openapi_json() -> Json:
        return openapi_document()

    @app.get("/v1/openapi.yaml")
    def openapi_yaml() -> Any:
        content = yaml.safe_dump(openapi_document(), sort_keys=False)
        return app.response_class(content, mimetype="application/yaml")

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
        form = parse_fields(request.form.to_dict(), "SuggestForm")
        [results] = _results(find(project_id), [form_document(form)], form)
        return {"results": results}

    @app.post("/v1/projects/<project_id>/suggest-batch")
    def suggest_batch(project_id: str) -> list[Json]:
        options = parse_fields(request.args.to_dict(), "Options")
        documents = parse_json(request.get_data(), "Batch")["documents"]
        found = _results(find(project_id), documents, options)
        return [
            {"results": results, "document_id": document.get("document_id")}
            for results, document in zip(found, documents, strict=True)
        ]

    @app.post("/v1/projects/<project_id>/learn")
    def learn(project_id: str) -> Any:
        documents, project = parse_json(request.get_data(), "Documents"), find(project_id)
        if project.learning is None:
            detail = f"Project '{project_id}' is not configured to allow learning via API"
            raise web.problem(403, "Learning not allowed", detail)
        project.learn(documents)
        return app.response_class(status=204, mimetype="application/json")

    @app.post("/v1/detect-language")
    def detect_language() -> Json:
        asked = parse_json(request.get_data(), "LanguageQuestion")
        shares = language_shares(asked["text"], asked["languages"])
        return {"results": [{"language": language, "score": share} for language, share in shares]}


def _results(project: Project, documents: list[Json], options: Json) -> list[list[Json]]:
    language = options.get("language", "")[:40]  # longer than any language tag
    if language and not project.answers_in(language):
        raise InputError(f'language "{language}" not supported by vocabulary')
    texts = list(map(project.text_of, documents))
    return project.suggest(
        Query(texts, options.get("limit", DEFAULT_LIMIT), options.get("threshold", 0.0), language)
    )

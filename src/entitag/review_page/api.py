"""The review page and its API. It answers only this machine, and only its own page."""

import tempfile
import threading
from collections.abc import Callable
from functools import wraps
from io import BytesIO
from pathlib import Path
from typing import Any

from entitag import web
from entitag.errors import EntitagError, InputError
from entitag.review.decided_names import nearest_names
from entitag.review.journal import StaleError
from entitag.review_page.answers import decisions_of, in_bulk
from entitag.review_page.cards import Json, marked
from entitag.review_page.queues import Controls, Queues
from entitag.review_page.screens import SCREENS, status
from entitag.review_page.session import Session

#: Writes the reviewed corpus into a folder, and gives the file.
Exporter = Callable[[Path], Path]


def create_app(session: Session, export: Exporter) -> Any:
    """The page as a Flask application."""
    app, lock = web.create_app(__name__, "review", hosts=web.LOOPBACK_NAMES), threading.Lock()
    from flask import abort, request, send_file

    def api(method: str, path: str) -> Callable[[Callable[[Json], Json]], Any]:
        """A route that has the session to itself. A POST must be JSON, which no form can send."""

        def register(answer: Callable[[Json], Json]) -> Any:
            @app.route(f"/api/{path}", methods=[method])
            @wraps(answer)
            def locked() -> Json:
                asked = request.get_json() if method == "POST" else request.args.to_dict()
                with lock:
                    session.catch_up()
                    try:
                        return answer(asked)
                    except EntitagError:
                        raise
                    except (LookupError, TypeError, ValueError) as error:
                        abort(400, f"This is not a request that the page makes ({error!r}).")

            return locked

        return register

    @app.errorhandler(EntitagError)
    def refused(error: EntitagError) -> tuple[Json, int]:
        code = 409 if isinstance(error, StaleError) else 422 if isinstance(error, InputError) else 500
        return {"detail": str(error)}, code

    @app.get("/")
    def page() -> Any:
        return app.send_static_file("review.html")

    @api("GET", "status")
    def state(_: Json) -> Json:
        return status(session)

    @api("GET", "screen")
    def screen(asked: Json) -> Json:
        now = status(session)
        view = asked["view"] if asked.get("view") in (*now["views"], "correction") else now["views"][0]
        return {"view": view, "status": now, **SCREENS[view](session, Controls.parse(asked))}

    @api("GET", "text")
    def text(asked: Json) -> Json:
        position = session.journal.positions[asked["id"]]
        return {"pieces": marked(session, session.journal.corpus.texts[position], [asked["entity"]])}

    @api("GET", "names")
    def names(asked: Json) -> Json:
        found = session.search.names(asked["typed"])
        nearest = [] if found else nearest_names(asked["typed"], session.journal.entities)
        is_known = session.journal.spelled(asked["typed"]) in session.journal.entities.by_name
        return {"names": list(found.items()), "nearest": nearest, "is_known": is_known}

    @api("POST", "decide")
    def decide(asked: Json) -> Json:
        return {"step": session.journal.record(decisions_of(session, asked["answers"]))}

    @api("POST", "bulk")
    def accept_in_bulk(asked: Json) -> Json:
        places = Queues(session, Controls.parse(asked["controls"]).from_probability(asked["least"])).in_play
        if len(places) != asked["count"]:
            raise StaleError("The suggestions have changed. Here are the new numbers.")
        return {"step": session.journal.record(in_bulk(session, places))}

    @api("POST", "undo")
    def undo(asked: Json) -> Json:
        session.journal.undo(asked["step"])
        return {}

    @api("POST", "audit")
    def draw_audit(_: Json) -> Json:
        session.draw_audit()
        return {}

    @app.post("/api/export")
    def download() -> Any:
        with tempfile.TemporaryDirectory() as folder:
            path = export(Path(folder))
            return send_file(BytesIO(path.read_bytes()), as_attachment=True, download_name=path.name)

    return app

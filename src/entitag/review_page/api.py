"""The review page's Flask routes. They answer only this machine, the page itself, and with its token."""

import threading
from collections.abc import Callable
from functools import wraps
from io import BytesIO
from typing import Any
from urllib.parse import quote

from entitag import web
from entitag.collection.collection import Collection
from entitag.collection.exporting import download
from entitag.errors import EntitagError, InputError
from entitag.review.audits import end_audit
from entitag.review.decided_names import nearest_names
from entitag.review.decisions import Cut, Decision
from entitag.review.journal import StaleError
from entitag.review.notices import lost_notice
from entitag.review_page.answers import decisions_of
from entitag.review_page.bulk import in_bulk
from entitag.review_page.cards import marked
from entitag.review_page.checks import extend_spot_check, start_audit
from entitag.review_page.controls import Controls
from entitag.review_page.entity_list import consequences, entity_change
from entitag.review_page.requests import Json, MalformedRequestError, expect
from entitag.review_page.screens import SCREENS
from entitag.review_page.session import Session
from entitag.review_page.steps import record, redo, take_back
from entitag.review_page.summary import status
from entitag.review_page.table import selection, tag_entries
from entitag.web.token import require_token

_STATUS_OF = {StaleError: 409, MalformedRequestError: 400, InputError: 422, EntitagError: 500}


def create_app(session: Session, collection: Collection, token: str) -> Any:
    """The page as a Flask application."""
    app, lock = web.create_app(__name__, "review", hosts=web.LOOPBACK_NAMES), threading.Lock()
    require_token(app, token)
    from flask import request, send_file

    def api(method: str, path: str) -> Callable[[Callable[[Json], Json]], Any]:
        """A route that has the session to itself. A POST must be JSON, which no form can send."""

        def register(answer: Callable[[Json], Json]) -> Any:
            @app.route(f"/api/{path}", methods=[method])
            @wraps(answer)
            def locked() -> Json:
                asked = expect(request.get_json(), dict) if method == "POST" else request.args.to_dict()
                with lock:
                    session.catch_up()
                    return answer(asked)

            return locked

        return register

    @app.errorhandler(EntitagError)
    def refused(error: EntitagError) -> tuple[Json, int]:
        code = next(code for kind, code in _STATUS_OF.items() if isinstance(error, kind))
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
        view = asked["view"] if asked.get("view") in now["views"] else "start"
        return {"view": view, "status": now, **SCREENS[view](session, Controls.parse(asked))}

    @api("GET", "text")
    def text(asked: Json) -> Json:
        expect(asked, {"id": str, "entity": str})
        if (position := session.journal.positions.get(asked["id"])) is None:
            raise StaleError(f"The corpus no longer has the entry {asked['id']}.")
        return {"pieces": marked(session, session.journal.corpus.texts[position], [asked["entity"]])}

    @api("GET", "names")
    def names(asked: Json) -> Json:
        found = session.search.names(expect(asked, {"typed": str})["typed"])
        nearest = [] if found else nearest_names(asked["typed"], session.journal.entities)
        exact = session.journal.entities.by_name.get(session.journal.spelled(asked["typed"]))
        return {"names": list(found.items()), "nearest": nearest, "exact": exact and exact.name}

    @api("POST", "decide")
    def decide(asked: Json) -> Json:
        return record(session, decisions_of(session, expect(asked, {"answers": list})["answers"]))

    @api("POST", "tag")
    def tag_selection(asked: Json) -> Json:
        expect(asked, {"entity": str, "verdict": {"accept", "reject"}})
        return tag_entries(session, selection(session, asked), asked["entity"], asked["verdict"])

    @api("GET", "entity")
    def preview_change(asked: Json) -> Json:
        return {"message": consequences(session, entity_change(session, asked))}

    @api("POST", "entity")
    def change_entity(asked: Json) -> Json:
        change = entity_change(session, asked)
        return record(session, [Decision(change, "accept")]) | {"entity": change.entity or change.name}

    @api("POST", "bulk")
    def accept_in_bulk(asked: Json) -> Json:
        expect(
            asked,
            {"controls": dict, "measure": {"probability", "precision"}, "least": int | float, "count": int},
        )
        if not 0 < asked["least"] <= 1:
            raise MalformedRequestError(f"A {asked['measure']} is above 0 and at most 1.")
        cut = Cut(asked["measure"], asked["least"])
        return record(session, in_bulk(session, Controls.parse(asked["controls"]), cut, asked["count"]))

    @api("POST", "spot-check")
    def spot_check(asked: Json) -> Json:
        extend_spot_check(session, expect(asked, {"new": bool})["new"])
        return {}

    @api("POST", "end-audit")
    def end(_: Json) -> Json:
        return {"step": end_audit(session.journal), "message": "Ended the audit"}

    @api("POST", "undo")
    def undo(asked: Json) -> Json:
        return take_back(session, expect(asked, {"step": str})["step"])

    @api("POST", "redo")
    def restore(asked: Json) -> Json:
        return redo(session, expect(asked, {"step": str})["step"])

    @api("POST", "audit")
    def draw_audit(_: Json) -> Json:
        start_audit(session)
        return {}

    @app.post("/api/export")
    def export() -> Any:
        with lock:
            name, content, exported = download(collection.source, session.journal.listed)
        response = send_file(BytesIO(content), as_attachment=True, download_name=name)
        response.headers["Entitag-Notice"] = quote(lost_notice(exported), errors="replace")
        return response

    return app

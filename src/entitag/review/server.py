"""The review page's server. It answers only this machine, and only its own page."""

import threading
from typing import TYPE_CHECKING, Any

from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.errors import InputError, import_extra
from entitag.review.cards import CardWriter
from entitag.review.decisions import NOTHING_ELSE
from entitag.review.session import ORDERS, Item, Session

if TYPE_CHECKING:
    from flask import Flask, Response

HOST = "127.0.0.1"
RECENT = 6  # decisions listed on the page
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_server(
    session: Session, vocabulary: Vocabulary | None = None, language: str = "english", port: int = 0
) -> Any:
    """A waitress server on the loopback address. `run()` starts it, and `effective_port` is its port."""
    waitress = import_extra("waitress", "review")
    app = create_app(session, vocabulary, language)
    try:
        return waitress.create_server(app, host=HOST, port=port, max_request_body_size=65536)
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used ({error.strerror}). Choose another with --port."
        ) from error


def create_app(session: Session, vocabulary: Vocabulary | None = None, language: str = "english") -> "Flask":
    """The page and its API as a Flask application."""
    import_extra("flask", "review")
    from flask import Flask, abort, request

    app = Flask(__name__)
    app.config["TRUSTED_HOSTS"] = [HOST, "localhost"]  # another site's name may be pointed at this machine
    cards, lock = CardWriter(session, as_vocabulary(vocabulary), language), threading.Lock()
    is_audit = any(item.entity == NOTHING_ELSE for item in session.items.values())
    addable = as_vocabulary(vocabulary).with_tags(session.corpus.tags).names if is_audit else []

    def state(shown: Item | None = None) -> dict[str, Any]:
        entity, order = request.args.get("entity", ""), request.args.get("order")
        shown = shown or session.next(
            entity, order if order in ORDERS else ORDERS[0], "skipped" in request.args
        )
        recent = reversed(session.history[-RECENT:])
        return {
            "item": shown and cards.full(shown),
            "tally": {verdict or "open": count for verdict, count in session.tally(entity).items()},
            "recent": [cards.brief(item) | {"verdict": decision.verdict} for item, decision in recent],
        }

    @app.before_request
    def refuse_other_sites() -> None:
        own = request.host_url.rstrip("/")
        site = request.headers.get("Sec-Fetch-Site", "none")
        foreign = request.headers.get("Origin", own) != own or site not in ("same-origin", "none")
        if foreign and request.endpoint != "page":  # the page itself holds no data, so links to it may work
            abort(403)

    @app.after_request
    def add_headers(response: "Response") -> "Response":
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(OSError)
    def not_saved(error: OSError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 500

    @app.get("/")
    def page() -> "Response":
        return app.send_static_file("review.html")

    @app.get("/api/overview")
    def overview() -> dict[str, Any]:
        with lock:
            names = sorted({item.entity for item in session.items.values()} - {""}, key=str.casefold)
            return {
                "log": str(session.log),
                "entities": [] if is_audit else [[name, session.tally(name)[None]] for name in names],
                "audit": is_audit,
                "addable": addable,
            }

    @app.get("/api/next")
    def next_item() -> dict[str, Any]:
        with lock:
            return state()

    @app.post("/api/decide")
    def decide() -> dict[str, Any] | tuple[dict[str, str], int]:
        body = request.get_json()  # requires the JSON content type, which a form on another site cannot send
        if not isinstance(body, dict) or body.get("verdict") not in ("accept", "reject", "skip", "undo"):
            abort(400)
        with lock:
            item = session.items.get(str(body.get("key")))
            undoing = body["verdict"] == "undo"
            if item is None or (undoing and not (session.history and session.history[-1][0] is item)):
                return {"error": "The review has changed since this page was drawn. Reload the page."}, 409
            if undoing:
                undone = session.undo()
                return state(undone if undone.asked else None)
            if body["verdict"] == "skip" or item.verdict != body["verdict"]:  # a repeat after a lost reply
                session.decide(item, body["verdict"])
            return state()

    @app.post("/api/add")
    def add() -> dict[str, Any] | tuple[dict[str, str], int]:
        if not isinstance(body := request.get_json(), dict):
            abort(400)
        typed = str(body.get("entity")).strip()
        names = (
            [typed] if typed in addable else [name for name in addable if name.casefold() == typed.casefold()]
        )
        with lock:
            closing = session.items.get(str(body.get("key")))
            if closing is None or closing.entity != NOTHING_ELSE:
                abort(400)
            if len(names) != 1:
                return {"error": f"No entity is named {typed!r}. Choose one from the list."}, 422
            session.add(closing, names[0])
            return state(closing)

    return app

"""The explorer's addresses, and who may ask for them."""

import re
from collections.abc import Callable
from importlib.resources import files
from secrets import compare_digest
from threading import Lock
from typing import Any

from flask import Flask, Response, after_this_request, request, send_from_directory

from infixdb.errors import InfixError
from infixdb.explorer import address, case_views, pattern_views, skeleton_views
from infixdb.explorer.views import View, html, respond
from infixdb.explorer.workspace import Workspace
from infixdb.storage.faults import storage_faults

_ID = "int(max=2147483647)"
_VIEWS: dict[str, Callable[..., View]] = {
    "/": pattern_views.overview,
    "/patterns": pattern_views.patterns,
    f"/patterns/<{_ID}:pattern_id>": pattern_views.pattern,
    "/variants": case_views.variants,
    f"/variants/<{_ID}:variant_id>": case_views.variant,
    "/case": case_views.case,
    "/skeleton": skeleton_views.skeleton,
}
# Any port, since a tunnel may change it.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src data:; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def make_app(workspace: Workspace, token: str) -> Flask:
    app, busy, title = Flask(__name__), Lock(), workspace.overview["title"]
    app.before_request(_refuse_other_sites)
    app.before_request(lambda: _require_token(token))

    def serve(**ids: Any) -> Response:
        with busy, storage_faults(title):
            return respond(_VIEWS[str(request.endpoint)](workspace, **ids), title)

    for rule in _VIEWS:
        app.add_url_rule(rule, rule, serve)

    @app.get(f"/patterns/<{_ID}:pattern_id>/timings")
    def timings(pattern_id: int) -> Response:
        with busy:
            store = workspace.mining(address.mining_options()).store
        # The next click does not wait for this.
        with storage_faults(title):
            return html("timings", timings=pattern_views.timings(store, pattern_id))

    @app.get("/shared/<name>")
    def shared(name: str) -> Response:
        return send_from_directory(str(files("infixdb.report") / "static"), name)

    @app.errorhandler(InfixError)
    def explain(error: InfixError) -> Response:
        return html("layout", 400, error=str(error), title=title)

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def _require_token(token: str) -> Response | None:
    """Every account on this computer can reach loopback. The first address earns a cookie."""
    # A browser shares a host's cookies among its ports, and two explorers may run at once.
    cookie = f"infixdb-{request.host.partition(':')[2]}"
    offered = (request.args.get("token", ""), request.cookies.get(cookie, ""))
    if not any(compare_digest(given.encode(), token.encode()) for given in offered):
        message = "Open the address that `infixdb explore` printed, with its token."
        return Response(message, 403, mimetype="text/plain")

    @after_this_request
    def remember(response: Any) -> Any:
        response.set_cookie(cookie, token, httponly=True, samesite="Lax")
        return response

    return None


def _refuse_other_sites() -> Response | None:
    """Other sites can make a browser call loopback, directly or under a name that they rebind."""
    headers = request.headers
    host = headers.get("Host", "")
    is_own_origin = headers.get("Origin", f"http://{host}") == f"http://{host}"
    # An image or a script carries no Origin. A link that the user follows is welcome.
    is_embedded = (
        headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        and headers.get("Sec-Fetch-Dest") != "document"
    )
    if _OWN_HOST.fullmatch(host) and is_own_origin and not is_embedded:
        return None
    return Response(
        "The explorer answers only its own pages, on 127.0.0.1.", 403, mimetype="text/plain"
    )

"""The explorer's addresses, and who may ask for them."""

import re
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from secrets import compare_digest
from time import monotonic
from typing import Any

from flask import Flask, Response, after_this_request, g, request, send_from_directory

from infixdb.errors import InfixError
from infixdb.explorer import (
    address,
    case_views,
    compare_views,
    finding_views,
    map_views,
    model_views,
    pattern_views,
    resource_views,
    running_views,
    skeleton_views,
    time_views,
)
from infixdb.explorer.chosen import chosen
from infixdb.explorer.jobs import PendingError
from infixdb.explorer.labels import on_screen
from infixdb.explorer.lease import BusyError
from infixdb.explorer.views import View, compile_templates, html, respond
from infixdb.explorer.workspace import Explorer

# How long a page waits for its jobs before it shows their progress. None waits to the end.
PATIENCE_SECONDS: float | None = 0.1
# How long a question about a job's progress waits for its end.
_WATCH_SECONDS = 0.25

_ID = "int(max=2147483647)"
_VIEWS: dict[str, Callable[..., View]] = {
    "/": finding_views.overview,
    "/map": map_views.process_map,
    "/time": time_views.time,
    "/resources": resource_views.resources,
    "/running": running_views.running,
    "/findings": finding_views.findings,
    "/compare": compare_views.compare,
    "/patterns": pattern_views.patterns,
    f"/patterns/<{_ID}:pattern_id>": pattern_views.pattern,
    "/variants": case_views.variants,
    f"/variants/<{_ID}:variant_id>": case_views.variant,
    "/cases": case_views.cases,
    "/case": case_views.case,
    "/skeleton": skeleton_views.skeleton,
    "/model": model_views.model,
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


def make_app(explorer: Explorer, token: str) -> Flask:
    app = Flask(__name__)
    app.before_request(_refuse_other_sites)
    app.before_request(lambda: _require_token(token))

    def serve(**ids: Any) -> Response:
        view, began = _VIEWS[str(request.endpoint)], monotonic()
        patience = None if address.text("format") else PATIENCE_SECONDS
        is_late = False
        while True:
            workspace, g.pending, g.form, g.is_mining = None, [], {}, False
            try:
                with explorer.turn():
                    workspace = explorer.workspace(address.text("log"))
                    workspace = chosen(workspace)
                    shown = view(workspace, **ids)
                    if g.pending and not is_late:
                        raise PendingError(g.pending[0])
                    return respond(view.__name__, shown, workspace)
            except PendingError as pending:
                # Meanwhile, other pages and other programs have their turn.
                job = pending.job
                is_late = not job.has_answer.wait(patience and began + patience - monotonic())
                if is_late and job not in g.pending:
                    return html(view.__name__, 202, workspace, stage=job.progress, job=job)
            except BusyError as error:
                return html("layout", 503, None, stage=f"{error} …")
            except InfixError as error:
                template = view.__name__ if workspace else "layout"
                return html(template, 400, workspace, error=on_screen(error.args[0]))

    for rule in _VIEWS:
        app.add_url_rule(rule, rule, serve)

    @app.route(f"/jobs/<{_ID}:number>", methods=["GET", "DELETE"])
    def watch(number: int) -> Response:
        """It needs no turn, so that watching a job does not slow it."""
        job = explorer.jobs.numbered(number)
        if job and request.method == "DELETE":
            job.cancel()
        if job and not job.has_answer.wait(_WATCH_SECONDS):
            return Response(job.progress, 202, mimetype="text/plain")
        return Response(status=204)

    @app.get("/shared/<name>")
    def shared(name: str) -> Response:
        return send_from_directory(str(files("infixdb.report") / "static"), name)

    @app.errorhandler(404)
    def not_found(_: Exception) -> Response:
        return html("layout", 404, None, error=f"There is no page {request.path}.")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    _prepare(explorer)
    return app


def _prepare(explorer: Explorer) -> None:
    """What any first page would have to wait for. A fault is left for that page to tell."""
    compile_templates()
    with suppress(InfixError), explorer.turn():
        explorer.workspace(None)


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

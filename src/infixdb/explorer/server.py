"""Serving the explorer on loopback."""

import secrets
import socket
import webbrowser
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from werkzeug.serving import WSGIRequestHandler, make_server

from infixdb.errors import OptionError
from infixdb.explorer.app import make_app
from infixdb.explorer.jobs import following_stages
from infixdb.explorer.lease import Lease
from infixdb.explorer.options import ExploreOptions
from infixdb.explorer.workspace import Explorer

HOST = "127.0.0.1"


class _QuietHandler(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Addresses hold case ids and the token, and a line for each would only be noise."""


def explore(lease: Lease, options: ExploreOptions) -> None:
    """Serve until interrupted."""
    with (
        serving(lease, options.port) as url,
        TemporaryDirectory(prefix="infixdb-") as private_folder,
        suppress(KeyboardInterrupt),
    ):
        print(f"Exploring at {url} (Ctrl+C stops)", flush=True)
        if options.browser:
            # Other accounts can read a browser's command line, so the token goes by a file.
            redirect = Path(private_folder, "explorer.html")
            redirect.write_text(f'<meta http-equiv="refresh" content="0; url={url}">', "utf-8")
            webbrowser.open(redirect.as_uri())
        # With a timeout, since on Windows an endless wait cannot be interrupted.
        while not Event().wait(1):
            pass


@contextmanager
def serving(lease: Lease, port: int) -> Iterator[str]:
    """Serve in the background, and give the address with its token."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise OptionError(
            f"Port {port} is in use or not allowed. Choose another with --port; 0 takes a free one."
        ) from error
    with listener, following_stages(), closing(Explorer(lease)) as explorer:
        token = secrets.token_hex(24)
        app = make_app(explorer, token)
        server = make_server(
            HOST, port, app, threaded=True, request_handler=_QuietHandler, fd=listener.fileno()
        )
        thread = Thread(target=server.serve_forever, args=[0.05], daemon=True)
        thread.start()
        try:
            yield f"http://{HOST}:{listener.getsockname()[1]}/?token={token}"
        finally:
            server.shutdown()
            thread.join()

"""Pictures above the frames of `mine` and `contrast`. Nothing is drawn until one is shown."""

import weakref
from collections.abc import Callable
from functools import partial

import polars as pl

from infixdb.storage.store import Store


def illustrate(frame: pl.DataFrame, step: str, store: Store) -> None:
    """Put a picture above a step's frame. It stays a plain frame; those made of it have none."""
    rows = frame.clone()
    picture: Callable[[], str] = partial(_patterns_html, rows)
    if step == "contrast":
        from infixdb.analysis.contrast import stored

        # Read now, since the log may be closed or changed by the time that the frame is shown.
        with store.session() as session:
            picture = partial(_findings_html, stored(session))
    # A frame that referred to itself would keep its memory until the collector ran.
    alive = weakref.ref(frame)

    def html() -> str:
        current = alive()
        table = pl.DataFrame._repr_html_(rows if current is None else current)
        return f"{picture()}<details><summary>The frame</summary>{table}</details>"

    vars(frame)["_repr_html_"] = html


def _patterns_html(patterns: pl.DataFrame) -> str:
    from infixdb.pictures.draw import draw

    return f'<div style="overflow-x: auto">{draw(patterns, limit=10).svg}</div>'


def _findings_html(contrast: object) -> str:
    from infixdb.pictures.draw import draw
    from infixdb.report.pages import environment

    return environment().get_template("notebook_findings.html").render(contrast=contrast, draw=draw)

"""Pictures above the frames of `mine` and `contrast`. Nothing is drawn until one is shown."""

from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl

from infixdb.storage.store import Store


class IllustratedFrame(pl.DataFrame):
    """A frame that a notebook shows below a picture. Those that are made of it have none."""

    picture: Callable[[], str] | None = None

    def _repr_html_(self, **options: Any) -> str:
        table = super()._repr_html_(**options)
        if self.picture is None:
            return table
        return f"{self.picture()}<details><summary>The frame</summary>{table}</details>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds a plain frame, so that it opens without infixdb."""
        return pl.DataFrame, (), self.__getstate__()


def illustrated(rows: pl.DataFrame, step: str, store: Store) -> IllustratedFrame:
    frame = IllustratedFrame(rows)
    if step == "contrast":
        from infixdb.analysis.contrast import stored

        # Read now, since the log may be closed or changed by the time that the frame is shown.
        with store.session() as session:
            frame.picture = partial(_findings_html, stored(session))
    else:
        frame.picture = partial(_patterns_html, rows)
    return frame


def _patterns_html(patterns: pl.DataFrame) -> str:
    from infixdb.pictures.draw import draw

    return f'<div style="overflow-x: auto">{draw(patterns, limit=10).svg}</div>'


def _findings_html(contrast: object) -> str:
    from infixdb.pictures.draw import draw
    from infixdb.report.pages import environment

    return environment().get_template("notebook_findings.html").render(contrast=contrast, draw=draw)

"""Drawing patterns and variants from their text, a frame of them, or their id."""

from collections.abc import Collection, Mapping
from typing import Any, Literal

import polars as pl

from infixdb.errors import OptionError
from infixdb.phrases import counted
from infixdb.pictures.chevrons import chevrons, sheet
from infixdb.pictures.svg import Picture
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql


def draw(trees: str | pl.DataFrame | pl.LazyFrame, *, limit: int = 20) -> Picture:
    """Draw a pattern's text, or the first rows of a frame with a `pattern` or `variant` column.

    The picture shows itself in a notebook, has its text in `svg`, and can `save` a file.
    """
    if isinstance(trees, str):
        return sheet([("", chevrons(trees, is_pattern=True))])
    frame = trees.lazy() if isinstance(trees, pl.DataFrame | pl.LazyFrame) else pl.LazyFrame()
    if not {"pattern", "variant"} & set(frame.collect_schema()):
        raise OptionError(
            "draw takes a pattern's text, or a Polars frame with a column `pattern` or `variant`."
        )
    rows = frame.head(limit).collect().to_dicts()
    left_out = frame.select(pl.len()).collect().item() - len(rows)
    return draw_rows(rows, f"and {left_out:,} more" if left_out else "" if rows else "No rows")


def draw_rows(
    rows: list[dict[str, Any]],
    footnote: str = "",
    matched: Mapping[int, Collection[int]] | None = None,
) -> Picture:
    """`matched` has the nodes to emphasise, by `variant_id`."""
    drawn = []
    for row in rows:
        nodes = (matched or {}).get(row.get("variant_id", 0), ())
        is_pattern = "pattern" in row
        text = row["pattern" if is_pattern else "variant"]
        caption = counted(row["case_count"], "case") if row.get("case_count") else ""
        if text is not None:  # a case without instances has no variant
            drawn.append((caption, chevrons(text, is_pattern=is_pattern, matched=nodes)))
    return sheet(drawn, footnote)


def stored_tree(
    session: Session, kind: Literal["pattern", "variant"], number: int | str
) -> dict[str, Any]:
    """The row of the `pattern` or `variant` with this id."""
    by_id = Sql(f"FROM {kind}s WHERE {kind}_id = try_cast($id AS INTEGER)")
    rows: list[dict[str, Any]] = session.query(by_id, id=str(number)).pl().to_dicts()
    if not rows:
        raise OptionError(f"There is no {kind} {number}. The table {kind}s lists their ids.")
    return rows[0]

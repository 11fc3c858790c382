"""The SQL function `concurrency_variants`, for a Polars frame."""

from contextlib import ExitStack
from typing import Literal, TypeVar

import polars as pl
import polars.selectors as cs

from infixdb.errors import OptionError
from infixdb.steps.functions import define_temporary_macros
from infixdb.storage.database import connect
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)

_READ = "(?i)^(case_id|activity|start_time|end_time|timestamp|lifecycle)$"
_VARIANTS = Sql("FROM concurrency_variants('frame', back_to_back := $back_to_back)")


def concurrency_variants(
    frame: Frame, *, back_to_back: Literal["sequential", "concurrent"] = "sequential"
) -> Frame:
    """The `case_id` and `variant` of each case. Nothing is stored, and a lazy frame stays lazy.

    The frame has a row per activity instance: case_id, activity, and start_time and end_time, or
    one timestamp.
    """
    if not isinstance(frame, pl.DataFrame | pl.LazyFrame):
        raise OptionError("concurrency_variants takes a Polars frame. infixdb.load takes others.")
    schema = frame.collect_schema()
    for name in ("case_id", "activity"):
        if name not in schema:
            raise OptionError(
                f"The frame has no column {name}. Rename one of these: {', '.join(schema)}."
            )
    # The function looks at the names of all times, to notice a misnamed start or end.
    instances = frame.lazy().select(cs.matches(_READ) | cs.datetime() | cs.date())
    columns = pl.Schema({"case_id": schema["case_id"], "variant": pl.String()})

    def variants() -> pl.DataFrame:
        with ExitStack() as held, Session(connect(held)) as session:
            define_temporary_macros(session.cursor, "main", ["concurrency_variants"])
            session.register(frame=instances.collect())
            found: pl.DataFrame = session.query(_VARIANTS, back_to_back=back_to_back).pl()
        return found.cast(columns).sort("case_id")

    return pl.defer(variants, schema=columns) if isinstance(frame, pl.LazyFrame) else variants()

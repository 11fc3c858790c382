"""Learning a skeleton from a log, and reading a stored one back."""

import logging
from collections.abc import Iterator
from itertools import chain

import duckdb
import numpy as np
import polars as pl

from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.sentences import BINARY
from infixdb.skeleton.settings import Settings
from infixdb.skeleton.traces import make_traces
from infixdb.storage import runs
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, literal, render

logger = logging.getLogger(__name__)

_RELATION = pl.Enum(sorted(BINARY))
# A wide log has millions of rules, which are never all in memory as text.
_BATCH_ROWS = 200_000


def prepare(session: Session, settings: Settings) -> int:
    """Make what `learn` reads, or refuse the settings or the log. Returns the alphabet's size."""
    make_traces(session, settings)
    if settings != Settings(noise=settings.noise):
        session.rows("skeleton/learning_options")
    return int(session.column("skeleton/number")[0])


def learn(session: Session, settings: Settings) -> Skeleton:
    """After `prepare`."""
    logger.info("Discovering the log skeleton")
    query = render("skeleton/discover", relations=[*map(literal, sorted(BINARY))])
    found, keys, unsure = [], [], []
    for rows in _batches(session.query(query)):
        is_activity = rows["rule"].is_null()
        found.append(rows.drop("rule", "confidence").filter(is_activity))
        keys.append(rows["rule"].drop_nulls().to_numpy(writable=True))
        unsure.append(rows["rule", "confidence"].filter(rows["confidence"] < 1))
    activities = pl.concat(found).sort("activity")
    rule = np.concatenate(keys)
    keys.clear()
    rule.sort()
    confidence, exceptions = np.ones(len(rule)), pl.concat(unsure)
    confidence[rule.searchsorted(exceptions["rule"].to_numpy())] = exceptions["confidence"]
    name, base = pl.Enum(activities["activity"]), len(activities)

    def digit(place: int, kind: pl.Enum, below: int) -> pl.Series:
        return pl.Series((rule // base**place % below).astype(np.uint16)).cat.to(kind)

    coded = {
        "relation": digit(2, _RELATION, len(BINARY)),
        "source": digit(1, name, base),
        "target": digit(0, name, base),
        "confidence": confidence,
    }
    return Skeleton(activities, pl.DataFrame(coded), settings)


def stored(session: Session) -> Skeleton:
    settings = Settings.taken_from(runs.require(session, "skeleton"))
    activities = session.query(Sql("FROM skeleton_activities ORDER BY activity")).pl()
    name = pl.Enum(activities["activity"])
    coded = [
        rows.cast({"relation": _RELATION, "source": name, "target": name}, strict=False)
        for rows in _batches(session.query(Sql("FROM skeleton_relations")))
    ]
    return Skeleton(activities, pl.concat(coded).drop_nulls(), settings)


def _batches(rows: duckdb.DuckDBPyRelation) -> Iterator[pl.DataFrame]:
    reader = rows.to_arrow_reader(_BATCH_ROWS)
    first = next(reader, None) or reader.read_all()  # An empty table still has the columns.
    for batch in map(pl.DataFrame, chain([first], reader)):
        # As a copy, since one column of Arrow's keeps its whole batch in memory.
        yield batch.with_columns(confidence=batch["confidence"].to_numpy(writable=True))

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
from infixdb.skeleton.statements import suited
from infixdb.storage import runs
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, literal, render

logger = logging.getLogger(__name__)

_FAULTLESS = Sql("""
    SELECT relation, source_id, target_id, 1::DOUBLE AS confidence
    FROM faults JOIN kinds ON bits & kind = 0
""")
_RELATION = pl.Enum(sorted(BINARY))
# A wide log has millions of rules, which are never all in memory as text.
_BATCH_ROWS = 200_000


def learn(session: Session, settings: Settings) -> Skeleton:
    logger.info("Discovering the log skeleton")
    counted = render("skeleton/rules") if settings.noise or settings.boundary else _FAULTLESS
    query = suited(
        "skeleton/discover", settings, rules=counted, relations=[*map(literal, sorted(BINARY))]
    )
    found, keys, unsure = [], [], []
    for rows in _batches(session.query(query, options=vars(settings))):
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
    name = pl.Enum(activities["activity"])

    def field(shift: int, kind: pl.Enum) -> pl.Series:
        return pl.Series((rule >> shift).astype(np.uint16) & 2047).cat.to(kind)

    coded = {
        "relation": field(22, _RELATION),
        "source": field(11, name),
        "target": field(0, name),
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

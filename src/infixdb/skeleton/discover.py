"""Learning a skeleton from a log, and reading a stored one back."""

import logging
from collections import defaultdict
from collections.abc import Iterator

import duckdb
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
_ID = pl.UInt16()
_CODED = pl.Schema(
    {"relation": _RELATION, "source_id": _ID, "target_id": _ID, "confidence": pl.Float64()}
)
# A wide log has millions of rules, which are never all in memory as text.
_BATCH_ROWS = 200_000


def learn(session: Session, settings: Settings) -> Skeleton:
    logger.info("Discovering the log skeleton")
    counted = render("skeleton/rules") if settings.noise or settings.boundary else _FAULTLESS
    query = suited("skeleton/discover", settings, rules=counted, relations=[*map(literal, BINARY)])
    found, rules = [], defaultdict(list)
    for rows in _batches(session.query(query, options=vars(settings))):
        found.append(rows.drop(_CODED).drop_nulls("activity"))
        numbered = rows.select(_CODED.names()).cast(_CODED)
        for relation in BINARY:
            rules[relation].append(numbered.filter(relation=relation))
    activities = pl.concat(found).sort("activity")
    names = pl.lit(activities["activity"].cast(pl.Enum(activities["activity"])))
    named = [names.gather(pl.col(f"{end}_id") - 1).alias(end) for end in ("source", "target")]
    coded = [
        pl.concat(rules.pop(relation))
        .sort("source_id", "target_id")
        .select("relation", *named, "confidence")
        for relation in _RELATION.categories
    ]
    return Skeleton(activities, pl.concat(coded), settings)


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
    yield pl.DataFrame(reader.schema.empty_table())
    for batch in map(pl.DataFrame, reader):
        # As a copy, since one column of Arrow's keeps its whole batch in memory.
        yield batch.with_columns(confidence=batch["confidence"].to_numpy(writable=True))

"""Where an export gets its rows. Some views have a quicker way to all of theirs."""

import glob
from collections.abc import Collection
from pathlib import Path

import duckdb

from infixdb.exports.columns import flat
from infixdb.exports.redaction import redacted
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.store import Store

_OCCURRENCES, _TIMINGS = "pattern_occurrences", "pattern_timings"


class Sources:
    def __init__(
        self, session: Session, store: Store, tables: Collection[str], drafts: Path
    ) -> None:
        self.session, self.store = session, store
        # A user may have replaced a view.
        self.known = Schema(session).ours().keys() & tables
        self.occurrences = drafts / f"{_OCCURRENCES}.parquet"

    def rows(self, table: str) -> duckdb.DuckDBPyRelation:
        if self._is_shared(table):
            written = self.session.cursor.read_parquet(glob.escape(str(self._written())))
            self.session.register(written_occurrences=written)
            return written if table == _OCCURRENCES else self.session.query("exports/timings")
        return self.session.query(redacted(self.store, table))

    def write_parquet(self, table: str, path: Path) -> None:
        if path == self.occurrences and self._is_shared(table):
            self._written()
        else:
            flat(self.rows(table)).write_parquet(str(path.absolute()))

    def _is_shared(self, table: str) -> bool:
        """The timings sum up the occurrences, which are found only once."""
        return table in (both := {_OCCURRENCES, _TIMINGS}) and both <= self.known

    def _written(self) -> Path:
        if not (path := self.occurrences.absolute()).exists():
            flat(self.session.query(redacted(self.store, _OCCURRENCES))).write_parquet(str(path))
        return path

"""A stored log, and everything that can be asked of it."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from infixdb.storage.parquet_views import removing_files
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import quote
from infixdb.variants.derive import derive_again

if TYPE_CHECKING:
    import polars as pl

    from infixdb.analysis.features import SparseFeatures
    from infixdb.skeleton.model import Skeleton


class Log:
    """An event log in a DuckDB schema. Get one from `infixdb.load` or `infixdb.open`.

    Each method imports its part of the engine when it is called, to keep start-up short.
    """

    def __init__(self, store: Store, *, owns_connection: bool = False) -> None:
        self.store = store
        self._owns_connection = owns_connection

    def __enter__(self) -> "Log":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the database. A connection that you passed in stays open."""
        if self._owns_connection:
            self.store.connection.close()

    @property
    def name(self) -> str:
        return self.store.name

    def totals(self) -> dict[str, Any]:
        """How many cases, events, activities and variants there are, and when they happened."""
        with self.store.session() as session:
            return session.row("variants/totals")

    def sql(self, query: str, params: Any = None) -> duckdb.DuckDBPyRelation:
        """Run SQL in which plain names mean this log's tables, with all functions loaded."""
        return self._console.cursor.sql(query, params=params)

    def table(self, name: str) -> "pl.LazyFrame":
        """A table or view of the log. DuckDB applies the frame's filters and column choices."""
        from infixdb.exports.polars import lazy_table

        return lazy_table(self.store, name)

    def filter(
        self,
        name: str,
        *,
        where: str | None = None,
        containing: str | None = None,
        required: Sequence[str] = (),
        forbidden: Sequence[str] = (),
        replace: bool = False,
    ) -> "Log":
        """Copy the cases that meet all the conditions to a new log in the same database.

        `where` is SQL on the columns of `cases`, and `containing` a search as for `contains_infix`.
        """
        from infixdb.sublogs import make_sublog

        conditions = {"required": required, "forbidden": forbidden}
        return Log(
            make_sublog(
                self.store, name, where=where, containing=containing, replaces=replace, **conditions
            )
        )

    def derive(self, *, granularity: str | None = None, back_to_back: str | None = None) -> None:
        """Work out instances and variants again from the stored events.

        Without `granularity`, times count exactly. Without `back_to_back`, that stays as it is.
        """
        derive_again(self.store, back_to_back=back_to_back, granularity=granularity)

    def drop(self) -> None:
        """Remove this log from its database."""
        with removing_files(self.store):
            self.store.drop()
        # On its cursor, the names of the tables would now mean those of the main log.
        vars(self).pop("_console", None)

    def mine(self, **options: Any) -> "pl.DataFrame":
        """Mine frequent infix patterns (Martini et al.), store them, and return `patterns`.

        Give at most one threshold: `min_support` (a share, by default 0.05), `min_count` or `top`.
        The other options are `weight`, `count`, `keep`, `max_size`, `max_patterns`, `start_end`
        and `fold_loops`.
        """
        from infixdb.mining.options import MiningOptions
        from infixdb.mining.step import mine

        return mine(self.store, MiningOptions.of(**options))

    def skeleton(
        self,
        *,
        noise: float | str = 0,
        required: Sequence[str] = (),
        forbidden: Sequence[str] = (),
        split: Sequence[tuple[str, str]] = (),
        boundary: Sequence[str] = (),
    ) -> "Skeleton":
        """Discover the log skeleton (Verbeek), and store it in the skeleton tables."""
        from infixdb.skeleton.discover import discover

        return discover(
            self.store,
            noise=noise,
            required=required,
            forbidden=forbidden,
            split=split,
            boundary=boundary,
        )

    def check(self, against: "str | Log | None" = None) -> "pl.DataFrame":
        """Check each case against a stored skeleton, by default this log's own.

        Fills `conformance`, which is returned, and `violations`.
        """
        from infixdb.skeleton.check import check

        return check(self.store, self._other(against))

    def classify(self, against: "str | Log") -> "pl.DataFrame":
        """Judge whether the process behind another log could have produced each case.

        Fills `conformance`, which is returned, and `violations`.
        """
        from infixdb.classifier.classify import classify

        return classify(self.store, self._other(against))

    def contrast(
        self, *, measure: str | None = None, where: str | None = None, top: int = 10
    ) -> "pl.DataFrame":
        """Find the patterns that set cases apart, by a numeric column of `cases` or a condition.

        The default is the duration. Fills `pattern_contrast`, and returns it, findings first.
        """
        from infixdb.analysis.contrast import contrast

        return contrast(self.store, measure=measure, where=where, top=top)

    def features(
        self,
        *,
        patterns_of: "str | Log | None" = None,
        values: str = "presence",
        sparse: bool = False,
    ) -> "pl.DataFrame | SparseFeatures":
        """A row per case, and a column per pattern of this log or of `patterns_of`.

        `values` is presence or occurrences. `sparse` gives (matrix, case_ids, columns).
        """
        from infixdb.analysis.features import features

        return features(self.store, self._other(patterns_of), values=values, sparse=sparse)

    def cluster(self, *, clusters: int | None = None) -> "pl.DataFrame":
        """Group the variants by the patterns that they share.

        Fills `variant_clusters`, which is returned, and `cluster_patterns`.
        """
        from infixdb.analysis.cluster import cluster

        return cluster(self.store, clusters=clusters)

    def fit(self, model: object, *, max_states: int | None = None) -> "pl.DataFrame":
        """Judge which stored patterns a PNML, PTML, BPMN or pm4py model can perform.

        Fills `pattern_fit`, and returns it with their text. Past `max_states`, `fits` is null.
        """
        from infixdb.models.fit import fit

        return fit(self.store, model, max_states=max_states)

    def to_pm4py(self) -> Any:
        """A pandas frame for pm4py, with a row per activity instance.

        A log with an empty case, which no frame can hold, becomes pm4py's `EventLog`.
        """
        from infixdb.models.bridge import to_pm4py

        return to_pm4py(self.store)

    def export(
        self,
        target: str | PathLike[str],
        *,
        format: str | None = None,
        tables: Sequence[str] = (),
        whole_database: bool = False,
    ) -> list[Path]:
        """Write a folder of Parquet or CSV files, a DuckDB file, or an XES file.

        A DuckDB file holds this log alone, unless `whole_database` is set.
        """
        from infixdb.exports.export import export

        return export(
            self.store, target, format=format, tables=tables, whole_database=whole_database
        )

    def report(self, output: str | PathLike[str] | None = None) -> Path:
        """Write one offline HTML file on the stored results, without case ids or attributes."""
        from infixdb.report.report import write_report

        return write_report(self.store, output)

    def explore(self, *, port: int | None = None, browser: bool = True) -> None:
        """Serve the explorer on 127.0.0.1 until interrupted. It stores nothing."""
        from infixdb.explorer.server import explore

        explore(self.store, port=port, browser=browser)

    def _repr_html_(self) -> str:
        from infixdb.report.notebook import log_html

        return log_html(self.store)

    def _other(self, log: "str | Log | None") -> Store:
        if isinstance(log, Log):
            return log.store
        return self.store if log is None else self.store.sibling(log)

    @cached_property
    def _console(self) -> Session:
        from infixdb.udfs.registry import register_for

        session = self.store.session()
        register_for(session.cursor, default_log=quote((self.store.catalog, self.name)))
        return session

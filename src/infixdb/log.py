"""A stored log, and everything that can be asked of it."""

import threading
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

import duckdb

from infixdb.explorer.options import ExploreOptions
from infixdb.exports.options import ExportOptions
from infixdb.options import Options, Result, taking, taking_after_one
from infixdb.readers.options import ReadOptions
from infixdb.steps.current import change_log, forget, run_step, stale_steps
from infixdb.steps.inputs import require_read_by
from infixdb.steps.load_options import DeriveOptions, FilterOptions
from infixdb.steps.registry import Steps
from infixdb.steps.step import Step
from infixdb.storage.store import Store
from infixdb.timing.options import BetweenOptions, MapOptions
from infixdb.variants.stored import totals

if TYPE_CHECKING:
    import polars as pl

    from infixdb.analysis.features import SparseFeatures
    from infixdb.console import Console
    from infixdb.discovery.model import Model
    from infixdb.timing.between import TimeBetween
    from infixdb.timing.process_map import ProcessMap


class Log(Steps):
    """An event log in a DuckDB schema. Get one from `infixdb.load` or `infixdb.open`.

    Each step, such as `mine`, is a method too. Each method imports its part of the engine when it
    is called, to keep start-up short.
    """

    def __init__(self, store: Store, held: ExitStack | None = None) -> None:
        self.store = store
        self._held = held or ExitStack()
        self._of_thread = threading.local()

    def __enter__(self) -> "Log":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the database. A connection that you passed in stays open."""
        self._held.close()

    @property
    def name(self) -> str:
        return self.store.name

    def totals(self) -> dict[str, Any]:
        """How many cases, events, activities and variants there are, and when they happened."""
        with self.store.session() as session:
            return totals(session)

    def sql(self, query: str, params: Any = None) -> duckdb.DuckDBPyRelation:
        """Run SQL in which plain names mean this log's tables, with all functions loaded.

        Temporary tables, settings and transactions last from call to call within a thread.
        """
        return self.console().sql(query, params)

    def console(self) -> "Console":
        """Where `sql` runs for this thread."""
        from infixdb.console import Console

        if not hasattr(self._of_thread, "console"):
            self._of_thread.console = Console(self.store)
        console: Console = self._of_thread.console
        return console

    def tables(self) -> "pl.DataFrame":
        """The log's tables and views: the step that fills each, and whether it has."""
        from infixdb.exports.catalog import described_tables

        return described_tables(self.store)

    def table(self, name: str) -> "pl.LazyFrame":
        """A table or view of the log. DuckDB applies the frame's filters and column choices."""
        from infixdb.exports.polars import lazy_table

        return lazy_table(self.store, name)

    def run(self, step: Step[..., Result], options: Options) -> Result:
        """What the method of each step calls."""
        result = run_step(self.store, step, options)
        if step.name in ("mine", "contrast"):
            from infixdb.report.notebook_frames import illustrated

            return cast(Result, illustrated(cast("pl.DataFrame", result), step.name, self.store))
        return result

    @taking_after_one(FilterOptions)
    def filter(self, name: str, *, options: FilterOptions) -> "Log":
        """Copy the cases that meet all the conditions to a new log beside it, and reshape them."""
        from infixdb.steps.sublog import make_sublog

        return Log(make_sublog(self.store, name, options))

    @taking_after_one(ReadOptions)
    def append(self, source: object, *, options: ReadOptions) -> bool:
        """Add the events of files or frames, and bring the results up to date.

        They may overlap with what the log has, and are read with the options of the load unless
        others are given. Returns whether the log has changed.
        """
        from infixdb.steps.loading import append

        return append(self.store, source, options)

    @taking(DeriveOptions)
    def derive(self, *, options: DeriveOptions) -> None:
        """Work out instances and variants again from the stored events, and then all results.

        Without `granularity`, times count exactly. Without `back_to_back`, that stays as it is.
        """
        from infixdb.steps.loading import derive

        derive(self.store, options)

    def stale(self) -> dict[str, str]:
        """The recorded steps whose results are missing, each with the reason."""
        return stale_steps(self.store)

    def refresh(self) -> dict[str, str]:
        """Run the stale steps again. Returns those that stay stale, as `stale` does."""
        change_log(self.store)
        return self.stale()

    def forget(self, step: str) -> None:
        """Remove the results and the recipe of a step, or of the check with this name."""
        forget(self.store, step)

    def drop(self) -> None:
        """Remove this log from its database."""
        from infixdb.steps.loading import drop

        drop(self.store)
        # On its cursor, the names of the tables would now mean those of the main log.
        self._of_thread = threading.local()

    @taking(MapOptions)
    def map(self, *, options: MapOptions) -> "ProcessMap":
        """The process map, with its figures as frames. It draws itself in a notebook."""
        from infixdb.timing.process_map import process_map

        with self.store.session() as session:
            return process_map(session, options)

    @taking(BetweenOptions)
    def between(self, *, options: BetweenOptions) -> "TimeBetween":
        """How long it takes from one activity to another: `times`, `summary` and `groups`."""
        from infixdb.timing.between import time_between

        with self.store.session() as session:
            require_read_by(session, options.by)
            return time_between(session, options)

    def changes(self) -> "pl.DataFrame":
        """When the process changed, and what did. It runs `trend`, unless that is stored."""
        from infixdb.trends.trend import stored

        with self.store.session() as session:
            found = stored(session)
        return (found or self.trend()).changes

    def model(self, name: str = "main") -> "Model":
        """A model that `discover` or `grow` has stored."""
        from infixdb.discovery.stored import read_model

        with self.store.session() as session:
            return read_model(session, name)

    def features(
        self,
        *,
        patterns_of: "str | Log | None" = None,
        values: Literal["presence", "occurrences"] = "presence",
        sparse: bool = False,
    ) -> "pl.DataFrame | SparseFeatures":
        """A row per case, and a column per pattern of this log or of `patterns_of`.

        `sparse` gives (matrix, case_ids, columns).
        """
        from infixdb.analysis.features import features

        other = self.store.sibling(patterns_of) if isinstance(patterns_of, str) else None
        other = patterns_of.store if isinstance(patterns_of, Log) else other or self.store
        with self.store.session() as session, other.session() as source:
            mined = session if other == self.store else source
            return features(session, mined, values=values, sparse=sparse)

    def to_pm4py(self) -> Any:
        """A pandas frame for pm4py, with a row per activity instance.

        A log with an empty case, which no frame can hold, becomes pm4py's `EventLog`.
        """
        from infixdb.exports.pm4py import to_pm4py

        return to_pm4py(self.store)

    @taking_after_one(ExportOptions)
    def export(self, target: str | PathLike[str], *, options: ExportOptions) -> list[Path]:
        """Write a folder of Parquet or CSV files, a DuckDB file, or an XES file.

        A DuckDB file holds this log alone, unless `whole_database` is set.
        """
        from infixdb.exports.export import export

        return export(self.store, target, options)

    def report(
        self, output: str | PathLike[str] | None = None, *, attributes: bool = False
    ) -> Path:
        """Write one offline HTML file on the stored results, without case ids.

        Only with `attributes` does it show conditions, and findings on attributes and resources.
        """
        from infixdb.report.report import write_report

        return write_report(self.store, output, attributes=attributes)

    @taking(ExploreOptions)
    def explore(self, *, options: ExploreOptions) -> None:
        """Serve the explorer on 127.0.0.1 until interrupted. It stores nothing."""
        from infixdb.explorer.lease import Lease
        from infixdb.explorer.server import explore

        explore(Lease(self.store), options)

    def _repr_html_(self) -> str:
        from infixdb.report.notebook import log_html

        return log_html(self.store)

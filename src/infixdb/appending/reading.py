"""Reading further sources as the log's own were read."""

from dataclasses import replace
from typing import Any

from infixdb.errors import SourceError
from infixdb.readers.cases import Agreement, agreements, find_case_attributes
from infixdb.readers.events import read_rows
from infixdb.readers.names import clarity
from infixdb.readers.options import ReadOptions
from infixdb.readers.sources import read_source
from infixdb.readers.staging import UNDECLARED, Source
from infixdb.storage.schema import MIRRORS, columns_of
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql, quote

# The reader fills these by name, so temporary tables stand in for them while it runs.
_TABLES = {table.name: table for step in ("load", "variants") for table in tables_in(step)}
_READ = ("events", "load_notes", "rejected_rows")


class Addition:
    """Makes the temporary `new_events`, `new_cases`, `new_load_notes` and `new_rejected_rows`."""

    def __init__(self, session: Session, loaded: dict[str, Any]) -> None:
        self.session, self.loaded, self.stored = session, loaded, session.qualified("events")
        self.case_types = {
            it.name: it.type for it in columns_of(session, "cases") if it not in MIRRORS
        }
        self.types = {
            it.name: it.type
            for it in columns_of(session, "events")
            if it.name not in (*_TABLES["events"].columns, loaded.get("source_column"))
        }
        # The attributes of events that describe a case: so far, and with the new sources.
        self.earlier = loaded.get(
            "case_attributes", [it for it in self.types if it in self.case_types]
        )
        self.of_cases: list[str] = []
        # How the values of each attribute agree within one case of one source.
        self.within = self._earlier_agreements()
        self.filled = {name for name, agreement in self.within.items() if agreement}

    def read(self, data: object, options: ReadOptions) -> dict[str, Any]:
        """Returns what the reading settled on."""
        session = self.session
        for name in (*_READ, "cases"):
            session.run(Sql(f"CREATE TEMP TABLE {name}{_TABLES[name].body}"))
        source = read_source(session, data, options)
        for stage, types in ((source.rows, self.types), (source.traces, self.case_types)):
            for column in stage.columns.values() if stage else ():
                # Text stays text, even if the new values alone would pass for numbers.
                if types.get(column.name) == "VARCHAR" and self.within.get(column.name, True):
                    column.declared.discard(UNDECLARED)
        settled = read_rows(source, self._with_roles(source, options), self._case_attributes)
        self._require_same_kind(source, settled)
        for name in _READ:
            session.run(Sql(f"ALTER TABLE temp.{name} RENAME TO new_{name}"))
        session.run(Sql("ALTER TABLE source_cases RENAME TO new_cases; DROP TABLE temp.cases"))
        return settled

    def _with_roles(self, source: Source, options: ReadOptions) -> ReadOptions:
        """A few new rows may not show what a column is for, as all the earlier ones did."""
        roles: dict[str, Any] = {}
        for role in ("case", "activity", "timestamp", "start", "lifecycle", "instance"):
            names = self.loaded["columns"].get(role)
            if getattr(options, role) not in (None, ()) or (
                role == "activity" and options.classifier
            ):
                continue
            if names and all(name in source.rows.columns for name in names):
                roles[role] = names[0] if role in ("lifecycle", "instance") else names
            elif role in ("start", "lifecycle", "instance") and not names:
                was_passed_over = any(clarity(role, name) is not None for name in self.types)
                roles[role] = "" if was_passed_over else None
        return replace(options, **roles)

    def _earlier_agreements(self) -> dict[str, Agreement]:
        if "agreements" in self.loaded:
            return {name: Agreement(it) for name, it in self.loaded["agreements"].items()}
        return agreements(self.session, list(self.types), ["case_id"])

    def _case_attributes(self, names: list[str], source_column: str) -> list[str]:
        def measure(columns: list[str], keys: list[str]) -> dict[str, Agreement]:
            if source_column not in keys:
                both = Sql(f"(FROM {quote(self.stored)} UNION ALL BY NAME FROM events)")
                return agreements(self.session, columns, keys, both)
            found = agreements(self.session, [it for it in columns if it in names], keys)
            return {
                name: max(it.get(name, Agreement.NO_VALUE) for it in (found, self.within))
                for name in columns
            }

        columns = list(dict.fromkeys([*self.types, *names]))
        self.of_cases = find_case_attributes(columns, source_column, measure, self.loaded)
        return [name for name in self.of_cases if name in names]

    def _require_same_kind(self, source: Source, settled: dict[str, Any]) -> None:
        kinds = {"intervals": "a start and an end", "events": "one time", "sequence": "no time"}
        if settled["layout"] != self.loaded["layout"]:
            raise SourceError(
                f"The log's rows have {kinds[self.loaded['layout']]}, and those of {source.title} "
                f"have {kinds[settled['layout']]}. Name its columns with --start and --timestamp."
            )
        is_unclear = any(topic.endswith(("_traces", "_trace_names")) for topic, *_ in source.notes)
        if source.traces and settled["layout"] == "sequence":
            known = f"SELECT 1 FROM source_cases SEMI JOIN {quote(self.stored)} USING (case_id)"
            is_unclear |= bool(self.session.column(Sql(known)))
        if is_unclear:
            raise SourceError(
                f"The names of the traces in {source.title} do not show which are cases of the "
                "log. Name the case with --case, or load all the files together."
            )

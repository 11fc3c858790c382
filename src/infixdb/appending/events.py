"""Merging the new events with those of their cases."""

from typing import Any

from infixdb.appending.columns import make_room
from infixdb.errors import SourceError
from infixdb.readers.names import free_names
from infixdb.readers.overlaps import remove_repeats
from infixdb.storage.schema import columns_of
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Slot, Sql, quote, render

(_FIXED,) = (table.columns for table in tables_in("load") if table.name == "events")


def prepare_events(
    session: Session, table: str, loaded: dict[str, Any], settled: dict[str, Any]
) -> list[str]:
    """Give `table` and `new_events` the same columns. Returns those that the log had."""
    before = session.cursor.table("events").columns
    new = [
        it for it in session.cursor.table("new_events").columns if it != settled["source_column"]
    ]
    (ours,) = free_names(["source_file"], [*before, *new])
    ours = loaded.setdefault("source_column", ours)
    if settled["source_column"] != ours:
        for name in (name for name in new if name.lower() == ours):
            _rename(session, name, free_names([name], [*new, settled["source_column"]])[0])
        _rename(session, settled["source_column"], ours)
    if ours not in before:
        session.add_column(table, ours, "VARCHAR", "The file or frame that the row came from.")
    retyped = make_room(session, table, "new_events", "events", "The source's {}.")
    loaded["retyped"] = loaded.get("retyped", {}) | retyped
    return before


def merge_events(
    session: Session, table: str, before: list[str], loaded: dict[str, Any], is_whole: bool
) -> None:
    """Store the new events that repeat none, and remove the stored ones that give way to them.

    Leaves the cases that changed in the temporary `source_cases`, with their `earlier_events` and
    their `events` now. With `is_whole`, those are all cases.
    """
    stored, target = session.qualified("events"), session.qualified(table)
    (last,) = session.column(Sql("SELECT coalesce(max(event_id), 0) FROM events"))
    columns = columns_of(session, table)
    slots: dict[str, Slot] = {"stored": stored, "target": target, "last": Sql(str(last))}
    session.run(render("appending/touched_events", is_whole=Sql(str(is_whole)), **slots))

    ignored = (*_FIXED, loaded["source_column"], *loaded["case_attributes"])
    compared = [column.name for column in columns if column.name not in ignored]
    new = set(map(str.lower, session.cursor.table("new_events").columns))
    absent = [("false", name) for name in compared if name not in before]
    absent += [("true", name) for name in compared if name.lower() not in new]
    # A value that was stored as a number has lost its spelling.
    spelt = [
        f"coalesce(try_cast({quote(name)} AS {kind})::VARCHAR, {quote(name)}) AS {quote(name)}"
        for name, kind in loaded["retyped"].items()
    ]
    rows = Sql(f"(SELECT * REPLACE ({', '.join(spelt)}) FROM events)") if spelt else "events"
    for note in remove_repeats(
        session, Sql(f"(event_id > {last})::VARCHAR"), compared, absent, rows
    ):
        if note[0] != "equal_rows":
            insert = Sql("INSERT INTO new_load_notes VALUES ($topic, $note, $count)")
            session.run(insert, topic=note[0], note=note[1], count=note[2])
    if "order_by" in loaded["columns"]:
        session.run(
            render("appending/sort_keys", value=_sort_value(session, table, loaded), **slots)
        )
    session.run(render("appending/changed_events", is_whole=Sql(str(is_whole)), **slots))


def has_only_dates(session: Session, notes: str) -> bool:
    return bool(session.column(Sql(f"SELECT 1 FROM {notes} WHERE topic = 'dates_only'")))


def mark_bare_dates(session: Session, table: str) -> None:
    """A date is bare only among times of day, which may be those of the other side."""
    sides = {"load_notes": table, "new_load_notes": "new_events"}
    of_dates = [notes for notes in sides if has_only_dates(session, notes)]
    if len(of_dates) == 1:
        session.run(Sql(f"UPDATE {sides[of_dates[0]]} SET is_date_only = true"))
        session.run(Sql(f"DELETE FROM {of_dates[0]} WHERE topic = 'dates_only'"))


def _sort_value(session: Session, table: str, loaded: dict[str, Any]) -> Sql:
    (name,) = loaded["columns"]["order_by"]
    column = next((it for it in columns_of(session, table) if it.name == name), None)
    if column is None:
        raise SourceError(f"To append, --order-by needs a column with no other role, not {name!r}.")
    value = quote(column.name)
    notes = "(FROM load_notes UNION ALL FROM new_load_notes)"
    is_text = session.column(Sql(f"SELECT 1 FROM {notes} WHERE topic = 'order_by'"))
    if column.type == "VARCHAR" and not is_text:
        value = f"try_cast({value} AS DOUBLE), try_cast({value} AS HUGEINT)"
    return Sql(value)


def _rename(session: Session, column: str, to: str) -> None:
    session.run(Sql(f"ALTER TABLE new_events RENAME {quote(column)} TO {quote(to)}"))

"""Sources that overlap: a row that several of them have is one event."""

from collections.abc import Sequence

from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, quote, render

Note = tuple[str, str, int | None]

_NOTES = {
    "overlap": "Left out the rows that another source has too.",
    "finished": "Left out the rows without an end that another source has with one.",
    "equal": "Rows that are equal within one source are events of their own.",
}


def remove_repeats(
    session: Session,
    source: Slot,
    compared: Sequence[str],
    absent: Sequence[tuple[str, str]] = (),
    events: Slot = "events",
) -> list[Note]:
    """Delete from the log those of `events` that repeat a row of another source among them.

    `source` is a column or an expression of text, and `compared` are the attributes of events.
    `absent` pairs a source with each column that it does not have. Rows that were merged before
    have to count as one source.
    """
    positions = {name: position for position, name in enumerate(compared, 1)}
    cells: list[Slot] = [Sql(f"{quote(name)}::VARCHAR") for name in compared]
    # The more columns are hashed, the fewer rows collide. But in these, repeats may differ.
    unsteady = {name for _, name in absent}
    unfinished = 'start_timestamp NOTNULL AND "timestamp" IS NULL'
    if session.rows(Sql(f"SELECT 1 FROM {quote(events)} WHERE {unfinished} LIMIT 1")):
        unsteady.update(compared)
    keys: list[Slot] = [Sql("0"), *(name for name in compared if name not in unsteady)]
    repeats = render("readers/repeats", events=events, source=source, cells=cells, keys=keys)
    session.run(
        Sql(f"CREATE OR REPLACE TEMP TABLE repeated_rows AS {repeats.text}"),
        absent=[{"source": it, "position": positions[c]} for it, c in absent if c in positions],
    )
    counts = dict(session.cursor.table("repeated_rows").aggregate("kind, count(*)").fetchall())
    if counts.keys() - {"equal"}:
        removed = "SELECT event_id FROM repeated_rows WHERE kind <> 'equal'"
        session.run(Sql(f"DELETE FROM events WHERE event_id IN ({removed})"))
    return [(f"{kind}_rows", note, counts[kind]) for kind, note in _NOTES.items() if kind in counts]


def count_equal_rows(session: Session, compared: Sequence[str]) -> list[Note]:
    """What `remove_repeats` would say of a log from one source, in which it removes nothing."""
    fixed = "case_id activity lifecycle lifecycle_instance timestamp start_timestamp"
    row = quote([*fixed.split(), "timestamp_nanos", "start_timestamp_nanos", *compared])
    # A sort spills within any memory limit, and the table of count(DISTINCT) does not.
    in_order = f"SELECT hash({row}) AS digest FROM events ORDER BY digest"
    repeats = f"SELECT 1 FROM ({in_order}) QUALIFY digest = lag(digest) OVER ()"
    (count,) = session.column(Sql(f"SELECT count(*) FROM ({repeats})"))
    return [("equal_rows", _NOTES["equal"], count)] if count else []

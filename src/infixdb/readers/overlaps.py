"""Sources that overlap: a row that several of them have is one event.

Both functions look at the temporary view `touched_rows`, and list what they take out of `events` in
the temporary `removed_events`, and what they put back in `restored_events`.
"""

from infixdb.errors import SourceError
from infixdb.readers.decisions import Decisions
from infixdb.storage.altering import widen_like
from infixdb.storage.session import Session
from infixdb.storage.templates import Slot, Sql, quote, render

_HEADERS = Sql("SELECT DISTINCT header FROM infixdb_sources WHERE header NOTNULL")
_UNFINISHED = Sql('FROM touched_rows WHERE start_timestamp NOTNULL AND "timestamp" IS NULL LIMIT 1')


def merge_overlaps(session: Session, decisions: Decisions, *, has_several: bool) -> None:
    """Bring `events` and `infixdb_repeats` in line with which rows repeat others."""
    # Without times, a case that does something twice has equal rows, and that is no news.
    if not has_several and decisions.layout == "sequence":
        return
    names = {it.column: name for name, it in decisions.attributes.items()}
    compared = decisions.compared
    # The more columns are hashed, the fewer rows collide. But in some, repeats may differ.
    steady = [] if has_several and session.rows(_UNFINISHED) else compared
    for header in session.column(_HEADERS):
        steady = [it for it in steady if names[it] in header]
    colliding = render("readers/colliding_rows", steady=[Sql("0"), *steady])
    if not session.column(colliding)[0] and not session.rows(Sql("FROM infixdb_repeats LIMIT 1")):
        return
    widen_like(session, "infixdb_repeats", "events", "A column of the source.")
    repeats = render(
        "readers/repeats", cells=_texts(compared), case_cells=_texts(decisions.case_attributes)
    )
    session.run(repeats, compared=[names[it] for it in compared])
    session.run("readers/move_repeats")


def replace_by_key(
    session: Session, decisions: Decisions, after: int, *, is_per_case: bool
) -> None:
    """Of the rows that share a key with an event `after` some id, the last stays."""
    names = decisions.columns["key"]
    columns = [str(decisions.column_of(name)) for name in names]
    if is_per_case:
        names, columns = ["case", *names], ["case_id", *columns]
    key = _texts(columns)
    slots: dict[str, Slot] = {"key": key, "file": str(decisions.source_column)}
    for file, values in session.rows(render("readers/repeated_key", **slots), after=after):
        raise SourceError(
            f"In {file}, several rows have {', '.join(names)} = {', '.join(map(repr, values))}. "
            "Give --key once for each column that it takes to tell events apart."
        )
    session.run(render("readers/replace_by_key", **slots), after=after)


def _texts(columns: list[str]) -> list[Slot]:
    return [Sql(f"{quote(name)}::VARCHAR") for name in columns]

"""The attributes of cases: those of their traces, and those of their events that describe them."""

from infixdb.readers.agreements import CASE_MARK
from infixdb.readers.attributes import Attributes
from infixdb.readers.decisions import Attribute, Decisions
from infixdb.readers.events import trace_name
from infixdb.readers.names import free_names
from infixdb.readers.staging import Source
from infixdb.storage.altering import rebuild, widen_like
from infixdb.storage.schema import CASE_ATTRIBUTE, MIRRORS, columns_of, is_of_a_load, refuse_losing
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql, quote

(_FIXED,) = (table.columns for table in tables_in("variants") if table.name == "cases")


def read_traces(source: Source, decisions: Decisions) -> None:
    """Make the temporary `traced_cases`: the cases of the traces, with their latest values."""
    session, traces, known = source.session, source.trace_stage(), decisions.trace_attributes
    given = decisions.columns.get("case", ())
    named = [it for name, it in traces.columns.items() if name in given or f"case:{name}" in given]
    columns = [it for it in traces.columns.values() if [it] != trace_name(source, named)]
    new = [column.name for column in columns if column.name not in known]
    taken = [*_FIXED, *(it.column for it in known.values())]
    known |= {name: Attribute(it) for name, it in zip(new, free_names(new, taken), strict=True)}
    attributes = Attributes(session, known, ("cases",), "case_id", str(decisions.time_zone))
    attributes.decide_types(source, traces, columns, [])

    latest = "".join(f", arg_max({it.id}, number) AS {it.id}" for it in columns)
    rows = "source_traces JOIN source_trace_ids ON source_trace_ids.trace = number"
    query = f"SELECT case_id, min(number) AS number{latest} FROM {rows} GROUP BY case_id"
    session.run(Sql(f"CREATE TEMP TABLE latest_traces AS {query}"))
    for column in (it for it in columns if it.name not in new):
        replaced = f"SELECT case_id FROM latest_traces WHERE {column.id} NOTNULL"
        forget = (
            f"DELETE FROM infixdb_spellings WHERE attribute = $name AND case_id IN ({replaced})"
        )
        session.run(Sql(forget), name=column.name)
    attributes.keep_spellings(columns, Sql("latest_traces"))
    values = "".join(
        f", {attributes.value(it).text} AS {quote(known[it.name].column)}" for it in columns
    )
    query = f"SELECT case_id{values} FROM latest_traces ORDER BY number"
    session.run(Sql(f"CREATE TEMP TABLE traced_cases AS {query}"))


def gather_cases(session: Session, decisions: Decisions, *, has_traces: bool) -> None:
    """Make the temporary `source_cases`, of the `touched_rows` and any `traced_cases`.

    Each attribute has its latest value, also if only a row that repeats another has it.
    """
    latest = "".join(
        f", arg_max({quote(column)}, event_id) AS {quote(name)}"
        for name, column in _of_events(decisions).items()
    )
    rows = f'SELECT case_id, min(event_id) AS "#first"{latest} FROM touched_rows GROUP BY case_id'
    order = '"#first"'
    if has_traces:
        traces = 'SELECT row_number() OVER () AS "#trace", * FROM traced_cases'
        rows, order = f"FROM ({traces}) FULL JOIN ({rows}) USING (case_id)", '"#trace", "#first"'
    cases = f"SELECT * EXCLUDE ({order}) FROM ({rows}) AS gathered ORDER BY {order}"
    session.run(Sql(f"CREATE TEMP TABLE source_cases AS {cases}"))


def update_cases(session: Session, decisions: Decisions, before: Decisions) -> int:
    """Give the stored cases the attributes of the `source_cases`. Returns how many change."""
    new = {it.name.lower(): it for it in columns_of(session, "source_cases", ("temp", "main"))}
    stored = [it for it in columns_of(session, "cases") if it.name not in _FIXED]
    refuse_losing("cases", [it for it in stored if it.name.lower() in new and not it.comment])
    outdated = [
        it.name
        for it in stored
        if (it in MIRRORS and it.name in new)
        or (
            it.name in _of_events(before)
            and is_of_a_load(it)
            and it[:2] != new.get(it.name.lower(), ())[:2]
        )
    ]
    if outdated:
        rebuild(session, "cases", Sql(f"SELECT * EXCLUDE ({quote([*outdated])}) FROM cases"))
    widen_like(session, "cases", "source_cases", CASE_ATTRIBUTE)

    # A trace that lacks a value leaves the earlier one.
    values = {
        name: f"new.{name}"
        if it.name in _of_events(decisions)
        else f"coalesce(new.{name}, cases.{name})"
        for it in new.values()
        if (name := quote(it.name)) != '"case_id"'
    }
    if not values or not before.layout:
        return len(outdated)
    differs = " OR ".join(f"cases.{name} IS DISTINCT FROM {it}" for name, it in values.items())
    changes = ", ".join(f"{name} = {it}" for name, it in values.items())
    rows = f"FROM source_cases AS new WHERE new.case_id = cases.case_id AND ({differs})"
    return len(outdated) + int(session.column(Sql(f"UPDATE cases SET {changes} {rows}"))[0])


def _of_events(decisions: Decisions) -> dict[str, str]:
    """From each column of `cases` that the events fill, to theirs. Those of traces go first."""
    of_traces = {name.lower() for name in decisions.trace_attributes}
    columns = [it for it in decisions.case_attributes if it.lower() not in of_traces]
    wanted = (it[len(CASE_MARK) :] if it.lower().startswith(CASE_MARK) else it for it in columns)
    taken = [*_FIXED, *(it.column for it in decisions.trace_attributes.values())]
    return dict(zip(free_names(wanted, taken), columns, strict=True))

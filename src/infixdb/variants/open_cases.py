"""Which cases are still running when the log ends.

Our SQL reads the table `open_case_ids`. `cases.is_open` mirrors it, if that name is free.
"""

from collections.abc import Mapping
from typing import Any

from infixdb.arguments import require_known
from infixdb.storage.schema import IS_OPEN
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, quote, render
from infixdb.variants.mirrors import mirror
from infixdb.variants.stored import activities_of

# Fewer cases cannot show what is usual.
_LEAST_CASES = 30

_FACTS = Sql("""
    SELECT
        (SELECT greatest(max("timestamp"), max(start_timestamp))::VARCHAR FROM events) AS now,
        (SELECT count(end_time) FROM cases) AS timed_cases,
        (SELECT bool_or(is_unfinished) FROM infixdb_slots) AS has_unfinished
""")
_WITHOUT_AN_END = Sql(
    "SELECT case_id FROM cases ANTI JOIN "
    "(FROM order_instances WHERE list_contains($end_activity, activity)) USING (order_id)"
)


def find_open_cases(session: Session, loaded: Mapping[str, Any]) -> dict[str, Any]:
    """By the `end_activity` and `open_cases` of a load's settings. Returns those, with `now`."""
    facts = session.row(_FACTS)
    now = (loaded.get("now") if "parent" in loaded else None) or facts["now"]
    session.run(Sql("TRUNCATE open_case_ids"))
    if ends := list(loaded.get("end_activity", ())):
        require_known("end_activity", ends, activities_of(session))
        _insert(session, _WITHOUT_AN_END, end_activity=ends)
    elif now and loaded.get("open_cases") != "none":
        shows_the_usual = facts["timed_cases"] >= _LEAST_CASES
        if shows_the_usual:
            _insert(session, render("variants/open_cases"), now=now)
        if facts["has_unfinished"]:
            running = render("variants/running_cases")
            _insert(session, running, now=now, shows_the_usual=shows_the_usual)
    mirror(session, IS_OPEN)
    return {**loaded, "now": now}


def inherit_open_cases(session: Session, parent: str, *, have_ended: bool) -> None:
    """Some cases of a log say too little of how cases end, and the log has settled it.

    Cases that were cut at their end `have_ended`, whatever came after it.
    """
    listed = quote((session.catalog, parent, "open_case_ids"))
    if not have_ended:
        _insert(session, Sql(f"FROM {listed} SEMI JOIN cases USING (case_id)"))
    mirror(session, IS_OPEN)


def _insert(session: Session, cases: Sql, **values: object) -> None:
    new = f"FROM ({cases.text}) ANTI JOIN open_case_ids USING (case_id) ORDER BY case_id"
    session.run(Sql(f"INSERT INTO open_case_ids {new}"), **values)

"""What many callers ask of a log's stored cases and variants."""

from collections.abc import Sequence
from typing import Any

from infixdb.storage import runs
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, literal, quote


def totals(session: Session) -> dict[str, Any]:
    done = runs.recorded(session)
    patterns = session.column(Sql("SELECT count(*) FROM patterns"))[0] if "mine" in done else 0
    zone = done["load"].settings["time_zone"]
    return session.row("variants/totals", zone=zone) | {"patterns": patterns}


def activities_of(session: Session) -> list[str]:
    return session.column(Sql("SELECT DISTINCT activity FROM order_instances ORDER BY activity"))


def variant_texts(session: Session) -> list[str]:
    """The n-th has the id n + 1."""
    return session.column(Sql("SELECT variant FROM variants ORDER BY variant_id"))


def coded(activities: Sequence[str], column: str = "activity") -> Sql:
    """An activity's place among these, and NULL for any other."""
    names = quote([literal(name) for name in activities or [""]])
    return Sql(f"enum_code(try_cast({quote(column)} AS ENUM ({names})))")

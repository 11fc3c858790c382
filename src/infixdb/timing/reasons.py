"""The costliest waits, each with its causes in words."""

from typing import Any

from infixdb.phrases import duration
from infixdb.storage import runs
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.timing.calendar import WEEKDAYS
from infixdb.timing.waiting import costliest_waits

CAUSES = ("planned", "timer", "batch", "off_hours", "queue", "other")
# A cause with less of a wait than this is not worth a sentence.
_LEAST_SHARE = 0.15
# Each office hour that passes brings three off hours with it, which explain nothing by themselves.
_OFF_PER_OPEN = 3
# Longer hours than these tell nothing.
_MOST_QUARTERS = 20 * 4
_QUEUES = {
    "order": "Cases queue, and are served mostly in order of arrival",
    "backlog": "Cases queue: the longer the backlog, the longer they wait, though not in order",
    None: "Whoever does {} is busy with other cases",
}
_COSTLIEST = Sql("""
    SELECT *, seconds / sum(seconds) OVER () AS share, planned_seconds > 0 AS is_planned
    FROM path_causes
    QUALIFY row_number() OVER (PARTITION BY is_planned ORDER BY seconds DESC, path_id) <= $limit
    ORDER BY is_planned, seconds DESC, path_id
""")


def explained_waits(session: Session, limit: int) -> list[dict[str, Any]]:
    """Each has source, target, seconds, share, is_planned and reason.

    The planned ones come last, and have a limit of their own. Before `causes`, reasons are empty.
    """
    done = runs.recorded(session)
    if "causes" not in done:
        unexplained = costliest_waits(session).head(limit).to_dicts()
        return [it | {"is_planned": False, "reason": ""} for it in unexplained]
    loaded = done["load"].settings
    zone = " UTC" * ("absolute" in loaded["time_kinds"] and loaded["time_zone"] == "UTC")
    paths = session.records(_COSTLIEST, limit=limit)
    return [it | {"reason": _reason(it, zone, has_calendar="calendar" in done)} for it in paths]


def _reason(path: dict[str, Any], zone: str, *, has_calendar: bool) -> str:
    shares = {cause: path[f"{cause}_seconds"] / path["seconds"] for cause in CAUSES}
    brought = _OFF_PER_OPEN * (shares["queue"] + shares["other"])
    weights = shares | {"off_hours": shares["off_hours"] - brought}
    said = sorted((it for it in CAUSES if shares[it] >= _LEAST_SHARE), key=lambda it: -weights[it])
    target = path["target"]
    when = ", ".join(filter(None, (_days(path["weekdays"]), _times(path["quarter_hours"], zone))))
    says_hours = not has_calendar and "off_hours" in said
    closed = f"{target} is only done {when}" if when else f"{target} is not done at some hours"
    words = {
        "planned": f"{target} has a date of its own",
        "timer": f"A fixed period of about {duration(path['timer_length_seconds'])} has to pass",
        "batch": f"{target} is done for about {round(path['batch_size'] or 0):,} cases at once"
        + f", and only {when}" * (bool(when) and not says_hours),
        "off_hours": "Work stops outside the calendar's hours" if has_calendar else closed,
        "queue": _QUEUES[path["queue_sign"]].format(target),
        "other": "The log does not say why",
    }
    if len(said) == 1:
        return f"{words[said[0]]}."
    labels = {said[0]: " of this wait", "off_hours": " of this wait is in off hours"}
    return " ".join(f"{words[it]} ({shares[it]:.0%}{labels.get(it, '')})." for it in said)


def _days(days: list[int] | None) -> str:
    if not days or len(days) == len(WEEKDAYS):
        return ""
    first, length = _shortest_arc(days, len(WEEKDAYS))
    if length == len(days) > 2:
        return f"from {WEEKDAYS[first]} to {WEEKDAYS[(first + length - 1) % len(WEEKDAYS)]}"
    *most, last = (f"{WEEKDAYS[day]}s" for day in days)
    return f"on {', '.join(most)} and {last}" if most else f"on {last}"


def _times(quarters: list[int] | None, zone: str) -> str:
    first, length = _shortest_arc(quarters, 96) if quarters else (0, 96)
    opens, closes = (f"{it // 4 % 24:02}:{it % 4 * 15:02}" for it in (first, first + length))
    if length <= 2:
        return f"around {opens}{zone}"
    return f"between {opens} and {closes}{zone}" if length <= _MOST_QUARTERS else ""


def _shortest_arc(places: list[int], cycle: int) -> tuple[int, int]:
    """The beginning and length of the shortest part of a cycle that holds some sorted places."""
    length, first = min(((places[n - 1] - it) % cycle + 1, it) for n, it in enumerate(places))
    return first, length

"""The rows of `changes`: what changed, put together by where it did."""

import polars as pl

from infixdb.storage.session import Session
from infixdb.timing.waiting import require_few_pairs
from infixdb.trends.behaviour import changes_of_behaviour
from infixdb.trends.blocks import Blocks, Changed
from infixdb.trends.pace import WHOLE_CASE, changes_of_times, changes_of_volume

# Fewer cases show no change.
_LEAST_CASES = 50
# A log fills for as long as a slow case takes, but for this part of its cases at most.
_MOST_FILLING = 1 / 4
# Queues and arrivals may build up for this part of the cases.
_WARM_UP = 1 / 8
# Changes that lie this part of the cases apart are one.
_NEAR = 0.02


def changes(session: Session, cases: pl.DataFrame) -> pl.DataFrame:
    """Among some rows of dated_cases.sql, by their starts."""
    rows = [
        (number, position, group[0].begin, min(group[0].end, len(cases) - 1), *it[2:-1])
        for number, group in enumerate(_groups(session, cases), 1)
        for position, it in enumerate(group, 1)
    ]
    places = dict.fromkeys(("change_id", "position", "begin", "end"), int)
    what = {"kind": str, "item": str, "value_before": float, "value_after": float}
    found = pl.DataFrame(rows, places | what, orient="row")
    return found.select(
        "change_id",
        "position",
        cases["start_time"][found["begin"]].alias("change_time"),
        cases["start_time"][found["end"]].alias("until_time"),
        cases["case_id"][found["begin"]],
        *what,
    )


def _groups(session: Session, cases: pl.DataFrame) -> list[list[Changed]]:
    """The largest first."""
    if (~cases["is_open"]).sum() < _LEAST_CASES or cases["week"].n_unique() == 1:
        return []
    require_few_pairs(session)
    blocks, near = Blocks(cases), _NEAR * len(cases)
    filling = min(_filling(cases, 0.9), _MOST_FILLING * len(cases))
    # Cases that were under way when the log began seem to start in the middle, until all are over.
    under_way = _filling(cases, 0.99)
    groups = [
        group
        for group in changes_of_behaviour(session, blocks)
        if _middle(group[0]) > (under_way if any(map(_is_of_start, group)) else filling)
    ]
    paces = [
        *changes_of_times(session, blocks),
        *(changes_of_volume(blocks) if blocks.shows_rhythm else ()),
    ]
    paces = [it for it in paces if _middle(it) > max(filling, _WARM_UP * len(cases))]
    # That cases take longer says less than where they do.
    is_placed = any(it.kind != "volume" and it.item != WHOLE_CASE for it in paces)
    for pace in sorted(paces, key=lambda it: (it.item == WHOLE_CASE, -it.size)):
        if group := next((it for it in groups if _goes_with(pace, it[0], near)), None):
            group.append(pace)
        elif pace.item != WHOLE_CASE or not is_placed:
            groups.append([pace])
    return sorted(groups, key=lambda group: -max(round(it.size, 9) for it in group))


def _middle(change: Changed) -> float:
    return (change.begin + change.end) / 2


def _is_of_start(change: Changed) -> bool:
    return change.item.startswith("[start] -> ")


def _filling(cases: pl.DataFrame, quantile: float) -> int:
    """How many cases start before a slow one could have ended, from the first end of any."""
    room, seconds = pl.col("room"), pl.col("seconds")
    return int(
        cases.select((room > (room - seconds).max() - seconds.quantile(quantile)).sum()).item()
    )


def _goes_with(pace: Changed, lead: Changed, near: float) -> bool:
    """The ends of a gradual change are less sure, and a small one looks like a step."""
    if lead.begin <= _middle(pace) <= lead.end and pace.size < lead.size / 2:
        return True
    lengths = pace.end - pace.begin + lead.end - lead.begin
    return max(abs(pace.begin - lead.begin), abs(pace.end - lead.end)) <= near + lengths / 4

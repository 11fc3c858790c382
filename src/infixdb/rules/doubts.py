"""Finding the ties on whose order a rule's state depends, by trying their orders."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, product
from typing import TypeAlias

import polars as pl

from infixdb.rules.orderings import (
    Endpoints,
    Ranked,
    TiedCase,
    TiedInstance,
    as_stored,
    choices,
    essence,
    ranked,
)
from infixdb.storage.session import Session

# The orders of so many cases are in memory at once.
_CASES_AT_ONCE = 200
_COLUMNS = ["order_id", "activity", "start_rank", "end_rank"]

# A case as a rule sees it, and whether it is open.
_Seen: TypeAlias = tuple[TiedCase, bool]


@dataclass(frozen=True)
class TriedRule:
    rule_id: int
    # From the instances of some orders: those that do not meet it, and whether they still could.
    unmet: Callable[[pl.DataFrame], dict[int, bool]]
    named: list[str]
    # No order matters in a case that does not have one activity of each of these.
    needs: Sequence[Sequence[str]]
    sees_others: bool
    is_plain_sequence: bool = False


def stand_in(named: Iterable[str]) -> str:
    """A name for all the activities that a rule does not name."""
    return max(named, default="") + "?"


def add_doubts(session: Session, rule: TriedRule) -> None:
    others = stand_in(rule.named) if rule.sees_others else None
    tie_ids = defaultdict(list)
    rows = session.query("rules/unsettled", **vars(rule), others=others).pl().iter_rows()
    for (tie_id, is_open), instances in groupby(rows, lambda row: row[:2]):
        case = essence([TiedInstance(*row[2:]) for row in instances], others)
        tie_ids[case, is_open].append(tie_id)

    doubted: set[_Seen] = set()
    runs = {}
    for case, is_open in tie_ids:
        if found := choices(case, others):
            runs[case, is_open] = found
        elif all(any(it.activity in need for it in case) for need in rule.needs):
            doubted.add((case, is_open))
    # The first and the last order bring out most doubts, at a small part of the cost of all.
    for combined in (_first_and_last, product):
        left = [seen for seen in runs if seen not in doubted]
        for first in range(0, len(left), _CASES_AT_ONCE):
            orders = [
                ((case, is_open), order)
                for case, is_open in left[first : first + _CASES_AT_ONCE]
                for order in (
                    as_stored(case),
                    *(ranked(case, it) for it in combined(*runs[case, is_open])),
                )
            ]
            doubted |= _disputed(orders, rule)
    ties = pl.Series("tie_id", [it for seen in doubted for it in tie_ids[seen]], pl.Int32)
    session.insert("doubts", ties.to_frame().with_columns(rule_id=rule.rule_id))


def _first_and_last(*runs: list[Endpoints]) -> list[list[Endpoints]]:
    return [[orders[end] for orders in runs] for end in (0, -1)]


def _disputed(orders: list[tuple[_Seen, Ranked]], rule: TriedRule) -> set[_Seen]:
    """The cases whose orders do not all give one state."""
    rows = [(number, *it) for number, (_, order) in enumerate(orders) for it in order]
    unmet = rule.unmet(pl.DataFrame(rows, _COLUMNS, orient="row"))
    states = defaultdict(set)
    for number, ((case, is_open), _) in enumerate(orders):
        states[case, is_open].add((number in unmet, is_open and unmet.get(number)))
    return {seen for seen, found in states.items() if len(found) > 1}

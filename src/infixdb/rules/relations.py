"""The user's rules that are relations or counts, in the terms of skeleton/set_breaches.sql.

Alternate and chain rules are response and precedence with a boundary: their own source for the
first, and every activity for the second.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import polars as pl

from infixdb.rules.doubts import TriedRule, add_doubts, stand_in
from infixdb.rules.rulebook import UNORDERED, Rule, Rulebook
from infixdb.skeleton.sentences import END, START, breach_form
from infixdb.skeleton.settings import Settings
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql

_NAMES = Sql("SELECT DISTINCT activity, original FROM traces WHERE original IS NOT NULL")
_SCHEMA: dict[str, Any] = {
    **dict.fromkeys(("own_id", "bound"), pl.Int32),
    **dict.fromkeys(("relation", "breach"), pl.String),
    **dict.fromkeys(("sources", "targets", "boundary"), pl.List(pl.String)),
}


def is_ordered(rule: Rule) -> bool:
    return rule.relation.endswith(("response", "precedence"))


def is_relation(rule: Rule) -> bool:
    return is_ordered(rule) or rule.relation in (*UNORDERED, "count", "unknown_activity")


def is_monotone(rule: Rule, settings: Settings) -> bool:
    """Whether one order of a case's tied instances is the best for all its sources at once."""
    has_boundary = settings.boundary or rule.relation.startswith(("alternate", "chain"))
    return is_ordered(rule) and not has_boundary and not {*rule.source} & {*rule.target}


def judge(session: Session, book: Rulebook) -> None:
    """Add to `order_states`, `loose_states` and `doubts`."""
    settings, originals = book.settings, dict(session.rows(_NAMES))
    counted = {name for rule in book.rules if rule.relation == "count" for name in rule.source}
    unknown = sorted(originals.keys() - counted - {*book.activities})
    boundary = [name for name, it in originals.items() if {name, it} & {*settings.boundary}]
    rows, tried = [], []
    for own_id, rule in enumerate(book.rules, 1):
        named, kind = [START, END, *rule.source, *rule.target], rule.relation.partition("_")[0]
        limits = {"alternate": [*rule.source], "chain": [*originals, stand_in(named)]}
        for clause in _clauses(rule, limits.get(kind, boundary), unknown):
            rows.append({"own_id": own_id, **clause._asdict()})
        if is_ordered(rule) and not is_monotone(rule, settings):
            named += [] if kind in limits else boundary
            unmet = partial(_unmet, session, own_id)
            tried.append(
                TriedRule(own_id, unmet, named, [rule.source], sees_others=kind == "chain")
            )
    session.register(set_rules=pl.DataFrame(rows, _SCHEMA).with_row_index("rule_id"))
    session.run("rules/relations")
    for it in tried:
        add_doubts(session, it)


class _Clause(NamedTuple):
    """A row of `set_rules`. A case breaks a rule if it breaks any of its clauses."""

    relation: str
    breach: str
    sources: list[str]
    targets: list[str] | None = None
    boundary: list[str] | None = None
    bound: int | None = None


def _clauses(rule: Rule, boundary: list[str], unknown: list[str]) -> Iterator[_Clause]:
    sources, targets = list(rule.source), list(rule.target)
    relation = rule.relation.removeprefix("alternate_").removeprefix("chain_")
    if relation == "count":
        yield _Clause("min_count", breach_form("min_count"), [START], sources, bound=rule.min)
        yield _Clause("max_count", breach_form("max_count"), sources, bound=rule.max)
    elif relation == "unknown_activity":
        yield from (_Clause(relation, "", [name]) for name in unknown)
    elif relation == "responded_existence":
        yield _Clause(relation, "", sources, targets)
    elif is_relation(rule):
        yield _Clause(relation, breach_form(relation), sources, targets, boundary or None)
        if relation == "equivalence":
            yield _Clause(relation, breach_form(relation).format("{1}", "{0}"), targets, sources)


def _unmet(session: Session, own_id: int, orderings: pl.DataFrame) -> dict[int, bool]:
    session.register(orderings=orderings)
    return dict(session.rows("rules/unmet_orderings", rule_id=own_id))

"""Judging a log's cases by a rulebook."""

from typing import Any

import polars as pl

from infixdb.arguments import duration_seconds, nearest, require_known
from infixdb.errors import OptionError
from infixdb.mining.search import activities_in
from infixdb.readers.attribute_types import NONE_WORDS
from infixdb.rules import patterns, relations
from infixdb.rules.rulebook import Rule, Rulebook, about
from infixdb.skeleton.sentences import END, START
from infixdb.skeleton.traces import make_traces
from infixdb.storage import runs
from infixdb.storage.conditions import cases_where
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, quote, render
from infixdb.timing.waiting import has_times
from infixdb.variants.stored import activities_of

_SCHEMA: dict[str, Any] = {
    **dict.fromkeys(("rule_id", "scope_id"), pl.Int32),
    **dict.fromkeys(("rule", "meaning", "relation", "source", "target", "attribute"), pl.String),
    **dict.fromkeys(("sources", "targets"), pl.List(pl.String)),
    "within": pl.Float64,
    "clock": pl.String,
    "is_monotone": pl.Boolean,
}
_NONE_WORDS = ["", *map(str.upper, NONE_WORDS)]
_BARE_DATE = Sql("SELECT 1 FROM events WHERE is_date_only LIMIT 1")
_CONCURRENT = Sql(
    "SELECT DISTINCT unnest([activity, original]) FROM traces WHERE start_rank < end_rank"
)
_DATES_ONLY = Sql("FROM load_notes WHERE topic = 'dates_only'")


def check_rules(session: Session, book: Rulebook) -> None:
    """Fill `checked_rules`, `case_findings` and `order_conformance`."""
    rules, clock = dict(enumerate(book.rules, 1)), _clock(session)
    scope_ids = _register_scopes(session, book.rules)
    make_traces(session, book.settings)
    _require_names(session, book)
    rows = [
        _row(rule, book) | {"rule_id": n, "scope_id": scope_ids[rule.where]}
        for n, rule in rules.items()
    ]
    session.register(own_rules=pl.DataFrame(rows, _SCHEMA))
    session.run("rules/scopes")
    may_have_ties = _may_have_ties(session, book, has_vague_times=clock["has_vague_times"])
    session.run("rules/ties", may_have_ties=may_have_ties, **clock)

    if any(map(relations.is_relation, book.rules)):
        relations.judge(session, book)
    if any(rule.within for rule in book.rules):
        session.run("rules/deadlines", **clock)
    for attribute, rule in {rule.attribute: rule for rule in book.rules if rule.attribute}.items():
        with about(f"Rule {rule.name!r}"):
            values = _values_of(session, attribute)
        session.run(
            render("rules/attributes", values=values), attribute=attribute, none_words=_NONE_WORDS
        )
    if searches := {number: rule for number, rule in rules.items() if rule.pattern}:
        patterns.judge(session, searches)
    session.run("rules/findings")


def _clock(session: Session) -> dict[str, Any]:
    """What the SQL has to know of the log's times, and of how they were ordered."""
    loaded, ordering = runs.require(session, "load"), runs.require(session, "variants")
    has_only_dates = bool(session.rows(_DATES_ONLY))
    is_strict, has_order_by = ordering["back_to_back"] == "concurrent", bool(ordering["order_by"])
    # Then intervals that touch on a date are concurrent, and for all that the log says in sequence.
    is_by_day = has_only_dates and is_strict and not has_order_by
    granularity = ordering["granularity"] or ("day" if is_by_day else None)
    return {
        "now": loaded.get("now"),
        "time_zone": loaded["time_zone"],
        "granularity": granularity,
        "has_only_dates": has_only_dates,
        "has_vague_times": bool(granularity or (not has_order_by and session.rows(_BARE_DATE))),
        "is_strict": is_strict,
    }


def _may_have_ties(session: Session, book: Rulebook, *, has_vague_times: bool) -> bool:
    """Whether ties could matter. It takes a pass over all events to find them."""
    ordered = [it for it in book.rules if it.pattern or it.within or relations.is_ordered(it)]
    if not ordered or has_vague_times or book.settings.split or book.settings.boundary:
        return bool(ordered)
    named = {
        name for it in ordered for name in (*it.source, *it.target, *activities_in(it.pattern))
    }
    return not named.isdisjoint(session.column(_CONCURRENT))


def _row(rule: Rule, book: Rulebook) -> dict[str, Any]:
    return vars(rule) | {
        "rule": rule.name,
        "meaning": rule.meaning(book.settings),
        "source": " or ".join(rule.source) or None,
        "target": " or ".join(rule.target) or None,
        "sources": list(rule.source),
        "targets": list(rule.target),
        "within": duration_seconds("within", rule.within) if rule.within else None,
        "is_monotone": relations.is_monotone(rule, book.settings),
    }


def _require_names(session: Session, book: Rulebook) -> None:
    settings, plain = book.settings, {*activities_of(session), *book.activities}
    spellings = session.query("skeleton/spellings").pl()["activity"]
    split = {*spellings, *book.activities}
    with about("The rules"):
        require_known("required", settings.required, plain)
        require_known("forbidden", settings.forbidden, plain)
        for activity, splitter in settings.split:
            require_known("split", (activity, splitter), split)
            split = split - {activity} | {f"{activity}.0", f"{activity}.1"}
        require_known("boundary", settings.boundary, split | plain)
    split |= {START, END}
    for rule in book.rules:
        with about(f"Rule {rule.name!r}"):
            known = split if relations.is_relation(rule) else plain
            named = {"source": rule.source, "target": rule.target}
            for key, activities in (named | {"pattern": activities_in(rule.pattern)}).items():
                try:
                    require_known(key, activities, known)
                except OptionError as error:
                    raise OptionError(
                        f"{error} If it is right, list it in activities = [...] above the rules."
                    ) from None
            if rule.within and not has_times(session):
                raise OptionError("a deadline needs timestamps, and this log has none.")


def _register_scopes(session: Session, rules: list[Rule]) -> dict[str | None, int]:
    """Number the distinct conditions, and list the cases of each. Scope 0 is the whole log."""
    scope_ids: dict[str | None, int] = {None: 0}
    chosen = [pl.DataFrame(schema={"case_id": pl.String, "scope_id": pl.Int32})]
    for rule in rules:
        if rule.where not in scope_ids:
            with about(f"Rule {rule.name!r}"):
                cases = cases_where(session.query(Sql("FROM cases")), rule.where)
            scope_ids[rule.where] = len(chosen)
            chosen.append(cases.with_columns(scope_id=pl.lit(len(chosen), pl.Int32)))
    session.register(chosen_cases=pl.concat(chosen))
    return scope_ids


def _values_of(session: Session, attribute: str) -> Sql:
    """A query for each event_id with its value, which may be that of its case."""
    known = []
    for table in ("events", "cases"):
        columns = session.query(Sql(f"FROM {table}")).columns
        if attribute.lower() in map(str.lower, columns):
            joined = "" if table == "events" else "JOIN cases USING (case_id)"
            value = f"{quote((table, attribute))}::VARCHAR AS written"
            return Sql(f"SELECT events.event_id, {value} FROM events {joined}")
        known += columns
    raise OptionError(f"attribute: there is no column {attribute!r}. {nearest(attribute, known)}")

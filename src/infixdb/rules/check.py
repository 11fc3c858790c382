"""Judging a log's cases by a rulebook."""

from typing import Any

import polars as pl

from infixdb.arguments import duration_seconds, nearest, require_known
from infixdb.errors import OptionError
from infixdb.mining.search import activities_in
from infixdb.rules.patterns import unmet_patterns
from infixdb.rules.rulebook import Rule, Rulebook, about
from infixdb.skeleton import sentences
from infixdb.skeleton.sentences import END, START
from infixdb.skeleton.statements import suited
from infixdb.storage import runs
from infixdb.storage.conditions import cases_where
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, quote, render
from infixdb.timing.waiting import has_times
from infixdb.variants.stored import activities_of, variant_texts

_OF_SKELETON = (*sentences.BINARY, "count", "unknown_activity")
_SPELLINGS = "WITH given AS (SELECT unnest($options)), {} SELECT activity FROM spellings"
_SCHEMA = {
    **dict.fromkeys(("rule_id", "scope_id", "min", "max"), pl.Int32),
    **dict.fromkeys(("rule", "meaning", "relation", "source", "target", "attribute"), pl.String),
    "within": pl.Float64,
}


def check_rules(session: Session, book: Rulebook) -> None:
    """Fill `checked_rules`, `case_findings` and `order_conformance`."""
    options, rules = vars(book.settings), dict(enumerate(book.rules, 1))
    _require_names(session, book)
    scope_ids = _register_scopes(session, book.rules)
    rows = [
        _row(rule, book) | {"rule_id": n, "scope_id": scope_ids[rule.where]}
        for n, rule in rules.items()
    ]
    frame = pl.DataFrame(rows, _SCHEMA)
    session.register(own_rules=frame)
    session.run(suited("rules/scopes", book.settings), options=options)

    if any(rule.relation in _OF_SKELETON for rule in book.rules):
        _register_as_skeleton(session, book, frame)
        relations = suited("rules/relations", book.settings)
        session.run(relations, options=options, named=_activities_needed(book))
    if any(rule.within for rule in book.rules):
        session.run("rules/deadlines", now=runs.require(session, "load").get("now"))
    for attribute, rule in {rule.attribute: rule for rule in book.rules if rule.attribute}.items():
        with about(f"Rule {rule.name!r}"):
            values = _values_of(session, attribute)
        session.run(render("rules/attributes", values=values), attribute=attribute)
    searches = {number: rule for number, rule in rules.items() if rule.pattern}
    variants = variant_texts(session) if searches else []
    session.register(unmet_patterns=unmet_patterns(searches, variants))
    session.run("rules/findings")


def _row(rule: Rule, book: Rulebook) -> dict[str, Any]:
    return vars(rule) | {
        "rule": rule.name,
        "meaning": rule.meaning(book.settings),
        "source": rule.source or None,
        "target": rule.target or None,
        "within": duration_seconds("within", rule.within) if rule.within else None,
    }


def _require_names(session: Session, book: Rulebook) -> None:
    settings, plain = book.settings, {*activities_of(session), *book.activities}
    spellings = Sql(_SPELLINGS.format(suited("skeleton/options", settings).text))
    split = {*session.column(spellings, options=vars(settings)), *book.activities}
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
            known = split if rule.relation in _OF_SKELETON else plain
            named = {"source": [rule.source], "target": [rule.target]}
            for key, activities in (named | {"pattern": activities_in(rule.pattern)}).items():
                try:
                    require_known(key, filter(None, activities), known)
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


def _register_as_skeleton(session: Session, book: Rulebook, rules: pl.DataFrame) -> None:
    pairs = rules.filter(pl.col("relation").is_in(sentences.BINARY))
    pairs = pairs.select("relation", "source", "target", confidence=1.0)
    mirrored = pairs.filter(relation="equivalence").with_columns(source="target", target="source")
    counts = rules.filter(relation="count").select(
        activity="source", min_allowed="min", max_allowed="max"
    )
    listed = pl.DataFrame({"activity": [START, END, *book.activities]})
    bounds = pl.concat([counts, listed], how="diagonal")
    session.register(
        model_rules=pl.concat([pairs, mirrored]).unique(),
        model_activities=bounds.with_columns(pl.col("max_allowed").fill_null(pl.Int32.max())),
        wording=sentences.wording(book.settings),
    )


def _activities_needed(book: Rulebook) -> list[str] | None:
    """None if any may matter."""
    settings = book.settings
    if settings.split or any(rule.relation == "unknown_activity" for rule in book.rules):
        return None
    named = {name for rule in book.rules for name in (rule.source, rule.target)}
    named.update(settings.required, settings.forbidden, settings.boundary)
    return [name.replace('"', "") for name in named]


def _values_of(session: Session, attribute: str) -> Sql:
    """A query for each event_id with its value, which may be that of its case."""
    known = []
    for table in ("events", "cases"):
        columns = session.query(Sql(f"FROM {table}")).columns
        if attribute.lower() in map(str.lower, columns):
            joined = "" if table == "events" else "JOIN cases USING (case_id)"
            value = f"{quote((table, attribute))}::VARCHAR AS value"
            return Sql(f"SELECT events.event_id, {value} FROM events {joined}")
        known += columns
    raise OptionError(f"attribute: there is no column {attribute!r}. {nearest(attribute, known)}")

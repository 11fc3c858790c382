"""Case attributes and resources, as things that a case has or lacks."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

import numpy as np
import polars as pl

from infixdb.analysis.candidates import Family, Item
from infixdb.analysis.measures import NUMERIC
from infixdb.storage.schema import MIRRORS, added_columns
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Slot, Sql, quote, render
from infixdb.trees.ranges import Array, runs_of
from infixdb.variants.stored import activities_of, coded

# A resource's last topic is its activity, after this.
BY = "by whom: "
_RESOURCE = re.compile(
    r"(org.)?(resource|group|role|team|department|user|agent|performer|operator|employee|worker"
    r"|assignee|originator|(performed|handled|done).?by).?(id|name)?",
    re.IGNORECASE,
)
_VARIANT = re.compile(r"variant.?(index|id)?", re.IGNORECASE)
_LEAST_CASES = 10
_MOST_VALUES = 50
# A number with more values than this is cut at its quartiles.
_FEW_NUMBERS = 6
# A number that rises with the measure this closely is the measure, in another unit.
_SAME_RANKS = 0.95
_TABLES = {table.name: table for file in ("load", "variants") for table in tables_in(file)}


def attributes(
    session: Session, cases: pl.DataFrame, is_ignored: Callable[[str], bool], done: set[str]
) -> Family:
    """Resources count for the activities that are `done`."""
    of_cases = [it for it in added_columns(session, _TABLES["cases"]) if it not in MIRRORS]
    types = {it.name: it.type.partition("(")[0] for it in of_cases if not is_ignored(it.name)}
    types = {name: it for name, it in types.items() if it.endswith((*NUMERIC, "VARCHAR", "ENUM"))}
    # Some tools export their own numbering of the variants.
    types = {name: it for name, it in types.items() if not _VARIANT.fullmatch(name)}
    resources = [
        it.name
        for it in added_columns(session, _TABLES["events"])
        if _RESOURCE.fullmatch(it.name) and it.name not in types and not is_ignored(it.name)
    ]
    session.register(compared_cases=cases.select("case_id", "order_id").with_row_index("place"))
    scoped = [*_of_cases(session, types, cases["value"]), *_of_resources(session, resources, done)]
    return Family.of_cases(scoped, len(cases))


def _of_cases(
    session: Session, types: dict[str, str], measure: pl.Series
) -> Iterator[tuple[Array, list[Item]]]:
    if not types:
        return
    casts = {
        name: "DOUBLE" if kind.endswith(NUMERIC) and kind != "BOOLEAN" else "VARCHAR"
        for name, kind in types.items()
    }
    named = f"SELECT case_id, {quote(_numbered(casts))} FROM cases"
    rows = session.query(
        Sql(f"FROM (SELECT case_id, place FROM compared_cases) JOIN ({named}) USING (case_id)")
    ).pl()
    rows = rows.drop("case_id").sort("place")
    for number, name in enumerate(types):
        known = rows.select("place", measure=measure, value=f"column_{number}").drop_nulls()
        if casts[name] == "DOUBLE":
            known = known.filter(pl.col("value").is_finite())
        places, values = known["place"].to_numpy(), known["value"]
        if casts[name] == "DOUBLE" and values.n_unique() > _FEW_NUMBERS:
            likeness = known.select(pl.corr("value", "measure", method="spearman")).item()
            if not abs(likeness) > _SAME_RANKS:
                yield places, _cuts(name, places, values.to_numpy())
        else:
            texts = ((f"{name} = {value}", held) for value, held in _by_value(known))
            yield places, [Item("attribute", text, [text], held) for text, held in texts]


def _cuts(name: str, places: Array, values: Array) -> list[Item]:
    low, middle, high = np.quantile(values, (0.25, 0.5, 0.75), method="lower")
    cuts = {f"{name} <= {low:.10g}": values <= low}
    cuts |= {f"{name} > {cut:.10g}": values > cut for cut in (middle, high)}
    return [Item("attribute", text, [f"{name} ="], places[held]) for text, held in cuts.items()]


def _of_resources(
    session: Session, columns: list[str], wanted: set[str]
) -> Iterator[tuple[Array, list[Item]]]:
    """Each is compared with the others who did the activity, or it would only stand for that."""
    if not columns:
        return
    resources = _numbered(dict.fromkeys(columns, "VARCHAR"))
    activities = activities_of(session)
    query = render("analysis/performers", resources=resources, code=coded(activities))
    for done in _by_key(session, query):
        activity = activities[done["key"][0]]
        for number, name in enumerate(
            columns if len(done) > _LEAST_CASES and activity in wanted else ()
        ):
            known = done.select("place", value=f"column_{number}").drop_nulls()
            texts = ((f"{activity} by {who} ({name})", held) for who, held in _by_value(known))
            items = [
                Item("resource", text, [text, f"{BY}{activity}"], held) for text, held in texts
            ]
            yield known["place"].to_numpy(), items


def _by_key(session: Session, query: Sql) -> Iterator[pl.DataFrame]:
    """The rows of one `key` after the other, which have to come together."""
    batches = map(pl.DataFrame, session.query(query).to_arrow_reader(50_000))
    pieces = (it[own] for it in batches for own in runs_of(it["key"].to_numpy()))
    for _, of_key in groupby(pieces, lambda piece: piece["key"][0]):
        yield pl.concat(of_key)


def _by_value(known: pl.DataFrame) -> Iterator[tuple[str, Array]]:
    groups = known.group_by("value").agg("place", cases=pl.len())
    common = groups.filter(pl.col("cases").is_between(_LEAST_CASES, len(known) - 1))
    common = common.sort("cases", "value", descending=[True, False]).head(_MOST_VALUES)
    for value, places in zip(common["value"], common["place"], strict=True):
        yield value if isinstance(value, str) else f"{value:.10g}", places.to_numpy()


def _numbered(casts: dict[str, str]) -> list[Slot]:
    """Under names that cannot clash with ours."""
    return [
        Sql(f"{quote(name)}::{kind} AS column_{number}")
        for number, (name, kind) in enumerate(casts.items())
    ]

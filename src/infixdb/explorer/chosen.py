"""A workspace on the chosen cases, which any page can show as it would a whole log."""

from dataclasses import replace

from flask import g

from infixdb.analysis.outcomes import outcomes_of
from infixdb.errors import OptionError
from infixdb.explorer import address
from infixdb.explorer.choice import Choice
from infixdb.explorer.views import MOST_VALUES, read_rows
from infixdb.explorer.workspace import Workspace, held, job
from infixdb.mining.options import MiningOptions
from infixdb.steps import analysis
from infixdb.steps.load_options import FilterOptions
from infixdb.steps.trial import narrow
from infixdb.storage.schema import Schema
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, quote, render


def chosen(whole: Workspace) -> Workspace:
    """That of the address. Its page learns the choice even if no case meets it."""
    if address.text("choosing"):
        g.form["offered"] = _offered(whole)
    g.form["choice"] = choice = Choice.asked(whole)
    return _narrowed(whole, choice) if choice else whole


def rest_of(workspace: Workspace) -> Workspace:
    choice = g.form["choice"]
    return _narrowed(workspace.whole, replace(choice, is_rest=not choice.is_rest))


def among(workspace: Workspace, source: Store, *tables: str) -> Store:
    """Results of the whole log that have a `case_id`, for the chosen cases.

    A queue, a verdict or a prediction does not change with the cases that one looks at.
    """
    return source if workspace.is_whole else _among(workspace, source, tables)


@job("Choosing the cases")
def _among(workspace: Workspace, source: Store, tables: tuple[str, ...]) -> Store:
    with (trial := workspace.trial()).session() as session:
        for name in tables:
            rows = f"FROM {quote((source.catalog, source.name, name))}"
            session.run(Sql(f"CREATE VIEW {name} AS {rows} SEMI JOIN cases USING (case_id)"))
    return trial


@job("Choosing the cases")
def _narrowed(whole: Workspace, choice: Choice) -> Workspace:
    source = _with_outcomes(whole) if choice.needs_outcomes else whole.store
    if (cases := read_rows(whole, source, choice.query)).is_empty():
        raise OptionError(
            "The choice holds all cases, so there is no rest."
            if choice.is_rest
            else "No case meets all that you chose. Change the choice, or clear it."
        )
    narrow(trial := whole.trial(), whole.store, cases)
    found = Workspace(whole.explorer, trial, whole, *_storing(whole, choice))
    held().callback(found.close)
    return found


def _storing(whole: Workspace, choice: Choice) -> tuple[str, list[str]]:
    """The name of a sub-log with these cases, and the commands that make it."""
    needed: list[str] = []
    if choice.needs_outcomes and "contrast" not in whole.settings:
        mining = whole.command("mine", options=MiningOptions(readable=True))
        needed = [*[mining] * ("mine" not in whole.settings), whole.command("contrast")]
    name, rest = (_unused(it, whole.explorer.logs) for it in ("chosen", "rest"))
    needed.append(whole.command("filter", name, options=choice.options))
    if not choice.is_rest:
        return name, needed
    others = FilterOptions(where=f"case_id NOT IN (SELECT case_id FROM {name}.cases)")
    return rest, [*needed, whole.command("filter", rest, options=others)]


def _unused(name: str, logs: list[str]) -> str:
    names = (name, *(f"{name}_{number}" for number in range(2, len(logs) + 2)))
    return next(it for it in names if it not in map(str.lower, logs))


@job("Finding how the cases end")
def _with_outcomes(whole: Workspace) -> Store:
    if "contrast" in whole.settings:
        return whole.store
    with (trial := whole.trial()).session() as session:
        Schema(session).create(it for it in analysis.contrast.tables if it.name == "case_outcomes")
        session.insert("case_outcomes", outcomes_of(session, None).cases["case_id", "outcome"])
    return trial


def _offered(whole: Workspace) -> dict[str, list[str]]:
    """By key, the most frequent values. An attribute that takes bounds has none."""
    sources = {
        "only_outcome": (_with_outcomes(whole), "case_outcomes", "outcome"),
        "only_resource": (whole.store, "activity_instances", "resource"),
    }
    for column in address.chosen_columns():
        if whole.column_kinds.get(column) == "text":
            sources[f"only_is.{column}"] = whole.store, "cases", column
    return dict(zip(sources, _values(whole, *sources.values()), strict=True))


@job("Reading the values")
def _values(_: Workspace, *sources: tuple[Store, str, str]) -> list[list[str]]:
    found = []
    for store, table, column in sources:
        with store.session() as session:
            sql = render("explorer/frequent_values", table=table, column=column)
            found.append(session.column(sql, limit=MOST_VALUES))
    return found

"""The recorded steps of a database's logs, and which of them build on which."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from types import SimpleNamespace
from typing import Any

from infixdb.options import declared
from infixdb.steps import checks
from infixdb.steps.inputs import read_by
from infixdb.steps.registry import registered
from infixdb.steps.step import Step
from infixdb.storage import runs
from infixdb.storage.schema import logs_in
from infixdb.storage.session import Session

# The name of a log in lower case, and of a step in its `runs`.
Result = tuple[str, str]


@dataclass(frozen=True)
class Recipe:
    """A step with its options, on a log. It is the user's work, and outlives its results."""

    log: str
    # Its name in `runs`.
    fills: str
    command: str = field(compare=False)
    options: Mapping[str, Any] = field(compare=False)
    inputs: set[Result] = field(compare=False)
    stale_reason: str | None = field(default=None, compare=False)

    @classmethod
    def of(
        cls,
        session: Session,
        command: str,
        options: Mapping[str, Any],
        record: runs.Record | None = None,
    ) -> "Recipe":
        step = registered()[command]
        fills, reason = (record.step, record.stale_reason) if record else (step.fills, None)
        defaults = {option.name: option.default for option in declared(step.options)}
        given = SimpleNamespace(**{**defaults, **options})
        found = [*step.inputs(given), *((None, it) for it in step.uses)]
        found += read_by(session, step.conditions(given))
        inputs = {((log or session.log).lower(), result) for log, result in found}
        own = (session.log.lower(), fills)
        return cls(session.log, fills, command, options, inputs - {own}, reason)

    @property
    def step(self) -> Step[..., Any]:
        return registered()[self.command]

    @property
    def result(self) -> Result:
        return self.log.lower(), self.fills

    @property
    def check_name(self) -> str | None:
        is_check = self.step.fills == checks.LAST
        return checks.name_of(self.command, self.options) if is_check else None

    def name_in(self, log: str) -> str:
        named = f" ({self.check_name})" if self.check_name not in (None, self.command) else ""
        return f"`{self.command}`{named}" + ("" if self.log == log else f" of {self.log!r}")


def recipes_in(session: Session) -> list[Recipe]:
    """Those of all logs, but for the steps whose results are kept as they are."""
    steps, found = registered(), []
    for log in logs_in(session, session.catalog):
        with session.using(log):
            found += [
                Recipe.of(session, it.command, it.options or {}, it)
                for it in runs.records(session)
                if it.command in steps and not steps[it.command].keeps
            ]
    return found


def building_on(recipes: list[Recipe], results: set[Result]) -> list[Recipe]:
    """Those that read any of the results, or what builds on them."""
    found: list[Recipe] = []
    while more := [it for it in recipes if it.inputs & results and it not in found]:
        found, results = found + more, {it.result for it in more}
    return found


def in_order(recipes: list[Recipe]) -> list[Recipe]:
    """Each after those that it reads."""
    steps = list(registered())
    recipes = sorted(recipes, key=lambda it: steps.index(it.command))
    read = {it: [other for other in recipes if other.result in it.inputs] for it in recipes}
    try:
        return list(TopologicalSorter(read).static_order())
    except CycleError:  # Conditions that name each other's results. Each will say what it lacks.
        return recipes


def stale_for(recipes: list[Recipe], log: str) -> list[Recipe]:
    """The stale ones of a log, and those of other logs that read it."""
    return [
        it
        for it in recipes
        if it.stale_reason and log.lower() in (name for name, _ in (it.result, *it.inputs))
    ]

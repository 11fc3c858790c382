"""Keeping results current: a change runs again what builds on it, or else marks that as stale."""

import logging
from collections.abc import Callable, Container, Mapping
from dataclasses import replace

from infixdb.arguments import nearest
from infixdb.errors import InfixError, OptionError
from infixdb.options import Options, Result
from infixdb.steps import checks
from infixdb.steps.functions import store_macros
from infixdb.steps.inputs import require_read_by
from infixdb.steps.recipes import Recipe, building_on, in_order, recipes_in, stale_for
from infixdb.steps.run import Run
from infixdb.steps.step import Step
from infixdb.storage import runs
from infixdb.storage.memory import held_bytes, room_for
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.variants.mirrors import empty_mirrors

logger = logging.getLogger(__name__)


class _AbortedError(Exception):
    """A step that cannot run has taken the transaction down with it."""


def run_step(store: Store, step: Step[..., Result], options: Options) -> Result:
    """One transaction. What needs the step's earlier results becomes stale.

    What merely uses them runs again, since a calendar is no reason to lose the findings.
    """
    name = step.keeps and step.keeps(options)
    if step.keeps and name is None:
        with store.session() as session:
            return _called(step, Run(store, session, dict(vars(options))), options)
    with store.transaction() as session:
        if step.fills == checks.LAST:
            checks.make_way_for(session, checks.name_of(step.name, vars(options)))
        result = f"{step.fills}/{name}" if name else step.fills
        outdated = _expire(session, result, f"It built on an earlier `{name or step.name}`.")
        found = _perform(store, session, step, options, step.fills)
    outdated = _rerun_users(store, outdated, (store.name.lower(), result))
    if outdated:
        logger.warning(
            "Emptied what built on the earlier `%s`: %s. It runs again with `refresh`, or when "
            "the log next changes.",
            name or step.name,
            _names(outdated, store),
        )
    return found


def change_log(
    store: Store,
    change: Callable[[Session], bool] = lambda _: False,
    wanted: Mapping[str, Options] | None = None,
    only: Container[Recipe] | None = None,
) -> dict[str, InfixError]:
    """Change a log's cases, and run the steps that are then stale, all in one transaction.

    `change` returns whether it changed any. The `wanted` steps run too, in place of those recorded.
    A step that cannot run stays stale, and the change stands. A warning names it or, if it was
    wanted, its error is returned.
    """
    failed: dict[Recipe, InfixError] = {}
    while True:
        try:
            with store.transaction() as session:
                if change(session):
                    session.clear_scratch()
                    _expire(session, "variants", "The log has changed.")
                    store_macros(session)
                stale = stale_for(recipes_in(session), store.name)
                stale = [it for it in stale if only is None or it in only]
                extra = [Recipe.of(session, name, vars(it)) for name, it in (wanted or {}).items()]
                for recipe in in_order(list(dict.fromkeys(extra + stale))):
                    _try(store, session, recipe, failed)
                for recipe in (it for it in stale if it in failed):
                    _mark_stale(session, recipe, str(failed[recipe]))
            break
        except _AbortedError:
            logger.info("Starting again, without a step that cannot run")
    if again := [it for it in stale if it not in (*failed, *extra)]:
        logger.warning("Brought up to date: %s.", _names(again, store))
    for recipe in (it for it in stale if it in failed):
        logger.warning(
            "%s cannot run, and is stale until it can or you `forget` it. %s",
            recipe.name_in(store.name),
            failed[recipe],
        )
    return {recipe.command: error for recipe, error in failed.items() if recipe in extra}


def stale_steps(store: Store) -> dict[str, str]:
    with store.session() as session:
        stale = stale_for(recipes_in(session), store.name)
    names = (it.fills if it.log == store.name else f"{it.log}.{it.fills}" for it in stale)
    return {name: str(it.stale_reason) for name, it in zip(names, stale, strict=True)}


def forget(store: Store, name: str) -> None:
    """Remove the recipe and the results of a step, or else of the check with this name."""
    with store.transaction() as session:
        own = [it for it in recipes_in(session) if it.log == store.name]
        known = {it.command: it for it in own}
        for it in (it for it in own if it.check_name):
            known |= {str(it.check_name): it, f"{checks.OTHER}{it.check_name}": it}
        known |= {it.fills: it for it in own}
        if (recipe := known.get(name)) is None:
            raise OptionError(
                f"The log {store.name!r} has no recorded step {name!r}. {nearest(name, known)}"
            )
        outdated = _expire(session, recipe.fills, f"It built on `{name}`, which was forgotten.")
        _empty(session, recipe)
        runs.forget(session, recipe.fills)
        others = [it for it in own if it.fills.startswith(checks.OTHER)]
        if recipe.fills == checks.LAST and others:
            last = replace(others[-1], fills=checks.LAST)
            runs.rename(session, others[-1].fills, last.fills)
            _mark_stale(session, last, "It has become the last check.")
    if outdated := _rerun_users(store, outdated, recipe.result):
        logger.warning("Emptied what built on it: %s.", _names(outdated, store))
    if recipe.fills == checks.LAST and others:
        change_log(store)


def release(store: Store) -> None:
    """Before a log is dropped: the results of other logs that read it would still tell of it."""
    with store.transaction() as session:
        others = [it for it in recipes_in(session) if it.log != store.name]
        read = {result for it in others for result in it.inputs if result[0] == store.name.lower()}
        outdated = building_on(others, read)
        for recipe in outdated:
            _mark_stale(session, recipe, f"It read the log {store.name!r}, which was dropped.")
    if outdated:
        logger.warning("Emptied what read it: %s.", _names(outdated, store))


def _rerun_users(store: Store, outdated: list[Recipe], changed: tuple[str, str]) -> list[Recipe]:
    """Run those again that could do without the changed result. Returns the others."""
    strict = [
        replace(it, inputs=it.inputs - {(it.log.lower(), used) for used in it.step.uses})
        for it in outdated
    ]
    needing = {it.result for it in building_on(strict, {changed})}
    needing |= {it.result for it in building_on(outdated, needing)}
    if users := [it for it in outdated if it.result not in needing]:
        change_log(store, only=users)
    return [it for it in outdated if it.result in needing]


def _try(store: Store, session: Session, recipe: Recipe, failed: dict[Recipe, InfixError]) -> None:
    if recipe in failed:
        return
    with session.using(recipe.log), checks.sparing_the_last(session, recipe.fills):
        try:
            options = recipe.step.options.as_written(**recipe.options)
            _perform(replace(store, name=recipe.log), session, recipe.step, options, recipe.fills)
        except InfixError as error:
            failed[recipe] = error
            if session.is_aborted():
                raise _AbortedError from error
            _empty(session, recipe)
    session.clear_scratch()


def _perform(
    store: Store, session: Session, step: Step[..., Result], options: Options, fills: str
) -> Result:
    run = Run(store, session, dict(vars(options)))
    with session.explaining():
        for log, result in step.inputs(options):
            if "/" not in result:  # A step looks for a kept result itself.
                with run.reading(log) as source:
                    runs.require(source, result)
        # Doing without what is only stale would silently give another result.
        for used in {it.step for it in runs.records(session)}.intersection(step.uses):
            runs.require(session, used)
        require_read_by(session, *step.conditions(options), but=fills)
        schema = Schema(session)
        schema.require_free(step.tables)
        schema.empty(() if step.keeps else step.tables)
        schema.create(step.tables)
        found = _called(step, run, options)
    given = {
        key: run.name_of(it) if hasattr(it, "store") else it for key, it in run.options.items()
    }
    runs.record(session, fills, given | run.settled, step.name, given)
    return found


def _called(step: Step[..., Result], run: Run, options: Options) -> Result:
    with room_for(run.session, held_bytes(run.session, step.holds), f"`{step.name}`"):
        return step.function(run, options)


def _expire(session: Session, result: str, reason: str) -> list[Recipe]:
    """Empty the steps, of any log here, that build on a result of the session's log."""
    outdated = building_on(recipes_in(session), {(session.log.lower(), result)})
    outdated = [it for it in outdated if it.stale_reason is None]
    for recipe in outdated:
        _mark_stale(session, recipe, reason)
    return outdated


def _mark_stale(session: Session, recipe: Recipe, reason: str) -> None:
    _empty(session, recipe)
    with session.using(recipe.log):
        runs.record(session, recipe.fills, {}, recipe.command, recipe.options, reason)


def _empty(session: Session, recipe: Recipe) -> None:
    with session.using(recipe.log):
        if recipe.check_name:
            checks.remove_violations(session, recipe.check_name)
        if not recipe.fills.startswith(checks.OTHER):
            Schema(session).empty(recipe.step.tables)
            empty_mirrors(session, recipe.step.tables)


def _names(recipes: list[Recipe], store: Store) -> str:
    return ", ".join(recipe.name_in(store.name) for recipe in recipes)

"""Keeping results current: a change empties what builds on it, or runs it again."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any

from infixdb.errors import InfixError
from infixdb.options import Options, Result, declared
from infixdb.steps.functions import store_macros
from infixdb.steps.layout import bring_up_to_date
from infixdb.steps.registry import registered
from infixdb.steps.run import Run
from infixdb.steps.step import Step
from infixdb.storage import runs
from infixdb.storage.memory import held_bytes, room_for
from infixdb.storage.migrations import with_command
from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.store import Store, logs_in

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Task:
    """A step to run on a log."""

    log: str
    command: str
    options: Mapping[str, Any] = field(compare=False)

    @property
    def step(self) -> Step[..., Any]:
        return registered()[self.command]

    def inputs(self) -> set[tuple[str, str]]:
        defaults = {option.name: option.default for option in declared(self.step.options)}
        found = self.step.inputs(SimpleNamespace(**{**defaults, **self.options}))
        return {((log or self.log).lower(), result) for log, result in found}

    def name_in(self, store: Store) -> str:
        return f"`{self.command}`" + ("" if self.log == store.name else f" of {self.log!r}")


class _AbortedError(Exception):
    """A step that cannot run has taken the transaction down with it."""


def run_step(store: Store, step: Step[..., Result], options: Options) -> Result:
    """One transaction. What built on the step's earlier results is emptied."""
    name = step.keeps and step.keeps(options)
    if step.keeps and name is None:
        with store.session() as session:
            return _called(step, Run(store, session, dict(vars(options))), options)
    with store.transaction() as session:
        bring_up_to_date(session)
        outdated = _empty_outdated(session, f"{step.fills}/{name}" if name else step.fills)
        found = _perform(store, session, step, options)
    if outdated:
        names = ", ".join(task.name_in(store) for task in outdated)
        logger.warning("Emptied what built on the earlier `%s`: %s.", name or step.name, names)
    return found


def change_log(
    store: Store, change: Callable[[Session], None], wanted: Mapping[str, Options] | None = None
) -> dict[str, InfixError]:
    """Change a log's cases and run its recorded steps again, all in one transaction.

    The `wanted` steps run too. One that cannot run stays empty, and the change stands. A warning
    names it or, if it was wanted, its error is returned.
    """

    def changed(session: Session) -> list[Task]:
        outdated = _empty_outdated(session, "variants")
        change(session)
        store_macros(session, is_new=store.is_new)
        return outdated

    return run_steps(store, wanted or {}, changed)


def run_steps(
    store: Store,
    wanted: Mapping[str, Options],
    first: Callable[[Session], list[Task]] = lambda _: [],
) -> dict[str, InfixError]:
    """In one transaction, after `first`, which names any others that have to run again."""
    extra = [Task(store.name, name, vars(options)) for name, options in wanted.items()]
    failed: dict[Task, InfixError] = {}
    while True:
        try:
            with store.transaction() as session:
                tasks = dict.fromkeys(extra + first(session))
                for task in (it for name in registered() for it in tasks if it.command == name):
                    if task not in failed:
                        _try(store, session, task, failed)
            break
        except _AbortedError:
            logger.info("Starting again, without a step that cannot run")
    if again := [task.name_in(store) for task in tasks if task not in (*failed, *extra)]:
        logger.warning("Brought up to date: %s.", ", ".join(again))
    for task, error in failed.items():
        if task not in extra:
            logger.warning("Emptied %s, which cannot run again. %s", task.name_in(store), error)
    return {task.command: error for task, error in failed.items() if task in extra}


def _try(store: Store, session: Session, task: Task, failed: dict[Task, InfixError]) -> None:
    try:
        with session.using(task.log):
            options = task.step.options.of(**task.options)
            _perform(replace(store, name=task.log), session, task.step, options)
    except InfixError as error:
        failed[task] = error
        if session.is_aborted():
            raise _AbortedError from error
        _empty(session, task)


def _perform(store: Store, session: Session, step: Step[..., Result], options: Options) -> Result:
    run = Run(store, session, dict(vars(options)))
    with session.explaining():
        for log, result in step.inputs(options):
            if "/" not in result:  # A step looks for a kept result itself.
                with run.reading(log) as source:
                    runs.require(source, result)
        schema = Schema(session)
        schema.require_free(step.tables)
        schema.empty(() if step.keeps else step.tables)
        schema.create(step.tables)
        found = _called(step, run, options)
    given = {
        key: run.name_of(it) if hasattr(it, "store") else it for key, it in run.options.items()
    }
    runs.record(session, step.fills, given | run.settled, step.name, given)
    return found


def _called(step: Step[..., Result], run: Run, options: Options) -> Result:
    with room_for(run.session, held_bytes(run.session, step.holds), f"`{step.name}`"):
        return step.function(run, options)


def _empty_outdated(session: Session, result: str) -> list[Task]:
    """Empty the steps, of any log here, that build on a result of the session's log."""
    recorded = []
    for log in logs_in(session, session.catalog):
        with session.using(log):
            records = map(with_command, runs.recorded(session).values())
        recorded += [Task(log, it.command or "", it.options or {}) for it in records]
    stale, outdated = {(session.log.lower(), result)}, []
    for task in (it for name in registered() for it in recorded if it.command == name):
        if task.inputs() & stale and not task.step.keeps:
            stale.add((task.log.lower(), task.step.fills))
            outdated.append(task)
            _empty(session, task)
    return outdated


def _empty(session: Session, task: Task) -> None:
    with session.using(task.log):
        bring_up_to_date(session)
        Schema(session).empty(task.step.tables)
        runs.forget(session, task.step.fills)

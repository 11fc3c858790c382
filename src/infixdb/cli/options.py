"""A command's options, from their declarations."""

from collections.abc import Callable, Collection
from dataclasses import MISSING
from functools import wraps
from typing import Any, TypeAlias

import click

import infixdb
from infixdb.options import Declared, Names, Options, Pairs, declared
from infixdb.steps.load_options import Limits
from infixdb.steps.step import Step

Command: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Command], Command]

database_argument = click.argument("database", metavar="DB", type=click.Path(dir_okay=False))
sources_argument = click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)


def log_option(parameter: str = "name") -> Decorator:
    text = "The log's name in DB."
    return click.option("--log", parameter, default="main", show_default=True, help=text)


def options_of(options: type[Options], without: Collection[str] = ()) -> Decorator:
    def decorate(command: Command) -> Command:
        for option in reversed(declared(options)):
            if option.name not in without:
                command = _parameter(option)(command)
        return command

    return decorate


def limit_option(default: int, what: str) -> Decorator:
    kind, text = click.IntRange(min=1), f"How many {what} to print."
    return click.option("--limit", type=kind, default=default, show_default=True, help=text)


def opens_log(*, read_only: bool = False) -> Decorator:
    """Give a command DB and --log, and call it with that log open, as its first argument."""

    def decorate(command: Command) -> Command:
        @database_argument
        @log_option("log_name")
        @options_of(Limits)
        @wraps(command)
        def with_log(
            database: str,
            log_name: str,
            memory_limit: str | None,
            threads: int | None,
            **options: Any,
        ) -> None:
            from infixdb.storage.faults import storage_faults

            log = infixdb.open(
                database, log_name, read_only=read_only, memory_limit=memory_limit, threads=threads
            )
            with log, storage_faults(database):
                command(log, **options)

        return with_log

    return decorate


def step_command(step: Step[..., Any]) -> Callable[[Command], click.Command]:
    """The command of a step, around a function that prints its result and may have options."""

    def decorate(show: Command) -> click.Command:
        @opens_log()
        @options_of(step.options)
        @wraps(show)
        def run(log: Any, **given: Any) -> None:
            own = {option.name: given.pop(option.name) for option in declared(step.options)}
            show(log, log.run(step, step.options(**own)), **given)

        return click.command(step.name, help=step.function.__doc__)(run)

    return decorate


def _parameter(option: Declared) -> Decorator:
    about, is_required = option.about, option.default is MISSING
    if about.is_argument:
        return click.argument(option.name, required=is_required)
    repeats, is_flag = option.type in (Names, Pairs), option.type is bool
    default = about.default or (None if is_required or is_flag or repeats else option.default)
    flag = about.flag or f"--{option.name.replace('_', '-')}"
    if option.default is True:
        return click.option(f"{flag}/--no-{flag[2:]}", option.name, default=True, help=about.help)
    kind = int if option.type is int else None
    return click.option(
        flag,
        option.name,
        type=click.Choice(option.choices) if option.choices else kind,
        # One that may be repeated, and was not given, has its default too.
        callback=lambda _, __, value: None if value == () else value,
        is_flag=is_flag,
        multiple=repeats,
        nargs=2 if option.type is Pairs else 1,
        required=is_required,
        metavar=about.metavar or ("N" if option.type is int else None),
        help=about.help
        + (" Repeatable." if repeats else "")
        + ("" if default is None else f"  [default: {default}]"),
    )

"""Options that several commands share."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeAlias

import click

if TYPE_CHECKING:
    from infixdb.log import Log

Command: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Command], Command]


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


database_argument = click.argument("database", metavar="DB", type=click.Path(dir_okay=False))

replace_option = click.option("--replace", is_flag=True, help="Replace a log of the same name.")

database_options = together(
    click.option("--log", "name", default="main", show_default=True, help="The log's name in DB."),
    click.option("--memory-limit", metavar="SIZE", help="How much memory to work in, as 4GB."),
    click.option("--threads", type=click.IntRange(min=1), help="How many cores to use."),
)


def opens_log(*, read_only: bool = False) -> Decorator:
    """Give a command DB and --log, and call it with that log open, as its first argument."""

    def decorate(command: Command) -> Command:
        @database_argument
        @database_options
        @wraps(command)
        def with_log(
            database: str, name: str, memory_limit: str | None, threads: int | None, **options: Any
        ) -> None:
            from infixdb import api
            from infixdb.storage.database import storage_faults

            log: Log = api.open(
                database, name, read_only=read_only, memory_limit=memory_limit, threads=threads
            )
            with log, storage_faults(database):
                command(log, **options)

        return with_log

    return decorate

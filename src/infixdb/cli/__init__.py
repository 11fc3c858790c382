"""The command line. Each command is a thin caller of the API.

Commands import the engine only when they run, so that `--help` answers at once.
"""

import pkgutil
import sys
from collections import Counter
from functools import partial
from importlib import import_module
from io import TextIOWrapper

import click

from infixdb.cli import commands
from infixdb.cli.options import step_command
from infixdb.cli.progress import reporting
from infixdb.cli.spelling import spelled
from infixdb.errors import KEEPS_FLAGS, InfixError
from infixdb.steps.registry import registered
from infixdb.version import __version__

TASKS = {
    "Start here": ("analyze", "explore", "report"),
    "Load logs, and keep them current": (
        *("load", "append", "filter", "derive", "distribute"),
        *("refresh", "forget", "logs", "drop"),
    ),
    "Find patterns and differences": ("mine", "contrast", "compare", "cluster"),
    "See where the time goes": (
        *("map", "causes", "between", "calendar"),
        *("trend", "changes", "predict"),
    ),
    "Learn and check rules": ("skeleton", "check", "classify"),
    "Discover and check models": ("discover", "align", "fit", "grow", "model"),
    "Query and share results": ("sql", "tables", "export", "draw"),
}


class Commands(click.Group):
    def by_task(self, ctx: click.Context) -> dict[str, dict[str, click.Command]]:
        others = sorted(set(self.list_commands(ctx)).difference(*TASKS.values()))
        return {
            task: {name: it for name in names if (it := self.get_command(ctx, name))}
            for task, names in (TASKS | {"Other commands": tuple(others)}).items()
            if names
        }

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        widest = max(map(len, self.list_commands(ctx)))
        for task, listed in self.by_task(ctx).items():
            with formatter.section(task):
                formatter.write_dl(
                    (name.ljust(widest), command.get_short_help_str(limit=200))
                    for name, command in listed.items()
                )

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({*self.commands, *registered()})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands and (step := registered().get(cmd_name)):
            return step_command(step)(lambda _, result: click.echo(result))
        return self.commands.get(cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, words = super().resolve_command(ctx, args)
        # Click would silently keep the last one.
        given = Counter(word.partition("=")[0] for word in words)
        for option in command.params if command else []:
            if (
                isinstance(option, click.Option)
                and not (option.multiple or option.is_flag)
                and given[option.opts[0]] > 1
            ):
                raise click.UsageError(f"Give {option.opts[0]} only once.")
        return name, command, words

    def invoke(self, ctx: click.Context) -> object:
        # A file or pipe would get the system's old code page, which lacks most letters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, TextIOWrapper):
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
        ctx.call_on_close(partial(KEEPS_FLAGS.reset, KEEPS_FLAGS.set(True)))
        try:
            with reporting(sys.stderr, partial(spelled, context=ctx), trace=ctx.params["trace"]):
                return super().invoke(ctx)
        except InfixError as error:
            raise click.ClickException(spelled(str(error), ctx)) from error
        except RuntimeError as error:
            # What DuckDB makes of Ctrl-C during a query.
            if str(error) == "Query interrupted":
                raise click.Abort from error
            raise


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="infixdb")
@click.option("--trace", is_flag=True, help="Print each SQL statement to standard error.")
def main(trace: bool) -> None:
    """Process mining in DuckDB. Start with `infixdb analyze LOG_FILE`."""


for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    for defined in vars(import_module(module.name)).values():
        if isinstance(defined, click.Command):
            main.add_command(defined)

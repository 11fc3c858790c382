"""A message names options as its reader would give them."""

import ast
import re
from pathlib import Path

import click
import pytest

import infixdb
from infixdb.cli import main
from infixdb.cli.spelling import spelled
from infixdb.errors import FLAG, InfixError
from tests.logs import frame_of, trace

ROOT = click.Context(main)
FLAGS = {
    name: {flag for option in main.get_command(ROOT, name).params for flag in option.opts}
    for name in main.list_commands(ROOT)
}
KEYWORDS = {
    flag[2:].replace("-", "_") for flags in FLAGS.values() for flag in flags if "-" in flag[2:]
}


def messages():
    """The constant text of every error and warning."""
    for file in Path("src").rglob("*.py"):
        for call in ast.walk(ast.parse(file.read_text())):
            if isinstance(call, ast.Call) and re.search(
                r"Error$|\.(warning|note)$", ast.unparse(call.func)
            ):
                texts = (it.value for it in ast.walk(call) if isinstance(it, ast.Constant))
                yield " X ".join(it for it in texts if isinstance(it, str))


def test_each_option_that_a_message_names_exists_on_the_command_in_that_spelling():
    naming = [
        it for it in messages() if re.search(FLAG, it) or KEYWORDS & {*re.findall(r"\w+", it)}
    ]
    assert len(naming) > 50
    for command in ("load", "append", "analyze", "mine", "map", "check"):
        ROOT.invoked_subcommand = command
        for message in naming:
            said = spelled(message, ROOT)
            for other, words in re.findall(r"`(?:infixdb )?(\w+)( [^`]*)`", said):
                assert {f"--{it}" for it in re.findall(FLAG, words)} <= FLAGS.get(other, set()), (
                    said
                )
            plain = re.sub(r"`[^`]*`|(?<!\w)'[^']*'|\"[^\"]*\"|\n.*", "", said)
            assert {f"--{it}" for it in re.findall(FLAG, plain)} <= FLAGS[command], said
            assert KEYWORDS.isdisjoint(re.findall(r"(?<![^\s(])\w+", plain)), said


def test_each_interface_gets_its_own_spelling(cli):
    frame_of([trace("a --b")]).write_csv("x.csv")
    Path("bad.csv").write_text("case,activity,time\nx,a,2024-03-04\n--x,min_count,\n")
    assert "--bad-rows skip.\n  " in cli("load", "x.duckdb", "bad.csv").stderr
    with pytest.raises(InfixError, match=r"with bad_rows='skip'.\n.*--x.*min_count"):
        infixdb.load("bad.csv")
    assert "The database comes first" in cli("load", "x.csv", "x.duckdb").stderr
    cli("load", "x.duckdb", "x.csv")
    said = cli("mine", "x.duckdb", "--skip-activity", "min_count").stderr
    assert "--skip-activity: there is no activity 'min_count'" in said
    assert "--top must be" in cli("mine", "x.duckdb", "--top", 0).stderr

"""Every example in README.md and docs/ runs: page by page, top to bottom, in a fresh folder."""

import os
import re
import shlex
import shutil
import subprocess
import sysconfig
import textwrap
from contextlib import chdir
from pathlib import Path

import duckdb
import pytest
from click.testing import CliRunner
from polars.testing import assert_frame_equal

import infixdb
from docs import make_tables
from infixdb.cli import main
from infixdb.steps.layout import declared

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^( *)```(python|sql|console)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def analyzed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    shutil.copytree(ROOT / "datasets", folder / "datasets")
    with chdir(folder):
        run_command("infixdb analyze datasets/loans.csv")
    return folder


@pytest.fixture
def fresh_folder(analyzed, tmp_path, monkeypatch):
    # Each page gets the same path, so that loading the sample again counts as the same source.
    shutil.copytree(analyzed, tmp_path / "before")
    with monkeypatch.context() as patch:
        patch.chdir(analyzed)
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        yield
    shutil.rmtree(analyzed)
    shutil.move(tmp_path / "before", analyzed)


def run_command(command):
    """A plain infixdb command runs in this process, which spares the imports."""
    shell_words = shlex.shlex(command, punctuation_chars=True)
    if command.startswith("infixdb ") and not any(word[0] in "|&;<>*$" for word in shell_words):
        words = shlex.split(command, comments=True)[1:]
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        assert result.exit_code == 0, f"{command}\n{result.output}"
    else:
        result = subprocess.run(command, shell=True, capture_output=True, text=True, timeout=120)
        assert result.returncode == 0, f"{command}\n{result.stderr}"


def run_sql(script):
    """The result of the last statement."""
    with infixdb.open("loans.duckdb") as log:
        for statement in duckdb.extract_statements(script):
            rows = log.sql(statement.query)
            result = None if rows is None else rows.pl()
    return result


def run_page(page):
    """The result of each SQL block, paired with the `answer` that the next Python block leaves."""
    text, names, pairs, queried = page.read_text("utf-8"), {"__name__": "__main__"}, [], None
    try:
        for block in BLOCK.finditer(text):
            language, code = block[2], textwrap.dedent(block[3])
            if language == "sql":
                queried = run_sql(code)
            elif language == "python":
                # Blank lines make a traceback name the line of the page.
                above = "\n" * text.count("\n", 0, block.start(3))
                exec(compile(above + code, page, "exec"), names)
                if queried is not None:
                    pairs.append((queried, names.get("answer")))
                queried = None
            else:
                for command in re.findall(r"^\$ (.*)", code.replace("\\\n", ""), re.MULTILINE):
                    run_command(command)
    finally:
        for value in names.values():
            if isinstance(value, infixdb.Log | duckdb.DuckDBPyConnection):
                value.close()
    return pairs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, fresh_folder):
    pairs = run_page(page)
    if page.name == "cookbook.md":
        assert len(pairs) >= 10
        for in_sql, in_polars in pairs:
            assert not in_sql.is_empty()
            assert_frame_equal(in_sql, in_polars, check_dtypes=False)


def test_every_table_and_column_has_a_comment():
    columns = make_tables.commented_columns()
    assert {table for table, *_ in columns} == set(declared())
    assert [column for column in columns if not all(column)] == []


def test_table_reference_is_current():
    assert make_tables.PAGE.read_text("utf-8") == make_tables.page(), (
        "Run `python -m docs.make_tables`."
    )

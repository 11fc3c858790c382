"""The main job, from the command line."""

import re
import subprocess
import sys
from pathlib import Path

import duckdb
from click.testing import CliRunner

import infixdb
from datasets.loans import SLOW_FRAGMENT
from infixdb.cli import main
from infixdb.mining import budget
from tests.logs import frame_of, trace

SAMPLE = Path("datasets/loans.xes.gz").absolute()


def test_it_stores_sums_up_and_reports(cli):
    summary = cli("analyze", SAMPLE).stdout
    assert "450 cases" in summary
    assert f"1. {SLOW_FRAGMENT}" in summary.split("\n\n")[1]
    assert "1. Request documents to Check fraud" in summary.split("\n\n")[2]
    assert len(summary.splitlines()) <= 50
    assert "65 closed patterns with a support of at least 23 cases (5%)" in summary
    assert sorted(path.name for path in Path().iterdir()) == ["loans.duckdb", "loans.html"]
    with infixdb.open("loans.duckdb") as log:
        steps = {step for (step,) in log.sql("SELECT step FROM runs").fetchall()}
    assert steps == {"load", "variants", "mine", "contrast", "skeleton", "causes", "trend"}


def test_it_raises_the_support_until_the_result_is_readable(cli):
    crowded = trace(" ".join(f"a{number}" for number in range(50)))
    frame_of([crowded] * 3 + [trace("x y")] * 17).write_csv("log.csv")
    summary = cli("analyze", "log.csv", "--keep", "all").stdout
    assert "1 frequent pattern with a support of at least 4 cases (20%)" in summary


def test_it_goes_on_if_no_support_will_do(cli, monkeypatch):
    monkeypatch.setattr(budget, "MAX_STEPS", 2)
    frame_of([trace("a b c d")]).write_csv("log.csv")
    result = cli("analyze", "log.csv")
    assert "There are no patterns" in result.stderr
    assert Path("log.html").exists()


def test_bpi_2012(cli, reference):
    summary = cli("analyze", reference / "logs" / "bpi2012.xes.gz").stdout
    assert all(fact in summary for fact in ("13,087 cases", "3,830 variants", "119 closed"))


def test_help_loads_no_engine():
    words = [sys.executable, "-X", "importtime", "-m", "infixdb", "--help"]
    result = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "analyze" in result.stdout
    assert not any(f" {name}\n" in result.stderr for name in ("duckdb", "numpy", "pyarrow"))


def test_help_lists_each_command_under_its_task():
    printed = CliRunner().invoke(main, ["--help"]).stdout
    listed = re.findall(r"^  ([a-z]+)  ", printed, re.MULTILINE)
    assert sorted(listed) == main.list_commands(None)
    assert "Start here:\n  analyze " in printed
    assert "Other commands" not in printed


def test_the_changelog_begins_with_this_version():
    newest = re.search(r"^## (.*)", Path("CHANGELOG.md").read_text("utf-8"), re.MULTILINE)[1]
    assert CliRunner().invoke(main, ["--version"]).stdout == f"infixdb, version {newest}\n"


def test_a_command_leaves_the_interpreter_as_it_is():
    program = """
import gc, os, sys
def settings():
    return gc.get_threshold(), sys.getswitchinterval(), dict(os.environ)
from infixdb.cli import main
before = settings()
try:
    main(["load", "--help"])
finally:
    assert settings() == before
"""
    subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)


def test_a_database_that_is_the_source_is_left_as_it_is(cli):
    with duckdb.connect("store.duckdb") as store:
        store.execute(f"CREATE TABLE events AS FROM '{SAMPLE.with_name('loans.csv')}' LIMIT 50")
    before = Path("store.duckdb").read_bytes()
    assert "store_log.duckdb" in cli("analyze", "store.duckdb").stdout
    assert Path("store.duckdb").read_bytes() == before


def test_a_glob_can_be_loaded_again_with_more_files(cli):
    for count, month in enumerate(("jan", "feb"), 1):
        frame_of([trace(month)]).write_csv(f"{month}.csv")
        assert f"{count} event" in cli("load", "log.duckdb", "*.csv").stdout


def test_a_repeated_option_is_not_dropped():
    result = CliRunner().invoke(main, ["filter", "a.duckdb", "b", "--where", "x", "--where=y"])
    assert "--where only once" in result.stderr

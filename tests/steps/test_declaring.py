"""All that follows from the declaration of a step."""

import inspect
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import pytest

import infixdb
from infixdb.errors import OptionError
from infixdb.mining.options import MiningOptions
from infixdb.options import Option, Options
from infixdb.steps.layout import declared
from infixdb.steps.registry import Steps
from infixdb.steps.step import step
from infixdb.storage.templates import Sql
from tests.logs import frame_of, log_of, trace

TABLES = """
-- One row per case and activity that it repeats.
CREATE TABLE rework (
    case_id VARCHAR,  -- Joins to cases.
    activity VARCHAR  -- What was done again.
);
"""


@dataclass(frozen=True, kw_only=True)
class ReworkOptions(Options):
    times: Annotated[int, Option("How often an activity has to occur.", least=2)] = 2


@step(ReworkOptions, reads=["variants"], tables=Sql(TABLES))
def rework(run, options):
    """Find the activities that cases repeat."""
    query = (
        "SELECT case_id, activity FROM activity_instances GROUP BY ALL HAVING count(*) >= $times"
    )
    found = run.session.query(Sql(query), times=options.times).pl()
    run.session.insert("rework", found)
    return found


def test_one_line_adds_a_step_even_to_an_older_file(cli, monkeypatch):
    log_of([trace("a a b b b")], database="old.duckdb").close()
    monkeypatch.setattr(Steps, "rework", rework.method(), raising=False)
    assert "How often an activity" in cli("rework", "--help").stdout
    assert "from 2 up" in cli("rework", "old.duckdb", "--times", 1).stderr
    assert "c1" in cli("rework", "old.duckdb").stdout
    with infixdb.open("old.duckdb") as log:
        assert log.rework(times=3).rows() == [("c1", "b")]
    with log_of([trace("a a a b b")], database="old.duckdb", replace=True) as log:
        assert log.sql("FROM rework").fetchall() == [("c1", "a")]
        assert "rework.parquet" in [path.name for path in log.export("tables")]


def test_every_public_function_names_its_keywords():
    functions = [infixdb.load, infixdb.analyze, infixdb.load_on_cluster, infixdb.open]
    functions += [it for _, it in inspect.getmembers(infixdb.Log, inspect.isfunction)]
    for function in functions:
        kinds = {it.kind for it in inspect.signature(function).parameters.values()}
        assert inspect.Parameter.VAR_KEYWORD not in kinds, function
    assert set(vars(MiningOptions())) < set(inspect.signature(infixdb.Log.mine).parameters)


def test_a_mistake_gets_the_same_message_everywhere(cli):
    frame_of([trace("a b")]).write_csv("log.csv")
    message = "max_size must be a whole number from 3 up"
    assert (
        message.replace("max_size", "--max-size")
        in cli("analyze", "log.csv", "--max-size", 2).stderr
    )
    log = infixdb.load("log.csv")
    with pytest.raises(OptionError, match=message):
        log.mine(max_size=2)
    with pytest.raises(Exception, match=message):
        log.sql("FROM mine_infixes(max_size := 2)").fetchall()
    with pytest.raises(OptionError, match="Did you mean 'max_size'"):
        log.mine(maxsize=4)
    with pytest.raises(OptionError, match="min_count must be a whole number from 1 to"):
        log.mine(min_count=10**20)


def test_no_scratch_relation_has_the_name_of_a_stored_one():
    files = [*Path("sql").rglob("*.sql"), *Path("src").rglob("*.py")]
    text = " ".join(file.read_text() for file in files)
    scratch = {
        *re.findall(r"TEMP (?:TABLE|VIEW) (\w+)", text),
        *re.findall(r"register\(\s*(\w+)=", text),
    }
    assert len(scratch) > 30
    assert scratch.isdisjoint(declared())

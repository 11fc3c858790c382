"""Results follow the log."""

import logging

import pytest

import infixdb
from infixdb.errors import OptionError, StorageError
from infixdb.steps.layout import tables_by_step
from tests.logs import frame_of, log_of, trace

OLD = [trace("a b c"), trace("a b"), trace("a x|y c")]
NEW = [trace("a b c"), trace("a b c"), trace("a b"), trace("a c c c"), trace("a c d e f")]


def run_all(log):
    log.mine(top=2, keep="all")
    log.contrast(measure="instance_count")
    log.cluster(clusters=2)
    log.skeleton(noise="40%", required=["a"])
    log.check()
    return log


def results(log):
    names = [table.name for step in ("mine", "skeleton") for table in tables_by_step()[step][:2]]
    names += ["pattern_contrast", "variant_clusters", "conformance", "violations"]
    return {name: log.sql(f"FROM {name} ORDER BY ALL").fetchall() for name in names}


def steps(log):
    return set(log.tables().filter("is_filled")["step"]) - {"load", "variants"}


def test_a_reload_runs_the_recorded_steps_again_with_their_options():
    log = run_all(log_of(OLD))
    log_of(NEW, database=log.store.connection, replace=True)
    assert results(log) == results(run_all(log_of(NEW)))
    assert all(results(log).values())


def test_so_does_derive():
    touching = [[("a", 0, 1), ("b", 1, 2), ("c", 3, 3)], *NEW]
    log = run_all(log_of(touching))
    log.derive(back_to_back="concurrent")
    assert results(log) == results(run_all(log_of(touching, back_to_back="concurrent")))


def test_a_step_that_cannot_run_is_stale_until_it_can_and_the_load_stands(caplog):
    log = log_of(OLD)
    log.mine(min_count=1, max_patterns=8)
    log.skeleton(required=["x"])
    log.check()
    with caplog.at_level(logging.WARNING):
        log_of(NEW[:3], database=log.store.connection, replace=True)
    assert steps(log) == {"mine"}
    assert log.sql("FROM skeleton_relations").fetchall() == []
    assert log.sql("SELECT max(case_count) FROM patterns").fetchall() == [(3,)]
    assert "`skeleton`" in caplog.text
    assert set(log.stale()) == {"skeleton", "check"}
    assert "no activity 'x'" in log.stale()["skeleton"]
    log_of(OLD, database=log.store.connection, replace=True)
    assert (steps(log), log.stale()) == ({"mine", "skeleton", "check"}, {})


def test_a_scheduler_notices_a_stale_step_until_it_is_forgotten(cli):
    frame_of(OLD).write_csv("old.csv")
    frame_of(NEW).write_csv("new.csv")
    cli("load", "log.duckdb", "old.csv")
    cli("skeleton", "log.duckdb", "--required", "x")
    assert cli("load", "log.duckdb", "new.csv", "--replace").exit_code == 4
    assert "stale" in cli("tables", "log.duckdb").stdout
    assert cli("refresh", "log.duckdb").exit_code == 4
    assert "Did you mean 'skeleton'" in cli("forget", "log.duckdb", "skelet").stderr
    assert cli("forget", "log.duckdb", "skeleton").exit_code == 0
    assert cli("derive", "log.duckdb").exit_code == 0


@pytest.mark.parametrize(
    "condition",
    ["OUTCOME = 'c'", "case_id IN (FROM ended_well)", 'EXISTS (FROM main."case_outcomes")'],
)
def test_what_a_condition_reads_is_an_input_of_its_step(condition):
    log = run_all(log_of(NEW * 5))
    log.sql("CREATE VIEW ended_well AS SELECT case_id FROM cases WHERE outcome = 'c'")
    rules = [{"relation": "count", "source": "a", "max": 0, "where": condition}]
    assert (broken := (~log.check(rules=rules)["fits"]).sum())
    log.mine(min_count=1)
    assert set(log.stale()) == {"contrast", "cluster", "check"}
    for ask in (lambda: log.check(rules=rules), lambda: log.filter("part", where=condition)):
        with pytest.raises(StorageError, match=r"`contrast`.* stale"):
            ask()
    for change in (
        log.refresh,
        lambda: log_of(NEW * 5, database=log.store.connection, replace=True),
    ):
        change()
        assert (log.stale(), len(log.sql("FROM violations"))) == ({}, broken)


def test_text_in_a_condition_is_no_input():
    log = run_all(log_of(NEW))
    log.check(rules=[{"relation": "count", "source": "a", "max": 0, "where": "'ż' <> 'outcome'"}])
    log.mine(min_count=1)
    assert "check" not in log.stale()


def test_verdicts_follow_the_log_whose_rules_they_used():
    log = log_of(OLD)
    other = log.filter("other", required=["x"])
    log.skeleton()
    assert other.check(against=log)["fits"].to_list() == [True]
    log_of(NEW, database=log.store.connection, replace=True)
    assert other.sql("SELECT fits FROM conformance").fetchall() == [(False,)]


def test_a_step_empties_what_built_on_it_and_says_so(caplog):
    log = run_all(log_of(OLD))
    log.mine(min_count=1)
    assert steps(log) == {"mine", "skeleton", "check"}
    assert "`contrast`, `cluster`" in caplog.text
    assert log.sql("SELECT count(outcome) FROM cases").fetchall() == [(0,)]
    assert log.refresh() == {}
    assert log.store.require("contrast")["measure"] == "instance_count"


@pytest.mark.parametrize("judge", ["check", "classify"])
def test_rules_apply_only_to_a_log_that_is_ordered_alike(judge):
    log, coarse = log_of(OLD), log_of(OLD, granularity="day")
    log.skeleton()
    with pytest.raises(OptionError, match="granularity='day'"):
        getattr(coarse, judge)(against=log)


def test_analyze_does_the_main_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame_of(NEW).write_csv("orders.csv")
    with infixdb.analyze("orders.csv", noise=0.25) as log:
        assert steps(log) == {"mine", "contrast", "skeleton", "causes", "trend"}
    assert {path.suffix for path in tmp_path.iterdir()} == {".csv", ".duckdb", ".html"}
    assert infixdb.analyze(frame_of(NEW)).totals()["patterns"] > 0
    assert len(list(tmp_path.iterdir())) == 3

"""What keeps a step within the memory limit, and that it changes no result."""

from dataclasses import replace

import pytest
from polars.testing import assert_frame_equal

import infixdb
from benchmarks.settings import SAMPLE
from infixdb.analysis import candidates, compare
from infixdb.errors import LimitError
from infixdb.exports import xes
from infixdb.mining import budget
from infixdb.steps import analysis
from infixdb.storage.memory import limit_of, room_for
from infixdb.storage.templates import Sql
from infixdb.timing import waiting


@pytest.fixture(scope="module")
def log():
    with infixdb.load(SAMPLE, memory_limit="1GB") as loaded:
        loaded.mine()
        loaded.filter("less", drop_activity=loaded.table("events").collect()["activity"][1])
        yield loaded


def test_duckdb_does_with_less_until_the_work_ends_however_it_does(log):
    with log.store.session() as session:
        before = limit_of(session)
        with pytest.raises(ZeroDivisionError), room_for(session, 400e6, "this"):
            assert limit_of(session) == pytest.approx(2 * 300e6, rel=0.01)
            assert log.store.session().memory_limit == before
            raise ZeroDivisionError
        assert limit_of(session) == before


def test_a_step_that_cannot_fit_names_the_limit_that_it_needs(log):
    greedy = replace(analysis.contrast, holds={"cases": 10**9 // log.totals()["cases"]})
    with pytest.raises(LimitError, match=r"too large for `contrast`.* to 1\.7GB"):
        log.run(greedy, greedy.options())


def test_compare_mines_within_the_whole_limit_while_duckdb_does_with_less(log, monkeypatch):
    nodes = len(log.sql("FROM variant_nodes"))
    monkeypatch.setattr(budget, "BYTES_PER_NODE", 300e6 // nodes)
    monkeypatch.setattr(compare, "SAMPLE_HOLDS", {"variant_nodes": 240_000_000 // nodes})
    assert log.compare("less")["finding"][0] == 1


def test_a_discarded_table_frees_its_memory_within_the_transaction(log):
    used = Sql("SELECT sum(memory_usage_bytes) FROM duckdb_memory()")
    with log.store.transaction() as session:
        (before,) = session.column(used)
        session.run(
            Sql("CREATE TEMP TABLE t AS SELECT true, i, -i, 2 * i FROM range(1000000) _(i)")
        )
        (full,) = session.column(used)
        session.discard("t")
        assert session.column(used)[0] - before < (full - before) / 2


def test_portions_add_up_to_the_whole(log, monkeypatch, tmp_path):
    def results(name):
        log.export(tmp_path / name)
        lines = (tmp_path / name).read_text().partition("<trace>")[2]
        return lines, log.map().paths, log.contrast(), log.compare("less").sort("kind", "item")

    lines, *frames = results("whole.xes")
    monkeypatch.setattr(xes, "_BYTES_PER_EVENT", 500_000)
    monkeypatch.setattr(waiting, "_PORTION_ROWS", 1_000)
    monkeypatch.setattr(candidates, "_MARKS_AT_ONCE", 5_000)
    in_portions = results("portions.xes")
    assert in_portions[0] == lines
    for found, expected in zip(in_portions[1:], frames, strict=True):
        assert_frame_equal(found, expected)


def test_compare_chooses_among_some_cases_and_counts_all(log, monkeypatch):
    whole = log.compare("less")
    monkeypatch.setattr(compare, "_CHOOSING_CASES", 300)
    monkeypatch.setattr(compare, "_CHOOSING_MARKS", 3_000)
    found = log.compare("less")
    assert found["finding"][0] == 1
    assert abs(found["effect"][0]) == pytest.approx(abs(whole["effect"][0]), abs=0.05)
    figures = [it.drop("finding", "group_id").sort("kind", "item") for it in (found, whole)]
    assert_frame_equal(*figures)

import polars as pl
import pytest

import infixdb


@pytest.fixture
def log(database):
    with infixdb.open(database) as log:
        yield log


def test_filters_and_column_choices_reach_duckdb(log):
    # The view fails if DuckDB computes `secret` in any row, or `checked` in a row but the first.
    log.sql("""
        CREATE VIEW mine_field AS
        SELECT event_id, error('read ' || activity)::VARCHAR AS secret,
            if(event_id = 1, activity, error('read')) AS checked
        FROM events""")
    frame = log.table("mine_field")
    assert frame.select("event_id").collect().height == 9
    assert frame.filter(event_id=1).select("checked").collect().rows() == [("=a",)]
    with pytest.raises(Exception, match="read"):
        frame.select("checked").collect()


def test_nothing_is_read_before_collecting(log):
    frame = log.table("Patterns")
    mined = log.mine(top=1)
    assert frame.collect().equals(mined)


def test_frames_join_each_other_and_themselves(log):
    events, cases = log.table("events"), log.table("cases")
    pairs = events.filter(activity="=a").join(events.filter(activity="d"), on="case_id")
    assert pairs.join(cases, on="case_id").select("case_id").collect().rows() == [("c1",)]
    later = pl.collect_all(events.filter(pl.col("event_id") > number) for number in range(9))
    assert [len(frame) for frame in later] == list(range(9, 0, -1))


def test_filters_that_duckdb_cannot_take_still_apply(log):
    chosen = log.table("events").filter(pl.col("activity").str.contains("[bd]"), case_id="c1")
    assert chosen.sort("activity").head(1).collect()["activity"].to_list() == ["b"]


def test_an_unknown_name_lists_the_tables(log):
    with pytest.raises(infixdb.InfixError, match=r"no table 'variant'.*variants"):
        log.table("variant")

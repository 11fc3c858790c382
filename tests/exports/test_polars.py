import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import infixdb

DATASETS = Path(__file__).parents[2] / "datasets"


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


@pytest.fixture(scope="module")
def loans():
    with infixdb.load(DATASETS / "loans.csv") as log:
        log.mine(top=5)
        log.skeleton(noise=0.02)
        log.check()
        log.align(DATASETS / "loans.ptml")
        yield log


def test_every_view_gives_duckdb_the_filter_the_limit_and_the_columns(loans, monkeypatch):
    read, from_arrow = [], pl.from_arrow
    monkeypatch.setattr(pl, "from_arrow", lambda rows: read.append(rows) or from_arrow(rows))
    views = loans.tables().filter("is_filled", kind="view")["name"]
    assert len(views) > 10
    for name in views:
        frame = loans.table(name)
        key = next(iter(frame.collect_schema()))
        counts = loans.sql(f"SELECT {key}, count(*) FROM {name} GROUP BY 1").fetchall()
        if not counts:
            continue
        value, count = counts[0]
        for query, rows in [(frame.filter(pl.col(key) == value), count), (frame.head(1), 1)]:
            read.clear()
            assert len(query.select(key).collect()) == rows, name
            assert sum(map(len, read)) == rows, name
            assert {tuple(batch.schema.names) for batch in read} == {(key,)}, name


def test_several_views_join_in_one_query(loans):
    names = ["pattern_cases", "waits", "violations", "alignments"]
    joined = loans.table("cases").select("case_id")
    for name in names:
        joined = joined.join(loans.table(name).select("case_id"), on="case_id")
    query = "FROM cases" + "".join(f" JOIN {name} USING (case_id)" for name in names)
    assert len(joined.collect()) == len(loans.sql(query)) > 0


@pytest.mark.parametrize("fold_loops", [False, True])
@pytest.mark.parametrize("search", ["Check credit || Verify income", "Screen ... Pay out -> [end]"])
def test_contains_agrees_with_sql(loans, search, fold_loops):
    query = "SELECT variant_id FROM variants WHERE contains_infix(variant, ?, fold_loops := ?)"
    expected = loans.sql(query, [search, fold_loops]).pl()
    found = loans.table("variants").filter(
        pl.col("variant").infix.contains(search, fold_loops=fold_loops)
    )
    assert_frame_equal(found.select("variant_id").collect(), expected, check_row_order=False)
    assert len(expected)


def test_contains_keeps_nulls_and_works_in_groups():
    frame = pl.DataFrame({"key": [1, 1, 2, 3], "variant": ["a -> b", "b -> a", "a -> b", None]})
    found = pl.col("variant").infix.contains("a -> b")
    for rows in (frame, frame.cast({"variant": pl.Categorical})):
        assert rows.select(found).to_series().to_list() == [True, False, True, None]
    assert frame.group_by("key").agg(found.sum()).sort("key")["variant"].to_list() == [1, 1, 0]
    assert frame.clear().select(found).schema == {"variant": pl.Boolean}
    assert frame.select(pl.col("variant").infix.contains("z")).sum().item() == 0
    for mistake in ("a -> (b", pl.col("key")):
        with pytest.raises(infixdb.InfixError):
            pl.col("variant").infix.contains(mistake)


@pytest.mark.parametrize("imports", ["polars, infixdb", "infixdb, polars"])
def test_the_namespace_is_there_in_either_order_of_imports(imports):
    program = f"""
import sys
finders = list(sys.meta_path)
import {imports}
polars.col("a").infix.contains("a -> b")
assert sys.meta_path == finders
"""
    subprocess.run([sys.executable, "-W", "error", "-c", program], check=True)


def test_the_variants_of_a_frame_are_those_of_a_load(loans):
    stored = loans.sql("SELECT case_id, variant FROM cases JOIN variants USING (variant_id)").pl()
    found = infixdb.concurrency_variants(pl.scan_csv(DATASETS / "loans.csv", try_parse_dates=True))
    assert_frame_equal(found.collect(), stored.sort("case_id"))
    assert found.filter(case_id="L002").select("case_id").collect().rows() == [("L002",)]


@pytest.mark.parametrize("kind", [pl.UInt8, pl.Categorical, pl.Enum(["2", "1"])], ids=str)
def test_case_ids_keep_their_type_and_one_time_is_enough(kind):
    frame = pl.DataFrame(
        {"case_id": list("1121"), "activity": list("abac"), "end_time": [1, 2, 1, 2]}
    )
    expected = pl.DataFrame({"case_id": ["1", "2"], "variant": ["a -> (b || c)", "a"]})
    found = infixdb.concurrency_variants(frame.cast({"case_id": kind}))
    assert_frame_equal(found, expected.cast({"case_id": kind}), check_row_order=False)


def test_a_frame_of_instances_is_checked():
    frame = pl.DataFrame(
        {"case_id": 1, "activity": ["a", "b"], "start_time": [1, 2], "end_time": [2, 3]}
    )
    assert infixdb.concurrency_variants(frame, back_to_back="concurrent").rows() == [(1, "a || b")]
    assert infixdb.concurrency_variants(frame.clear()).is_empty()
    with pytest.raises(infixdb.InfixError, match=r"no column activity.*task"):
        infixdb.concurrency_variants(frame.rename({"activity": "task"}))
    unread = infixdb.concurrency_variants(frame.lazy().with_columns(end_time=0))
    with pytest.raises(infixdb.InfixError, match="ends before it starts"):
        unread.collect()

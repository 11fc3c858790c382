"""`log.sql`."""

from concurrent.futures import ThreadPoolExecutor
from copy import copy

import duckdb
import polars as pl
import pytest

from tests.logs import log_of, trace


@pytest.fixture(scope="module")
def log():
    return log_of([trace("Triage Release"), trace("Triage Admit")])


def test_threads_query_side_by_side(log):
    def total(top):
        return log.sql(f"SELECT sum(range) FROM range({top}), variants").fetchall()[0][0]

    tops = range(200_000, 200_016)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(total, tops)) == [top * (top - 1) for top in tops]


def test_lazy_results_join_as_frames_and_as_relations(log):
    log.sql("CREATE TEMP TABLE numbers AS SELECT range AS n FROM range(2_000_000)")
    one, other = (log.sql("FROM numbers WHERE n % ? = 0", [by]).pl(lazy=True) for by in (1, 2))
    assert one.join(other, "n").select(pl.len()).collect().item() == 1_000_000
    assert len(log.sql("FROM cases").join(log.sql("FROM variants"), "variant_id")) == 2


def test_a_result_serves_as_any_relation(log):
    rows = log.sql("SELECT case_count AS n FROM variants")
    assert isinstance(rows, duckdb.DuckDBPyRelation)
    assert rows.n.fetchall() == copy(rows).fetchall() == rows.query("it", "FROM it").fetchall()
    log.sql("CREATE TEMP TABLE later AS SELECT 1")
    assert rows.sum("n").fetchall() == [(2,)]


def test_a_search_for_an_activity_that_no_log_has_is_refused(log):
    search = "SELECT count(*) FROM variants WHERE contains_infix(variant, ?)"
    with pytest.raises(duckdb.Error, match="Did you mean 'Release'"):
        log.sql(search, ["Triage -> Relase"]).fetchall()
    part = log.filter("part", required=["Admit"])
    assert part.sql(search, ["Triage -> Release"]).fetchall() == [(0,)]

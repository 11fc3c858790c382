import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import infixdb
from infixdb.exports import selection


def names_in(folder):
    return {path.name for path in Path(folder).glob("[!.]*")}


def test_parquet_holds_the_results_in_flat_columns(cli, database):
    assert "patterns.parquet" in cli("export", database, "bi/main").stdout
    tables = {path.stem: pl.read_parquet(path) for path in Path("bi/main").glob("*.parquet")}
    assert {"events", "rejected_rows", "pattern_cases", "pattern_occurrences"} <= tables.keys()
    assert not {"pattern_matches", "violations"} & tables.keys()
    assert not any(kind.is_nested() for table in tables.values() for kind in table.dtypes)
    with infixdb.open(database) as log:
        assert tables["cases"].equals(log.table("cases").collect())
        activities = log.table("patterns").collect()["activities"].to_list()
    assert list(map(json.loads, tables["patterns"]["activities"])) == activities


@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_views_that_share_their_work_have_their_own_rows(database, tmp_path, format):
    tables = ["pattern_timings", "pattern_occurrences"]
    with infixdb.open(database) as log:
        log.mine(min_count=1, max_gaps=1, include=["é -> d"])
        together = log.export(tmp_path / "[both]", format=format, tables=tables)
        alone = [log.export(tmp_path / it, format=format, tables=it)[0] for it in tables]
    assert names_in(tmp_path / "[both]") == {path.name for path in alone}
    read = getattr(pl, f"read_{format}")
    for one, other in zip(together, alone, strict=True):
        assert_frame_equal(read(one, glob=False), read(other), check_row_order=False)


def test_an_export_removes_what_the_last_left_and_nothing_else(cli, database):
    cli("export", database, "bi")
    Path("bi/notes.csv").write_text("mine")
    cli("export", database, "bi", "--format", "csv", "--tables", "Events", "--tables", "orders")
    assert names_in("bi") == {"events.csv", "orders.csv", "notes.csv"}
    assert pl.read_csv("bi/events.csv")["activity"][0] == "'=a"


def test_someone_elses_file_stops_the_export(cli, database):
    cli("export", database, "bi", "--tables", "events")
    Path("bi/cases.parquet").write_text("mine")
    assert "will not be replaced" in cli("export", database, "bi").stderr
    assert names_in("bi") == {"events.parquet", "cases.parquet"}
    assert Path("bi/cases.parquet").read_text() == "mine"


@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_a_failing_table_leaves_the_last_export_whole(database, tmp_path, format):
    with infixdb.open(database) as log:
        log.sql("CREATE VIEW broken AS SELECT error(case_id)::INTEGER AS n FROM cases")
        log.sql('CREATE TABLE "../up" AS SELECT 1 AS n')
        log.export(tmp_path / "bi", tables="../up")
        with pytest.raises(infixdb.InfixError, match="broken"):
            log.export(tmp_path / "bi", tables=["cases", "broken"], format=format)
    left = {path.name for path in (tmp_path / "bi").iterdir()}
    assert left == {"..%2Fup.parquet", ".infixdb-export"}


def test_a_huge_view_is_written_only_on_request(cli, database, monkeypatch):
    monkeypatch.setitem(selection._LIMITS, "pattern_timings", ("matched_instance_count", 5))
    assert "Left out for their size: pattern_timings." in cli("export", database, "bi").stderr
    assert "pattern_timings.parquet" not in names_in("bi")
    cli("export", database, "bi", "--tables", "pattern_timings")
    assert names_in("bi") == {"pattern_timings.parquet"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["bi", "--whole-database"], "applies only to a copy"),
        (["bi.duckdb", "--tables", "cases"], "apply only to a folder"),
        (["bi", "--tables", "case"], "no table 'case'"),
        (["shop.duckdb/bi"], "cannot be written"),
        (["shop.duckdb"], "the database itself"),
    ],
)
def test_mistakes_get_a_message_and_write_nothing(cli, database, words, message):
    result = cli("export", database, *words)
    assert result.exit_code == 1
    assert message in result.stderr
    assert names_in(".") == {"shop.duckdb"}


def test_an_xes_target_loads_again(cli, database):
    cli("export", database, "shop.xes.gz")
    assert infixdb.load("shop.xes.gz").totals()["cases"] == 3

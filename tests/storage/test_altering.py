import polars as pl

import infixdb
from infixdb.storage import altering
from tests.logs import frame_of, trace

COLUMNS = (
    "SELECT table_name, column_name, data_type, comment FROM duckdb_columns() "
    "WHERE schema_name = current_schema() AND database_name = current_database() "
    "ORDER BY table_name, column_index"
)


def test_many_columns_at_once_make_the_same_tables_as_one_by_one(tmp_path, monkeypatch):
    frame = frame_of([trace("a b"), trace("a c"), trace("a b")]).with_columns(
        **{'odd "name"': pl.col("case_id"), "place": pl.int_range(pl.len())}
    )

    def tables(most):
        monkeypatch.setattr(altering, "_MOST_ONE_BY_ONE", most)
        with infixdb.load(frame[:4], tmp_path / f"{most}.duckdb", "wide") as log:
            log.append(frame[4:])
            logs = [log, log.filter("some", where="case_id = 'c1'")]
            queries = [COLUMNS, "FROM events ORDER BY event_id", "FROM cases ORDER BY case_id"]
            assert log.sql("SHOW DATABASES").fetchall() == [(str(most),)]
            return [it.sql(query).fetchall() for it in logs for query in queries]

    assert tables(0) == tables(100)

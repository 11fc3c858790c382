"""Typed sources, JSON Lines and workbooks."""

import subprocess
import sys
import zipfile
from datetime import UTC, datetime

import duckdb
import pandas as pd
import polars as pl
import pytest

import infixdb
from infixdb.errors import LimitError, OptionError, SourceError

FRAME = pl.DataFrame(
    {
        "case_id": [7, 7, 8],
        "activity": pl.Series(["a", "b", "a"], dtype=pl.Categorical),
        "timestamp": [datetime(2024, 3, day, tzinfo=UTC) for day in (1, 2, 3)],
        "code": ["1", "2", None],
        "items": [[1], [], [2, 3]],
    }
)
QUERY = "SELECT event_id, case_id, activity, day(timestamp), code, items FROM events ORDER BY 1"
ROWS = [(1, "7", "a", 1, "1", [1]), (2, "7", "b", 2, "2", []), (3, "8", "a", 3, None, [2, 3])]


@pytest.mark.parametrize(
    "convert",
    [
        pl.DataFrame.lazy,
        pl.DataFrame.to_arrow,
        lambda frame: frame.to_arrow().to_reader(),
        lambda frame: frame.to_pandas().astype({"case_id": float}).set_index("case_id"),
        lambda frame: frame.cast({"case_id": pl.Int128}).with_columns(nothing=None),
    ],
)
def test_frames_keep_their_types(read, convert):
    assert read(convert(FRAME)).rows(QUERY) == ROWS


def test_a_pandas_column_may_mix_types(read):
    frame = pd.DataFrame({"case": [1, "x", None], "activity": "a", 5: None})
    assert read(frame, order_by="row", bad_rows="skip").column("case_id") == ["1", "x"]


def test_python_times_with_and_without_a_zone_are_not_merged(read):
    times = [datetime(2024, 3, 5), datetime(2024, 3, 5, tzinfo=UTC)]
    with pytest.raises(SourceError, match="--time-zone"):
        read(pd.DataFrame({"case": "x", "activity": "a", "time": times}))


def test_types_that_older_files_lack_are_stored_as_text(tmp_path):
    frame = FRAME.to_pandas().assign(settings=[{}, {}, {}])
    with infixdb.load(frame, tmp_path / "a.duckdb") as log:
        assert log.sql("SELECT DISTINCT typeof(settings) FROM events").fetchall() == [("VARCHAR",)]


def test_a_relation_may_read_temporary_tables_of_the_target_connection():
    connection = duckdb.connect()
    connection.register("frame", FRAME)
    connection.execute("CREATE TEMP TABLE mine AS FROM frame")
    log = infixdb.load(connection.sql("FROM mine"), connection)
    assert log.sql(QUERY).fetchall() == ROWS


def test_a_table_is_read_from_another_database_or_from_the_target(read, tmp_path):
    path = tmp_path / "shop.duckdb"
    with duckdb.connect(path) as connection:
        connection.register("frame", FRAME)
        connection.execute("CREATE TABLE sales AS FROM frame")
    assert read(path).rows(QUERY) == ROWS
    with infixdb.load(path, path, table="sales") as log:
        assert log.sql(QUERY).fetchall() == ROWS
    with pytest.raises(OptionError, match=r"--table.*'sales'"):
        read(path)


def test_parquet_files_are_numbered_through(read, tmp_path):
    paths = [tmp_path / "z[1].parquet", tmp_path / "a.parquet"]
    FRAME[:2].write_parquet(paths[0], row_group_size=1)
    FRAME[2:].drop("code").with_columns(file_row_number=9).write_parquet(paths[1])
    assert read(paths).rows(QUERY) == ROWS


def test_parquet_files_must_agree_on_types(read, tmp_path):
    FRAME.write_parquet(tmp_path / "a.parquet")
    local = pl.col("timestamp").dt.replace_time_zone(None)
    FRAME.with_columns(local).write_parquet(tmp_path / "b.parquet")
    with pytest.raises(SourceError, match=r"'timestamp'.*type"):
        read(tmp_path / "*.parquet")


def test_json_lines_keep_ids_and_reject_broken_lines(read_text):
    log = read_text(
        '{"case": "007", "activity": "a", "time": 1700000000, "n": 1, "tags": ["p"]}\n\n'
        '{"case": 7, "activity": "a"\n[1]\n'
        '{"time": 1700000001, "activity": "b", "case": 12345678901234567890123, "n": 0.5}',
        "log.jsonl",
        bad_rows="skip",
    )
    assert log.rows("SELECT case_id, n, tags FROM events") == [
        ("007", 1.0, '["p"]'),
        ("12345678901234567890123", 0.5, None),
    ]
    assert log.rows("SELECT line FROM rejected_rows") == [(3,), (4,)]


def workbook(path, **sheets):
    """A minimal .xlsx file. A float is a date, bytes are XML, and None is an empty row."""

    def cell(value):
        if isinstance(value, bytes):
            return value.decode()
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c s="{int(isinstance(value, float))}"><v>{value}</v></c>'

    def relations(kind, targets):
        kind = f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
        links = (f'<Relationship Id="{id}" Type="{kind}" Target="{to}"/>' for id, to in targets)
        return f"<Relationships>{''.join(links)}</Relationships>"

    listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    formats = '<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs>'
    with zipfile.ZipFile(path, "w") as archive:
        write = archive.writestr
        write("_rels/.rels", relations("officeDocument", [("book", "xl/workbook.xml")]))
        write("xl/workbook.xml", f'<workbook xmlns:r="r"><sheets>{listed}</sheets></workbook>')
        write("xl/styles.xml", f"<styleSheet>{formats}</styleSheet>")
        parts = [(name, f"worksheets/{name}.xml") for name in sheets]
        write("xl/_rels/workbook.xml.rels", relations("worksheet", parts))
        for name, rows in sheets.items():
            data = "".join(
                f'<row r="{number}">{"".join(map(cell, row))}</row>'
                for number, row in enumerate(rows, 1)
                if row
            )
            write(
                f"xl/worksheets/{name}.xml", f"<worksheet><sheetData>{data}</sheetData></worksheet>"
            )
    return path


def test_a_workbook_is_read_from_its_sheet_of_events(read, tmp_path):
    header, noon = ["Case", "Activity", "Time"], 45376.5
    rows = [None, ["Export"], header, ["007", "a", noon], None, [7, "b", noon + 1e-6], [8, "c"]]
    path = workbook(tmp_path / "a.xlsx", about=[["Notes"]], blank=[], log=rows)
    log = read(path, bad_rows="skip")
    assert log.column("case_id") == ["007", "7"]
    assert log.times() == ["2024-03-25 12:00:00", "2024-03-25 12:00:00.086"]
    assert log.rows("SELECT line FROM rejected_rows") == [(7,)]
    with pytest.raises(SourceError, match="--sheet"):
        read(workbook(tmp_path / "b.xlsx", may=rows, june=rows))


def test_a_cell_with_only_a_time_of_day_needs_a_date(read, tmp_path):
    rows = [["Case", "Activity", "Time", "Date"], ["x", "a", 0.5, 45376.0]]
    path = workbook(tmp_path / "a.xlsx", log=rows)
    assert read(path).times() == ["2024-03-25 12:00:00"]
    with pytest.raises(SourceError, match="'12:00:00'"):
        read(workbook(tmp_path / "b.xlsx", log=[row[:3] for row in rows]))


def test_a_stray_cell_far_out_is_refused_before_it_uses_up_memory(read, tmp_path):
    rows = [["Case", "Activity", "Time"], [b'<c r="XFD1048576"><v>1</v></c>']]
    with pytest.raises(LimitError, match="16,384 columns"):
        read(workbook(tmp_path / "a.xlsx", log=rows))


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.mxml", "a.jsonl", "a.zip"])
def test_a_file_that_is_not_what_its_name_says_is_refused(read_text, name):
    with pytest.raises(SourceError, match=name):
        read_text("case,activity\nx,a\n", name)


@pytest.mark.parametrize(
    "source", ["missing.csv", "missing*.csv", ".", [], {"a": 1}, None], ids=str
)
def test_what_is_no_source_is_refused(read, source):
    with pytest.raises(SourceError):
        read(source)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_a_pm4py_log_keeps_its_empty_traces(read):
    objects = pytest.importorskip("pm4py.objects.log.obj")
    event = objects.Event({"concept:name": "a", "time:timestamp": datetime(2024, 3, 5, tzinfo=UTC)})
    traces = [
        objects.Trace(attributes={"concept:name": "x", "amount": 3}),
        objects.Trace([event], attributes={"concept:name": "y"}),
    ]
    log = read(objects.EventLog(traces))
    assert log.rows("FROM source_cases") == [("x", 3), ("y", None)]
    assert log.rows("SELECT case_id, activity, day(timestamp) FROM events") == [("y", "a", 5)]


def test_the_machine_does_not_matter_and_pandas_stays_unloaded(tmp_path):
    (tmp_path / "a.csv").write_text("case,activity,time\nx,é,5 May 2024\n", encoding="utf-8")
    script = (
        "import infixdb, sys; log = infixdb.load('a.csv');"
        "print(log.sql('SELECT epoch(timestamp) FROM events').fetchall(), 'pandas' in sys.modules)"
    )
    machine = {"TZ": "Asia/Tokyo", "LC_ALL": "th_TH.UTF-8"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=machine)
    assert printed.strip() == b"[(1714867200.0,)] False"

"""Typed sources, archives, JSON and workbooks."""

import gzip
import json
import subprocess
import sys
import tempfile
import zipfile
from datetime import UTC, datetime
from unittest.mock import patch

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest

import infixdb
from infixdb.errors import LimitError, OptionError, SourceError
from infixdb.readers import text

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
    with pytest.raises(SourceError, match="time_zone"):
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
    with pytest.raises(OptionError, match=r"`table`.*'sales'"):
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


def test_bytes_are_text_where_all_of_them_can_be(read, tmp_path):
    frame = FRAME.with_columns(activity=pl.lit("é".encode()), digest=pl.lit(b"\xff"))
    frame[:2].write_parquet(tmp_path / "a.parquet")
    frame[2:].cast({"activity": pl.String}).write_parquet(tmp_path / "b.parquet")
    for source in (frame, tmp_path):
        assert read(source).rows("SELECT activity, digest FROM events") == [("é", b"\xff")] * 3


def test_int96_times_are_instants_and_mix_with_no_wall_clock(read, tmp_path):
    pq.write_table(FRAME.to_arrow(), tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    assert read(tmp_path, time_zone="Asia/Tokyo").times()[0] == "2024-03-01 00:00:00"
    local = pl.col("timestamp").dt.replace_time_zone(None)
    FRAME.with_columns(local).write_parquet(tmp_path / "b.parquet")
    with pytest.raises(SourceError, match=r"'timestamp'.*INT96"):
        read(tmp_path)


@pytest.mark.parametrize("rows", [2, 3])
def test_a_parquet_folder_is_one_log_with_the_columns_of_its_folders(read, tmp_path, rows):
    files = {"_SUCCESS": b"", "_temporary/0/part.parquet": b"PAR1", "case_id=7/.part.crc": b"crc"}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    for (case,), part in FRAME[:rows].group_by("case_id"):
        part.drop("case_id").write_parquet(tmp_path / f"case_id={case}/000000_0", mkdir=True)
    assert read(tmp_path).rows(QUERY) == ROWS[:rows]
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(SourceError, match="deleted rows"):
        read(tmp_path)


def test_a_folder_does_not_overrule_a_column(read, tmp_path):
    FRAME.write_parquet(tmp_path / "activity=all/a.parquet", mkdir=True)
    assert read(tmp_path).rows(QUERY) == ROWS


def archive_of(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_a_zip_archive_is_its_one_log_and_leaves_no_copy(tmp_path, monkeypatch):
    FRAME.write_parquet(tmp_path / "a.parquet")
    files = {"README.txt": "Hello", "__MACOSX/a.parquet": "", "logs/": ""}
    files["logs/a.parquet"] = (tmp_path / "a.parquet").read_bytes()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    (tmp_path / ".infixdb-killed00").mkdir(0o700)
    log = infixdb.load(archive_of(tmp_path / "a.zip", files))
    assert log.sql(QUERY).fetchall() == ROWS
    assert not list(tmp_path.glob(".infixdb-*"))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.csv": "", "b.xes": ""}, "a.zip holds 'a.csv', 'b.xes'"),
        ({"a.csv.gz": gzip.compress(b"", mtime=0)}, "a.zip is empty"),
        ({"a.txt": "case,activity,time\nx,,2024-03-05"}, "a.zip, line 2"),
    ],
)
def test_a_zip_archive_is_named_in_errors(read, tmp_path, files, message):
    with pytest.raises(SourceError, match=message):
        read(archive_of(tmp_path / "a.zip", files))


@pytest.mark.parametrize(("indent", "line"), [(None, 1), (1, 15)])
def test_a_json_array_is_read_across_chunks(read_text, indent, line):
    event = {"case": "x", "activity": '"},{', "time": "2024-03-05", "tags": [{"p": 1}]}
    flat = event | {"tags": None}
    document = json.dumps([flat, flat | {"more": 1}, {}, event], indent=indent)
    with patch.object(text, "CHUNK_SIZE", 37):
        log = read_text(document, "log.json", bad_rows="skip")
    assert log.column("activity") == ['"},{'] * 3
    assert log.rows("SELECT line FROM rejected_rows") == [(line,)]


@pytest.mark.parametrize("indent", [None, 2])
def test_json_may_wrap_its_one_array_of_objects(read_text, indent):
    events = [{"case": "x", "activity": it, "time": "2024-03-05", "p": [{"q": 1}]} for it in "ab"]
    document = {"about": {"ids": [1]}, "data": {"events": events}, "count": 2}
    assert read_text(json.dumps(document, indent=indent), "a.json").column("activity") == [*"ab"]
    assert read_text("\n".join(map(json.dumps, events)), "a.json").column("activity") == [*"ab"]
    with pytest.raises(SourceError, match="several arrays"):
        read_text(json.dumps(document | {"older": events}, indent=indent), "a.json")


def test_nan_in_json_is_no_value(read_text):
    events = [{"case": "NaN", "activity": "a", "n": n} for n in (2, float("nan"))]
    log = read_text(json.dumps(events), "log.json", order_by="row")
    assert log.rows("SELECT case_id, n FROM events") == [("NaN", 2), ("NaN", None)]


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


def workbook(path, *, from_1904=False, **sheets):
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
    formats = '<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="46"/>'
    formats += '<xf numFmtId="14"/><xf numFmtId="164"/></cellXfs>'
    formats = f'<numFmts><numFmt numFmtId="164" formatCode="[$-zh-CN]yyyy/m/d"/></numFmts>{formats}'
    with zipfile.ZipFile(path, "w") as archive:
        write = archive.writestr
        write("_rels/.rels", relations("officeDocument", [("book", "xl/workbook.xml")]))
        book = f'<workbookPr date1904="{from_1904:d}"/><sheets>{listed}</sheets>'
        write("xl/workbook.xml", f'<workbook xmlns:r="r">{book}</workbook>')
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
    with pytest.raises(SourceError, match="`sheet`"):
        read(workbook(tmp_path / "b.xlsx", may=rows, june=rows))


def test_the_format_of_a_cell_tells_a_bare_date_from_midnight(read, tmp_path):
    dates = [f'<c s="{style}"><v>45376</v></c>'.encode() for style in (3, 4)]
    times = [45376.5, 45376.0, "2024-03-25 00:00:00", *dates]
    rows = [["Case", "Activity", "Time", "Due"], *(["x", "a", it, 45377.0] for it in times)]
    log = read(workbook(tmp_path / "a.xlsx", log=rows))
    assert log.column("is_date_only") == [None, None, None, True, True]
    assert log.types()["Due"] == "DATE"


def test_a_cell_with_only_a_time_of_day_needs_a_date(read, tmp_path):
    rows = [["Case", "Activity", "Time", "Date"], ["x", "a", 0.5, 45376.0]]
    path = workbook(tmp_path / "a.xlsx", log=rows)
    assert read(path).times() == ["2024-03-25 12:00:00"]
    with pytest.raises(SourceError, match="'12:00:00'"):
        read(workbook(tmp_path / "b.xlsx", log=[row[:3] for row in rows]))


@pytest.mark.parametrize(("from_1904", "day"), [(False, 45376.0), (True, 43914.0)])
def test_cells_keep_their_values(read, tmp_path, from_1904, day):
    cells = {
        "30:00:00": '<c s="2"><v>1.25</v></c>',
        "2400:00:00.864": '<c s="2"><v>100.00001</v></c>',
        "-06:00:00": '<c s="2"><v>-0.25</v></c>',
        "12:00:00": '<c s="1"><v>0.5</v></c>',
        "1e-12": "<c><v>1E-12</v></c>",
        "0.123456789012": "<c><v>0.123456789012</v></c>",
        "0.3": "<c><v>0.30000000000000004</v></c>",
        "1.50": '<c t="inlineStr"><is><t>1.50</t></is></c>',
        "#DIV/0!": '<c t="e"><v>#DIV/0!</v></c>',
        "#REF!": '<c t="e"><v>#REF!</v></c>',
    }
    rows = [None, [b"<c/>", "Case", "Activity", "Time", "Value"]]
    rows += [[b"<c/>", "x", "a", day, cell.encode()] for cell in cells.values()]
    log = read(workbook(tmp_path / "a.xlsx", from_1904=from_1904, log=rows))
    assert log.column("value") == list(cells)
    assert set(log.times()) == {"2024-03-25 00:00:00"}


def test_an_open_document_duration_is_kept(read, tmp_path):
    rows = [
        [("string", "string-value", name) for name in ("Case", "Activity", "Effort")],
        [
            ("float", "value", 7),
            ("string", "string-value", "a"),
            ("time", "time-value", "PT30H05M00S"),
        ],
    ]
    cell = '<table:table-cell office:value-type="{}" office:{}="{}"/>'
    data = "".join(
        f"<table:table-row>{''.join(cell.format(*it) for it in row)}</table:table-row>"
        for row in rows
    )
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f'<body><table:table table:name="log">{data}</table:table></body>',
    }
    log = read(archive_of(tmp_path / "a.ods", files), order_by="row")
    assert log.rows("SELECT case_id, effort FROM events") == [("7", "30:05:00")]


@pytest.mark.parametrize("column", range(4))
def test_an_error_cell_is_a_bad_row(read, tmp_path, column):
    good = ["x", "a", 45376.25, 45376.5]
    bad = [*good[:column], b'<c t="e"><v>#REF!</v></c>', *good[column + 1 :]]
    rows = [["Case", "Activity", "Start Time", "End Time"], good, bad]
    with pytest.raises(SourceError, match=r"(?s)row 3.*#REF!"):
        read(workbook(tmp_path / "a.xlsx", log=rows))


def test_dates_may_mix_with_typed_ones_unless_day_and_month_seem_swapped(read, tmp_path):
    def log(name, *times):
        rows = [["Case", "Activity", "Time"], *(["x", "a", time] for time in times)]
        return read(workbook(tmp_path / name, log=rows))

    march_4, april_3 = 45355.5, 45385.5
    times = log("a.xlsx", march_4, "25/03/2024 12:00").times()
    assert times == ["2024-03-04 12:00:00", "2024-03-25 12:00:00"]
    with pytest.raises(SourceError, match="swapped day and month"):
        log("b.xlsx", april_3, "25/03/2024 12:00")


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

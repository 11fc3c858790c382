import polars as pl
import pytest

from infixdb.errors import LimitError, OptionError, SourceError

DAY = "2024-03-05"


def log_with(**columns):
    return pl.DataFrame({"case_id": "x", "activity": "a", "timestamp": DAY} | columns)


def test_xes_keys_win_over_plain_names(read):
    log = read(log_with(**{"concept:name": "b", "case:concept:name": "y"}))
    assert log.rows("SELECT case_id, activity, case_id_2, activity_2 FROM events") == [
        ("y", "b", "x", "a")
    ]


@pytest.mark.parametrize("header", ["case,Case ID,activity,time", "case,case,activity,time"])
def test_two_fitting_columns_are_not_chosen_between(read_text, header):
    with pytest.raises(SourceError, match=r"Several columns.*--case"):
        read_text(f"{header}\nx,y,a,{DAY}\n")


def test_a_missing_column_lists_those_there_are(read_text):
    with pytest.raises(SourceError, match=r"--case.*'who', 'what', 'when'"):
        read_text(f"who;what;when\nx;a;{DAY}\n")
    with pytest.raises(OptionError, match=r"no column 'whom' for --case.*'who'"):
        read_text(f"who;what;when\nx;a;{DAY}\n", case="whom")


def test_several_activity_columns_are_joined(read):
    log = read(log_with(team=["t", None]), activity=["activity", "Team"])
    assert log.column("activity") == ["a+t", "a+"]


def test_a_status_is_a_lifecycle_only_if_its_values_are(read):
    assert read(log_with(status=["Start", "complete"])).column("lifecycle") == ["Start", "complete"]
    assert read(log_with(status=["open", "complete"])).column("lifecycle") == [None, None]
    assert read(log_with(lifecycle=["start"]), lifecycle="").column("lifecycle") == [None]


def test_a_start_date_is_a_start_only_beside_an_end(read):
    source = log_with(start_date="2020-01-01")
    assert read(source).settings["layout"] == "events"
    assert read(source.rename({"timestamp": "end_date"})).settings["layout"] == "intervals"


def test_text_gets_a_type_only_where_no_value_changes(read_text):
    columns = {
        "whole": ("BIGINT", "-3", "9007199254740993"),
        "padded": ("VARCHAR", "007", "7"),
        "amount": ("DOUBLE", "12.50", "3.25"),
        "measure": ("DOUBLE", "1", "0.30000000000000004"),
        "version": ("VARCHAR", "4.10", "4.1"),
        "thousands": ("VARCHAR", "3.100", "950"),
        "long": ("VARCHAR", "12345678901234567890", "1"),
        "long_and_decimal": ("VARCHAR", "9007199254740993", "0.5"),
        "code": ("VARCHAR", "1e5", "2E3"),
        "phone": ("VARCHAR", "+4930", "+331"),
        "flag": ("BOOLEAN", "TRUE", "false"),
        "answer": ("VARCHAR", "t", "no"),
        "due": ("DATE", DAY, ""),
        "seen": ("TIMESTAMP WITH TIME ZONE", f"{DAY}T10:00:00Z", f"{DAY}T10:00:00+01:00"),
        "unsure": ("VARCHAR", "01/02/2024", "02/01/2024"),
        "empty": ("VARCHAR", "", ""),
    }
    kinds, *rows = zip(*columns.values(), strict=True)
    lines = [f"case,activity,time,{','.join(columns)}", *(f"x,a,{DAY},{','.join(r)}" for r in rows)]
    types = read_text("\n".join(lines)).types()
    assert tuple(types[name] for name in columns) == kinds


def test_a_value_far_down_decides_a_type_and_a_case_attribute(read_text):
    text = "case,activity,time,code,late\n" + f"x,a,{DAY},1,\n" * 21_000 + f"x,a,{DAY},01,5\n"
    log = read_text(text)
    assert log.types()["code"] == "VARCHAR"
    assert log.rows("FROM source_cases") == [("x", 5)]


def test_marked_and_constant_columns_describe_the_case(read):
    columns = {"case:Variant_ID": [None, 1, 2, 3], "kind": ["p", None, "p", "q"], "n": [1, 2, 2, 2]}
    log = read(log_with(case_id=["y", "y", "y", "x"], **columns))
    assert list(log.types("source_cases")) == ["case_id", "Variant_ID_2", "kind"]
    assert log.rows("FROM source_cases") == [("y", 1, "p"), ("x", 3, "q")]


def test_column_names_stay_text(read_text):
    names = ["a'; --", "{{x}}", "$names", "number", "reason", "c0", "Event_ID", "A", "a", "*"]
    text = f"case,activity,time,{','.join(names)}\nx,a,{DAY}{',1' * 10}\nx,,{DAY}{',1' * 10}\n"
    log = read_text(text, bad_rows="skip")
    assert log.rows("FROM source_cases") == [("x", *[1] * 10)]


@pytest.mark.parametrize(
    ("values", "keys"),
    [
        (["10", "9", "09", None], [2, 1, 1, 3]),
        (["b", "10", "9"], [3, 1, 2]),
        ([2.5, -1.0], [2, 1]),
        (["9007199254740993", "9007199254740992"], [2, 1]),
    ],
)
def test_order_by_compares_numbers_as_numbers(read, values, keys):
    assert read(log_with(rank=values), order_by="rank").column("sort_key") == keys


def test_without_times_a_row_needs_its_place(read):
    with pytest.raises(SourceError, match="row 2: it has no value to order it by"):
        read(log_with(rank=[1, None]).drop("timestamp"), order_by="rank")


def test_too_many_columns_are_refused(read_text):
    keys = ", ".join(f'"k{number}": 1' for number in range(2_001))
    with pytest.raises(LimitError, match="2,000 columns"):
        read_text("{" + keys + "}", "log.jsonl")


def overlapping(*names):
    times = [[f"{DAY} 10:00", f"{DAY} 11:00"], [f"{DAY} 12:00", f"{DAY} 11:30"]]
    return pl.DataFrame(
        {"case": "x", "activity": ["a", "b"]} | dict(zip(names, times, strict=True))
    )


@pytest.mark.parametrize(
    "names",
    [
        ("Start Date", "Completion Date"),
        ("Start Time", "Stop Time"),
        ("start_at", "end_time"),
        ("timestamp_start", "timestamp_end"),
        ("DATE_BEGIN", "DATEEND"),
    ],
)
def test_both_halves_of_an_interval_are_found(read, names):
    assert read(overlapping(*names)).times("start_timestamp")[0] == f"{DAY} 10:00:00"


@pytest.mark.parametrize(
    "names",
    [
        ("Start", "Timestamp"),
        ("started_at", "closed_at"),
        ("created_at", "end_date"),
        ("EVENTTIME", "EVENTTIME_END"),
        ("time:timestamp", "end_timestamp"),
    ],
)
def test_half_an_interval_is_not_taken_alone(read, names):
    with pytest.raises(SourceError, match="could say when"):
        read(overlapping(*names))
    assert read(overlapping(*names), timestamp=names[1], start="").settings["layout"] == "events"


def test_the_times_of_whole_cases_are_not_taken_for_those_of_events(read):
    cases = pl.concat(overlapping("Changed", "x").with_columns(case=pl.lit(n)) for n in "xyz")
    with pytest.raises(SourceError, match="could say when"):
        read(cases.with_columns(start_date=pl.lit(DAY), end_date=pl.lit(DAY)))
    with pytest.raises(SourceError, match="same throughout"):
        read(cases.rename({"Changed": "timestamp"}).with_columns(start_time=pl.lit(DAY)))


def test_dates_and_times_of_day_are_put_together(read_text):
    row = f"x,a,{DAY},23:00,2024-03-06,01:00\n"
    options = {"start": ["A", "B"], "timestamp": ["C", "D"]}
    for log in (
        read_text(f"case,activity,Start Date,Start Time,End Date,End Time\n{row}"),
        read_text(f"case,activity,A,B,C,D\n{row}", **options),
    ):
        assert log.times("start_timestamp") == [f"{DAY} 23:00:00"]
        assert log.times() == ["2024-03-06 01:00:00"]


def test_one_date_serves_a_start_and_an_end(read_text):
    log = read_text(f"case,activity,Date,Start Time,End Time\nx,a,{DAY},9:00,10:30\n")
    assert log.times("start_timestamp") + log.times() == [f"{DAY} 09:00:00", f"{DAY} 10:30:00"]


def test_case_ids_that_are_floats_in_only_some_files(read, tmp_path):
    log_with(case_id=["1"]).write_parquet(tmp_path / "a.parquet")
    log_with(case_id=[1.0]).write_parquet(tmp_path / "b.parquet")
    with pytest.raises(SourceError, match="floats in only some"):
        read(tmp_path / "*.parquet")


def test_starts_and_completions_are_not_left_unpaired_silently(read):
    with pytest.raises(SourceError, match="--lifecycle"):
        read(log_with(status=["Started", "Completed", "Failed"]))
    paired = log_with(lifecycle=["start", "complete"], start_time=pl.Series([None] * 2, dtype=str))
    assert read(paired).settings["layout"] == "events"
    assert "would pair them" in read(paired.with_columns(start_time=pl.lit(DAY))).notes


def test_the_files_of_one_log_need_the_same_columns(read, write):
    first = write(f"Case ID,activity,Start Time,End Time\nx,a,{DAY},{DAY}\n")
    alike = write(f"case id,Activity,start_time,end_time\ny,a,{DAY},{DAY}\n")
    assert read([first, alike]).column("case_id") == ["x", "y"]
    for text in (f"y,a,{DAY},{DAY}\n", f"Case ID,activity,Start,End Time\ny,a,{DAY},{DAY}\n"):
        with pytest.raises(SourceError, match="same header"):
            read([first, write(text)], bad_rows="skip")


def test_a_header_is_told_from_events(read_text):
    text = f"number,type,state,opened\nT2,Task,Complete,{DAY}\nnumber,type,state,opened\n"
    log = read_text(text, case="number", activity="state", order_by="row")
    assert log.column("case_id") == ["T2"]


def test_dates_are_not_put_in_order_as_text(read):
    with pytest.raises(SourceError, match="holds dates"):
        read(log_with(created=["25/03/2024", "01/04/2024"]), order_by="created")

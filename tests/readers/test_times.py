from datetime import UTC, date, datetime

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import infixdb
from infixdb.errors import OptionError, SourceError


def log_at(*times, **columns):
    return pl.DataFrame({"case_id": "x", "activity": "a", "timestamp": times, **columns})


@pytest.mark.parametrize(
    "spellings",
    [
        ["2024-03-25T14:05:00", "2024-03-25 14:05", " 2024/3/25 2:05 pm", "20240325T140500"],
        ["2024-03-25T15:05+01", "2024-03-25 14:05:00 UTC", "2024-03-25 09:35:00,000 -0430"],
        ["25.03.2024 14:05", "25/3/2024, 14.05.00", "25-MAR-2024 14:05", "25 March 2024 2:05PM"],
        ["Mon, 25 Mar 2024 14:05:00 GMT", "25/03/2024 16:05 +02:00"],
        ["3/25/2024 2:05:00 PM", "Mar 25, 2024 14:05", "Monday, March 25, 2024 at 2:05 PM"],
        ["3/25/24 14:05"],
        ["25-Mar-24 14:05"],
        ["202403251405"],
        ["1711375500", "1711375500.0"],
        [1711375500000],
        [1711375500000000000],
    ],
    ids=lambda spellings: str(spellings[0]),
)
def test_usual_spellings_need_no_option(read, spellings):
    assert set(read(log_at(*spellings)).times()) == {"2024-03-25 14:05:00"}


@given(
    st.lists(st.datetimes(datetime(2001, 1, 1), datetime(2037, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%y-%m-%d", "%d-%m-%y", "%m.%d.%y", "%d %b %y"]),
    st.sampled_from([" %H:%M:%S.%f", " %I:%M:%S,%f %p"]),
)
def test_dates_are_read_rightly_or_refused_with_the_right_format(read, moments, day, clock):
    source = log_at(*(moment.strftime(day + clock) for moment in moments))
    try:
        log = read(source)
    except SourceError as error:
        assert f"'{day}'" in str(error)
        log = read(source, timestamp_format=day)
    assert log.column("make_timestamp(epoch_us(timestamp))") == moments


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["13/03/2024", "03/14/2024", "05/03/2024"], "are mixed"),
        (["2024-05-03", "05/03/2024"], "'05/03/2024' can"),
        (["25.03.2024", "05/03/2024"], "'05/03/2024' can"),
        (["2024-05-03", "123456789"], "row 2"),
        (["3/25/24", "12/26/24", "12/11/2"], "are mixed"),
        (["2024-01-29", "2024-01-30", "30-01-24"], "'30-01-24' can"),
        (["2024-02-28T10:00:00+01:00", "2024-02-31T10:00:00+01:00"], "row 2"),
        (["28/02/2024 10:00 +01:00", "31/02/2024 10:00 +01:00"], "row 2"),
        (["2024-03-05 10:00:00", "2024-03-05 10:00:00 PST"], "row 2"),
        (["2024-03-05", "epoch", "infinity"], "row 2.*1 more"),
        (["1711375500", "1711375501", "1711375500000"], "row 3"),
        (["45376.5"], "timestamp_format .*excel"),
        (["soon"], "no usual form"),
    ],
)
def test_doubtful_times_are_refused(read, times, message):
    with pytest.raises(SourceError, match=message):
        read(log_at(*times))


@pytest.mark.parametrize(
    ("time", "form", "expected"),
    [
        ("45376.5", "excel", "2024-03-25 12:00:00"),
        ("-1.5", "unix", "1969-12-31 23:59:58.5"),
        ("05/03/2024 10:00 +0100", "%d/%m/%Y %H:%M %z", "2024-03-05 09:00:00"),
        ("Mar 05 10:00:00 +0100 2024", "%b %d %H:%M:%S %z %Y", "2024-03-05 09:00:00"),
        ("2024-05-03T10:00:00Z", "%Y-%d-%mT%H:%M:%SZ", "2024-03-05 10:00:00"),
    ],
)
def test_a_given_format_is_followed(read, time, form, expected):
    assert read(log_at(time), timestamp_format=form).times() == [expected]


def test_a_four_digit_format_does_not_read_two_digits_as_antiquity(read):
    with pytest.raises(SourceError, match="row 2"):
        read(log_at("05/03/2024", "05/03/24"), timestamp_format="%d/%m/%Y")


def test_the_end_settles_how_the_start_is_read(read):
    log = read(log_at("13/03/2024", "14/03/2024", start_time=["05/03/2024", "NA"]))
    assert log.times("start_timestamp") == ["2024-03-05 00:00:00", None]


@pytest.mark.parametrize(
    "times",
    [
        ["2024-07-01T12:00:00+05:00", "2024-07-01 09:00:00"],
        ["13/07/2024 12:00 +05:00", "13/07/2024 09:00"],
        [datetime(2024, 7, 1, 9)],
    ],
)
def test_only_times_without_an_offset_are_in_the_given_zone(read, times):
    log = read(log_at(*times), time_zone="europe/berlin")
    assert set(log.column("hour(timestamp)")) == {7}
    assert log.settings["time_zone"] == "Europe/Berlin"


def test_an_hour_that_the_clocks_repeat_is_noted(read):
    log = read(log_at("2024-10-27 02:30:00", "2024-10-27 05:00:00"), time_zone="Europe/Berlin")
    assert log.rows("SELECT row_count FROM load_notes WHERE topic = 'repeated_hour'") == [(1,)]


def test_a_zoned_end_beside_a_zoneless_start_needs_the_zone(read):
    with pytest.raises(SourceError, match="time_zone"):
        read(log_at(datetime(2024, 1, 2, tzinfo=UTC), start_time=[datetime(2024, 1, 1)]))


@pytest.mark.parametrize(
    "times",
    [
        pl.Series(["1969-12-31 23:59:59.999999123"]),
        pl.Series(["31.12.1969 23:59:59,999999123"]),
        pl.Series([-877]).cast(pl.Datetime("ns")),
        pl.Series([-877]).cast(pl.Datetime("ns", "Asia/Tokyo")),
    ],
)
def test_nanoseconds_are_kept(read, times):
    log = read(log_at(None).with_columns(timestamp=times))
    assert log.rows("SELECT epoch_us(timestamp), timestamp_nanos FROM events") == [(-1, 123)]


def test_a_date_and_a_time_of_day_are_one_timestamp(read, read_text):
    log = read_text("Case,Activity,Date,Time\nx,a,25.03.2024,14:05\n")
    assert log.times() == ["2024-03-25 14:05:00"]
    assert read(log_at(date(2024, 3, 25))).times() == ["2024-03-25 00:00:00"]


@pytest.mark.parametrize(
    ("numbers", "form", "clocks"),
    [
        ([93000, 141500, 1415, 7, 0], None, "09:30:00 14:15:00 00:14:15 00:00:07 00:00:00"),
        ([93000.0, 500.0], None, "09:30:00 00:05:00"),
        ([930, 1415, 5], None, "09:30:00 14:15:00 00:05:00"),
        ([930, 1415], "%Y%m%d %H%M%S", "00:09:30 00:14:15"),
    ],
)
def test_a_time_of_day_may_have_lost_its_leading_zeros(read, numbers, form, clocks):
    source = log_at(*[20240325] * len(numbers), clock=numbers)
    log = read(source, timestamp=["timestamp", "clock"], timestamp_format=form)
    assert log.times() == [f"2024-03-25 {clock}" for clock in clocks.split()]
    assert "without leading zeros" in log.notes


@pytest.mark.parametrize("clocks", [["09:30:00", "00:00"], [0.395833333333333, 0.0]])
def test_a_spreadsheets_count_of_days_takes_a_time_of_day(read, clocks):
    source = log_at(45365, 45366, clock=clocks)
    log = read(source, timestamp=["timestamp", "clock"], timestamp_format="excel")
    assert log.times() == ["2024-03-14 09:30:00", "2024-03-15 00:00:00"]


@pytest.mark.parametrize("numbers", [[34200, 36000], [9, 14]], ids=["seconds", "hours"])
def test_other_numbers_are_no_times_of_day(read, numbers):
    with pytest.raises(SourceError):
        read(log_at(*["2024-03-25"] * 2, clock=numbers), timestamp=["timestamp", "clock"])


@pytest.mark.parametrize(
    "options",
    [
        {"time_zone": "Mars/Olympus"},
        {"time_zone": "IST"},
        {"timestamp_format": "%Q"},
        {"timestamp_format": "dd/MM/yyyy"},
        {"encoding": "rot13"},
        {"separator": "::"},
        {"case": 3},
        {"colour": "red"},
    ],
    ids=str,
)
def test_a_bad_option_is_refused(read, options):
    with pytest.raises(OptionError):
        read(log_at("2024-03-05"), **options)


def timed(*values):
    return pl.DataFrame({"case": "x", "activity": "a", "timestamp": values})


def test_a_mistyped_day_does_not_put_the_years_first(read):
    with pytest.raises(SourceError, match="could be"):
        read(timed("25.03.24", "26.03.24", "31.04.24"))


@pytest.mark.parametrize(
    "value", ["2024032514", "250320241400", "03252024140000", "25032024140000000", "1711375200"]
)
def test_digits_that_make_a_date_are_no_unix_time(read, value):
    assert read(timed(value)).times() == ["2024-03-25 14:00:00"]


def test_a_format_settles_values_with_another_precision(read):
    log = read(timed("05/03/2024 10:00", "06/03/2024"), timestamp_format="%d/%m/%Y")
    assert log.times() == ["2024-03-05 10:00:00", "2024-03-06 00:00:00"]


@pytest.mark.parametrize(
    ("value", "form"),
    [
        ("Mon Mar 25 15:00:00 2024 +0100", "%a %b %d %H:%M:%S %Y %z"),
        ("2024-03-25 14:00:00", "%Y-%m-%d %H:%M:%S"),
        ("2024-03-25T14:00:00Z", "%Y-%m-%dT%H:%M:%SZ"),
        ("2024-03-25 15:00:00.000+01:00", "%Y-%m-%d %H:%M:%S.%f%z"),
        ("2024-25-03 14:00:00", "%Y-%d-%m %H:%M:%S"),
        ("2024/03/25 14:00", "%Y/%m/%d %H:%M"),
        ("25/03/2024 02:00 PM", "%d/%m/%Y %I:%M %p"),
        ("2024-03-25 15:00:00 Europe/Berlin", "%Y-%m-%d %H:%M:%S %Z"),
    ],
)
def test_a_format_reads_the_values_that_match_it(read, value, form):
    assert read(timed(value), timestamp_format=form).times() == ["2024-03-25 14:00:00"]


def test_an_abbreviated_zone_is_not_guessed(read):
    with pytest.raises(SourceError, match="BST could be"):
        read(timed("2024-07-25 10:00:00 BST"), timestamp_format="%Y-%m-%d %H:%M:%S %Z")


def test_dates_among_pandas_times_leave_them_their_hours(read):
    times = pd.Series([date(2024, 3, 25), datetime(2024, 3, 25, 11)], dtype=object)
    log = read(pd.DataFrame({"case": "x", "activity": "a", "timestamp": times}))
    assert log.times() == ["2024-03-25 00:00:00", "2024-03-25 11:00:00"]


@pytest.fixture
def read_files(read, write):
    def read_all(*files, **options):
        rows = ("".join(f"x{n},a,{time}\n" for time in times) for n, times in enumerate(files))
        texts = (f"case,activity,timestamp\n{it}" for it in rows)
        return read([write(text, f"{n}.csv") for n, text in enumerate(texts)], **options)

    return read_all


def test_each_file_shows_its_own_order(read_files):
    log = read_files(["04/03/2024", "25/03/2024"], ["03/04/2024", "03/25/2024"], ["03/03/2024"])
    assert log.column("strftime(timestamp, '%m-%d')") == ["03-04", "03-25"] * 2 + ["03-03"]


def test_one_file_does_not_settle_another(read_files):
    files = ["04/03/2024", "25/03/2024"], ["03/04/2024"]
    with pytest.raises(SourceError, match=r"1\.csv .*timestamp_format"):
        read_files(*files)
    assert read_files(*files, timestamp_format="%d/%m/%Y").column("month(timestamp)") == [3, 3, 4]


@pytest.mark.parametrize("options", [{}, {"timestamp_format": "%d.%m.%Y"}])
def test_spellings_that_each_show_their_order_are_all_read(read, options):
    times = timed("2024-03-25 14:00:00", "25.03.2024 14:00", "3/25/2024 2:00 PM", "25-Mar-24 14:00")
    assert read(times, **options).times() == ["2024-03-25 14:00:00"] * 4


@pytest.mark.parametrize(
    ("values", "first"),
    [
        (["050320241405", "250320241405"], "2024-03-05 14:05:00"),
        ([50320241405, 250320241405], "2024-03-05 14:05:00"),
        ([5032024140500, 3252024140500], "2024-05-03 14:05:00"),
        ([202403251405.0], "2024-03-25 14:05:00"),
        (["240325140500123", "990325140500123"], "2024-03-25 14:05:00.123"),
        (["946684861000", "1000000000000"], "2000-01-01 00:01:01"),
        (["946684861", "1000000000"], "2000-01-01 00:01:01"),
    ],
)
def test_runs_of_digits_are_read_as_what_they_show(read, values, first):
    assert read(timed(*values)).times()[0] == first


@pytest.mark.parametrize(
    "values",
    [
        ["110320241405"],
        ["240325140000"],
        ["1503241405", "1603241405"],
        [1032024140500],
        ["140525032024"],
        ["202425031405", "202426031405", "202405031405"],
        ["2024085140500"],
    ],
    ids=str,
)
def test_doubtful_digits_do_not_pass_for_unix_time(read, values):
    with pytest.raises(SourceError, match="timestamp_format"):
        read(timed(*values))


def test_a_format_for_the_date_settles_a_run_of_digits(read):
    assert read(timed(10320241405), timestamp_format="%d%m%Y").times() == ["2024-03-01 14:05:00"]


def intervals(*rows):
    starts, ends = zip(*rows, strict=True)
    return log_at(*ends, start_time=starts)


def noted(log, topic):
    return log.rows(f"SELECT sum(row_count) FROM load_notes WHERE topic = '{topic}'")[0][0]


@pytest.mark.parametrize("zone", ["UTC", "America/New_York"])
@pytest.mark.parametrize(
    "written",
    [
        lambda time: time,
        lambda time: time.replace(tzinfo=UTC),
        datetime.date,
        datetime.isoformat,
        lambda time: f"{time:%d.%m}.{time.year:04} {time:%H:%M}",
    ],
)
def test_placeholders_are_no_time(read, written, zone):
    real = datetime(2024, 3, 25, 9)
    early = [
        (1, 1, 1),
        (1753, 1, 1),
        (1899, 12, 30),
        (1900, 1, 1),
        (1969, 12, 31, 19),
        (1970, 1, 1),
    ]
    late = [(2099, 12, 31), (2999, 12, 31), (4712, 12, 31), (9999, 12, 31, 23, 59, 59)]
    rows = [(datetime(*it), real) for it in early] + [(real, datetime(*it)) for it in late]
    log = read(intervals(*(map(written, row) for row in rows)), time_zone=zone)
    assert log.column("year(start_timestamp)") == [None] * 6 + [2024] * 4
    assert log.column("year(timestamp)") == [2024] * 6 + [None] * 4
    assert noted(log, "placeholders") == 10


@pytest.mark.parametrize(
    "row",
    [
        ("2024-03-25 09:00:00", "0000-00-00 00:00:00"),
        ("20240325", "00000000"),
        ("20240325", "99991231"),
        (1711375200, 0),
    ],
)
def test_zeros_and_nines_are_no_time(read, row):
    log = read(intervals(row))
    assert (log.times(), noted(log, "placeholders")) == ([None], 1)


@pytest.mark.parametrize(
    "times",
    [
        ["1970-01-01 00:00:00", "1970-01-01 00:00:05"],
        ["1970-01-01 00:00:00", "1971-06-01 00:00:00", "2024-03-25 00:00:00"],
        ["1955-05-05 00:00:00", "2024-03-25 00:00:00"],
    ],
)
def test_real_times_of_long_ago_are_kept(read, times):
    log = read(intervals(*((time, "9999-12-31") for time in times)))
    assert log.times("start_timestamp") == times
    assert set(log.times()) == {None}


def test_a_row_whose_only_time_is_a_placeholder_is_bad(read):
    with pytest.raises(SourceError, match="row 2: it has no time"):
        read(timed("2024-03-25 09:00", "1900-01-01 00:00"))


def test_bare_dates_are_marked_only_among_times_of_day(read, read_files, read_text):
    log = read(timed("2024-03-25 00:00", "25.03.2024"), time_zone="Europe/Berlin")
    assert log.column("is_date_only") == [None, True]
    assert log.times() == ["2024-03-24 23:00:00"] * 2
    assert read(timed("2024-03-25", "2024-03-26")).column("is_date_only") == [None, None]
    assert read_files(["2024-03-25"], ["2024-03-25 09:00"]).column("is_date_only") == [True, None]
    log = read_text("Case,Activity,Date,Time\nx,a,25.03.2024,14:05\nx,b,25.03.2024,\n")
    assert log.column("is_date_only") == [None, True]


@pytest.mark.parametrize("end", ["2024-03-25", date(2024, 3, 25)])
def test_a_bare_end_date_lasts_until_its_day_is_over(read, end):
    assert read(intervals(("2024-03-25 23:30", end))).column("is_date_only") == [True]
    with pytest.raises(SourceError, match="before it starts"):
        read(intervals(("2024-03-26 00:30", end)))


def test_a_bare_start_date_follows_nothing_on_its_day():
    rows = intervals(("2024-03-25 09:00", "2024-03-25 10:00"), ("2024-03-25", "2024-03-25 12:00"))
    log = infixdb.load(rows.with_columns(activity=pl.Series(["a", "b"])))
    assert log.sql("SELECT variant FROM variants").fetchall() == [("a || b",)]


def test_a_start_in_the_repeated_hour_comes_before_its_end(read):
    day = "2024-10-27 "
    rows = intervals((day + "02:40", day + "02:10"), (day + "02:10", day + "02:40"))
    log = read(rows, time_zone="Europe/Berlin")
    assert log.column("epoch(timestamp - start_timestamp)") == [1800, 1800]
    for start in ("02:40+01:00", "03:05"):
        with pytest.raises(SourceError, match="before it starts"):
            read(intervals((day + start, day + "02:10")), time_zone="Europe/Berlin")


@pytest.mark.parametrize("error", ["#N/A", "#REF!", "#VALUE!"])
def test_a_failed_formula_is_no_blank(read_text, error):
    rows = f"x,a,2024-03-25,2024-03-26\nx,b,{error},2024-03-27\n"
    with pytest.raises(SourceError, match=f"line 3: the start '{error}'"):
        read_text(f"case,activity,start time,end time\n{rows}")


@pytest.mark.parametrize("zone", [None, UTC])
def test_a_parquet_file_of_dates_beside_one_of_times_is_refused(read, tmp_path, zone):
    timed(date(2024, 3, 25)).write_parquet(tmp_path / "a.parquet")
    timed(datetime(2024, 3, 26, tzinfo=zone)).write_parquet(tmp_path / "b.parquet")
    with pytest.raises(SourceError, match=r"'timestamp'.*differs between the files .dates"):
        read(tmp_path / "*.parquet")


def test_one_late_day_among_many_rows_shows_the_order(read):
    times = [f"0{1 + n % 9}/03/2024 {n // 60 % 24:02}:{n % 60:02}" for n in range(30_000)]
    assert set(read(timed(*times, "13/03/2024 09:00")).column("month(timestamp)")) == {3}


def test_dates_behind_a_long_weekday_are_all_looked_at(read):
    with pytest.raises(SourceError, match="could be"):
        read(timed("Wednesday, 03/03/2021", "Wednesday, 10/03/2021"))

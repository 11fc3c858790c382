from decimal import Decimal

import polars as pl
import pytest

import infixdb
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
    with pytest.raises(SourceError, match=r"Several columns.*`case`"):
        read_text(f"{header}\nx,y,a,{DAY}\n")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("case,Case ID,activity,time", "x,x,{0},{1}"),
        ("case,activity,startTime,start_timestamp,timestamp", "x,{0},{1},{1},{1}"),
        ("case,activity,timestamp,End", "x,{0},{1},{1}"),
        ("order_id,order_no,what,was,when,wann", "7,7,{0},{0},{1},{1}"),
    ],
)
def test_columns_with_equal_values_leave_nothing_to_choose(read_text, header, row):
    times = [f"{DAY} {hour}:00:00" for hour in (10, 11, 12)]
    log = read_text("\n".join([header, *map(row.format, "aba", times)]))
    assert (log.column("activity"), log.times()) == ([*"aba"], times)


def test_columns_that_differ_in_one_blank_are_not_equal(read):
    with pytest.raises(SourceError, match=r"Several columns.*`start`"):
        read(log_with(start_time=[DAY, DAY], start_timestamp=[DAY, None]))


def test_a_missing_column_lists_those_there_are(read_text):
    with pytest.raises(SourceError, match=r"`case`.*'who', 'what', 'when'"):
        read_text(f"who;what;when\nx;a;{DAY}\n")
    with pytest.raises(OptionError, match=r"no column 'whom' for `case`.*'who'"):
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
    assert log.rows("FROM source_cases") == [("y", 2, "p"), ("x", 3, "q")]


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
    with pytest.raises(SourceError, match="differs between the files"):
        read(tmp_path / "*.parquet")


def test_starts_and_completions_are_not_left_unpaired_silently(read):
    with pytest.raises(SourceError, match="`lifecycle`"):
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


@pytest.mark.parametrize("word", ["NULL", "\\N", "#N/A"])
@pytest.mark.parametrize("role", ["case", "activity"])
def test_a_null_word_is_no_name(read, role, word):
    source = pl.DataFrame({"case": "NA", "activity": "NA", "time": DAY} | {role: ["NA", word]})
    with pytest.raises(SourceError) as error:
        read(source)
    assert f"row 2: it has no {role}, only {word}." in str(error.value)
    assert read(source, bad_rows="skip").column("case_id || activity") == ["NANA"]


def test_whole_decimals_are_whole_ids(read):
    log = read(log_with(case_id=[Decimal("1000.00"), Decimal("10.50")]))
    assert log.column("case_id") == ["1000", "10.50"]


def test_several_columns_name_a_case_and_stay(read):
    parts = {"order": ["1+2", "1", '"1', "1"], "item": ["3", "2+3", '2"+3', "2"]}
    log = read(log_with(**parts).drop("case_id"), case=["order", "item"])
    assert log.column("case_id") == ['"1+2"+3', '1+"2+3"', '"""1"+"2""+3"', "1+2"]
    assert log.rows("SELECT item FROM source_cases") == [(item,) for item in parts["item"]]
    with pytest.raises(SourceError, match="row 2: it has no case"):
        read(log_with(item=[1, None]), case=["case_id", "item"])


def test_everyday_words_are_a_lifecycle_but_the_states_of_a_ticket_are_not(read):
    assert read(log_with(phase=["Begin", "End"])).column("lifecycle") == ["Begin", "End"]
    ticket = log_with(activity=[*"abc"], status=["Open", "In progress", "Closed"])
    assert read(ticket).column("lifecycle") == [None] * 3
    with pytest.raises(SourceError, match="`lifecycle`"):
        read(log_with(status=["running", "done"]))


def test_a_transition_wins_over_a_state(read):
    states = log_with(**{"lifecycle:state": "Closed", "lifecycle:transition": "start"})
    assert read(states).column("lifecycle") == ["start"]
    assert read(states.drop("lifecycle:transition")).column("lifecycle") == ["Closed"]


def application_table(**columns):
    times = [f"{DAY} 09:00", f"{DAY} 10:00", f"{DAY} 09:30"]
    own = {"id": [1, 2, 3], "ticket": ["T1", "T1", "T2"], "what": [*"aba"], "logged": times}
    return pl.DataFrame(own | {"amount": [5, 5, 6], "changed_by": [*"ppq"]} | columns)


def test_own_names_are_taken_where_nothing_else_can_be_meant(read):
    log = read(application_table())
    roles = {"case": ["ticket"], "activity": ["what"], "timestamp": ["logged"]}
    assert log.settings["columns"] == roles | {"resource": ["changed_by"]}
    assert "Took 'ticket' for the case" in log.notes


@pytest.mark.parametrize(
    ("columns", "option"),
    [
        ({"customer_id": [7, 7, 7]}, "`case`"),
        ({"ticket": ["north", "north", "south"]}, "`case`"),
        ({"case": [*"xxy"], "channel": ["web", "mail", "web"]}, "`activity`"),
        ({"seen": [f"{DAY} 11:00", f"{DAY} 12:00", None]}, "`timestamp`"),
        ({"logged": DAY}, "`timestamp`"),
    ],
)
def test_own_names_are_not_chosen_between(read, columns, option):
    with pytest.raises(SourceError, match=option):
        read(application_table(**columns))


def test_xes_attributes_follow_the_rules_for_tables(read_text):
    def strings(**values):
        return "".join(f'<string key="{key}" value="{value}"/>' for key, value in values.items())

    name = '<string key="concept:name" value="a"/>'
    events = (strings(age=71, ward="n", code=1), strings(ward="s"))
    trace = strings(amount=2500, code="007") + "".join(f"<event>{name}{e}</event>" for e in events)
    log = read_text(f"<log><trace>{trace}</trace><trace/></log>", "log.xes")
    assert log.rows("FROM source_cases") == [("#1", 2500, "007", 71), ("#2", None, None, None)]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1,250,000|3,100|1200", [1250000, 3100, 1200]),
        ("1.250.000|3.100", [1250000, 3100]),
        ("1,250.50|7.25", [1250.5, 7.25]),
        ("1.250,50|7,25", [1250.5, 7.25]),
        ("1 250,5|1'250", [1250.5, 1250]),
        ("12|n/a|-|?|NULL", [12, None, None, None, None]),
        ("3100.50|NaN|#DIV/0!|#N/A", [3100.5, None, None, None]),
        ("3.10050E+03|1.225E+01|12.50|5e-01", [3100.5, 12.25, 12.5, 0.5]),
        ("3,1005E+03|7,25", [3100.5, 7.25]),
        ("$3,100.50|-$4.1|$-2|($7)|0", [3100.5, -4.1, -2, -7, 0]),
        ("3.100,50 €|40,10- €|7", [3100.5, -40.1, 7]),
        ("(40.10)|40.10-|\u221240.10|\uff14.\uff15", [-40.1, -40.1, -40.1, 4.5]),
        ("(1)|2-", ["(1)", "2-"]),
        ("3,100|4,250", ["3,100", "4,250"]),
        ("1,5|2.5", ["1,5", "2.5"]),
        ("192.168.100.200", ["192.168.100.200"]),
        ("none|n/a", ["none", "n/a"]),
    ],
)
def test_amounts_are_numbers_however_they_are_written(read_text, cells, values):
    rows = "".join(f"x;a;2024-03-04;{cell}\n" for cell in cells.split("|"))
    log = read_text(f"case;activity;time;amount\n{rows}")
    assert log.column("amount") == values
    assert ("as none" in log.notes) == (None in values)
    assert ("could group thousands" in log.notes) == (cells == "3,100|4,250")


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        ("$5|7", "Read 'amount' as numbers, without $."),
        ("$5|7 €", "Kept 'amount' as text, since it has amounts in $ and €."),
        ("5|7.5|about 8", "Kept 'amount' as text, since 'about 8' is no plain number."),
    ],
)
def test_a_note_says_what_became_of_amounts(read_text, cells, note):
    rows = "".join(f"x;a;2024-03-04;{cell}\n" for cell in cells.split("|"))
    assert note in read_text(f"case;activity;time;amount\n{rows}").notes


def test_amounts_get_their_spelling_back_when_another_currency_comes(write):
    first, second = (
        write(f"case,activity,time,amount\n{it}\n") for it in (f"x,a,{DAY},$5", f"y,a,{DAY},£7")
    )
    log = infixdb.load(first)
    log.append(second)
    assert log.sql("SELECT amount FROM events ORDER BY 1").fetchall() == [("$5",), ("£7",)]


def test_both_spellings_of_a_letter_are_one(read):
    names = ["Pr\u00fcfung", "Pru\u0308fung"]
    frame = pl.DataFrame({"case": names, "Ta\u0308tigkeit": names, "user": names, "time": DAY})
    log = read(frame, activity="T\u00e4tigkeit")
    assert log.rows("SELECT DISTINCT case_id, activity, user FROM events") == [(names[0],) * 3]


def test_activities_that_look_alike_are_named_until_they_are_merged():
    names = ["Pay bill", "Pay bill", "PAY  BILL", "Ship"]
    log = infixdb.load(pl.DataFrame({"case": [1, 2, 3, 4], "activity": names, "time": DAY}))
    alike = "SELECT note, row_count FROM load_notes WHERE topic = 'alike_names'"
    ((note, count),) = log.sql(alike).fetchall()
    assert ("'PAY  BILL' and 'Pay bill'" in note, count) == (True, 1)
    assert not log.filter("merged", rename={"PAY  BILL": "Pay bill"}).sql(alike).fetchall()

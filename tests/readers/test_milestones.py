"""Tables with a row for each case and a column of times for each step."""

from datetime import date, datetime

import polars as pl
import pytest

import infixdb
from infixdb.errors import InfixError

EVENTS = """SELECT case_id, activity, strftime("timestamp", '%m-%d %H') FROM events ORDER BY ALL"""


def test_each_time_is_an_event_and_the_rest_describes_the_case(write):
    text = """case;phone;amount;Opened;Solved;Closed;Archived
        1;1712345678;1 250 000;25.03.2024 09:00;04.04.2024 10:00;31.12.9999 00:00;
        2;1712345679;2 500 000;26.03.2024 09:00;N/A;05.04.2024 11:00;
        3;1712345670;3 000 000;;NULL;;"""
    log = infixdb.load(write(text), milestones=True)
    assert log.sql(EVENTS).fetchall() == [
        ("1", "Opened", "03-25 09"),
        ("1", "Solved", "04-04 10"),
        ("2", "Closed", "04-05 11"),
        ("2", "Opened", "03-26 09"),
    ]
    cases = log.sql("SELECT case_id, instance_count, amount FROM cases ORDER BY 1").fetchall()
    assert cases == [("1", 2, 1250000), ("2", 2, 2500000), ("3", 0, 3000000)]
    notes = dict(log.sql("SELECT topic, note FROM load_notes").fetchall())
    assert "line 4" in notes["no_milestones"]
    assert "overlap_rows" not in notes


def test_the_columns_can_be_named_and_typed(read):
    times = {"due": date(2024, 5, 1), "sent": date(2024, 3, 4), "paid": datetime(2024, 3, 5, 9)}
    frame = pl.DataFrame({"invoice": [7], "clerk": "Ann", **times})
    log = read(frame, milestones=True, case="invoice", activity=["sent", "paid"], resource="clerk")
    assert log.rows(EVENTS) == [("7", "paid", "03-05 09"), ("7", "sent", "03-04 00")]
    assert log.column("(clerk, is_date_only)") == [("Ann", True), ("Ann", None)]
    assert log.rows("SELECT due FROM source_cases") == [(times["due"],)]


def test_a_date_takes_its_time_of_day_and_digits_need_a_format(read_text):
    text = "case,Opened Date,Opened Time,Paid\nx,2024-03-04,09:30,20240305\n"
    assert read_text(text, milestones=True).rows(EVENTS) == [("x", "Opened Date", "03-04 09")]
    assert len(read_text(text, milestones=True, timestamp_format="%Y%m%d").rows(EVENTS)) == 2


def test_bad_rows_keep_their_lines(read_text):
    text = "case,a,b\nx,2024-03-04,soon\ny,2024-03-04,2,3\nz,2024-03-04,2024-03-05\n"
    log = read_text(text, milestones=True, bad_rows="skip")
    assert log.rows("SELECT line FROM rejected_rows") == [(2,), (3,)]
    assert log.column("case_id || activity") == ["xa", "za", "zb"]


@pytest.mark.parametrize(("key", "solved"), [((), ["03-05 00", "03-06 00"]), ("id", ["03-06 00"])])
def test_a_later_export_goes_on_from_the_earlier(write, key, solved):
    first = write("id,state,Opened,Solved,Closed\n1,open,2024-03-04,2024-03-05,\n")
    second = write("id,state,Opened,Solved,Closed\n1,done,2024-03-04,2024-03-06,2024-03-07\n")
    whole, grown = (
        infixdb.load(it, milestones=True, case="id", key=key) for it in ([first, second], first)
    )
    grown.append(second)
    for log in (whole, grown):
        assert log.sql(EVENTS).fetchall() == [
            ("1", "Closed", "03-07 00"),
            ("1", "Opened", "03-04 00"),
            *(("1", "Solved", it) for it in solved),
        ]
        assert log.sql("SELECT state FROM cases").fetchall() == [("done",)]
    assert grown.sql("FROM cases").fetchall() == whole.sql("FROM cases").fetchall()


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("case,team\nx,red", {}, "no column of times"),
        ("case,a\nx,N/A", {"activity": "a"}, "holds no events"),
        ("ticket,a\nx,2024-03-04", {}, "usual name for the case"),
        ("case,a\nx,2024-03-04", {"timestamp": "a"}, "name each column of times"),
    ],
)
def test_what_is_not_such_a_table_is_refused(read_text, text, options, cause):
    with pytest.raises(InfixError, match=cause):
        read_text(text, milestones=True, **options)

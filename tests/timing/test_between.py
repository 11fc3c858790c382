from datetime import date, timedelta

import duckdb
import polars as pl
import pytest

import infixdb
from infixdb.arguments import duration_seconds
from infixdb.errors import OptionError
from tests.logs import frame_of, log_of


def test_an_open_case_is_judged_only_as_far_as_the_log_shows():
    moments = [
        {"a": 0, "b": 60, "z": 61},
        {"a": 0, "b": 61, "z": 100},
        {"a": 0, "z": 1},
        {"a": 39},
        {"a": 40},
    ]
    frame = frame_of([[(name, at, at) for name, at in case.items()] for case in moments])
    frame = frame.with_columns(state=pl.col("case_id") < "c3")
    found = infixdb.load(frame, end_activity="z").between("a", "b", within="1h", by="State")
    states = found.times.sort("case_id")["state"].to_list()
    assert states == ["reached", "late", "never", "overdue", "open"]
    figures = ["count", "reached", "never", "open", "median_seconds", "share_within"]
    assert found.summary.select(figures).row(0) == (5, 2, 1, 2, 3630, 0.25)
    assert found.groups.select("cases.state", "share_within").rows() == [(False, 0), (True, 0.5)]


def test_mistakes_name_the_remedy(log):
    with pytest.raises(OptionError, match="Did you mean 'b'"):
        log.between("a", "B")
    with pytest.raises(OptionError, match="Did you mean 'variant_id'"):
        log.between("a", "b", by="variant")


def test_durations():
    for given in ("1.5h", "90 Minutes", "1h 30min", "1h30m", timedelta(minutes=90)):
        assert duration_seconds("within", given) == 5400
    for given in ("90", 90, "1 month", "3M", "-1h", "", "1,5h"):
        with pytest.raises(OptionError, match="such as 90min"):
            duration_seconds("within", given)


@pytest.mark.parametrize(
    ("target", "within", "expected"),
    [("IV Antibiotics", "1h", (1049, 823, 5523, 481)), ("LacticAcid", "3h", (1049, 739, 867, 28))],
)
def test_sepsis(public_log, target, within, expected):
    found = public_log("sepsis").between("ER Sepsis Triage", target, within=within)
    assert found.summary.select("count", "reached", "median_seconds", "late").row(0) == expected


def test_lists_stand_for_any_of_their_activities(log, cases):
    renamed = [[({"b": "a", "d": "c"}.get(x[0], x[0]), *x[1:]) for x in case] for case in cases]
    expected = log_of(renamed).between("a", "c", every=True).times["seconds"].sort().to_list()
    found = log.between(["a", "b"], ["c", "d"], every=True)
    assert found.times["seconds"].sort().to_list() == expected
    assert found.sentences()[0].startswith("From a or b to c or d: ")
    for source in ("", ", source := 'activity_instances'"):
        rows = log.sql(f"FROM time_between(['a', 'b'], ['c', 'd'], every := true{source})").pl()
        assert rows["seconds"].sort().to_list() == expected
    for names in ("['a', 'A']", "[]", "'[a]'"):
        with pytest.raises((duckdb.Error, OptionError), match="no activity"):
            log.sql(f"FROM time_between({names}, 'b')").fetchall()


def test_by_takes_a_period_of_the_logs_zone_or_an_expression(cli):
    starts = [0, 1, 31 * 1440 - 1, 60 * 1440, 60 * 1440, 60 * 1440]
    frame_of([[("a", it, it), ("b", it + 5, it + 5)] for it in starts]).write_csv("x.csv")
    with infixdb.load("x.csv", "x.duckdb", time_zone="Asia/Tokyo") as log:
        months = log.between("a", "b", by="Month").groups.select("month", "count").rows()
        assert months == [(date(2024, month, 1), n) for month, n in enumerate([2, 1, 3], 1)]
        split = log.between("a", "b", by="case_id > 'c2' -- late").groups
        assert split[:, :2].rows() == [(True, 4), (False, 2)]
        for wrong in ("1); DROP TABLE cases; --", "case_id::INTEGER", "max(case_id)", ""):
            with pytest.raises(OptionError, match="must be day, week"):
                log.between("a", "b", by=wrong)
    said = cli("between", "x.duckdb", "a", "--target", "b", "--target", "a", "--by", "quarter")
    assert "From a to b or a: 6 of 6" in said.stdout
    assert "2024-01-01" in said.stdout
    assert "TARGET or --target" in cli("between", "x.duckdb", "a").stderr

from datetime import timedelta

import polars as pl
import pytest

import infixdb
from infixdb.arguments import duration_seconds
from infixdb.errors import OptionError
from tests.logs import frame_of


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

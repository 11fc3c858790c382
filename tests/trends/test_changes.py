"""Steady logs have no change, and a planted one is found, dated and named."""

import polars as pl
import pytest

import infixdb
from datasets.drift import KINDS, drifting, office
from tests.logs import log_of

STEADY = {
    "a weekly rhythm": {},
    "three weeks": {"weeks": 3},
    "running cases at both ends": {"extract": "events"},
    "only the ended cases": {"extract": "ended"},
    "a slow start": {"volume": lambda t: min(1, 0.05 + 5 * t), "extract": "events"},
    "a long tail": {"spread": 2, "extract": "events"},
    "a long queue": {"load": 0.8},
}


def changes_in(events):
    """With `begin` and `end` as shares of the time in which cases started."""
    with infixdb.load(events) as log:
        first, last = log.sql("SELECT min(start_time), max(start_time) FROM cases").pl().row(0)
        found = log.changes()
    begin, end = ((pl.col(it) - first) / (last - first) for it in ("change_time", "until_time"))
    return found.with_columns(begin=begin, end=end)


def only_change(events):
    found = changes_in(events)
    assert found["change_id"].unique().to_list() == [1]
    return found.row(0, named=True)


@pytest.mark.parametrize("name", STEADY)
def test_a_steady_log_has_no_change(name):
    assert changes_in(office(100, **STEADY[name])).is_empty()


@pytest.mark.parametrize("kind", [*KINDS, None])
def test_a_change_of_the_model_is_found_among_noise(kind):
    found = changes_in(drifting(kind, seed=100, noise=0.2)).filter(position=1)
    assert found["begin"].to_list() == pytest.approx([0.5] * bool(kind), abs=0.05)
    assert found["kind"].is_in(["activity", "path", "rule"]).all()


def test_a_change_and_its_undoing_are_two_with_the_shares_between_them():
    middles = ["b"] * 300 + ["x", "b"] * 150 + ["b"] * 300
    cases = [
        [(name, 600 * number + at, 600 * number + at) for at, name in enumerate(["a", it, "c"])]
        for number, it in enumerate(middles)
    ]
    found = log_of(cases).changes().filter(item="x").sort("change_time")
    assert found["case_id"].to_list() == ["c301", "c600"]
    assert found["value_before"].to_list() == pytest.approx([0, 150 / 299])
    assert found["value_after"].to_list() == pytest.approx([150 / 299, 0])


def test_what_changes_on_one_day_early_and_late_in_long_cases_is_one_change():
    def case(number):
        early, late = (f"{it} {'new' if number + it >= 600 else 'old'}" for it in (1, 150))
        steps = {0: "first", 1: early, 75: "middle", 150: late, 151: "last"}
        return [(name, 60 * (number + at), 60 * (number + at)) for at, name in steps.items()]

    found = log_of([*map(case, range(1200))]).changes()
    assert found["case_id"].unique().to_list() == ["c600"]
    assert {"1 new", "150 new"} <= set(found["item"])


def test_overlap_that_turns_into_sequence_is_a_change():
    found = changes_in(office(100, overlaps=lambda t: t < 0.5))
    (overlap,) = found.filter(item="Check damage || Check policy").to_dicts()
    assert found["change_id"].max() == 1
    assert overlap["begin"] == pytest.approx(0.5, abs=0.01)
    assert overlap["value_before"] > 0.99 > 0.01 > overlap["value_after"]


def test_a_longer_wait_is_named_with_its_medians():
    change = only_change(office(100, wait=lambda t: 1 + 2 * (t > 0.4)))
    assert (change["kind"], change["item"]) == ("wait", "Check damage -> Pay")
    assert change["begin"] == change["end"] == pytest.approx(0.4, abs=0.02)
    hours = change["value_before"] / 3600, change["value_after"] / 3600
    assert hours == pytest.approx((1 + 24, 1 + 72), rel=0.1)


def test_cases_that_never_end_neither_hide_a_change_nor_make_one():
    events = office(100, wait=lambda t: 1 + 2 * (t > 0.6))
    events = events.filter(pl.col("activity") != "Reject")
    with infixdb.load(events, end_activity=["Pay", "Expire"]) as log:
        trend = log.trend()
    assert trend.changes.filter(position=1)["item"].to_list() == ["Check damage -> Pay"]
    assert trend.periods["is_recent"].mean() < 0.15


def test_more_rounds_of_a_loop_make_no_wait_longer():
    def case(number, rounds):
        moments = [1000 * number + 60 * at for at in range(2 * rounds)]
        return [("ab"[at % 2], moment, moment) for at, moment in enumerate(moments)]

    found = log_of([case(it, 1 + 2 * (it >= 200)) for it in range(400)]).changes()
    assert found.filter(kind="wait").is_empty()
    assert found.filter(kind="path")["item"].to_list() == ["b -> a"]
    assert found.filter(item="[case]")["value_after"].item() == 5 * 3600


def test_steady_growth_is_one_statement():
    change = only_change(office(100, wait=lambda t: 20**t, spread=0.3))
    assert change["item"] == "Check damage -> Pay"
    assert change["begin"] < 0.1 < 0.9 < change["end"]


def test_more_cases_are_a_change_of_volume():
    change = only_change(office(100, volume=lambda t: 1 + 0.6 * (t > 0.6)))
    assert change["kind"] == "volume"
    assert change["begin"] == pytest.approx(0.6, abs=0.05)
    assert change["value_after"] / change["value_before"] == pytest.approx(1.6, rel=0.1)


def test_an_append_brings_a_late_change_to_light():
    events = office(100, wait=lambda t: 1 + 3 * (t > 0.85))
    cut = events["end_time"].quantile(0.8)
    with infixdb.load(events.filter(pl.col("end_time") < cut)) as log:
        assert log.changes().is_empty()
        log.append(events.filter(pl.col("end_time") >= cut))
        found = log.sql('SELECT item FROM changes WHERE "position" = 1').fetchall()
    assert found == [("Check damage -> Pay",)]

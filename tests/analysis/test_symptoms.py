"""Findings beside activities that only seem to slow cases down."""

from random import Random

import numpy as np
import polars as pl
import pytest

from datasets.traps import DELAY, TRAP, claims
from infixdb.analysis import contrast as engine
from infixdb.analysis.candidates import Candidates, Family, Item
from infixdb.analysis.likeness import periods
from infixdb.analysis.members import members
from infixdb.analysis.strata import Pooled, Sides, rank_scores
from infixdb.errors import OptionError
from tests.analysis.test_findings import DAY, contrasted, findings, outcomes
from tests.logs import frame_of


def stored(log):
    with log.store.session() as session:
        return engine.stored(session)


def timed(steps):
    """From each step's wait in days."""
    clocks = np.cumsum([days * DAY for _, days in steps]).tolist()
    return [(name, at, at) for (name, _), at in zip(steps, clocks, strict=True)]


@pytest.mark.parametrize(
    ("trap", "wait", "delay"),
    [
        ("timer", "lognormal", "fixed"),
        ("age", "uniform", "before"),
        ("random", "exponential", "within"),
        ("period", "lognormal", "after"),
    ],
)
def test_a_true_delay_is_the_only_finding_beside_a_trap(trap, wait, delay):
    log = contrasted(claims(1, trap, wait, delay))
    (found,) = findings(log)
    assert DELAY in found["item"]
    assert found["added_low"] < 6.5 * 86400 < found["added_high"]
    reminded = log.sql(
        f"SELECT activity, count(DISTINCT case_id) FROM events WHERE activity = '{TRAP}' GROUP BY 1"
    )
    assert log.sql("FROM symptoms").fetchall() == ([] if trap == "period" else reminded.fetchall())
    assert ("marks cases that are already late" in stored(log).note) == (trap != "period")
    with log.store.session() as session:
        for side, has_it in {"cases_with": True, "cases_without": False}.items():
            asked = stored(log).options, found["kind"], found["item"]
            assert len(members(session, *asked, has_it=has_it)) == found[side]


def test_noise_gives_nothing_whether_or_not_the_causes_are_stored():
    log = contrasted(claims(2, "timer", delay=None))
    assert findings(log) == []
    before = log.sql("FROM symptoms").fetchall()
    log.causes()
    assert (findings(log), log.sql("FROM symptoms").fetchall()) == ([], before)


def test_a_stretch_gives_what_a_sub_log_of_it_gives():
    log = contrasted(claims(3, "none"), start_at="Answer", end_at="Decide", outcome="none")
    part = log.filter("part", start_at="Answer", end_at="Decide")
    part.mine()
    part.contrast(outcome="none")
    columns = (
        "SELECT item, cases_with, round(added), value_without, place, place_seconds FROM findings"
    )
    assert log.sql(columns).fetchall() == part.sql(columns).fetchall() != []
    assert stored(log).title.endswith("from Answer up to Decide")
    with pytest.raises(OptionError, match="No closed case has that stretch"):
        log.contrast(start_at="Close", end_at="Open")
    with pytest.raises(OptionError, match="Did you mean 'Answer'"):
        log.contrast(start_at="Anser")


def test_planned_waits_and_off_hours_are_no_part_of_the_measure():
    random, cases = Random(4), []
    for _ in range(300):
        is_abroad = random.random() < 0.3
        steps = [("Ask", 0), *[("Visa", 0)] * is_abroad, ("Travel", 10 + 40 * is_abroad)]
        cases.append(timed([*steps, ("Pay", random.uniform(1, 9))]))
    log = contrasted(frame_of(cases))
    assert "Visa" in findings(log)[0]["item"]
    log.causes(planned="Travel")
    assert findings(log) == []
    assert "Planned waits are left out: for Travel." in stored(log).note
    log.calendar()
    log.contrast(clock="working")
    working = "SELECT median(working_seconds(start_time, end_time)) FROM waits WHERE target = 'Pay'"
    assert log.sql("SELECT value FROM outcomes").fetchall() == log.sql(working).fetchall()


def test_early_endings_are_no_finding_and_a_repeat_is_one():
    random, cases = Random(5), []
    for _ in range(900):
        steps = [("Submit", 0), ("Screen", 1)]
        if goes_on := random.random() < 0.8:
            rounds = random.choice([1, 1, 1, 2, 3, 4])
            steps += [("Assess", 5), *[("Draft", 1), ("Review", 2)] * rounds]
        steps += (
            [("Reject", 1)] if not goes_on or random.random() < 0.3 else [("Sign", 1), ("Pay", 1)]
        )
        cases.append(timed([(name, days * random.uniform(0.5, 1.5)) for name, days in steps]))
    log = contrasted(frame_of(cases))
    (found,) = stored(log).findings()
    assert (found["kind"], found["item"]) == ("repeat", "Draft, more than once")
    assert found["added_per_round"] == pytest.approx(3 * 86400, rel=0.1)
    assert "for each further round" in found["headline"]


def test_cases_without_an_ending_are_named_by_where_they_stop():
    ways = ["Ask Check Pay"] * 30 + ["Ask Check Refuse Ask"] * 8 + ["Ask Check"] * 4 + ["Ask"] * 20
    log = contrasted(
        frame_of([timed([(it, 1) for it in way.split()]) for way in ways * 2 + ways[:30]])
    )
    assert outcomes(log) == {"Pay": 90, "stops at Ask": 56, "stops at Check": 8}


def test_whoever_is_handed_the_old_cases_has_not_made_them_old():
    random, rows = Random(6), []
    for case in range(400):
        age = random.expovariate(0.1)
        steps = [("Open", 0, "desk"), ("Offer", age, "desk")]
        steps += [("File", age + random.random(), "robot" if age > 15 else "desk")]
        rows += [(case, name, int(1.7e9 + at * 86400), who) for name, at, who in steps]
    frame = pl.DataFrame(rows, ["case_id", "activity", "time", "resource"], orient="row")
    assert findings(contrasted(frame.with_columns(pl.from_epoch("time")))) == []


def test_periods_are_cut_where_the_scores_shift_and_nowhere_else():
    random, starts = np.random.default_rng(7), np.arange(3000)
    noise, is_slow = random.random(3000), (starts >= 1000) & (starts < 1700)
    assert not periods(starts, noise).any()
    assert not periods(0 * starts, noise + is_slow).any()
    assert np.bincount(periods(starts, noise + is_slow)) == pytest.approx([1000, 700, 1300], abs=5)


@pytest.mark.parametrize(("size", "factor"), [(20, 4), (60, 2), (200, 1.5), (60, 0.4)])
def test_the_interval_holds_the_truth_under_a_long_tail_also_among_the_clear(size, factor):
    random, strata, covered, clear = np.random.default_rng(size), np.zeros(2000, int), [], []
    item = Item("attribute", "slow", ["slow"], np.arange(size))
    items = Candidates([Family.of_cases([(np.arange(2000), [item])], 2000)])
    truth = (factor - 1) * np.exp(1.5**2 / 2)
    for _ in range(200):
        values = random.lognormal(0, 1.5, 2000) * np.where(np.arange(2000) < size, factor, 1)
        sides = Sides(items, values, rank_scores(values, strata), strata)
        pooled = Pooled(sides, sides.comparable())
        (low,), (high,) = pooled.skewed_interval()
        covered.append(low < truth < high)
        clear.append(pooled.p_value[0] < 0.003 and abs(pooled.added[0]) > pooled.margin[0])
    assert min(np.mean(covered), np.mean(np.array(covered)[clear])) >= 0.92

"""Workload and handovers against their definitions, and the map of resources."""

import random
from collections import Counter, defaultdict

import polars as pl
import pytest

import infixdb
from infixdb.errors import OptionError
from tests.logs import frame_of
from tests.naive import timing, variants


@pytest.fixture(scope="module")
def staffed(cases):
    """The log, and its cases with the resources in the place of the activities."""
    dice = random.Random(3)
    people = [[(dice.choice(["Ann", "Bob", "Cy", "?"]), *x[1:]) for x in case] for case in cases]
    frame = frame_of(cases).with_columns(resource=frame_of(people)["activity"])
    return infixdb.load(frame), people


def test_workload(staffed, cases):
    log, people = staffed
    done = defaultdict(list)
    for number, (case, staff) in enumerate(zip(cases, people, strict=True)):
        for (activity, start, end), (name, *_) in zip(case, staff, strict=True):
            done[name, activity].append((number, 60 * (end - start)))
    assert sorted(log.sql("FROM workload").fetchall()) == sorted(
        (*key, len(each), len(dict(each)), sum(seconds for _, seconds in each))
        for key, each in done.items()
        if key[0] != "?"
    )


def test_handovers_and_their_map(staffed):
    log, people = staffed
    each, waited = list(map(timing.paths, people)), Counter()
    for a, b, _, _, length in (it for case in people for it in variants.waits(case)):
        waited[a, b] += 60 * length
    expected = {
        pair: pytest.approx((count, sum(pair in case for case in each), waited[pair]))
        for pair, count in sum(each, Counter()).items()
        if len(set(pair) - {None, "?"}) == 2
    }
    stored = log.sql("FROM handovers").pl()
    for frame in (stored, log.map(of="resources").paths[stored.columns]):
        assert {row[:2]: row[2:] for row in frame.rows()} == expected


def test_the_map_joins_each_resource_and_can_count_working_time(staffed):
    log, _ = staffed
    found = log.map(of="resources", paths=0)
    assert {end for it in found.lines for end in (it.source, it.target)} == {"Ann", "Bob", "Cy"}
    assert "3 of 3 resources" in found.svg
    assert "data-terminal" not in found.svg
    assert len(log.map(of="resources", activities=2, show="waiting").paths) == 2
    log.calendar()  # All happens just after midnight.
    assert log.map(of="resources", clock="working").total_waiting_seconds == 0


def test_the_report_names_people_only_if_asked(staffed, tmp_path):
    log, _ = staffed
    assert ">Bob<" not in log.report(tmp_path / "r.html").read_text()
    assert ">Bob<" in log.report(tmp_path / "r.html", attributes=True).read_text()


def test_a_log_without_resources_or_times(log, cases):
    assert log.sql("FROM workload").fetchall() == log.sql("FROM handovers").fetchall() == []
    with pytest.raises(OptionError, match="resource"):
        log.map(of="resources")
    rows = pl.DataFrame({"case_id": "1", "activity": ["a", "b"], "resource": ["Ann", "Bob"]})
    untimed = infixdb.load(rows, order_by="row")
    assert untimed.sql("FROM handovers").fetchall() == [("Ann", "Bob", 1, 1, None)]
    assert "Ann -&gt; Bob: 1 time" in untimed.map(of="resources").svg

"""The process map: its figures against their definitions, its lines, and its surfaces."""

from collections import Counter, defaultdict
from statistics import median
from xml.etree import ElementTree

import polars as pl
import pytest

import infixdb
from infixdb.errors import LimitError, OptionError
from infixdb.timing import waiting
from tests.logs import frame_of, log_of, trace
from tests.naive import timing, variants


def by_pair(frame, *columns):
    return {(a, b): rest for a, b, *rest in frame.select("source", "target", *columns).rows()}


@pytest.mark.parametrize("activities", [1, 2, 4])
def test_paths_pass_over_what_is_left_out_and_have_the_rows_of_waits(log, cases, activities):
    found = log.map(activities=activities)
    shown = set(found.activities["activity"])
    restricted = [[x for x in case if x[0] in shown] for case in cases]
    for frame, definition in ((found.paths, timing.paths), (found.overlaps, timing.overlaps)):
        each = list(map(definition, restricted))
        assert by_pair(frame, "pair_count", "case_count") == {
            pair: [count, sum(pair in case for case in each)]
            for pair, count in sum(each, Counter()).items()
        }
    lengths = defaultdict(list)
    for a, b, _, _, length in (it for case in cases for it in variants.waits(case)):
        lengths[a, b].append(60 * length)
    waits = found.paths.filter(pl.col("wait_count") > 0)
    assert by_pair(waits, "wait_count", "total_waiting_seconds", "median_waiting_seconds") == {
        pair: pytest.approx([len(each), sum(each), median(each)])
        for pair, each in lengths.items()
        if shown.issuperset(pair)
    }


def test_only_closed_cases_go_to_the_end():
    paths = log_of([trace("a b z"), trace("a b"), trace("a")], end_activity="z").map().paths
    assert paths.filter(pl.col("target").is_null()).select("source", "case_count").rows() == [
        ("z", 1)
    ]


def test_the_waiting_view_keeps_the_costliest_waits_and_says_what_it_leaves_out():
    log = log_of([trace("a b")] * 10 + [[("x", 0, 0), ("y", 30, 30)]])
    assert set(log.map(activities=2).activities["activity"]) == {"a", "b"}
    found = log.map(activities=2, show="waiting")
    assert set(found.activities["activity"]) == {"x", "y"}
    assert "25.0% of all waiting is on paths that are not drawn" in found.svg
    assert "of all waiting" not in log.map(show="waiting", paths=1).svg


@pytest.mark.parametrize("options", [{"order_by": "row"}, {"granularity": "hour"}])
def test_waits_agree_with_the_views_under_other_orders(cases, options):
    log = log_of([[(a, 25 * s, 25 * e) for a, s, e in case] for case in cases], **options)
    stored = log.sql("FROM activity_relations WHERE relation = 'directly_follows'").pl()
    columns = "pair_count", "total_waiting_seconds"
    assert by_pair(log.map().paths.drop_nulls(["source", "target"]), *columns) == {
        pair: pytest.approx(row) for pair, row in by_pair(stored, *columns).items()
    }
    with log.store.session() as session:
        costliest = waiting.costliest_waits(session)
    summed = log.sql("SELECT source, target, sum(seconds) AS seconds FROM waits GROUP BY ALL").pl()
    assert by_pair(costliest, "seconds") == {
        pair: pytest.approx(row) for pair, row in by_pair(summed, "seconds").items()
    }


@pytest.mark.parametrize("show", ["frequency", "waiting"])
def test_the_thinnest_map_is_connected(log, show):
    found = log.map(paths=0, show=show)
    paths = [(line.source, line.target) for line in found.lines if not line.is_overlap]
    for steps in (paths, [path[::-1] for path in paths]):
        reached = {None}
        for _ in steps:
            reached |= {far for near, far in steps if near in reached}
        assert reached == {None, *"abcd"}
    assert len(paths) < len(found.redrawn(paths=1).lines)


def test_overlap_is_no_loop_and_a_loop_is_no_overlap():
    side_by_side = ["s a|b e", "s a b e", "s b a e"]
    looping = ["s x y x y e", "s x y x e", "s x|y e"]
    lines = log_of(map(trace, side_by_side + looping)).map(paths=1).lines
    drawn = {(line.source, line.target, line.is_overlap) for line in lines}
    assert {it for it in drawn if {*it[:2]} == {"a", "b"}} == {("a", "b", True)}
    assert {("x", "y", False), ("y", "x", False)} <= drawn


def test_names_stay_text():
    names = ["[start]", "it's", '<b a="1">&']
    root = ElementTree.fromstring(log_of([[(it, n, n) for n, it in enumerate(names)]]).map().svg)
    assert {it.get("data-activity") for it in root.iter()} == {None, *names}
    assert {it.get("data-target") for it in root.iter()} == {None, *names}


def test_a_log_without_times_has_frequencies_only():
    log = infixdb.load(frame_of([trace("a b")]).select("case_id", "activity"), order_by="row")
    assert log.map().paths["pair_count"].to_list() == [1, 1, 1]
    for job in (lambda: log.map(show="waiting"), lambda: log.between("a", "b")):
        with pytest.raises(OptionError, match="needs timestamps"):
            job()


def test_too_many_pairs_are_refused_and_the_report_says_so(log, monkeypatch, tmp_path):
    monkeypatch.setattr(waiting, "MAX_PAIRS", 10)
    with pytest.raises(LimitError, match="order_by"):
        log.map()
    assert "So many instances coincide" in log.report(tmp_path / "r.html").read_text()


def test_the_commands(cli, tmp_path):
    frame_of([[("a", 0, 1), ("b", 4, 5), ("c", 6, 6)]]).write_csv("x.csv")
    assert "a to b: 75.0% of all waiting, 3.0 min." in cli("analyze", "x.csv").stdout
    assert 'data-source="a"' in (tmp_path / "x.html").read_text()
    assert cli("map", "x.duckdb", "--show", "waiting").stdout == "Wrote x-map.svg\n"
    assert "3.0 min" in (tmp_path / "x-map.svg").read_text()
    assert "must be a share" in cli("map", "x.duckdb", "--paths", "20").stderr
    said = cli("between", "x.duckdb", "a", "c", "--within", "5min", "--by", "variant_id").stdout
    assert "Within 5min: 1 of 1 (100%)" in said
    assert "By variant_id" in said

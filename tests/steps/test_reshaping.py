import json
import random
from collections import defaultdict
from datetime import timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import infixdb
from infixdb.errors import OptionError
from tests.logs import EPOCH, frame_of, log_of, trace
from tests.naive.reshaping import precedes, reshaped

WORDS = ["start", "start", "complete", "complete", "suspend", "resume", "schedule", "ate_abort"]
STATES = ["running", "running", "suspended", "closed", "closed", "open", "start"]
INSTANCES = """
    SELECT instance.*, event.team FROM activity_instances AS instance
    JOIN events AS event ON event_id = coalesce(end_event_id, start_event_id)
    ORDER BY start_event_id
"""
RECIPES = [
    {"rename": {"a": "b"}},
    {"rename": {"a": "b", "b": "a"}, "drop_activity": ["c"]},
    {"events_where": "team = 1", "keep_activity": ["a", "b"]},
    {"events_where": "team = 1", "rename": {"a": "x", "c": "x"}, "start_at": "x"},
    {"start_at": "a", "end_at": "b"},
    {"start_at": "a", "end_at": "a", "drop_activity": ["b"]},
    {"rename": {"b": "c"}, "end_at": "c"},
]


def events_of(rows, **options):
    """From (case, activity, lifecycle, minute, team)."""
    frame = pl.DataFrame(rows, ["case_id", "activity", "lifecycle", "time", "team"], orient="row")
    times = [EPOCH + timedelta(minutes=minute) for minute in frame["time"]]
    return infixdb.load(frame.with_columns(time=pl.Series(times)), **options)


def one_case(text):
    """From "a start, a complete", a minute apart."""
    steps = enumerate(text.split(", "))
    return events_of([("x", *step.split(), minute, minute) for minute, step in steps])


def random_log(layout, seed):
    draw = random.Random(seed)
    options = draw.choice([{}, {"order_by": "row"}, {"back_to_back": "concurrent"}])
    rows = [
        (
            f"c{case}",
            draw.choice("aabc"),
            draw.choice(STATES if layout == "states" else WORDS),
            draw.randrange(9),
            draw.randrange(2),
        )
        for case in range(60)
        for _ in range(draw.randrange(1, 24))
    ]
    if layout != "intervals":
        return events_of(rows, **options)
    cases = defaultdict(list)
    for case, activity, _, minute, _ in rows:
        cases[case].append((activity, minute, minute + draw.choice([0, 0, 1, 3])))
    teams = pl.Series([row[-1] for row in rows])
    return infixdb.load(frame_of(cases.values()).with_columns(team=teams), **options)


def cases_of(log):
    cases = {case: [] for (case,) in log.sql("SELECT case_id FROM cases").fetchall()}
    for instance in log.sql(INSTANCES).pl().to_dicts():
        cases[instance["case_id"]].append(instance)
    return cases


def essence(case, ignored):
    """The instances, and which precedes which."""
    ignored = {"instance_id", "position", "start_rank", "end_rank", *ignored}
    rows = [{key: value for key, value in x.items() if key not in ignored} for x in case]
    return rows, [precedes(x, y) for x in case for y in case]


def variants(log):
    query = "SELECT case_id, variant FROM cases LEFT JOIN variants USING (variant_id)"
    return dict(log.sql(query).fetchall())


def column(log, query):
    return [value for (value,) in log.sql(query).fetchall()]


@pytest.mark.parametrize(
    ("layout", "recipes"),
    [("words", RECIPES), ("states", RECIPES[2:4]), ("intervals", RECIPES[3:5])],
)
def test_a_sub_log_has_the_chosen_instances_in_their_order(layout, recipes):
    log = random_log(layout, seed=layout)
    for recipe in recipes:
        assert_as_defined(log, recipe, layout)


@pytest.mark.slow
@given(st.sampled_from(["words", "states", "intervals"]), st.integers(), st.sampled_from(RECIPES))
def test_so_has_that_of_any_log(layout, seed, recipe):
    assert_as_defined(random_log(layout, seed), recipe, layout)


def assert_as_defined(log, recipe, layout):
    options = {"keep_activity": [], "drop_activity": [], "rename": {}} | recipe
    options = {"start_at": None, "end_at": None} | options
    teams = [1] if options.pop("events_where", None) else [0, 1]
    # The state in which one instance starts also resumes an older one.
    ignored = ["active_seconds"] if layout == "states" else []
    expected = {
        name: essence(kept, ignored)
        for name, case in cases_of(log).items()
        if (kept := reshaped(case, lambda x: x["team"] in teams, **options)) is not None
    }
    part = log.filter("part", replace=True, **recipe)
    assert {name: essence(case, ignored) for name, case in cases_of(part).items()} == expected


def test_merged_activities_pair_as_before_after_derive_and_in_xes(tmp_path):
    log = one_case("a start, b start, b complete, c complete, a suspend, a resume, a complete")
    merged = log.filter("merged", rename={"a": "x", "b": "x"})
    again = merged.filter("again", rename=[("c", "x")])
    merged.derive(back_to_back="concurrent")
    (path,) = merged.export(tmp_path / "merged.xes")
    seconds = "SELECT active_seconds FROM activity_instances ORDER BY start_time"
    for it in (merged, again, infixdb.load(path)):
        assert column(it, seconds) == [300, 60, 0]
    assert column(merged, "SELECT team FROM events") == list(range(7))


def test_states_keep_their_meaning_without_their_neighbours():
    log = one_case("a suspended, a closed, a running, a closed, b suspended, b running")
    part = log.filter("part", events_where="team IN (0, 3, 5)")
    assert column(part, "SELECT lifecycle FROM events") == [
        "suspended",
        "start",
        "closed",
        "resume",
    ]
    assert variants(part) == {"x": "a"}


def test_a_resumption_is_no_start_in_xes(tmp_path):
    steps = [("running", 0), ("suspended", 1), ("running", 2), ("closed", 2)]
    log = events_of([("x", "a", word, minute, 0) for word, minute in steps])
    assert variants(infixdb.load(log.export(tmp_path / "log.xes"))) == {"x": "a"}


@pytest.mark.parametrize(
    ("recipe", "minutes"),
    [
        ({"drop_activity": "b"}, [0, 1, 2, 3, 4, 8, 9, 10]),
        ({"events_where": "team = 4"}, [1, 2, 3, 4]),
        ({"events_where": "team IN (0, 1, 2, 6)"}, [0, 6]),
        ({"events_where": "team = 8"}, [8, 9]),
        ({"start_at": "b"}, [6, 7, 8, 9, 10]),
        ({"end_at": "b"}, [0, 1, 2, 3, 4, 5, 6]),
    ],
)
def test_events_go_with_their_instance_or_else_by_themselves(recipe, minutes):
    log = one_case(
        "a schedule, a start, a suspend, a resume, a complete, b schedule, b complete, "
        "b withdraw, c start, c suspend, d schedule"
    )
    assert column(log.filter("part", **recipe), "SELECT team FROM events") == minutes


def test_a_cut_keeps_what_overlaps_its_ends():
    log = log_of(map(trace, ["x a|y b a b|z x", "b a", "a x", "a|b"]))
    cut = log.filter("cut", start_at="a", end_at="b")
    assert variants(cut) == {"c1": "(a || y) -> b -> a -> (b || z)", "c4": "a || b"}


def test_a_log_without_times_is_cut_by_its_rows():
    words = ["schedule", "complete", "start", "suspend", "complete", "complete"]
    frame = pl.DataFrame({"case_id": "x", "activity": list("aabbbc"), "lifecycle": words})
    cut = infixdb.load(frame, order_by="row").filter("cut", start_at="b", end_at="b")
    assert column(cut, "SELECT event_id FROM events") == [3, 4, 5]


def test_the_command_says_what_it_did_and_an_export_does_not(cli):
    frame = frame_of(map(trace, ["hush b c", "hush", "b c", "hush c"]))
    frame.with_columns(region=pl.col("case_id") + "!").write_csv("log.csv")
    cli("load", "db.duckdb", "log.csv")
    words = ["--required", "hush", "--drop-activity", "hush", "--rename", "b", "c"]
    said = cli("filter", "db.duckdb", "part", *words, "--events-where", "activity <> 'hush'").output
    assert "Dropped hush. Kept events where activity <> 'hush'. Renamed b to c." in said
    assert "1 case with no activity instance" in said
    assert "Left out 2 cases" in cli("filter", "db.duckdb", "cut", "--end-at", "b").output
    with infixdb.open("db.duckdb", "part") as part:
        assert variants(part) == {"c1": "c -> c", "c2": None, "c4": "c"}
        assert column(part, "SELECT region FROM cases") == ["c1!", "c2!", "c4!"]
        (settings,) = column(part, "SELECT settings FROM runs WHERE step = 'load'")
        assert json.loads(settings)["rename"] == [["b", "c"]]
        for path in [*part.export("copy.duckdb"), *part.export("part.xes"), part.report("r.html")]:
            assert b"hush" not in path.read_bytes()


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ({"keep_activity": "pai"}, "Did you mean 'pay'"),
        ({"drop_activity": "Pay"}, "Did you mean 'pay'"),
        ({"rename": {"pai": "x"}}, "Did you mean 'pay'"),
        ({"rename": {"pay": "settle"}, "end_at": "setle"}, "Did you mean 'settle'"),
        ({"keep_activity": "pay", "drop_activity": "pay"}, "both kept and dropped"),
        ({"rename": [("pay", "x"), ("pay", "y")]}, "both 'x' and 'y'"),
        ({"rename": {"pay": " "}}, "needs a new name"),
        ({"rename": {"pay": None}}, "pairs"),
        ({"rename": {"pay": "x"}, "drop_activity": "x"}, "old name"),
        ({"rename": {"pay": "x"}, "start_at": "pay"}, "Give 'pay' as 'x'"),
        ({"keep_activity": "order", "end_at": "pay"}, "left out before"),
        ({"start_at": "pay", "end_at": "order"}, "No case has a stretch from 'pay' to 'order'"),
        ({"drop_activity": ["order", "pay"]}, "No activity instance"),
        ({"events_where": "colour = 1"}, "columns of events"),
        ({"events_where": "true; DROP TABLE events"}, "columns of events"),
    ],
)
def test_a_mistake_is_refused(recipe, message, orders):
    with pytest.raises(OptionError, match=message):
        orders.filter("part", **recipe)


@pytest.fixture(scope="module")
def orders():
    return log_of([trace("order pay")])

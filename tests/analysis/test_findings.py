"""Planted effects in generated logs: two outcomes of very different length."""

from random import Random

import polars as pl
import pytest

import infixdb
from infixdb.analysis import contrast as engine
from infixdb.errors import LimitError, OptionError
from infixdb.mining import budget
from infixdb.report.report import report_html
from tests.logs import frame_of, log_of, side_by_side, trace
from tests.mining.strategies import small_logs

DAY = 24 * 60


def applications(seed, count=600, detour=0.0, delay=0, review=20, decline=0.5):
    """A detour adds `delay` days to an approved case. A declined one takes about a day."""
    random, cases = Random(seed), []
    for _ in range(count):
        steps = [("Submit", 0), (random.choice(["Scan", "Type"]), 0.3), ("Screen", 0.3)]
        if random.random() < decline:
            steps += [("Decline", 0.4)]
        else:
            has_detour = random.random() < detour
            steps += [("Detour", 0.01)] * has_detour + [("Review", review + delay * has_detour)]
            steps += [(random.choice(["Call", "Mail"]), 1), ("Sign", 1), ("Approve", 1)]
        clock, case = 0, []
        for activity, days in steps:
            clock += days * DAY * random.uniform(0.7, 1.3)
            case.append((activity, clock, clock))
        cases.append(case)
    return cases


def contrasted(frame, **options):
    log = infixdb.load(frame, open_cases="none")
    log.mine()
    log.contrast(**options)
    return log


def findings(log):
    return log.sql("FROM findings ORDER BY finding").pl().to_dicts()


def outcomes(log):
    return dict(log.sql("SELECT outcome, count(*) FROM cases GROUP BY 1").fetchall())


@pytest.mark.parametrize("delay", [6, -6])
def test_a_delay_or_saving_within_the_slow_outcome_is_the_only_finding(delay):
    log = contrasted(frame_of(applications(1, detour=0.3, delay=delay)))
    assert outcomes(log).keys() == {"Approve", "Decline"}
    (found,) = findings(log)
    assert (found["kind"], found["outcomes"]) == ("activity", "Approve")
    assert found["item"] == "Detour"
    assert found["added_low"] < delay * 86400 < found["added_high"]
    assert (found["value_with"] - found["value_without"]) * delay > 0
    same = f"FROM pattern_contrast WHERE group_id = 1 AND cases_with = {found['cases_with']}"
    row = log.sql(same).pl().row(0, named=True)
    assert row["effect"] * delay > 0
    assert all(row[name] == found[name] for name in ("value_with", "value_without", "added_total"))
    assert ("Slower: adds" if delay > 0 else "Faster: saves") in report_html(log.store)


def test_outcomes_alone_are_no_finding_unless_they_are_switched_off():
    log = contrasted(frame_of(applications(2, detour=0.3)))
    assert findings(log) == []
    shares = log.sql("SELECT outcome, median_seconds > 20 * 86400 FROM outcomes").fetchall()
    assert dict(shares) == {"Approve": True, "Decline": False}
    log.contrast(outcome="none")
    assert len(findings(log)) == 1
    log.contrast(where="outcome = 'Approve'", label="approved applications")
    assert not any("Approve" in it["item"] or "Decline" in it["item"] for it in findings(log))
    assert "What sets apart approved applications" in report_html(log.store)


def test_an_attribute_and_a_resource_beat_their_echoes_and_stay_out_of_the_report():
    random, rows = Random(3), []
    for number in range(500):
        region, team = random.choice(["north", "east", "west"]), f"team {random.randint(5, 8)}"
        by_post = random.random() < (0.8 if region == "north" else 0.1)
        days = 5 + 9 * (region == "north") + 4 * (team == "team 7") + random.random()
        steps = {"Submit": 0, "Post" if by_post else "Web": 0.1, "Sort": 0.2, "File": 0.3}
        steps |= {"Check": days, "Close": days + 1}
        rows += [
            (number, name, 1.7e9 + at * 86400, region, team if name == "Check" else "desk")
            for name, at in steps.items()
        ]
    frame = pl.DataFrame(rows, ["case_id", "activity", "time", "region", "team"], orient="row")
    log = contrasted(frame.with_columns(pl.from_epoch(pl.col("time").cast(int))))
    first, second = findings(log)
    assert (first["item"], first["place"]) == ("region = north", "the wait from File to Check")
    assert first["place_seconds"] == pytest.approx(first["added"], rel=1e-4)
    assert second["item"] == "Check by team 7 (team)"
    html = report_html(log.store)
    assert "north" not in html
    assert "team 7" not in html
    assert "region = north" in report_html(log.store, attributes=True)
    log.contrast(ignore="region")
    assert "Post" in findings(log)[0]["item"]
    log.contrast(among="region = 'north'")
    assert [it["kind"] for it in findings(log)] == ["resource"]
    assert "north" not in report_html(log.store)
    log.contrast(outcome="region")
    assert outcomes(log).keys() == {"north", "east", "west"}
    assert "north" not in report_html(log.store)


def test_a_step_is_not_slow_for_the_stage_that_it_belongs_to():
    random, cases = Random(4), []
    for _ in range(600):
        has_offer = random.random() < 0.4
        is_answered = has_offer and random.random() < 0.85
        steps = ["Submit", *["Offer"] * has_offer, *["Answer"] * is_answered, "a", "b", "c", "End"]
        days = random.uniform(1, 3) + 16 * has_offer - 3 * is_answered
        cases.append([(it, at, at) for at, it in enumerate(steps[:-1])])
        cases[-1].append(("End", days * DAY, days * DAY))
    found = findings(contrasted(frame_of(cases)))
    assert "Offer" in found[0]["item"]
    assert not any("Answer" in it["item"] for it in found if it["added"] > 0)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["a yes", "a no"], {"yes", "no"}),
        (["a yes tell file", "a no tell file"], {"yes", "no"}),
        (["a redo close", "a close"], {"close"}),
        (["a x b c d", "a y b c d"], {"d"}),
        (["a home", "a home", "a home back", "a dies"], {"home", "home, then back", "dies"}),
        (["a b yes|z", "a yes|z", "a no|z", "a no"], {"yes", "no"}),
    ],
)
def test_outcomes_are_the_last_activities_that_exclude_each_other(texts, expected):
    log = log_of([trace(text) for text in texts * 10])
    log.mine()
    log.contrast(where="case_id < 'c2'")
    assert outcomes(log).keys() == expected


def test_the_column_follows_appends_and_reloads_and_gives_way(tmp_path):
    frame, path = frame_of(applications(5, 60)), tmp_path / "log.duckdb"
    first, rest = frame.filter(pl.col("case_id") < "c4"), frame.filter(pl.col("case_id") >= "c4")
    with infixdb.analyze(first, path, open_cases="none") as log:
        log.append(rest)
        expected = outcomes(log)
        assert expected.keys() == {"Approve", "Decline"}
        approved = log.filter("approved", where="outcome = 'Approve'")
        approved.mine()
        approved.contrast()
        assert None not in outcomes(approved)
        log.sql("DROP TABLE findings; CREATE TABLE findings AS SELECT 7 AS mine")
    with infixdb.load(frame, path, replace=True, open_cases="none") as log:
        assert outcomes(log) == expected
        assert log.sql("FROM findings").fetchall() == [(7,)]
        with log.store.session() as session:
            assert len(engine.stored(session).summary) == 2
    with infixdb.load(frame.with_columns(Outcome=pl.lit("own")), path, replace=True) as log:
        assert outcomes(log) == {"own": 60}


@pytest.fixture(scope="module")
def before():
    return infixdb.load(frame_of(applications(6, detour=0.2)), open_cases="none")


def test_two_samples_of_one_process_do_not_differ(before):
    found = log_of(applications(7, 400, detour=0.2)).compare(against=before)
    assert set(found["kind"]) == {"activity", "pattern", "wait"}
    assert found["finding"].count() == 0


@pytest.mark.parametrize(
    ("change", "item"), [({"detour": 0.6}, "Detour"), ({"review": 26}, "Screen -> Review")]
)
def test_a_planted_change_is_the_first_finding(before, change, item):
    found = log_of(applications(8, **{"detour": 0.2} | change)).compare(against=before)
    assert item in found["item"][0]
    assert (found["finding"][0], found["effect"][0] > 0) == (1, True)
    assert found["finding"].count() <= 2


def test_compare_agrees_with_scipy_and_sql(before):
    from scipy import stats

    after = log_of(applications(9, 300, detour=0.1, decline=0.7, review=22))
    found = after.compare(against=before)
    waits = "SELECT seconds FROM waits WHERE source = 'Screen' AND target = 'Review'"
    own, other = (log.sql(waits).pl()["seconds"] for log in (after, before))
    row = found.row(
        by_predicate=(pl.col("kind") == "wait") & (pl.col("item") == "Screen -> Review"), named=True
    )
    assert row["p_value"] == pytest.approx(stats.mannwhitneyu(own, other).pvalue)
    assert (row["value"], row["cases_against"]) == (pytest.approx(own.mean()), len(other))
    for row in found.filter(kind="pattern").to_dicts():
        share = f"avg(contains_infix(variant, '{row['item']}')::INT)"
        query = f"SELECT {share} FROM cases JOIN variants USING (variant_id)"
        shares = [log.sql(query).fetchall()[0][0] for log in (after, before)]
        assert [row["value"], row["value_against"]] == pytest.approx(shares)


def test_a_rule_that_is_kept_less_often_is_listed():
    kept, broken = trace("a check pay"), trace("a pay check")
    log = log_of([kept] * 30 + [broken] * 20, open_cases="none")
    found = log.compare(against=log_of([kept] * 50))
    rule = found.filter(item="pay is preceded by check")
    assert rule.select("kind", "value", "value_against", "group_id").rows() == [("rule", 0.6, 1, 1)]


def test_the_command_compares_logs_without_times(cli):
    for name, text in {"main": "a b c", "old": "a c b"}.items():
        frame = frame_of([trace(text)] * 20 + [trace("a c")] * 5).select("case_id", "activity")
        infixdb.load(frame, "log.duckdb", name, order_by="row").close()
    printed = cli("compare", "log.duckdb", "--against", "old").stdout
    assert "How main differs from old" in printed
    assert "  1. " in printed
    assert "  2. " not in printed
    with infixdb.open("log.duckdb") as log, pytest.raises(OptionError, match="another log"):
        log.compare(against="main")


def test_a_varied_log_gets_a_lower_threshold_or_gaps():
    random = Random(10)
    routes = [trace(f"a{n % 40} b{n % 40} x{n}") for n in range(200)]
    log = log_of(routes)
    assert len(log.mine(readable=True)) == 40
    assert log.store.require("mine")["share"] == 0.02
    noisy = [f"a x{random.randrange(99)} b x{random.randrange(99)} c" for _ in range(200)]
    assert "a ... b ... c" in log_of(map(trace, noisy)).mine(readable=True)["pattern"]


def test_a_hospital_gets_patterns_of_care_and_a_refusal_a_remedy_that_works():
    random, tests = Random(11), [f"test{n}" for n in range(24)]

    def day(*care):
        return "|".join([*care, *(it for it in tests if random.random() < 0.85)])

    stays = [
        [day("Admit"), day(), day(random.choice(["Surgery", "Drugs"])), day(), "Discharge"]
        for _ in range(80)
    ]
    log = log_of([trace(" ".join(days)) for days in stays])
    with pytest.raises(LimitError, match="skip_activity, or give no threshold but `readable`"):
        log.mine(max_patterns=500)
    patterns = log.mine(readable=True)
    assert len(set(patterns["activities"].explode()) & set(tests)) == 1
    care = {"Admit", "Surgery", "Discharge"}
    assert any(care <= set(it) for it in patterns["activities"])
    assert "Admit ... Surgery ... Discharge" in log.mine(skip_activity=tests, max_gaps=2)["pattern"]


@pytest.mark.parametrize("max_gaps", [0, 1])
def test_skipping_an_activity_gives_the_closed_patterns_of_those_without_it(max_gaps):
    log = log_of(side_by_side(small_logs(6)))
    names = [name for (name,) in log.sql("SELECT DISTINCT activity FROM events").fetchall()]
    skipped = [name for name in names if name.startswith("a")]
    options = {"min_count": 2, "max_gaps": max_gaps}
    every = log.mine(keep="all", **options)
    expected = every.filter(~pl.col("activities").list.eval(pl.element().is_in(skipped)).list.any())
    found = log.mine(keep="all", skip_activity=skipped, **options)
    assert found.select("pattern", "support").equals(expected.select("pattern", "support"))
    closed = log.mine(skip_activity=skipped, **options)
    assert closed["pattern"].to_list() == found.filter("is_closed")["pattern"].to_list() != []


def test_compare_counts_the_patterns_of_every_batch_of_matches(monkeypatch):
    monkeypatch.setattr(budget, "BATCH", 1)
    own, other = log_of([trace("a b"), trace("c d")]), log_of([trace("a b")])
    shares = own.compare(other).filter(kind="pattern").select("item", "value", "value_against")
    assert sorted(shares.rows()) == [("a -> b", 0.5, 1), ("c -> d", 0.5, 0)]


def test_compare_needs_no_patterns():
    found = log_of([trace("a"), trace("b")]).compare(log_of([trace("a")]))
    assert found.filter(kind="activity", item="b")["value"].to_list() == [0.5]

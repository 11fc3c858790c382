"""The choice of cases, and whether links and shown code agree with their pages."""

import re
import shlex
import shutil
from datetime import date
from html import unescape
from urllib.parse import parse_qs, urlsplit

import polars as pl
import pytest
from click.testing import CliRunner
from polars.testing import assert_frame_equal

import infixdb
from infixdb.cli import main
from infixdb.explorer.lease import Lease
from infixdb.explorer.server import serving
from tests.logs import frame_of, log_of, trace
from tests.visual.fetching import code, fetch, rows
from tests.visual.samples import HOSTILE

CHOICE = {
    "only_from": "2024-01-20",
    "only_is.channel": ["web", "it's $none"],
    "only_until.amount": "20000",
    "only_outcome": ["Pay out", "Reject"],
    "only_containing": "Submit ... Assess risk",
}
_COUNT = re.compile(r'<a href="(/(?:cases|variants/)[^"]*)">([\d,]+)(?: (?:open )?cases?)?</a>')


def run(commands, original, copy):
    for line in commands.splitlines():
        words = [str(copy) if it == str(original) else it for it in shlex.split(line)[1:]]
        result = CliRunner().invoke(main, words)
        assert result.exit_code == 0, result.output


def links_of(page):
    for address, count in _COUNT.findall(page):
        parts = urlsplit(unescape(address))
        yield parts.path, parse_qs(parts.query), int(count.replace(",", ""))


def test_the_pages_of_a_choice_are_those_of_the_log_that_its_commands_store(
    running_url, running_file, tmp_path
):
    copy = shutil.copy(running_file, tmp_path / "copy.duckdb")
    choice = CHOICE | {"only_rest": 1}
    run(code(fetch(running_url, "/variants", choosing=1, **choice)[1], "shell"), running_file, copy)
    with infixdb.open(copy, read_only=True) as log, serving(Lease(log.store), 0) as url:
        for name, state, paths in [
            ("chosen", CHOICE, ["/cases"]),
            (
                "rest",
                choice,
                ["/variants", "/map", "/time", "/resources", "/findings", "/skeleton"],
            ),
        ]:
            for path in paths:
                found, stored = rows(running_url, path, **state), rows(url, path, log=name)
                assert len(found), path
                assert_frame_equal(found, stored.select(found.columns))


@pytest.mark.parametrize(
    ("path", "state"),
    [
        ("/findings", {"measure": "amount", "min_count": 50}),
        ("/compare", {"only_is.channel": "web"}),
        ("/cases", {"of": "fitting", "add": "Submit -> Reject"}),
    ],
)
def test_the_commands_and_the_sql_give_the_rows(running_url, running_file, tmp_path, path, state):
    copy, page = (
        shutil.copy(running_file, tmp_path / "copy.duckdb"),
        fetch(running_url, path, **state)[1],
    )
    run(code(page, "shell"), running_file, copy)
    name = "chosen" if path == "/compare" else "main"
    with infixdb.open(copy, name, read_only=True) as log:
        stored, found = log.sql(code(page, "sql")).pl(), rows(running_url, path, **state)
    key = "item" if "item" in found else "case_id"
    assert sorted(stored[key]) == sorted(found[key]) != []


@pytest.mark.parametrize(
    ("state", "paths"),
    [
        ({}, "/ /map /time /resources /running /patterns /variants /skeleton"),
        ({"only_is.channel": "web"}, "/running /compare /skeleton /model"),
        ({"only_is.channel": "web", "only_rest": 1}, "/compare"),
        ({"closed_only": 1}, "/patterns /patterns/1 /skeleton"),
        ({"weight": "variants", "count": "root"}, "/patterns /patterns/1"),
        ({"activities": 5, "show": "waiting"}, "/map"),
    ],
)
def test_each_count_is_the_length_of_its_list(running_url, state, paths):
    for path in paths.split():
        status, page = fetch(running_url, path, **state)
        # The first link of each kind.
        kinds = {
            (target[:6], *sorted(keys), *keys.get("of", ()), *keys.get("figure", ())): link
            for link in reversed([*links_of(page)])
            for target, keys, _ in [link]
        }
        assert (status, bool(kinds)) == (200, True), path
        for target, keys, count in kinds.values():
            assert len(rows(running_url, target, **keys)) == count, (path, keys)


def test_a_large_log_s_events_stay_in_the_file(running, running_url, monkeypatch):
    copied = rows(running_url, "/resources", **CHOICE)
    monkeypatch.setattr("infixdb.steps.trial.MOST_COPIED_VALUES", 0)
    views = "FROM duckdb_views() WHERE view_name = 'infixdb_chosen_events'"
    with serving(Lease(running.store), 0) as url:
        assert_frame_equal(rows(url, "/resources", **CHOICE), copied)
        assert running.sql(views).fetchall()


def test_the_causes_of_chosen_cases_are_those_found_among_all(running_url):
    whole, web, rest = (
        rows(running_url, "/time", panel="waits", **state).drop("source", "target").sum().row(0)
        for state in ({}, {"only_is.channel": "web"}, {"only_is.channel": "web", "only_rest": 1})
    )
    assert whole == pytest.approx([one + other for one, other in zip(web, rest, strict=True)])
    listed = rows(running_url, "/cases", of="cause", cause="other")["waiting_seconds"]
    assert listed.sum() == pytest.approx(whole[-1])
    assert listed.is_sorted(descending=True)


def test_open_cases_are_listed_without_the_extra(running, monkeypatch):
    monkeypatch.setattr("infixdb.extras.find_spec", lambda _: None)
    with serving(Lease(running.store), 0) as url:
        assert "Predicting needs LightGBM" in fetch(url, "/running")[1]
        assert rows(url, "/running").drop_nulls("rule")["why"].str.contains("is due").all()


@pytest.mark.parametrize(
    ("state", "marked"),
    [
        ({"of": "path", "source": "a", "target": "b", "activities": 3}, "a b a b"),
        ({"of": "wait", "source": "a", "target": "b"}, "a b"),
        ({"of": "path", "source": "c"}, "c"),
        ({"of": "overlap", "source": "b", "target": "c"}, "b c"),
        ({"of": "followed", "source": "x", "target": "a", "broken": 1}, "a a x"),
    ],
)
def test_a_case_marks_what_it_is_listed_for(marked_url, state, marked):
    assert "c1" in rows(marked_url, "/cases", **state)["case_id"]
    picture = fetch(marked_url, "/case", id="c1", format="svg", **state)[1]
    assert sorted(re.findall(r'class="match"><title>(\w)', picture)) == sorted(marked.split())


@pytest.fixture(scope="module")
def marked_url():
    with serving(Lease(log_of([trace("a b a x b|c c"), trace("a b c")]).store), 0) as url:
        yield url


def test_menus_offer_only_what_findings_accepts(running_url):
    page = fetch(running_url, "/findings")[1]
    measures, outcomes = (
        set(
            re.findall(
                'value="(.+?)"',
                re.search(f'name="{it}">.*?</option>(.*?)</select>', page, re.DOTALL)[1],
            )
        )
        for it in ("measure", "outcome")
    )
    assert measures == {"instance_count", "amount"}
    assert {"channel", "region"} < outcomes
    assert not {"amount", "start_time", "is_open"} & outcomes
    assert re.search(r'class="tree" href="/patterns/\d', page)


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"only_from": "soon"}, "needs a date"),
        ({"only_from.amount": "1 OR true"}, "needs a number"),
        ({"only_is.chanel": "web"}, "Did you mean"),
        ({"only_state": "open", "only_outcome": "Reject"}, "No case meets"),
        ({"only_from": "2000-01-01", "only_rest": 1}, "no rest"),
    ],
)
def test_a_choice_that_fails_can_be_cleared(running_url, state, message):
    status, page = fetch(running_url, "/map", **state)
    assert (status, message in page, 'id="clear" href="/map"' in page) == (400, True, True)


@pytest.mark.parametrize("path", ["/findings", "/compare"])
def test_a_page_that_needs_closed_cases_blames_the_choice(running_url, path):
    assert "leaves only open ones" in fetch(running_url, path, only_state="open")[1]


def test_findings_on_chosen_cases_leave_out_the_waits_that_were_named_as_planned(claims_url):
    page = fetch(claims_url, "/findings", only_containing="Mail")[1]
    assert "Planned waits are left out: for Decide." in page
    assert "--planned Decide" in code(page, "shell")


def test_a_day_is_that_of_the_log_s_zone_unless_it_has_none():
    events = pl.DataFrame(
        {"case_id": "1", "activity": "a", "timestamp": "2024-03-02T02:00Z", "due": date(2024, 3, 5)}
    )
    log = infixdb.load(events, time_zone="America/Chicago")
    with serving(Lease(log.store), 0) as url:
        assert len(rows(url, "/cases", only_until="2024-03-01", **{"only_from.due": "2024-03-05"}))


def test_odd_names_stay_values_in_a_choice():
    column = 'it\'s "$value" {{x}}'
    events = frame_of([trace("a b")] * len(HOSTILE))
    names = dict(zip(events["case_id"].unique(), HOSTILE, strict=True))
    log = infixdb.load(events.with_columns(events["case_id"].replace(names).alias(column)))
    with serving(Lease(log.store), 0) as url:
        state = {f"only_is.{column}": HOSTILE[1:]}
        assert len(rows(url, "/cases", **state)) == len(HOSTILE) - 1
        where = shlex.split(code(fetch(url, "/variants", choosing=1, **state)[1], "shell"))[-1]
    assert log.filter("chosen", where=where).totals()["cases"] == len(HOSTILE) - 1

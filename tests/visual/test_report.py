import re
from dataclasses import replace
from html import unescape

import polars as pl
import polars.selectors as cs
import pytest

import infixdb
from infixdb.analysis.contrast import leading
from infixdb.report import report
from infixdb.report.report import report_html
from tests.logs import frame_of, log_of, trace


@pytest.fixture(scope="module")
def loans_report(loans):
    return report_html(loans.store)


def section(html, name):
    markup = re.search(f'<section id="{name}">(.*?)</section>', html, re.DOTALL)[1]
    return " ".join(re.sub("<.*?>", " ", markup).split())


def test_the_report_leads_with_the_slow_fragment(loans_report):
    assert re.findall('<section id="(.*?)"', loans_report)[0] == "findings"
    assert "Request documents Check fraud Slower" in section(loans_report, "findings")


def first_screen(html):
    markup = html.partition("<main>")[2].partition("<section")[0]
    return " ".join(re.sub("<.*?>", " ", markup).split())


def test_its_first_screen_sums_it_up(loans_report):
    first = first_screen(loans_report)
    assert all(it in first for it in ("Cases with these steps", "causes finds why", "but not in"))
    assert "Request documents" in section(loans_report, "waits")


def test_its_first_screen_has_the_trend_the_wait_with_its_cause_and_the_finding(claims):
    html = report_html(claims.store)
    first = first_screen(html)
    assert re.search("The trend No lasting change.*highest: [\\d.]+ days", first)
    assert re.search("of all waiting is between “Ask” and “Answer”. That is [\\d,]+ days", first)
    assert "calendar's hours" in unescape(first)
    assert re.search("from Ask up to Pay.* take [\\d.]+ hours longer.* working time", first)
    assert "marks cases that are already late" in section(html, "findings")


def test_a_change_is_told_with_the_one_that_undid_it():
    paths = ["a b z"] * 300 + ["a c z"] * 300 + ["a b z", "a b z", "a c z"] * 100
    events = frame_of([trace(it) for it in paths])
    day = pl.duration(days=pl.col("case_id").str.slice(1).cast(int))
    log = infixdb.load(events.with_columns(cs.datetime() + day))
    log.trend()
    assert re.search(
        r"(rose|fell) .*largest of 2 changes. From .*(rose|fell) ",
        first_screen(report_html(log.store)),
    )


def test_it_shows_no_backticks_and_nothing_of_zero(loans, loans_report):
    assert "<code>infixdb causes</code>" in loans_report
    assert not re.search(r"`|\b0 rarer", loans_report.partition("<script")[0])
    with loans.store.session() as session:
        assert replace(leading(session), is_rate=True).spell(-1e-17) == "0.0%"


def test_without_a_check_it_lists_the_exceptions_to_near_rules(loans_report, loans):
    broken = section(loans_report, "broken")
    assert "2 0.4% Pay out occurs at most once" in broken
    assert "Call customer occurs at most" not in broken
    assert loans.store.settings("check") is None
    assert not loans.sql("FROM duckdb_databases() WHERE database_name LIKE '%scratch%'").fetchall()


def test_it_needs_no_network(loans_report):
    assert not re.search(r"https?:|\bsrc=|@import|url\(", loans_report)


def test_it_holds_no_case_ids_or_attributes(tmp_path):
    frame = frame_of([trace("a b")] * 3).with_columns(
        case_id="secret " + pl.col("case_id"), salary=pl.col("case_id").replace({"c1": "secret"})
    )
    frame.write_csv(tmp_path / "log.csv")
    log = infixdb.load(tmp_path / "log.csv")
    log.mine()
    log.skeleton()
    assert "secret" not in report_html(log.store)
    log.contrast(where="salary = 'secret'")
    assert "secret" not in report_html(log.store)


def test_a_finding_on_a_condition_gives_both_rates():
    log = log_of([trace("a b z")] * 30 + [trace("a z")] * 30)
    log.mine()
    log.contrast(where="instance_count = 3", label="the long cases")
    said = "the long cases? Cases with “b” are among them at a rate of 100.0%, against 0.0% for"
    assert said in first_screen(report_html(log.store))


def test_a_log_with_nothing_but_variants(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log = infixdb.load(
        pl.DataFrame({"case_id": ["1", "1"], "activity": ["a", "b"]}), order_by="row"
    )
    html = log.report().read_text(encoding="utf-8")
    assert "A log without times" in html
    assert "None are stored" in section(html, "patterns")
    assert "None is stored" in section(html, "skeleton")
    assert "No check is stored" in section(html, "broken")
    log.mine()
    assert "1 closed pattern" in section(report_html(log.store), "patterns")


def test_a_stored_check_is_shown():
    log = log_of([trace("a b")] * 9 + [trace("b a")])
    log.skeleton(noise=0.2)
    log.check()
    assert re.search("against the log main.* 1 10.0% ", section(report_html(log.store), "broken"))


def test_it_stops_at_its_budget_and_says_so(hostile, monkeypatch):
    monkeypatch.setattr(report, "MAX_TABLE_CHARACTERS", 2_600)
    assert "1 rarer variant, 1 rarer pattern" in section(report_html(hostile.store), "notes")


def test_a_log_shows_itself_in_a_notebook(hostile):
    html = hostile._repr_html_()
    assert "24 cases" in html
    assert "&lt;img src=x" in html
    assert "<img" not in html

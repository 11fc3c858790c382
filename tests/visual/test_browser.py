"""Using the pages in a browser. A console error, a dialog or an outside request fails a test."""

import logging
import re
import time
from threading import Event

import polars as pl
import pytest

import infixdb
from infixdb.explorer import finding_views, pattern_views
from infixdb.explorer.lease import Lease, letting_go
from infixdb.explorer.server import serving
from infixdb.skeleton import graph
from infixdb.steps.trial import trial_log
from tests.logs import log_of, trace
from tests.visual.samples import APPROVED, HOSTILE

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
expect = playwright.expect
expect.set_options(timeout=30_000)

# Browsers differ in the events of forms, in downloads and in cookies.
in_firefox_too = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)

PATTERN_ROWS = "#pattern-table tbody tr"
PAGES = [
    *("", "map", "findings", "compare", "patterns", "patterns/1", "variants", "variants/1"),
    *("time", "resources", "running", "cases", "case?id=L001", "skeleton", "model", "nowhere"),
]
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll("h1, p, td, small, svg text")].map(
    (it) => parseFloat(getComputedStyle(it).fontSize) * (it.getScreenCTM?.()?.a ?? 1)
))"""
IS_HIT_FROM_BESIDE = """(line) => {
    const { x, y } = new DOMPoint(...["x", "y"].map(
        (axis) => line.getPointAtLength(line.getTotalLength() / 2)[axis] + 4
    )).matrixTransform(line.getScreenCTM());
    return document.elementsFromPoint(x, y).includes(line);
}"""


@pytest.fixture(scope="module")
def reports(loans, hostile, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    prefixed = log_of(map(trace, ["Release1 CRP", "Release2 Return", "Release22 Return"]))
    prefixed.mine()
    logs = {"loans": loans, "hostile": hostile, "prefixed": prefixed}
    return {name: log.report(folder / f"{name}.html").as_uri() for name, log in logs.items()}


def at(url, path):
    return url.replace("/?", f"/{path}{'&' if '?' in path else '?'}")


def saved(page, button):
    with page.expect_download() as download:
        page.click(f"text={button}", delay=150)
    return pl.read_csv(download.value.path())


def fits_a_phone(page):
    page.set_viewport_size({"width": 380, "height": 800})
    return page.evaluate("document.documentElement.scrollWidth") <= 380


def follows_its_count(page, link):
    count = page.inner_text(link).split()[0]
    page.click(link)
    return page.inner_text("#content:has(#case-table) .figures dd") == count


def ask(page, field, text):
    page.fill(field, text)
    page.press(field, "Enter")


def pick(page, menu, name):
    page.click(f"#{menu} summary")
    page.locator(f"#{menu}").get_by_label(name, exact=True).check()
    expect(page.locator(f"#{menu} summary")).to_contain_text(name)
    page.keyboard.press("Escape")


def test_the_report_sorts_and_filters(page, loans, reports):
    page.goto(reports["loans"])
    rows, patterns = page.locator(PATTERN_ROWS), loans.sql("FROM patterns").pl()
    expect(rows).to_have_count(12)
    page.click("[data-sort=size]")
    expect(rows.first).to_have_attribute("data-size", str(patterns["size"].max()))
    page.click("#show-more")
    expect(rows).to_have_count(48)
    pick(page, "activity", "Check fraud")
    expect(rows).to_have_count(patterns["pattern"].str.contains("fraud").sum())
    assert fits_a_phone(page)
    page.click(".zoom")
    expect(page.locator(".graph.fitted")).to_be_visible()


def test_the_report_filters_by_whole_names(page, reports):
    page.goto(reports["prefixed"])
    pick(page, "activity", "Release2")
    expect(page.locator(PATTERN_ROWS)).to_have_count(1)


@in_firefox_too
def test_a_link_uses_what_was_typed_without_enter(page, url):
    page.goto(at(url, "skeleton"))
    page.fill("#noise", "5%")
    assert saved(page, "Save drawn rules")["confidence"].min() < 1
    page.fill("#noise", "2%")
    page.click("text=Compare two", delay=150)
    expect(page.locator("#b_noise")).to_have_value("2%")
    expect(page.locator("#differences")).to_contain_text("None")
    page.fill("#b_noise", "")
    assert saved(page, "Save drawn rules >> nth=1")["confidence"].min() == 1
    expect(page.locator("#differences")).to_contain_text("usually")

    page.click("nav >> text=Patterns")
    page.fill("#threshold-value", "50%")
    # In Firefox, `fill` leads to no change event.
    page.press("#least_size", "4")
    found = saved(page, "Save CSV")
    assert found["size"].min() >= 4
    # Only its button applies the form of mining.
    assert found["share"].min() < 0.5
    expect(page.locator(".pager")).to_contain_text(f"of {len(found)}")
    page.fill("#threshold-value", "40%")
    page.click("nav >> text=Variants")
    page.wait_for_url("**/variants")


@in_firefox_too
def test_a_local_page_can_hand_over_the_token(page, url, tmp_path):
    (tmp_path / "open.html").write_text(f'<meta http-equiv="refresh" content="0; url={url}">')
    page.goto((tmp_path / "open.html").as_uri(), wait_until="commit")
    page.wait_for_url(url.split("?")[0])
    page.reload()
    expect(page.locator("h1")).to_have_text("loans")


def test_from_mining_again_to_one_case(page, url):
    page.goto(url)
    page.click("nav >> text=Patterns")
    page.select_option("#threshold", "min_count")
    page.fill("#threshold-value", "70")
    page.click("text=Mine again")
    expect(page.locator("#summary")).to_contain_text("at least 70 cases")
    pick(page, "activity", "Check fraud")
    ask(page, "#search", "Request documents -> Check fraud")
    page.wait_for_url("**search=*")
    found = page.locator(PATTERN_ROWS).all_inner_texts()
    page.reload()
    assert page.locator(PATTERN_ROWS).all_inner_texts() == found
    page.click("#sql summary span")
    expect(page.locator("#sql pre")).to_contain_text("min_count := 70")

    page.click(f"{PATTERN_ROWS} a.tree")
    expect(page.locator("#timings")).to_contain_text("79 times")
    page.click("#variant-table a")
    page.click("#case-table a")
    assert "min_count=70" in page.url
    expect(page.locator(".graph .match")).to_have_count(2)
    assert fits_a_phone(page)
    assert page.title().startswith("Case ")
    page.click(".trail >> text=Patterns")
    expect(page.locator("#search")).to_have_value("Request documents -> Check fraud")


def test_mining_can_be_cancelled_and_corrected(page, url, monkeypatch):
    def endless(*_):
        while True:
            logging.getLogger("infixdb.mining").info("Mining: 7 patterns")
            time.sleep(0.02)

    page.goto(at(url, "patterns?least_size=4"))
    with monkeypatch.context() as slowed:
        slowed.setattr(pattern_views, "mined_with", endless)
        slowed.setattr("infixdb.explorer.app.PATIENCE_SECONDS", 0.05)
        page.fill("#threshold-value", "34%")
        page.click("#mine")
        expect(page.locator("#progress")).to_contain_text("7 patterns")
        assert page.evaluate("fetch('/variants?format=csv').then((it) => it.status)") == 200
        page.click("#cancel")
        expect(page.locator("#error")).to_have_text("Cancelled.")
        assert not page.locator("a[href*=min_support]").count()
    page.goto(at(url, "patterns?least_size=4&min_support=33"))
    expect(page.locator("#error")).to_contain_text("“Least share”")
    assert not page.locator("nav a[href*=min_support]").count()
    ask(page, "#threshold-value", "33%")
    expect(page.locator("#summary")).to_contain_text("(33%)")
    expect(page.locator("#least_size")).to_have_value("4")


@in_firefox_too
def test_the_map_by_keyboard(page, url):
    page.goto(at(url, "map"))
    count = page.locator(".graph .activity").count()
    page.click(".zoom")
    page.press("#activities", "ArrowLeft")
    expect(page.locator(".graph.fitted .activity")).to_have_count(count - 1)
    assert "paths=" not in page.url
    lines = page.locator(".graph :is(.path, .overlap)")
    count, label = lines.count(), page.locator("a:has(> [data-label-of])").first
    assert label.get_attribute("href") == lines.first.locator("..").get_attribute("href")
    with page.expect_navigation():
        page.press("#paths", "ArrowLeft")
    assert lines.count() <= count
    page.press("#paths", "End")
    page.wait_for_url("**paths=100%25*")
    page.press("#frequency", "ArrowRight")
    expect(page.locator(".graph")).to_contain_text("its total waiting")
    assert fits_a_phone(page)
    page.locator("a:has(> [data-source=Submit][data-target=Screen])").press("Enter")
    expect(page.locator("h1")).to_have_text("Cases that go from Submit to Screen")
    expect(page.locator("#content")).to_contain_text("The most waiting first")
    page.click("#case-table a")
    expect(page.locator("#why")).to_contain_text("Waiting")
    expect(page.locator(".graph .match")).to_have_count(2)
    page.click(".trail a")
    expect(page.locator("#waiting")).to_be_checked()


def test_every_page_has_its_own_title_and_can_be_read_on_a_phone(page, url):
    page.set_viewport_size({"width": 400, "height": 800})
    titles = set()
    for path in PAGES:
        page.goto(at(url, path))
        titles.add(page.title())
        assert page.evaluate(SMALLEST_TEXT) > 10.5, path
        assert page.evaluate("document.documentElement.scrollWidth") <= 400, path
    assert len(titles) == len(PAGES)
    expect(page.locator("#error")).to_have_text("There is no page /nowhere.")
    page.click("nav >> text=Variants")
    ask(page, "#search", "Submit ... Reject")
    page.wait_for_url("**search=*")
    assert follows_its_count(page, "#content .lead a")


def test_findings_and_the_comparison_in_another_log(page, url):
    page.goto(at(url, "findings"))
    page.click(".finding a.tree")
    expect(page.locator("h1")).to_contain_text("Pattern ")
    page.click("#log summary")
    page.click(f"#log >> text={APPROVED}")
    page.click("nav >> text=Compare")
    expect(page.locator("#against")).to_have_value("main")
    expect(page.locator("#shared")).to_contain_text("in both logs")
    assert page.locator(".versus small").all_inner_texts()[:2] == [APPROVED, "main"]
    assert fits_a_phone(page)
    assert follows_its_count(page, ".finding:has-text('Broken in') a")
    expect(page.locator("h1")).to_contain_text("Cases that break")


def test_findings_show_their_question_and_symptoms(page, claims_url):
    page.goto(at(claims_url, "findings"))
    expect(page.locator("#findings")).to_contain_text("from Ask up to Pay")
    expect(page.locator("#clock")).to_have_value("working")
    with page.expect_navigation():
        page.select_option("#start_at", "")
    expect(page.locator("#findings")).to_contain_text("apart, up to Pay")
    expect(page.locator("#sql .shell")).to_contain_text("--end-at Pay --clock working")
    count = re.search(r"Its (\d+) cases", page.inner_text(".finding"))[1]
    page.click(".versus a")
    expect(page.locator(".figures dd")).to_have_text(count)
    page.click(".trail a")
    assert follows_its_count(page, "#symptoms a")
    expect(page.locator("h1")).to_contain_text("Remind")


def test_a_count_of_closed_cases_opens_only_those(page, running_url):
    page.goto(at(running_url, "patterns?closed_only=1"))
    assert follows_its_count(page, f"{PATTERN_ROWS} .share a")
    expect(page.locator("h1")).to_contain_text("open ones aside")


def test_a_choice_holds_across_pages_until_it_is_cleared(page, url, loans):
    ((web,),) = loans.sql("SELECT count(*) FROM cases WHERE channel = 'web'").fetchall()
    page.goto(at(url, "variants/1"))
    page.click("#choose")
    page.select_option("#attribute", "channel")
    page.click("[id='only_is.channel'] summary")
    page.get_by_label("web", exact=True).check()
    expect(page.locator("#choice b")).to_contain_text(f"{web} of")
    expect(page.locator("#chooser .shell")).to_contain_text("infixdb filter")
    page.click("nav >> text=Time")
    page.click("[data-day]")
    page.click("#choose-these")
    expect(page.locator(".chip")).to_have_count(3)
    page.click(".chip >> nth=2")
    page.click("nav >> text=Resources")
    page.click(".graph .activity")
    expect(page.locator("h1")).to_contain_text("does something")
    page.click("#rest")
    expect(page.locator(".figures")).to_contain_text("the rest")
    assert fits_a_phone(page)
    page.click("#clear")
    expect(page.locator("#choice b")).to_contain_text("All")
    assert "only_" not in page.url


def test_a_refused_setting_is_in_no_link(page, url):
    page.goto(at(url, "skeleton"))
    ask(page, "#noise", "200%")
    expect(page.locator("#error")).to_contain_text("below 1")
    expect(page.locator("a[href*='noise=200']")).to_have_count(0)
    expect(page.locator("#noise")).to_have_value("200%")


def test_from_a_running_case_to_why_it_is_at_risk(page, running_url):
    page.goto(at(running_url, "running"))
    expect(page.locator(".running").first).to_contain_text("to miss “Decided”")
    page.click(".running a")
    expect(page.locator("#why")).to_contain_text("Rank: 1. Why: A chance of")


def test_from_a_rule_to_the_cases_that_break_it(page, url):
    page.goto(at(url, "skeleton"))
    page.click("#exceptions")
    ask(page, "#search", "pay OUT once")
    expect(page.locator("#sentences tbody tr")).to_have_count(1)
    assert saved(page, "Save CSV")["cases"].to_list() == [2]
    page.click("#sentences tbody a")
    expect(page.locator("#case-table tbody tr")).to_have_count(2)
    expect(page.locator("#case-table")).to_contain_text("occurs twice")


def test_a_skeleton_s_lines_matter_and_are_easy_to_point_at(page, url, monkeypatch):
    monkeypatch.setattr(graph, "MAX_RULES", 8)
    page.goto(at(url, "skeleton?relations=response&relations=precedence&no_hyper_arcs=1"))
    expect(page.locator(".graph")).to_contain_text("matter least")
    said = " ".join(page.locator(".rule title").all_text_contents())
    assert "by [start]" not in said
    assert "by [end]" not in said
    page.locator(".rule").first.scroll_into_view_if_needed()
    assert page.locator(".rule .grip").first.evaluate(IS_HIT_FROM_BESIDE)


def test_neighbours_by_keyboard_all_have_a_line(page, url):
    page.goto(at(url, "skeleton"))
    page.press("#activities summary", "Enter")
    page.locator("#activities").get_by_label("Approve", exact=True).press("Space")
    expect(page.locator(".graph .activity")).to_have_count(1)
    for key in ("Escape", "Tab", "Tab", "Space"):
        page.keyboard.press(key)
    page.wait_for_url("**neighbours=1*")
    names = page.locator(".graph [data-activity]").evaluate_all(
        "(all) => all.map((it) => it.dataset.activity)"
    )
    said = " ".join(page.locator(".rule title").all_text_contents())
    assert len(names) > 1
    assert all(name in said for name in names)
    page.press("a:has(> [data-activity=Approve])", "Enter")
    expect(page.locator("h1")).to_have_text("Cases with Approve")


def test_the_overview_comes_before_its_findings_and_keeps_its_question(page, small, monkeypatch):
    may_end, compute = Event(), finding_views.contrasts.compute
    monkeypatch.setattr(
        finding_views.contrasts, "compute", lambda *it: may_end.wait(60) and compute(*it)
    )
    monkeypatch.setattr("infixdb.explorer.app.PATIENCE_SECONDS", 0.05)
    with serving(Lease(small.store), 0) as url:
        page.goto(at(url, "?min_count=2"))
        expect(page.locator("#progress")).to_contain_text("Contrasting")
        page.focus(".figures a")
        may_end.set()
        expect(page.locator("#findings")).to_contain_text("the cases where case_id")
        expect(page.locator("#progress")).to_be_hidden()
        expect(page.locator(".figures a").first).to_be_focused()


def test_a_match_far_into_a_case_is_outlined(page, small, small_url):
    longest = small.sql("SELECT arg_max(case_id, instance_count) FROM cases").pl().item()
    number = small.sql("SELECT pattern_id FROM patterns WHERE pattern = 'b -> z'").pl().item()
    page.goto(at(small_url, f"case?id={longest}&pattern={number}"))
    expect(page.locator(".graph .match")).to_have_count(2)


def test_what_is_appended_during_a_long_job_shows_on_the_next_page(page, tmp_path, monkeypatch):
    file, more = tmp_path / "log.duckdb", tmp_path / "more.csv"
    more.write_text("case_id,activity,timestamp\n1,old,2024-01-01 10:00\n1,b,2024-01-01 11:00\n")
    infixdb.load(more, file).close()
    more.write_text(more.read_text().replace("\n1,", "\n2,").replace("old", "new"))
    began, may_end, mine = Event(), Event(), pattern_views.mined_with
    monkeypatch.setattr(
        pattern_views, "mined_with", lambda *it: (began.set(), may_end.wait(60)) and mine(*it)
    )
    monkeypatch.setattr("infixdb.explorer.app.PATIENCE_SECONDS", 0.05)
    with letting_go(infixdb.open(file, read_only=True).store) as lease, serving(lease, 0) as url:
        page.goto(at(url, "patterns?only_containing=b"))
        expect(page.locator("#progress")).to_contain_text("Mining")
        began.wait()
        with infixdb.open(file) as log:
            log.append(more)
        may_end.set()
        expect(page.locator("#pattern-table")).to_contain_text("new")
        expect(page.locator("#choice b")).to_have_text("2 of 2 cases")


def test_own_rules_and_obligations(page, small_url):
    page.goto(at(small_url, "skeleton"))
    assert (
        page.locator(".graph").bounding_box()["y"] < page.locator("#stored a").bounding_box()["y"]
    )
    for place, words in (("#stored", "break “Mine”"), (".obligations", "meet “Mine”")):
        page.goto(at(small_url, "skeleton"))
        page.click(f"{place} a")
        expect(page.locator("h1")).to_contain_text(words)
        expect(page.locator("#case-table tbody tr")).to_have_count(1)


def test_the_model_grows_by_a_pattern_that_it_lacks(page, url, loans, tmp_path):
    page.goto(at(url, "model"))
    expect(page.locator("#left-out")).to_contain_text("Reject")
    before = int(page.locator(".figures a").first.inner_text())
    page.click("text=Grow by this")
    expect(page.locator("#added")).to_contain_text("1 pattern")
    fitting = int(page.locator(".figures a").first.inner_text())
    assert fitting > before
    assert not loans.model().grown_by
    with page.expect_download() as download:
        page.click("text=Save PTML")
    download.value.save_as(tmp_path / "grown.ptml")
    with trial_log(loans.store) as trial:
        assert infixdb.Log(trial).align(tmp_path / "grown.ptml").fitting_count == fitting
    with page.expect_navigation():
        page.select_option("#model", "wider")
    assert "add=" not in page.url
    page.click("#deviations tbody a")
    page.click("#case-table a")
    expect(page.locator(".graph :is(.extra, .skipped)").first).to_be_attached()


def test_two_skeletons_side_by_side(page, url):
    page.goto(at(url, "skeleton"))
    pick(page, "required", "Approve")
    page.click("text=Compare two")
    page.click("#b_split summary")
    page.select_option("[name=b_split]", "Assess risk")
    page.wait_for_url("**b_split=*")
    expect(page.locator("[name=b_split]")).to_have_value("Assess risk")
    page.select_option("[name=b_split_over]", "Verify income")
    left, right = page.locator(".graph").all()
    expect(right).to_contain_text("Assess risk.1")
    expect(left).to_contain_text("(required Approve)")
    assert left.bounding_box()["x"] < right.bounding_box()["x"]
    page.go_back()
    expect(right).not_to_contain_text("Assess risk.1")
    pick(page, "activities", "Approve")
    expect(left.locator(".activity")).to_have_count(1)
    page.click("text=Show one")
    expect(page.locator(".graph")).to_have_count(1)
    assert fits_a_phone(page)


def test_names_stay_text_on_every_page(page, hostile_url, reports):
    paths = ["", "map", "model", "patterns", "patterns/1", "variants/2", "case?id=c1", "skeleton"]
    for address in [reports["hostile"], *(at(hostile_url, path) for path in paths)]:
        page.goto(address)
        # A long name may be wrapped.
        drawn = " ".join(page.locator("svg text").all_text_contents())
        assert all(name in drawn for name in HOSTILE[:-1])
        assert not page.locator("img, main script").count()
    pick(page, "required", HOSTILE[2])
    expect(page.locator(".graph")).to_contain_text('(required "]; n0')


@pytest.mark.slow
def test_a_page_of_100_000_patterns_stays_small(page, public_log):
    with serving(Lease(public_log("sepsis").store), 0) as url:
        page.goto(at(url, "patterns?keep=all&weight=variants&min_count=8"), timeout=120_000)
        page.click("text=Next")
        expect(page.locator(".pager")).to_contain_text("26 to 50 of 134,")
        expect(page.locator(PATTERN_ROWS)).to_have_count(25)

"""Clicking through the pages. A console error, a dialog or an outside request fails a test."""

import logging
import shutil
import time

import polars as pl
import pytest

import infixdb
from infixdb.explorer import pattern_views
from infixdb.explorer.lease import Lease
from infixdb.explorer.server import serving
from infixdb.steps.trial import trial_log
from tests.logs import log_of, trace
from tests.visual.samples import HOSTILE

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
expect = playwright.expect
expect.set_options(timeout=30_000)

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATTERN_ROWS = "#pattern-table tbody tr"


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def page(browser):
    faults, requests = [], []
    with browser.new_page() as page:
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: requests.append(request.url))
        yield page
    # A refusal has the status 400, which the browser logs.
    assert not [fault for fault in faults if "status of 400" not in str(fault)]
    assert all(url.startswith(("file:", "http://127.0.0.1:")) for url in requests)


@pytest.fixture(scope="module")
def url(loans):
    with serving(Lease(loans.store), 0) as address:
        yield address


def at(url, path):
    return url.replace("/?", f"/{path}{'&' if '?' in path else '?'}")


def saved(page, button):
    with page.expect_download() as download:
        page.click(f"text={button}", delay=150)
    return pl.read_csv(download.value.path())


def fits_a_phone(page):
    page.set_viewport_size({"width": 380, "height": 800})
    return page.evaluate("document.documentElement.scrollWidth") <= 380


def pick(page, menu, name):
    page.click(f"#{menu} summary")
    page.locator(f"#{menu}").get_by_label(name, exact=True).check()
    expect(page.locator(f"#{menu} summary")).to_contain_text(name)
    page.keyboard.press("Escape")


def test_the_report_sorts_and_filters(page, loans, tmp_path):
    page.goto(loans.report(tmp_path / "loans.html").as_uri())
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


def test_the_report_filters_by_whole_names(page, tmp_path):
    cases = [["Release A", "CRP"], ["Release C", "Return"], ["Release CX", "Return"]]
    log = log_of([[(name, time, time) for time, name in enumerate(case)] for case in cases])
    log.mine()
    page.goto(log.report(tmp_path / "log.html").as_uri())
    pick(page, "activity", "Release C")
    expect(page.locator(PATTERN_ROWS)).to_have_count(1)


def test_a_link_uses_what_was_typed_without_enter(page, url):
    page.goto(at(url, "skeleton"))
    page.fill("#noise", "5%")
    assert saved(page, "Save CSV")["confidence"].min() < 1
    page.fill("#noise", "2%")
    page.click("text=Compare two", delay=150)
    expect(page.locator("#b_noise")).to_have_value("2%")
    expect(page.locator("#differences")).to_contain_text("None")
    page.fill("#b_noise", "")
    assert saved(page, "Save CSV >> nth=1")["confidence"].min() == 1
    expect(page.locator("#differences")).to_contain_text("usually")

    page.click("nav >> text=Patterns")
    page.fill("#threshold-value", "50%")
    page.fill("#least_size", "4")
    found = saved(page, "Save CSV")
    assert found["share"].min() >= 0.5
    assert found["size"].min() >= 4
    expect(page.locator("#summary")).to_contain_text("(50%)")
    page.fill("#threshold-value", "40%")
    page.click("nav >> text=Variants")
    page.wait_for_url("**/variants?min_support=40%25*")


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
    page.fill("#search", "Request documents -> Check fraud")
    page.press("#search", "Enter")
    page.wait_for_url("**search=*")
    found = page.locator(PATTERN_ROWS).all_inner_texts()
    page.reload()
    assert page.locator(PATTERN_ROWS).all_inner_texts() == found
    page.click("#sql summary span")
    expect(page.locator("#sql pre")).to_contain_text("min_count=70")
    with page.expect_download() as download:
        page.click("text=Save CSV")
    assert download.value.suggested_filename == "patterns.csv"

    page.click(f"{PATTERN_ROWS} a")
    expect(page.locator(".timings")).to_contain_text("79 times")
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
        page.fill("#threshold-value", "33%")
        page.click("#mine")
        expect(page.locator("#progress")).to_contain_text("7 patterns")
        assert page.request.get(at(url, "variants")).status == 200
        page.click("#cancel")
        expect(page.locator("#error")).to_have_text("Cancelled.")
    page.goto(at(url, "patterns?least_size=4&min_support=33"))
    expect(page.locator("#error")).to_contain_text("“Least share”")
    page.fill("#threshold-value", "33%")
    page.press("#threshold-value", "Enter")
    expect(page.locator("#summary")).to_contain_text("(33%)")
    expect(page.locator("#least_size")).to_have_value("4")


def test_the_map_by_keyboard(page, url):
    page.goto(at(url, "map"))
    count = page.locator(".graph .activity").count()
    page.press("#activities", "ArrowLeft")
    expect(page.locator(".graph .activity")).to_have_count(count - 1)
    assert "paths=" not in page.url
    page.press("#paths", "End")
    page.wait_for_url("**paths=100%25*")
    page.press("#frequency", "ArrowRight")
    expect(page.locator(".graph")).to_contain_text("its total waiting")
    assert fits_a_phone(page)
    page.locator("a:has(> [data-source=Submit][data-target=Screen])").press("Enter")
    expect(page.locator("h1")).to_have_text("Cases that go from Submit to Screen")
    expect(page.locator(".figures")).to_contain_text("Median wait")
    page.click(".trail a")
    expect(page.locator("#waiting")).to_be_checked()


def test_findings_and_the_comparison_in_another_log(page, url):
    page.goto(at(url, "findings"))
    page.click("text=Its cases")
    expect(page.locator("h1")).to_contain_text("Compared cases with")
    page.click("#log summary")
    page.click("#log >> text=approved")
    page.click("nav >> text=Compare")
    expect(page.locator("#against")).to_have_value("main")
    assert fits_a_phone(page)
    page.click(".versus a")
    expect(page.locator("#case-table, #variant-table")).to_be_visible()


def test_from_a_rule_to_the_cases_that_break_it(page, url):
    page.set_viewport_size({"width": 400, "height": 800})
    page.goto(at(url, "skeleton"))
    page.click("#exceptions")
    assert page.locator(".activity text").first.bounding_box()["height"] > 10
    assert page.locator(".rule .grip").count() == page.locator(".rule").count()
    page.fill("#search", "pay OUT once")
    page.press("#search", "Enter")
    expect(page.locator("#sentences tbody tr")).to_have_count(1)
    page.click("#sentences tbody a")
    expect(page.locator("#case-table tbody tr")).to_have_count(2)
    expect(page.locator("#case-table")).to_contain_text("occurs twice")


def test_own_rules_and_obligations(page):
    log = log_of([trace("a b z"), trace("a z"), trace("a")], end_activity="z")
    log.check(rules=[{"name": "Mine", "relation": "response", "source": "a", "target": "b"}])
    with serving(Lease(log.store), 0) as url:
        for place, words in (("#stored", "break “Mine”"), (".obligations", "meet “Mine”")):
            page.goto(at(url, "skeleton"))
            page.click(f"{place} a")
            expect(page.locator("h1")).to_contain_text(words)
            expect(page.locator("#case-table tbody tr")).to_have_count(1)


def test_the_model_grows_by_a_pattern_that_it_lacks(page, url, loans, tmp_path):
    page.goto(at(url, "model"))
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
    assert fits_a_phone(page)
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


def test_names_stay_text_on_every_page(page, hostile, tmp_path):
    with serving(Lease(hostile.store), 0) as url:
        paths = [
            "",
            "map",
            "model",
            "patterns",
            "patterns/1",
            "variants",
            "variants/2",
            "case?id=c1",
            "skeleton",
        ]
        for address in [hostile.report(tmp_path / "a.html").as_uri(), *(at(url, p) for p in paths)]:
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

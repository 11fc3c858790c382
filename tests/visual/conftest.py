import shutil
from pathlib import Path

import polars as pl
import pytest

import infixdb
from datasets import traps
from infixdb.explorer.lease import Lease
from infixdb.explorer.server import serving
from tests.logs import log_of, trace
from tests.visual.samples import APPROVED, HOSTILE_CASES

LOANS = Path(__file__).parents[2] / "datasets" / "loans.csv"
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LAUNCH = {
    "chromium": {"args": OFFLINE},
    # This channel drives a stock Firefox, whose list of downloads would take the focus.
    "firefox": {
        "channel": "moz-firefox",
        "firefox_user_prefs": {
            "browser.download.alwaysOpenPanel": False,
            "browser.download.panel.shown": True,
        },
    },
}


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """Whether a page shows its progress must not depend on the machine."""
    monkeypatch.setattr("infixdb.explorer.app.PATIENCE_SECONDS", None)


@pytest.fixture(scope="package")
def loans_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("visual") / "loans.duckdb"
    with infixdb.load(LOANS, path) as log:
        log.mine()
        log.contrast()
        log.skeleton()
        log.filter(APPROVED, containing="Approve")
        log.discover(top_variants=1)
        log.discover(model="wider", top_variants=2)
    return path


@pytest.fixture(scope="package")
def loans(loans_file):
    with infixdb.open(loans_file, read_only=True) as log:
        yield log


@pytest.fixture(scope="package")
def running_file(tmp_path_factory):
    """The loans while many are still open, with a deadline, and with no other results."""
    events = pl.read_csv(LOANS, try_parse_dates=True)
    events = events.filter(pl.col("end_time") < pl.col("end_time").quantile(0.8))
    path, ends = (
        tmp_path_factory.mktemp("running") / "running.duckdb",
        ["Pay out", "Reject", "Cancel"],
    )
    rule = {"relation": "deadline", "source": "Submit", "target": ends, "within": "10d"}
    with infixdb.load(events, path, end_activity=ends) as log:
        log.check(rules=[{"name": "Decided", **rule}])
    return path


@pytest.fixture(scope="package")
def running(running_file):
    with infixdb.open(running_file, read_only=True) as log:
        yield log


@pytest.fixture(scope="package")
def small():
    """With a very long case, an open one, and a question and a rule of its own."""
    cases = [trace("a b z"), trace("a z"), trace("a"), trace("a " * 2_100 + "x b z")]
    with log_of(cases, end_activity="z") as log:
        log.mine(min_count=2)
        log.contrast(where="case_id < 'c2'")
        log.check(rules=[{"name": "Mine", "relation": "response", "source": "a", "target": "b"}])
        yield log


@pytest.fixture(scope="package")
def hostile():
    with log_of(HOSTILE_CASES) as log:
        log.mine()
        log.skeleton()
        yield log


@pytest.fixture(scope="package")
def claims():
    """With a reminder as a symptom, and a stored question about a stretch, in working time."""
    with infixdb.load(traps.claims(1, "timer", cases=600)) as log:
        log.calendar(hours="Mon-Fri 09:00-17:00")
        log.mine()
        log.causes(planned=["Decide"])
        log.contrast(start_at="Ask", end_at="Pay", clock="working")
        log.trend()
        yield log


def explorer_of(log_fixture):
    """Shared, so that each job runs once for all tests and both browsers."""

    @pytest.fixture(scope="package")
    def address(request):
        with serving(Lease(request.getfixturevalue(log_fixture).store), 0) as found:
            yield found

    return address


url, small_url, hostile_url, running_url, claims_url = map(
    explorer_of, ("loans", "small", "hostile", "running", "claims")
)


@pytest.fixture(scope="module", params=["chromium"])
def browser(request):
    playwright, name = pytest.importorskip("playwright.sync_api"), request.param
    path = next(filter(None, (shutil.which(name + it) for it in ("", "-esr", "-browser"))), None)
    if path is None:
        pytest.skip(f"{name} is not on PATH")
    with playwright.sync_playwright() as driver:
        yield getattr(driver, name).launch(executable_path=path, **LAUNCH[name])


@pytest.fixture(scope="module")
def tab(browser):
    """One for all tests, since a new one takes Firefox a second."""
    faults, requests, tab = [], [], browser.new_page()
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on("request", lambda request: requests.append(request.url))
    return tab, faults, requests


@pytest.fixture
def page(tab):
    page, faults, requests = tab
    faults.clear()
    page.set_viewport_size({"width": 1280, "height": 800})
    yield page
    # Chromium logs the status of a refusal.
    assert not [fault for fault in faults if "status of 40" not in str(fault)]
    assert all(url.startswith(("file:", "data:", "http://127.0.0.1:")) for url in requests)

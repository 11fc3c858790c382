from pathlib import Path

import pytest

import infixdb
from tests.logs import log_of
from tests.visual.samples import HOSTILE_CASES


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """Whether a page shows its progress must not depend on the machine."""
    monkeypatch.setattr("infixdb.explorer.app.PATIENCE_SECONDS", None)


@pytest.fixture(scope="package")
def loans_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("visual") / "loans.duckdb"
    with infixdb.load(Path(__file__).parents[2] / "datasets" / "loans.csv", path) as log:
        log.mine()
        log.contrast()
        log.skeleton()
        log.filter("approved", containing="Approve")
        log.discover(top_variants=1)
    return path


@pytest.fixture(scope="package")
def loans(loans_file):
    with infixdb.open(loans_file, read_only=True) as log:
        yield log


@pytest.fixture(scope="package")
def hostile():
    with log_of(HOSTILE_CASES) as log:
        log.mine()
        log.skeleton()
        yield log

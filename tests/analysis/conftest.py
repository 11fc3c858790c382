from pathlib import Path

import pytest

import infixdb


@pytest.fixture(scope="session")
def loans_file():
    return Path(__file__).parents[2] / "datasets" / "loans.csv"


@pytest.fixture(scope="module")
def loans(loans_file):
    log = infixdb.load(loans_file)
    log.mine()
    return log

import pytest

from infixdb.errors import InfixError
from infixdb.models.extra import import_pm4py


@pytest.fixture(scope="session")
def pm4py():
    try:
        return import_pm4py()
    except InfixError:
        pytest.skip("pm4py is not installed")

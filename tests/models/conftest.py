import pytest

from infixdb.errors import InfixError
from infixdb.models.extra import import_pm4py
from infixdb.models.reading import read_net


@pytest.fixture(scope="session")
def pm4py():
    try:
        return import_pm4py()
    except InfixError:
        pytest.skip("pm4py is not installed")


@pytest.fixture
def read(tmp_path):
    def read(text, activities=()):
        (tmp_path / "model").write_text(text)
        return read_net(tmp_path / "model", activities)

    return read

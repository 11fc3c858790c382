import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.logs import log_of, trace

HOLDER = """
import duckdb, sys
connection = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "True")
print("open", flush=True)
for query in sys.stdin:
    print(connection.sql(query).fetchall(), flush=True)
"""


@pytest.fixture(scope="session")
def mined_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("exports") / "shop.duckdb"
    with log_of([trace("=a b|c d"), trace("=a b|c"), trace("d é")], database=path) as log:
        log.mine(min_count=1)
    return path


@pytest.fixture
def database(mined_file, tmp_path):
    """A test's own copy of a mined log of three cases."""
    return shutil.copyfile(mined_file, tmp_path / "shop.duckdb")


@pytest.fixture
def dashboard():
    """Hold a file open in another process, and give a function that queries it there."""

    @contextmanager
    def holding(path, read_only=True):
        command = [sys.executable, "-c", HOLDER, str(path), str(read_only)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as process:

            def ask(query):
                print(query, file=process.stdin, flush=True)
                return process.stdout.readline().strip()

            assert process.stdout.readline() == "open\n"
            yield ask

    return holding

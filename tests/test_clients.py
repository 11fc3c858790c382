"""Other programs read a database without infixdb, and get what infixdb gets."""

import json
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest

import infixdb
from infixdb.steps.functions import STORED
from infixdb.steps.layout import declared

DATASETS = Path(__file__).parents[1] / "datasets"

MACRO_CALLS = {
    "concurrency_variants": "concurrency_variants('{prefix}activity_instances')",
    "log_skeleton": "log_skeleton(log := '{prefix}other', noise := 0.05, required := ['Approve'])",
    "skeleton_violations": (
        "skeleton_violations('{prefix}activity_instances', against := '{prefix}main')"
    ),
    "time_between": "time_between('Submit', 'Screen', log := '{prefix}other')",
}

# Each defines `ask`, which gives the first row of a query on the file at `path`.
CLIENTS = {
    "direct": """
import duckdb
assert duckdb.__version__.startswith("1.4."), duckdb.__version__
connection = duckdb.connect(path, read_only=True)
ask = lambda query: connection.execute(query).fetchall()[0]
""",
    "attached": """
import duckdb
connection = duckdb.connect()
connection.execute(f"ATTACH '{path}' AS bi (READ_ONLY)")
ask = lambda query: connection.execute(query).fetchall()[0]
""",
    "sqlalchemy": """
import sqlalchemy
engine = sqlalchemy.create_engine(f"duckdb:///{path}?access_mode=read_only")
assert "pattern_cases" in sqlalchemy.inspect(engine).get_view_names()
connection = engine.connect()
ask = lambda query: connection.exec_driver_sql(query).one()
""",
    "adbc": """
import adbc_driver_duckdb.dbapi
cursor = adbc_driver_duckdb.dbapi.connect(path).cursor()
ask = lambda query: cursor.execute(query).fetchall()[0]
""",
}
PROGRAM = """
import json, sys
sys.modules["infixdb"] = None  # Importing it would now fail.
path, queries = json.load(sys.stdin)
{client}
ask("SET TimeZone = 'UTC'; SELECT 1")
answers = {{}}
for name, query in queries.items():
    try:
        answers[name] = list(ask(query))
    except Exception as error:
        answers[name] = str(error)
print(json.dumps(answers))
"""


def queries(prefix=""):
    """A count and a digest of the rows of each table, view and stored macro."""
    sources = {name: name for name in declared()} | {name: MACRO_CALLS[name] for name in STORED}
    del sources["runs"], sources["infixdb_sources"]  # A copy has no paths or conditions.
    sources["other"] = "other.pattern_occurrences"
    return {
        name: "SELECT count(*), md5(string_agg(t::VARCHAR ORDER BY t::VARCHAR)) "
        f"FROM {prefix}{source.format(prefix=prefix)} AS t"
        for name, source in sources.items()
    }


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A folder with a working database and its published copy, and what infixdb reads there."""
    folder = tmp_path_factory.mktemp("clients")
    with chdir(DATASETS), infixdb.load("loans.csv", folder / "working.duckdb") as log:
        log.mine(min_support=0.2)
        log.skeleton(noise=0.02)
        log.check()
        log.calendar()
        log.causes()
        log.trend()
        log.filter("other", where="channel = 'web'").mine(top=9, start_end=True, fold_loops=True)
        log.export(folder / "published.duckdb", whole_database=True)
        log.export(folder / "alone.duckdb")
        expected = {name: list(log.sql(query).fetchall()[0]) for name, query in queries().items()}
    assert all(expected[name][0] for name in ("pattern_extensions", "violations", "other", *STORED))
    return folder, expected


def answers(python, client, path, prefix=""):
    program = PROGRAM.format(client=CLIENTS[client])
    asked = json.dumps([str(path), queries(prefix)])
    result = subprocess.run([python, "-c", program], input=asked, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    # A slow query makes DuckDB draw a progress bar first.
    return json.loads(result.stdout.splitlines()[-1])


needs_old_duckdb = pytest.mark.skipif(
    not os.environ.get("INFIXDB_OLD_PYTHON"),
    reason="INFIXDB_OLD_PYTHON does not name a Python that has DuckDB 1.4",
)


@needs_old_duckdb
@pytest.mark.parametrize("file", ["working.duckdb", "published.duckdb"])
@pytest.mark.parametrize(("client", "prefix"), [("direct", ""), ("attached", "bi.")])
def test_duckdb_1_4_reads_everything(stored, client, prefix, file):
    folder, expected = stored
    assert answers(os.environ["INFIXDB_OLD_PYTHON"], client, folder / file, prefix) == expected


@needs_old_duckdb
def test_duckdb_1_4_reads_a_copy_of_one_log(stored):
    folder, expected = stored
    found = answers(os.environ["INFIXDB_OLD_PYTHON"], "direct", folder / "alone.duckdb")
    assert {name for name in found if found[name] != expected[name]} == {
        "other",
        "log_skeleton",
        "time_between",
    }


@pytest.mark.parametrize("client", ["sqlalchemy", "adbc"])
def test_drivers_read_everything(stored, client):
    folder, expected = stored
    assert answers(sys.executable, client, folder / "published.duckdb") == expected

import json

import duckdb
import pytest
from click.testing import CliRunner

from infixdb.cli import console, main
from infixdb.cli.statements import only_reads
from infixdb.storage.database import hardly_waiting


def test_a_table_shows_cells_whole_and_says_when_there_are_more_rows(cli, database):
    query = "SELECT variant_id AS id, variant, chr(27) AS key, NULL AS n FROM variants"
    assert cli("sql", database, f"{query} WHERE contains_infix(variant, 'é')").stdout == (
        "id  variant  key   n\n--  -------  ----  ----\n 3  d -> é   \\x1b  NULL\n(1 row)\n"
    )
    lines = cli("sql", database, "SELECT repeat('x', 500) FROM range(201)").stdout.splitlines()
    assert lines[2:-1] == ["x" * 500] * 200
    assert "the first 200 rows" in lines[-1]


def test_csv_and_json_hold_every_row_in_order(cli, database):
    query, numbers = "SELECT range AS n FROM range(250000) ORDER BY n DESC", range(249999, -1, -1)
    assert cli("sql", database, query, "--format", "csv").stdout.split() == [
        "n",
        *map(str, numbers),
    ]
    found = json.loads(cli("sql", database, query, "--format", "json").stdout)
    assert found == [{"n": number} for number in numbers]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT '=a' AS x, [1] AS x, 'nan'::DOUBLE AS y", [{"x": "=a", "x_2": [1], "y": None}]),
        ("FROM cases WHERE false", []),
        ("SELECT support FROM mine_infixes(top := 1)", [{"support": 2}]),
        ("BEGIN; CREATE TABLE t (n INT); INSERT INTO t VALUES (1); FROM t", [{"n": 1}]),
        ('SELECT 1 AS "Count"', [{"Count": 1}]),
    ],
)
def test_json(cli, database, query, expected):
    assert json.loads(cli("sql", database, query, "--format", "json").stdout) == expected


@pytest.mark.parametrize("format", ["table", "csv", "json"])
@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELEC 1", "Parser Error"),
        ("FROM mine_infixes(keep := 'some')", "keep must be one of"),
        ("SELECT contains_infix(variant, '(a') FROM variants", "At character 1"),
    ],
)
def test_errors_are_short(cli, database, query, message, format):
    result = cli("sql", database, query, "--format", format)
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith(f"Error: {message}")
    assert len(result.stderr.splitlines()) < 6


def test_an_error_late_in_a_result_fails_the_command(cli, database):
    query = "SELECT if(range < 900000, 1, error('too far')) FROM range(1000000)"
    result = cli("sql", database, query, "--format", "csv")
    assert result.exit_code == 1
    assert "too far" in result.stderr


def test_piped_statements_run_until_one_fails(database):
    script = "SELECT ';' AS a; -- why;\nFROM nowhere; SELECT 2"
    result = CliRunner().invoke(main, ["sql", str(database), "--format", "csv"], input=script)
    assert (result.exit_code, result.stdout) == (1, "a\n;\n")


def test_reading_works_beside_a_dashboard_and_writing_says_what_to_do(cli, database, dashboard):
    with dashboard(database), hardly_waiting():
        assert "(3 rows)" in cli("sql", database, "FROM cases").stdout
        assert "infixdb export" in cli("sql", database, "CREATE TABLE t (n INTEGER)").stderr


@pytest.mark.parametrize(
    ("statement", "reads"),
    [
        ("SUMMARIZE cases", True),
        ("PIVOT cases ON variant_id", True),
        ("/* é */ CREATE OR REPLACE TEMP TABLE t AS SELECT 1", True),
        ("COPY (FROM cases) TO 'cases.csv'", True),
        ("COPY cases FROM 'to'", False),
        ("CREATE TABLE temp AS SELECT 1", False),
        ("CREATE TABLE t AS PIVOT cases ON variant_id", False),
        ("CREATE TEMP TABLE t AS PIVOT cases ON variant_id", True),
        ("WITH t AS (SELECT 1) DELETE FROM cases", False),
    ],
)
def test_statements_that_only_read(statement, reads):
    assert only_reads(*duckdb.extract_statements(statement)) == reads


def test_the_prompt_joins_lines_and_outlives_errors(database, monkeypatch, capsys):
    lines = iter(["", "FROM nowhere;", "SELECT 'a;", "b' AS x", "; -- done", "exit"])
    monkeypatch.setattr("builtins.input", lambda prompt: next(lines))
    console.run_prompt(str(database), "json")
    printed = capsys.readouterr()
    assert json.loads(printed.out) == [{"x": "a;\nb"}]
    assert "nowhere does not exist" in printed.err

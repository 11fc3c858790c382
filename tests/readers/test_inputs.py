"""Files of the kinds that trip up other tools, and real exports."""

import json
from pathlib import Path

import pytest

import infixdb


def cases_in(name):
    folder = Path(__file__).parent / name
    for case in json.loads((folder / "cases.json").read_text(encoding="utf-8")):
        files = case.get("files") or [case["file"]]
        arguments = [*(folder / file for file in files), *case["options"]]
        yield pytest.param(arguments, case, id=" ".join([*files, *case["options"]]))


@pytest.mark.parametrize(("arguments", "case"), [*cases_in("inputs"), *cases_in("misreads")])
def test_input_loads_or_is_refused(cli, arguments, case):
    result = cli("load", "log.duckdb", *arguments)
    causes = case.get("refused_naming") or case.get("or_refused_naming")
    if "refused_naming" in case or (causes and result.exit_code != 0):
        assert result.exit_code != 0
        assert [words for words in causes if words not in result.stderr] == []
        assert not Path("log.duckdb").exists()
        return
    assert result.exit_code == 0, result.stderr
    with infixdb.open("log.duckdb") as log:
        variants = log.sql("SELECT variant, case_count FROM variants").fetchall()
        assert dict(variants) == case["variants"]
        assert log.sql("SELECT count(*) FROM cases").fetchall() == [(case["cases"],)]
        if "query" in case:
            assert list(map(list, log.sql(case["query"]).fetchall())) == case["rows"]


@pytest.mark.parametrize(
    ("file", "options", "cases", "events"),
    [
        ("bupar_patients.csv", {}, 500, 5442),
        ("celonis_Pizza_Event.csv", {}, 1826, 15809),
        ("celonis_Pizza_Event.xlsx", {}, 1826, 15809),
        ("disco_demo_PurchasingExample.csv", {}, 608, 9119),
    ],
)
def test_export_has_its_counts(read, reference, file, options, cases, events):
    log = read(reference / "logs/exports" / file, **options)
    assert log.rows("SELECT count(DISTINCT case_id), count(*) FROM events") == [(cases, events)]


def test_a_log_with_two_keys_for_its_starts_needs_no_option(read, reference):
    log = read(reference / "logs/drift/ceravolo_cb_noise10.xes.gz")
    assert log.rows("SELECT count(DISTINCT case_id) FROM events") == [(1000,)]


@pytest.mark.parametrize("file", ["bupar_sepsis.csv", "disco_export_sepsis.csv"])
def test_sepsis_export_has_the_variants_of_the_xes_file(reference, public_log, file):
    variants = infixdb.load(reference / "logs/exports" / file).sql("FROM variants").fetchall()
    assert len(variants) == 694
    assert variants == public_log("sepsis").sql("FROM variants").fetchall()

"""A source's columns may be called anything, even what our own queries call theirs."""

import re
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

import infixdb
from infixdb.explorer.app import make_app
from infixdb.explorer.lease import Lease
from infixdb.explorer.workspace import Explorer
from infixdb.steps.layout import declared
from tests.logs import frame_of, trace

CASES = [trace("a b|c d"), trace("a b|c d"), trace("a d"), trace("a d d e"), trace("a d d e")]
OUR_SQL = " ".join(file.read_text() for file in Path("sql").rglob("*.sql"))
OUR_NAMES = sorted(set(re.findall(r"\b[a-z][a-z_]+\b", re.sub("--.*|'.*?'", "", OUR_SQL))))
ROLES = {"case": "Case", "activity": "Work", "start": "From", "timestamp": "Until"}


def results(names):
    frame = frame_of(CASES).select(
        Case="case_id", Work="activity", From="start_time", Until="end_time"
    )
    free = [name for name in names if name not in map(str.lower, frame.columns)]
    frame = frame.with_columns(pl.lit(7).alias(name) for name in free)
    log = infixdb.load(frame, resource="", **ROLES).filter("copy", required=["a"])
    log.derive()
    log.mine(min_count=1)
    log.skeleton(noise=0.4)
    log.check()
    log.contrast()
    log.trend()
    log.cluster(clusters=2)
    return log


def test_no_name_changes_a_result(tmp_path, monkeypatch):
    monkeypatch.setattr("infixdb.explorer.app.PATIENCE_SECONDS", None)
    plain, named = results([]), results(OUR_NAMES)
    assert len(named.sql("FROM cases").columns) > 500
    for table in declared().keys() - {
        "events",
        "cases",
        "load_notes",
        "runs",
        "infixdb_sources",
        "checks",
    }:
        rows = f"FROM {table} ORDER BY ALL"
        assert named.sql(rows).fetchall() == plain.sql(rows).fetchall(), table
    assert named.features().equals(plain.features())
    assert "closed patterns" in named.report(tmp_path / "report.html").read_text()
    assert named.export(tmp_path / "tables")
    assert named.export(tmp_path / "log.xes")
    with closing(Explorer(Lease(named.store))) as explorer:
        browser = make_app(explorer, "token").test_client()
        browser.get("/?token=token")
        case = named.sql("SELECT min(case_id) FROM cases").fetchall()[0][0]
        for page in ("/", "/patterns", "/patterns/1", "/variants/1", f"/case?id={case}"):
            assert browser.get(page).status_code == 200, page
    pytest.importorskip("pm4py")
    assert len(named.to_pm4py()) == len(plain.to_pm4py())

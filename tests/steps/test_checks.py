"""Checks keep each other."""

import pytest

import infixdb
from infixdb.errors import OptionError
from tests.logs import frame_of, trace

CASES = [trace("a b c"), trace("a b c"), trace("a b c"), trace("a c"), trace("a b b c")]
ONCE = [{"relation": "count", "source": "b", "max": 1}]
NEEDS_B = [{"relation": "precedence", "source": "c", "target": "b"}]


@pytest.fixture
def log():
    log = infixdb.load(frame_of(CASES), open_cases="none")
    log.check(rules=ONCE, name="once")
    log.skeleton(noise="25%")
    log.check()
    log.check(rules=NEEDS_B)
    return log


def rows(log, query):
    return sorted(log.sql(query).fetchall(), key=repr)


def listed(log):
    return rows(log, "SELECT check_name, checked_by, unfit_count, is_last, is_stale FROM checks")


def violations_of(log, name):
    return rows(
        log, f"SELECT * EXCLUDE check_name FROM check_violations WHERE check_name = '{name}'"
    )


def test_each_check_has_the_violations_that_it_would_have_alone(log):
    kept = {name: violations_of(log, name) for name in ("once", "skeleton", "rules")}
    assert rows(log, "FROM violations") == kept["rules"]
    for name, options in {"once": {"rules": ONCE, "name": "once"}, "skeleton": {}}.items():
        log.check(**options)
        assert rows(log, "FROM violations") == violations_of(log, name) == kept[name] != []
    assert len(listed(log)) == 3


def test_a_file_names_its_check_and_so_does_classify(log, tmp_path):
    file = tmp_path / "four eyes.toml"
    file.write_text('[[rule]]\nrelation = "count"\nsource = "a"\nmax = 1\n')
    log.check(rules=file)
    log.classify(against="main")
    log.derive(back_to_back="concurrent")
    named = {it[:2] for it in listed(log)}
    assert {("four eyes", "rules"), ("classify", "classify"), ("skeleton", "skeleton")} < named


def test_all_follow_the_log_and_the_last_stays_in_view(log):
    more = frame_of([*CASES, trace("a b b b c"), trace("a c"), trace("c")])
    log.append(more)
    assert [it[:3] for it in listed(log)][:2] == [("once", "rules", 2), ("rules", "rules", 3)]
    assert rows(log, "FROM violations") == violations_of(log, "rules")


def test_only_the_check_of_a_skeleton_goes_stale_with_it(log):
    before = rows(log, "FROM conformance")
    log.skeleton()
    assert list(log.stale()) == ["check/skeleton"]
    assert violations_of(log, "skeleton") == [] != violations_of(log, "once")
    assert log.refresh() == {}
    assert ("skeleton", "skeleton", 0, False, False) in listed(log)
    assert rows(log, "FROM conformance") == before


def test_a_check_can_be_removed_and_another_then_is_the_last(log):
    log.forget("check/skeleton")
    log.forget("rules")
    assert listed(log) == [("once", "rules", 1, True, False)]
    assert rows(log, "FROM violations") == rows(
        log, "SELECT * EXCLUDE check_name FROM check_violations"
    )
    assert log.store.settings("skeleton") is not None
    with pytest.raises(OptionError, match="Did you mean 'once'"):
        log.forget("onc")


def test_a_condition_on_all_violations_builds_on_each_check(log):
    log.mine(min_count=1)
    log.contrast(where="case_id IN (SELECT case_id FROM check_violations)")
    log.skeleton()
    assert set(log.stale()) == {"check/skeleton", "contrast"}
    assert log.refresh() == {}


def test_a_table_of_the_user_keeps_its_name():
    log = infixdb.load(frame_of(CASES))
    log.sql("DROP VIEW checks; CREATE TABLE checks AS SELECT 7 AS cheque")
    log.check(rules=ONCE)
    assert rows(log, "FROM checks") == [(7,)]
    assert len(violations_of(log, "rules")) == 1

"""The benchmark suite: its baselines are right, and it reports no ratio on differing results."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import page
from benchmarks.baselines.freqt import freqt
from benchmarks.baselines.valid_tree_miner import valid_tree_miner
from benchmarks.measure import TimeCapError, UnfinishedError, alone
from benchmarks.parts import peers, wide
from benchmarks.peers.agreement import DisagreementError, same_patterns
from infixdb.cli import main
from infixdb.trees.parser import parse
from tests.examples import trying
from tests.logs import interval_cases, log_of


def assert_all_agree(log, weight, min_count):
    rows = log.sql("SELECT variant, case_count FROM variants").fetchall()
    variants = {parse(text): count if weight == "cases" else 1 for text, count in rows}
    mined = log.mine(keep="all", weight=weight, min_count=min_count)
    expected = {parse(text): count for text, count in mined.select("pattern", "support").rows()}
    assert valid_tree_miner(variants, min_count) == expected
    assert freqt(variants, min_count) == expected


@trying(3)
@given(cases=st.lists(interval_cases(), min_size=40, max_size=40))
def test_baselines_find_what_the_miner_finds(cases):
    log = log_of(cases + cases[:10])
    assert_all_agree(log, "cases", 2)
    assert_all_agree(log, "variants", 1)
    assert_all_agree(log, "variants", 3)


def test_baselines_on_a_public_log(public_log):
    assert_all_agree(public_log("production"), "cases", 5)


def pattern(text="a -> b", support=5, is_closed=True):
    return {"pattern": text, "support": support, "is_closed": is_closed, "is_maximal": True}


@pytest.mark.parametrize("other", [pattern("b -> a"), pattern(support=7), pattern(is_closed=False)])
def test_differing_patterns_disagree(other):
    with pytest.raises(DisagreementError):
        same_patterns([pattern()], [other], unfinished_cases=1)


@pytest.mark.parametrize(("support", "ratio"), [(5, "30.0x"), (6, "**disagree**")])
def test_a_ratio_needs_equal_results(support, ratio):
    def check():
        return same_patterns([pattern()], [pattern(support=support)])

    our, their = {"seconds": 1}, {"seconds": 30}
    row, _ = peers.reported(peers.Comparison("work", "peer", our, their, check))
    assert row[4] == ratio


def test_a_job_that_does_not_finish_says_why():
    assert alone(parse, "a") == parse("a")
    with pytest.raises(UnfinishedError, match="refused: At character"):
        alone(parse, "a ->")
    with pytest.raises(UnfinishedError, match="failed: ValueError"):
        alone(int, "a")
    with pytest.raises(TimeCapError):
        alone(time.sleep, 60, cap=0.05)


def test_a_part_rewrites_only_its_section(tmp_path):
    path = tmp_path / "page.md"
    path.write_text("top\n<!-- a -->\nold\n<!-- /a -->\n<!-- b -->\nkept\n<!-- /b -->\n")
    page.rewrite(path, "a", "new")
    assert path.read_text().startswith(
        "top\n<!-- a -->\nnew\n<!-- /a -->\n<!-- b -->\nkept\n<!-- /b -->\n"
    )


def test_a_matrix_goes_to_the_data_file(tmp_path):
    path = tmp_path / "page.md"
    page.rewrite(path, "rules", page.table(["Log", "a"], [["x", "kept"]]))
    for cell in ("9 s", "1,000 s"):
        matrix = page.table(["Seconds", "a", "b"], [["`load`", cell, ""]])
        page.rewrite(path, "wide", f"In short.\n\n{matrix}")
    assert "<!-- wide -->\nIn short.\n<!-- /wide -->" in path.read_text()
    assert " Parts: rules, wide.\n" in path.read_text()
    lines = path.with_suffix(".csv").read_text().splitlines()
    assert [line for line in lines if "Measured on" not in line] == [
        "part,table,row,column,value",
        "rules,Log,x,a,kept",
        'wide,Seconds,load,a,"1,000 s"',
    ]


def test_wide_runs_every_command_that_needs_no_cluster():
    covered = {operation.split()[0] for operation in wide.OPERATIONS}
    assert set(main.list_commands(None)) - covered == {"distribute"}

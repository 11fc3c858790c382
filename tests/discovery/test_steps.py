"""`discover`, `grow` and stored models, as users call them."""

from pathlib import Path

import pytest

import infixdb
from datasets.synthetic import deep_nesting
from infixdb.errors import InfixError
from tests.discovery.test_trees import as_tuples, assert_has, assert_sound
from tests.logs import frame_of, log_of, trace

USUAL, RARE = trace("a b|c d"), trace("a x d")
PTML = Path(__file__).parents[2] / "datasets" / "loans.ptml"


def names(log):
    return [name for (name,) in log.sql("SELECT name FROM models ORDER BY 1").fetchall()]


def is_filled(log, step):
    return step in log.tables().filter("is_filled")["step"]


def test_overlap_is_concurrency_and_the_options_say_what_fits():
    log = log_of([USUAL] * 30 + [RARE])
    usual = ("->", "a", ("+", "b", "c"), "d")
    assert as_tuples(log.discover(top_variants=1).tree) == usual
    assert as_tuples(log.discover(noise="20%").tree) == usual
    for model in log.discover(noise=0), log.discover():
        assert as_tuples(model.tree) == ("->", "a", ("X", ("+", "b", "c"), "x"), "d")
        assert (model.fitness, model.precision, model.fitting_share) == (1, 1, 1)
        assert_sound(model.tree)
    for options in {"noise": 2}, {"noise": 0.2, "top_variants": 1}, {"model": "a.bpmn"}:
        with pytest.raises(InfixError):
            log.discover(**options)


def test_open_cases_do_not_say_how_cases_end():
    log = log_of([trace("a b c")] * 3 + [trace("a b")] * 5 + [trace("a x")], end_activity="c")
    assert as_tuples(log.discover().tree)[-2:] == ("b", "c")
    assert log.discover(noise=0).fitting_share == 1
    assert log.align("main").fitting_count == 9


def test_a_case_without_events_makes_the_model_skippable(tmp_path):
    event = '<event><string key="concept:name" value="a"/></event>'
    traces = (
        f'<trace><string key="concept:name" value="{n}"/>{event * (n > 0)}</trace>'
        for n in range(40)
    )
    (tmp_path / "log.xes").write_text(f"<log>{''.join(traces)}</log>")
    assert as_tuples(infixdb.load(tmp_path / "log.xes").discover().tree) == ("X", "a", None)


def test_growing_and_its_suggestions():
    log = log_of([USUAL] * 5 + [RARE] * 3 + [trace("a b|c d y z")] * 2)
    log.discover(top_variants=1)
    with pytest.raises(InfixError, match="mine"):
        log.grow()
    log.mine(min_count=2)
    suggested = log.grow()
    assert suggested["cases_gained"].to_list()[:2] == [3, 2]
    assert log.grow(pattern=suggested["pattern"][0]).fitting_share == 0.8
    # The log says where activities belong that are all new.
    model = log.grow(pattern="y -> z")
    assert model.fitting_share == 1 and len(model.grown_by) == 2
    assert log.grow(variant=[1, 2, 3]).tree == model.tree
    assert log.grow().is_empty()
    for options in {"variant": 9}, {"pattern": "a ->"}, {"model": "other", "variant": 1}:
        with pytest.raises(InfixError):
            log.grow(**options)


def test_a_file_is_imported_and_replaces_no_stored_model():
    log = log_of([USUAL])
    model = log.grow(model=PTML, variant=1)
    assert (model.name, model.method, model.fitting_share) == ("loans", "imported", 1)
    assert_has(model.tree, ["^abcd$", "^acbd$"])
    with pytest.raises(InfixError, match="stored already"):
        log.grow(model=PTML, variant=1)
    log.grow(model=PTML, save_as="original")
    assert names(log) == ["loans", "original"]


def test_models_outlast_changes_and_what_reads_them_stays_current(tmp_path):
    source, database = tmp_path / "log.csv", tmp_path / "log.duckdb"
    frame_of([USUAL] * 2 + [RARE]).write_csv(source)
    with infixdb.load(source, database, open_cases="none") as log:
        model = log.discover(top_variants=1)
        log.align("main")
        log.discover(model="other", noise=0)
        log.mine(min_count=1)
        log.grow()
        assert is_filled(log, "align")
        log.derive()
    frame_of([RARE] * 2 + [USUAL]).write_csv(source)
    with infixdb.load(source, database, open_cases="none") as log:
        assert log.model() == model and names(log) == ["main", "other"] and is_filled(log, "models")
        assert log.sql("SELECT count(*) FROM alignments WHERE cost > 0").fetchall() == [(2,)]
        log.grow(variant=1)
        assert not is_filled(log, "align")
    with infixdb.open(database, read_only=True) as log:
        assert log.grow().is_empty()


def test_a_variant_too_deep_to_grow_by_is_refused():
    log = infixdb.load(next(deep_nesting(399, cases=1)))
    log.discover()
    with pytest.raises(InfixError, match="too deep"):
        log.grow(variant=1)


def test_a_table_of_the_user_named_models_stays():
    log = log_of([USUAL])
    log.sql("DROP TABLE models; CREATE TABLE models AS SELECT 7 AS mine")
    with pytest.raises(InfixError, match="already has models"):
        log.discover()
    log.derive()
    log.align(PTML)
    assert log.sql("FROM models").fetchall() == [(7,)]


@pytest.mark.parametrize("pattern", ["b -> c -> x", '"y"+'])
def test_a_pattern_goes_where_the_cases_have_it(pattern):
    """To put x after the b and c that the model has would be the smaller change."""
    log = log_of([trace("a b c d e")] * 5 + [trace("a b c d b c x e"), trace("a b c d y y e")])
    log.discover(top_variants=1)
    assert log.grow(pattern=pattern).fitting_share == 6 / 7


@pytest.mark.slow
def test_the_papers_example(public_log):
    log = public_log("bpi2012")
    before = log.discover(top_variants=25)
    log.mine(min_support="5%", keep="closed")
    infix = "W_Nabellen offertes || ((O_CANCELLED || O_SELECTED) -> O_CREATED -> O_SENT)"
    assert infix in log.grow()["pattern"][:3]
    assert 0.65 < before.fitting_share < log.grow(pattern=infix).fitting_share - 0.02


def test_the_default_model_has_the_common_branches_and_demands_none(reference):
    log = infixdb.load(reference / "logs" / "bpi2012.xes.gz")
    log.discover()
    log.align("main")
    moves = log.sql("""
        SELECT activity FROM alignment_moves GROUP BY activity
        HAVING count(DISTINCT case_id) > (SELECT count(*) / 8 FROM cases)
           AND count_if(kind = 'sync') <= count_if(kind = 'model')""")
    assert moves.fetchall() == []

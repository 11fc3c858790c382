import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.sparse import csr_array

from infixdb.analysis import medians as medians_module
from infixdb.analysis.statistics import benjamini_hochberg, compare_rates, compare_scores
from infixdb.analysis.strata import rank_scores
from tests.examples import trying
from tests.naive.analysis import compared

samples = st.lists(st.integers(0, 6), min_size=1, max_size=30)


@trying(200)
@given(samples, samples)
def test_rank_figures_follow_the_definition(inside, outside):
    outside = [*outside, 7]
    values = np.array(inside + outside, float)
    scores = rank_scores(values, 0 * values)
    delta = 2 * (scores[: len(inside)].mean() - scores[len(inside) :].mean())
    figures = np.array([[delta, scores.var(ddof=1), len(inside), len(outside)]]).T
    expected = compared(inside, outside, is_rate=False)
    for name, (found,) in compare_scores(*figures)._asdict().items():
        assert found == pytest.approx(expected[name], abs=1e-9)


@pytest.mark.parametrize(("total", "all_hits"), [(2, 1), (9, 8), (12, 6), (15, 4)])
def test_fisher_agrees_with_scipy_on_every_small_table(total, all_hits):
    tables = [
        (hits, size)
        for size in range(1, total)
        for hits in range(max(0, size + all_hits - total), min(size, all_hits) + 1)
    ]
    assert_fisher(tables, total, all_hits)


def test_fisher_agrees_with_scipy_on_millions_of_cases():
    tables = [(hits, 1_000_000) for hits in (200_000, 200_001, 200_700, 197_000, 600_000)]
    assert_fisher([*tables, (0, 40), (40, 40)], 3_000_000, 600_000)


def assert_fisher(tables, total, all_hits):
    hits, sizes = np.array(tables, float).T
    others = total - sizes
    found = compare_rates(hits / sizes, (all_hits - hits) / others, sizes, others).p_value
    expected = [
        stats.fisher_exact([[a, n - a], [all_hits - a, total - n - all_hits + a]]).pvalue
        for a, n in tables
    ]
    assert found == pytest.approx(expected, rel=1e-6, abs=1e-300)


@trying(200)
@given(st.lists(st.floats(0, 1), min_size=1))
def test_q_values_agree_with_scipy(p_values):
    expected = stats.false_discovery_control(p_values)
    assert benjamini_hochberg(np.array(p_values)) == pytest.approx(expected)


@pytest.mark.parametrize("cases", [1, 2, 3, 15, 16, 17, 99, 1000])
def test_medians_are_exact_in_any_batch(cases, monkeypatch):
    monkeypatch.setattr(medians_module, "_CELLS_PER_BATCH", 100)
    random = np.random.default_rng(cases)
    has = random.random((40, 12)) < np.linspace(0, 1, 40)[:, None]
    variants, values = random.integers(12, size=cases), np.sort(random.integers(500, size=cases))
    found = medians_module.medians(
        csr_array(has.astype(float)), variants, 0 * variants, values, np.ones((2, 40, 1))
    )
    expected = [
        [np.median(values[row]) if row.any() else np.nan for row in side[:, variants]]
        for side in (has, ~has)
    ]
    np.testing.assert_array_equal(found, expected)

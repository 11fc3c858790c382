import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

import infixdb
from infixdb.analysis import features as engine
from infixdb.errors import LimitError, OptionError
from tests.logs import log_of, trace
from tests.mining.strategies import REWRITINGS, small_logs
from tests.naive import mining as naive
from tests.naive.variants import text_of, tree_of


def test_one_logs_patterns_are_counted_in_anothers_cases():
    cases = [case for log in small_logs(20) for case in log]
    train, test = log_of(cases[::2]), log_of(cases)
    for rewriting in REWRITINGS:
        trees = [naive.rewritten(tree_of(case), **rewriting) for case in cases]
        by_text = {text_of(pattern): pattern for pattern in naive.patterns_in(trees)}
        patterns = train.mine(min_count=1, **rewriting)["pattern"]
        assert test.features(patterns_of=train, values="occurrences").rows() == sorted(
            (f"c{number}", *(len(naive.occurrences(by_text[text], tree)) for text in patterns))
            for number, tree in enumerate(trees, 1)
        )


def test_loops_are_folded_as_they_were_for_mining():
    train, test = log_of([trace("a b")]), log_of([trace("a a b"), trace("a b a b"), trace("z")])
    train.mine(fold_loops=True)
    assert test.features(patterns_of=train).to_dict(as_series=False) == {
        "case_id": ["c1", "c2", "c3"],
        "pattern_1": [0, 1, 0],
    }


def test_every_form_holds_the_same_values(loans):
    dense, copy = loans.features(), loans.filter("copy")
    case_counts = loans.sql("SELECT case_count FROM patterns ORDER BY pattern_id").pl()
    assert list(dense.drop("case_id").sum().row(0)) == case_counts["case_count"].to_list()
    assert copy.features(patterns_of="main").equals(dense)
    for log in (loans, copy):
        matrix, case_ids, columns = log.features(patterns_of=loans, sparse=True)
        assert (matrix.toarray() == dense.select(columns).to_numpy()).all()
        assert case_ids == dense["case_id"].to_list()
        # This solver refuses 64-bit indices.
        model = LogisticRegression(solver="liblinear").fit(matrix, dense["pattern_9"])
        assert model.score(matrix, dense["pattern_9"]) == 1


def test_a_case_without_instances_has_a_row_and_is_in_no_cluster():
    events = {
        "case_id": ["1", "1", "2", "3"],
        "activity": ["a", "b", "a", "c"],
        "timestamp": [f"2024-01-0{day}" for day in (1, 2, 3, 4)],
        "lifecycle": ["complete", "complete", "schedule", "complete"],
    }
    log = infixdb.load(pl.DataFrame(events))
    log.mine()
    for values in ("presence", "occurrences"):
        assert log.features(values=values).rows() == [("1", 1), ("2", 0), ("3", 0)]
    assert log.contrast(where="case_id = '2'")["value_without"].to_list() == [0.5]
    assert sorted(log.cluster()["cluster_id"]) == [1, 2]


def test_mistakes_and_limits(loans, monkeypatch):
    with pytest.raises(OptionError, match="presence, occurrences"):
        loans.features(values="count")
    monkeypatch.setattr(engine, "MAX_CELLS", 1000)
    with pytest.raises(LimitError, match="sparse=True"):
        loans.features()
    with pytest.raises(LimitError, match="fewer patterns"):
        loans.features(sparse=True)

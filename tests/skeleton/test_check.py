import pytest

import infixdb
from infixdb.errors import StorageError
from tests.logs import frame_of, log_of, trace

SLIPS = {
    "a b c d e": None,
    "a b d e": (None, "c occurs at least once, but here it occurs 0 times."),
    "a b c d e b": (6, "b occurs at most once, but here it occurs twice."),
    "a b x c d e": (3, "x is not an activity of the skeleton, but here it occurs once."),
    "a c b d e": (3, "b is always followed by c, but here it is not."),
    "b c d e a": (5, "a is always followed by b, but here it is not."),
    "a b c d e p q r s": (6, "p and s never occur together, but here they do."),
    "a b c d e r": (6, "r is always preceded by p, but here it is not."),
}


@pytest.fixture(scope="module")
def reference_log():
    log = log_of(map(trace, ["a b c d e", "a b c d e p q r", "a b c d e s"]))
    log.skeleton()
    return log


def test_one_slip_counts_once_and_names_its_instance(reference_log):
    log = log_of(map(trace, SLIPS))
    scores = log.check(reference_log)["score"].to_list()
    assert scores == [1] + [0.5] * (len(SLIPS) - 1)
    weighty = log.sql("""
        SELECT position, explanation
        FROM violations LEFT JOIN activity_instances USING (instance_id)
        WHERE weight > 0 ORDER BY violations.case_id
    """)
    assert weighty.fetchall() == list(SLIPS.values())[1:]


def test_the_score_falls_with_each_slip(reference_log):
    log = log_of(map(trace, ["a b c d", "b a c d", "b a c d x"]))
    assert log.check(reference_log)["score"].to_list() == [1 / 2, 1 / 3, 1 / 4]


def test_an_equivalence_class_slips_as_one():
    reference = log_of(map(trace, ["s a d a d", "s a d", "s b c"]))
    reference.skeleton()
    log = log_of(map(trace, ["s a d a d a d", "s a d b c"]))
    assert log.check(reference)["score"].to_list() == [0.5, 0.5]


def test_a_less_certain_rule_weighs_less():
    log = log_of(map(trace, ["a b"] * 9 + ["b a"]))
    log.skeleton(noise=0.1)
    assert log.check().filter(fits=False).rows() == [("c10", False, pytest.approx(1 / 1.9))]
    assert log.sql("SELECT explanation FROM violations WHERE weight > 0").fetchall() == [
        ("a is usually followed by b, but here it is not.",)
    ]


def test_the_first_offender_is_named_and_names_stay_text():
    reference = log_of([trace("{0} %s {} {0} %s")])
    reference.skeleton(boundary=["{}"])
    log = log_of([trace("{0} %s {} {0} {} {0} {} %s")])
    log.check(reference)
    assert log.sql("""
        SELECT position, rule FROM violations JOIN activity_instances USING (instance_id)
        WHERE (relation, source, target) = ('response', '{0}', '%s')
    """).fetchall() == [(4, "{0} is always followed by %s with no {} between them")]


def test_a_sibling_log_and_stale_results():
    log = log_of([trace("a b")])
    month = infixdb.load(frame_of([trace("a b"), trace("b a")]), log.store.connection, "month")
    with pytest.raises(StorageError, match="'main' has no results of `skeleton`"):
        month.check("main")
    log.skeleton()
    assert month.check("main")["fits"].to_list() == [True, False]
    log.skeleton()
    assert month.sql("FROM conformance").fetchall() == month.sql("FROM violations").fetchall() == []

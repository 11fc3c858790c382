"""Discovery, the macro and checking agree with the naive definition."""

import pytest
from hypothesis import strategies as st

from tests.examples import drawn
from tests.logs import interval_cases, log_of, trace
from tests.naive import skeleton as naive

# Few moments give concurrency, and sequences give rules that hold.
cases = interval_cases("abcd", max_size=6, horizon=10) | st.lists(
    st.sampled_from("abcd"), min_size=1, max_size=8
).map(lambda activities: trace(" ".join(activities)))
logs = st.lists(st.tuples(cases, st.integers(1, 4)), min_size=1, max_size=6).map(
    lambda counted: [case for case, copies in counted for _ in range(copies)]
)


@st.composite
def logs_with_options(draw):
    log = draw(logs)

    def some(names, most):
        if not names:
            return []
        return draw(st.lists(st.sampled_from(sorted(names)), max_size=most, unique=True))

    # The filter keeps the first case at least.
    names = {activity for case in log for activity, _, _ in case}
    first = {activity for activity, _, _ in log[0]}
    options = {"required": some(first, 1), "forbidden": some(names - first, 1), "split": []}
    current = set(names)
    for _ in range(draw(st.integers(0, 2))):
        activity, over = (draw(st.sampled_from(sorted(current))) for _ in range(2))
        options["split"].append([activity, over])
        current = current - {activity} | {f"{activity}.0", f"{activity}.1"}
    options["boundary"] = some(names | current, 2)
    options["noise"] = draw(st.sampled_from([0, 0, 0.1, 0.2, 0.25, 0.4, 0.6]))
    return log, options


def macro_rows(log, options):
    call = f"FROM log_skeleton({', '.join(f'{name} := ${name}' for name in options)})"
    return log.sql(call, options).fetchall()


def test_rules_counts_and_violations():
    examples = drawn(logs_with_options(), 15)
    judged = [case for learnt, _ in examples for case in learnt] + drawn(cases, 50)
    checked = log_of(judged, open_cases="none")
    for learnt, options in examples:
        assert_agree(learnt, options, judged, checked)


def assert_agree(learnt, options, judged, checked):
    expected = naive.Skeleton(learnt, **options)
    log = log_of(learnt)
    skeleton = log.skeleton(**options)

    rules = {rule[:3]: rule[3] for rule in skeleton.rules.rows()}
    assert len(rules) == len(skeleton.rules)
    assert rules == pytest.approx({rule: float(share) for rule, share in expected.rules.items()})
    assert skeleton.activities.rows() == expected.activity_rows()
    assert macro_rows(log, options) == skeleton.rules.rows()

    verdicts = {case: (fits, score) for case, fits, score in checked.check(log).rows()}
    violations = checked.sql("SELECT case_id, relation, source, target FROM violations").fetchall()
    assert len(violations) == len(set(violations))
    for number, case in enumerate(judged, 1):
        broken = expected.violations(case)
        fits, score = verdicts[f"c{number}"]
        assert {row[1:] for row in violations if row[0] == f"c{number}"} == (broken or set())
        if broken is None:
            assert (fits, score) == (None, None)
        else:
            assert fits == (not broken) == (score == 1)
            assert 0 < score <= 1
        if options["noise"] == 0 and case in learnt:
            assert fits is not False, "a log fits its own zero-noise skeleton"

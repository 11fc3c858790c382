"""An included pattern has the rows that it would have if it were mined."""

import polars as pl
import pytest

from infixdb.errors import OptionError
from tests.logs import frame_of, log_of, side_by_side, trace
from tests.mining.strategies import small_logs

FLAGS = ["is_closed", "is_maximal", "is_included"]
VIEWS = ["pattern_nodes", "pattern_cases", "pattern_occurrences", "pattern_extensions"]


@pytest.fixture(scope="module")
def log():
    return log_of(side_by_side(small_logs(6)))


def views(log):
    return [log.sql(f"FROM {view} ORDER BY ALL").pl().rows() for view in VIEWS]


@pytest.mark.parametrize(
    "options",
    [
        {"max_size": 6, "count": "root"},
        {"max_size": 5, "fold_loops": True, "start_end": True, "weight": "variants"},
        {"max_size": 4, "max_gaps": 2},
    ],
    ids=str,
)
def test_including_the_rare_patterns_equals_mining_them(log, options):
    every = log.mine(min_count=1, keep="all", **options)
    expected = views(log)
    frequent = log.mine(min_count=2, keep="all", **options)
    asked = [*every.filter(pl.col("support") == 1)["pattern"], frequent["pattern"][0]]
    assert len(asked) > 5
    found = log.mine(min_count=2, keep="all", include=asked, **options)
    assert found.drop(FLAGS).rows() == every.drop(FLAGS).rows()
    assert sorted(found.filter("is_included")["pattern"]) == sorted(asked)
    assert found.drop_nulls("is_closed").drop("is_included").equals(frequent.drop("is_included"))
    assert views(log) == expected


def test_a_pattern_without_support_is_kept_and_follows_the_log():
    log = log_of([trace("a b|c d")] * 3 + [trace("a d")])
    mined = log.mine(min_count=3)
    found = log.mine(min_count=3, include=["d->a", "a ... d", "c", "d -> (a)", "c || b ... a"])
    assert found.filter("is_included").select("pattern", "support", "is_closed").rows() == [
        ("a ... d", 4, None),
        ("c", 3, None),
        ("b || c ... a", 0, None),
        ("d -> a", 0, None),
    ]
    assert found.filter(is_included=False).drop("pattern_id").equals(mined.drop("pattern_id"))
    asked = "FROM mine_infixes(min_count := 3, include := 'd -> a') WHERE is_included"
    assert log.sql(asked).pl()["support"].to_list() == [0]

    log.append(frame_of([trace("d a")]).with_columns(case_id=pl.lit("new")))
    timings = log.sql("""
        SELECT pattern, support, occurrence_count, mean_seconds
        FROM patterns JOIN pattern_timings USING (pattern_id) WHERE is_included ORDER BY pattern""")
    assert timings.fetchall() == [
        ("a ... d", 4, 4, 105),
        ("b || c ... a", 0, 0, None),
        ("c", 3, 3, 0),
        ("d -> a", 1, 1, 60),
    ]
    leaves = log.sql("""
        SELECT DISTINCT activity FROM patterns JOIN pattern_occurrences USING (pattern_id)
        JOIN activity_instances ON instance_id IN instance_ids WHERE pattern = 'c'""")
    assert leaves.fetchall() == [("c",)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"include": "A0 -> a0"}, "include: there is no activity 'A0'. Did you mean 'a0'"),
        ({"include": "a0+"}, "Add fold_loops"),
        ({"include": "[start] -> a0"}, "Add start_end"),
        ({"include": "[start] ... a0", "start_end": True}, "by itself"),
        ({"include": "a0 ... a0", "count": "root"}, "no one root"),
        ({"include": "a0 ->"}, "expected an activity"),
    ],
)
def test_a_pattern_that_cannot_be_counted_is_refused(log, options, message):
    with pytest.raises(OptionError, match=message):
        log.mine(**options)


def test_the_command_lists_them_apart(tmp_path, cli):
    log_of([trace("a b")] * 2, database=tmp_path / "log.duckdb").close()
    arguments = ["mine", str(tmp_path / "log.duckdb"), "--include", "b->a", "--include", "a -> b"]
    mined, included = cli(*arguments).stdout.split("Included patterns")
    assert "1 closed pattern with a support of at least 1 case (5%), and 1 more included" in mined
    assert "b -> a" in included

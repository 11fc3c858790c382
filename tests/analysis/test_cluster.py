from random import Random

import pytest

import infixdb
from infixdb.errors import OptionError
from tests.logs import log_of, trace


def mined(cases):
    log = log_of(cases)
    log.mine(min_count=1)
    return log


def variants_by_cluster(log):
    query = "SELECT list(variant) FROM variant_clusters JOIN variants USING (variant_id)"
    return [
        set(row[0])
        for row in log.sql(f"{query} GROUP BY cluster_id ORDER BY cluster_id").fetchall()
    ]


def test_planted_families_are_found_and_described():
    random, families = Random(0), {"a b c d": 150, "e f|g h": 100, "i j i j": 50}
    cases = [
        trace(f"x{random.randrange(20)} {core} y{random.randrange(20)}")
        for core, count in families.items()
        for _ in range(count)
    ]
    log = log_of(cases)
    log.mine()
    log.cluster()
    cores = ["a -> b -> c -> d", "e -> (f || g) -> h", "i -> j -> i -> j"]
    for core, variants in zip(cores, variants_by_cluster(log), strict=True):
        assert {core in variant for variant in variants} == {True}
    described = log.sql("""
        SELECT pattern, share_inside, share_outside
        FROM cluster_patterns JOIN patterns USING (pattern_id)
        WHERE position = 1 ORDER BY cluster_id""")
    assert described.fetchall() == [(core, 1, 0) for core in cores]


def test_variants_weigh_as_much_as_their_cases():
    # By variants, the odd one out would get the second cluster.
    log = mined([trace("a b c")] * 60 + [trace("a b d")] * 50 + [trace("u v")])
    log.cluster(clusters=2)
    first, second = variants_by_cluster(log)
    assert "a -> b -> c" in first
    assert "a -> b -> d" in second


@pytest.mark.parametrize("clusters", [2, 7, 30])
def test_the_number_asked_for_is_met_the_same_way_each_time(loans, clusters):
    found = loans.cluster(clusters=clusters)
    assert found["variant_id"].to_list() == list(range(1, 161))
    assert found.equals(loans.cluster(clusters=clusters))
    with loans.store.session() as session:
        sizes = session.query("analysis/clusters").pl()
    assert sizes["cluster_id"].to_list() == list(range(1, clusters + 1))
    assert sizes["case_count"].is_sorted(descending=True)


def test_the_shares_are_those_of_the_cases(loans):
    loans.cluster()
    shares = loans.sql("""
        SELECT share_inside, share_outside,
            avg(has) FILTER (own = cluster_id), avg(has) FILTER (own <> cluster_id)
        FROM (
            SELECT told.*, variant_clusters.cluster_id AS own,
                contains_infix(variant, pattern)::INTEGER AS has
            FROM cluster_patterns AS told JOIN patterns USING (pattern_id),
                cases JOIN variants USING (variant_id) JOIN variant_clusters USING (variant_id)
        )
        GROUP BY cluster_id, pattern_id, share_inside, share_outside""").fetchall()
    assert len(shares) > 6
    for row in shares:
        assert row[:2] == pytest.approx(row[2:])


def test_too_little_variety(caplog):
    log = mined([trace("a b"), trace("c d"), trace("e f")])
    assert log.cluster(clusters=2)["cluster_id"].n_unique() == 2
    assert log.cluster(clusters=5)["cluster_id"].n_unique() == 3
    assert "only 3 clusters" in caplog.text
    with pytest.raises(OptionError, match="from 2 to 100"):
        log.cluster(clusters=1)
    with pytest.raises(OptionError, match="nothing to cluster by"):
        mined([trace("a b")] * 2).cluster()


def test_the_command_describes_each_cluster(cli, loans_file):
    with infixdb.load(loans_file, "loans.duckdb") as log:
        log.mine()
    printed = cli("cluster", "loans.duckdb", "--clusters", 3).stdout
    assert printed.count("Cluster ") == printed.count("elsewhere") == 3

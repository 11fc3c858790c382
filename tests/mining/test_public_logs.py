"""The counts that Martini, Schuster and van der Aalst published, and whole result tables."""

import pytest

from infixdb.mining.miner import Miner
from infixdb.mining.options import MiningOptions
from infixdb.mining.variants import Variants


@pytest.mark.parametrize("name", ["bpi2012", "sepsis", "bpi2020_prepaid"])
def test_published_counts(public_log, expected_rows, name):
    published = expected_rows("published_counts").filter(log=name)
    with public_log(name).store.session() as session:
        variants = Variants.read(session)
    assert len(published) == 44
    for _, weight, count, min_count, *counts in published.rows():
        options = MiningOptions(min_count=min_count, weight=weight, count=count, keep="all")
        found = Miner(variants, options).mine().patterns
        assert [len(found), found["is_closed"].sum(), found["is_maximal"].sum()] == counts, options


@pytest.mark.parametrize(
    "file",
    [
        "bpi2012.cases.root.132.patterns",
        "bpi2012.variants.transaction.39.patterns",
        "bpi2020_prepaid.variants.transaction.3.patterns",
        "production.cases.transaction.3.patterns",
        "production_touching.variants.root.3.patterns",
        "sepsis.cases.transaction.27.patterns",
        "sepsis.variants.root.18.patterns",
        "sepsis.variants.transaction.2.closed",
        "sepsis.variants.transaction.8.closed",
    ],
)
def test_expected_patterns(public_log, expected_rows, file):
    name, weight, count, min_count, listed = file.split(".")
    options = {"back_to_back": "concurrent"} if name.endswith("_touching") else {}
    log, expected = public_log(name.removesuffix("_touching"), **options), expected_rows(file)
    kept = {"closed": expected.filter("is_closed")} | (
        {"all": expected} if listed == "patterns" else {}
    )
    for keep, rows in kept.items():
        found = log.mine(weight=weight, count=count, min_count=int(min_count), keep=keep)
        assert set(found.select(rows.columns).rows()) == set(rows.rows())


def test_search_cases_and_occurrences_each_give_the_support(public_log):
    log = public_log("sepsis")
    supports = log.mine(min_count=27, keep="all").select("pattern_id", "support").rows()
    for matched in (
        "pattern_cases",
        "pattern_occurrences",
        "patterns JOIN variants ON contains_infix(variant, pattern) JOIN cases USING (variant_id)",
    ):
        query = f"SELECT pattern_id, count(DISTINCT case_id) FROM {matched} GROUP BY 1 ORDER BY 1"
        assert log.sql(query).fetchall() == supports

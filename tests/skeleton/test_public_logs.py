import polars as pl
import pytest

CONTEST_LOG = "pdc2019/train/pdc_2019_4"


@pytest.mark.parametrize(
    ("name", "options", "expected", "tables"),
    [
        ("sepsis", {}, "sepsis", ["activities", "relations"]),
        ("sepsis", {"noise": 0.05}, "sepsis.noise5", ["relations"]),
        ("bpi2012", {}, "bpi2012", ["activities", "relations"]),
        (CONTEST_LOG, {"required": ["as", "t"]}, "pdc2019_4.as_t", ["activities", "relations"]),
    ],
)
def test_expected_tables(public_log, reference, name, options, expected, tables):
    log = public_log(name)
    log.skeleton(**options)
    for table in tables:
        rows = pl.read_csv(reference / "expected" / f"{expected}.skeleton_{table}.csv")
        found = log.sql(f"FROM skeleton_{table}").pl().select(rows.columns)
        assert sorted(found.rows()) == sorted(rows.rows())
    assert log.check()["fits"].all() == ("noise" not in options)


def test_the_figures_of_the_paper(public_log):
    log = public_log(CONTEST_LOG)
    sizes = [log.skeleton(required=["t", other]).case_count for other in ("as", "au", "ao")]
    assert sizes == [118, 132, 126]
    rules = log.skeleton(required=["as", "t"], split=[("c", "c")]).rules
    responses = set(rules.filter(relation="response", source="am")["target"])
    assert "c.1" in responses
    assert "c.0" not in responses

import gzip
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import infixdb
from datasets import loans, synthetic, writers

DATASETS = Path(loans.__file__).parent


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(synthetic, "CHUNK_ROWS", 1_000)


def variants_of(source):
    if not isinstance(source, Path):
        source = pl.concat(source)
    with infixdb.load(source) as log:
        return dict(log.sql("SELECT variant, case_count FROM variants").pl().rows())


def test_the_committed_sample_is_the_generators_output(tmp_path):
    loans.write(tmp_path)
    assert (tmp_path / "loans.csv").read_bytes() == (DATASETS / "loans.csv").read_bytes()
    # Builds of zlib compress differently.
    made, committed = ((folder / "loans.xes.gz").read_bytes() for folder in (tmp_path, DATASETS))
    assert gzip.decompress(made) == gzip.decompress(committed)


def test_both_forms_of_the_sample_have_the_same_variants():
    variants = variants_of(DATASETS / "loans.csv")
    assert variants == variants_of(DATASETS / "loans.xes.gz")
    assert sum(variants.values()) == 450
    for fragment in [
        "(Call customer || (Create offer -> Send offer))",
        "{Call customer, Check credit, Check fraud, Verify income}",
        "Call customer -> Call customer",
    ]:
        assert any(fragment in variant for variant in variants)


def test_the_planted_fragment_is_slow_and_its_activities_are_not():
    with infixdb.load(DATASETS / "loans.csv") as log:
        cases = log.sql("FROM cases JOIN variants USING (variant_id)").pl()
    variant, duration = pl.col("variant"), pl.col("duration_seconds").median()
    is_planted = variant.str.contains(loans.SLOW_FRAGMENT, literal=True)
    planted, others = cases.filter(is_planted), cases.filter(~is_planted)
    usual = others.select(duration).item()
    assert len(planted) == 79
    assert planted.select(duration).item() > 4 * usual
    for activity in loans.SLOW_FRAGMENT.split(" -> "):
        harmless = others.filter(variant.str.contains(activity))
        assert len(harmless) > 50
        assert harmless.select(duration).item() < 1.5 * usual


def test_the_realistic_log_has_the_size_asked_for_and_follows_its_seed():
    log = pl.concat(synthetic.realistic(2_345))
    assert len(log) == 2_345
    assert log.equals(pl.concat(synthetic.realistic(2_345)))
    assert not log.equals(pl.concat(synthetic.realistic(2_345, seed=1)))


def test_no_case_spans_two_chunks():
    counts = [chunk["case_id"].n_unique() for chunk in synthetic.realistic(3_000)]
    assert len(counts) > 1
    assert sum(counts) == pl.concat(synthetic.realistic(3_000))["case_id"].n_unique()


@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".xes"])
def test_every_format_holds_the_same_variants(tmp_path, suffix):
    path = tmp_path / f"orders{suffix}"
    synthetic.main(["realistic", str(path), "--events", "2_000"])
    variants = variants_of([pl.read_parquet(path)] if suffix == ".parquet" else path)
    assert variants == variants_of(synthetic.realistic(2_000))
    assert any("(Book carrier || (Pick -> Pack))" in variant for variant in variants)
    assert any("{Buy, Inspect, Receive, Store}" in variant for variant in variants)


def test_an_xes_file_ends_at_the_size_asked_for(tmp_path):
    path = tmp_path / "orders.xes"
    writers.write(synthetic.realistic(10**9), path, max_bytes=400_000)
    assert 385_000 < path.stat().st_size <= 400_000
    assert all(variant.endswith("Close order") for variant in variants_of(path))


def test_date_only_drops_the_time_of_day():
    dates, times = pl.concat(synthetic.date_only(500)), pl.concat(synthetic.realistic(500))
    assert_frame_equal(dates, times.cast({"start_time": pl.Date, "end_time": pl.Date}))


def test_one_date():
    log = pl.concat(synthetic.one_date(activities=30, missing=0.2, cases=200))
    assert (log["activity"].n_unique(), log["start_time"].n_unique()) == (30, 1)
    assert len(log) == pytest.approx(0.8 * 30 * 200, rel=0.03)


@pytest.mark.parametrize(
    ("depth", "variant"),
    [(3, "a0 -> (a1 || (a2 -> a3))"), (4, "a0 -> (a1 || (a2 -> (a3 || a4)))")],
)
def test_deep_nesting(depth, variant):
    assert variants_of(synthetic.deep_nesting(depth, cases=2)) == {variant: 2}


def test_long_loops():
    body = "Fix -> (Review || Test)"
    assert set(variants_of(synthetic.long_loops(2, cases=20))) == {body, f"{body} -> {body}"}


def test_one_long_case_and_many_short_ones():
    long, short = pl.concat(synthetic.long_case(1_500)), pl.concat(synthetic.one_event_cases(1_500))
    assert (len(long), long["case_id"].n_unique()) == (1_500, 1)
    assert (len(short), short["case_id"].n_unique()) == (1_500, 1_500)


def test_many_activities():
    assert pl.concat(synthetic.many_activities(cases=1_000))["activity"].n_unique() == 1_000


def test_many_variants():
    assert len(variants_of(synthetic.many_variants(257))) == 257

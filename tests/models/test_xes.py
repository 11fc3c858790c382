from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest

import infixdb
from infixdb.errors import LimitError, StorageError
from infixdb.exports.xes import write_xes
from tests.examples import drawn
from tests.logs import EPOCH, frame_of, interval_cases, log_of, trace

TESTS = Path(__file__).parents[1]
ORDERINGS = [{}, {"order_by": "row"}, {"order_by": "key"}, {"back_to_back": "concurrent"}]


@pytest.fixture(scope="module")
def reloaded(tmp_path_factory):
    def reload(log, **options):
        path = tmp_path_factory.mktemp("xes") / "log.xes"
        write_xes(log.store, path)
        again = infixdb.load(path, **options)
        for query in [
            "SELECT case_id, variants.variant, start_time, end_time FROM cases LEFT JOIN variants"
            " USING (variant_id)",
            "SELECT case_id, activity, start_rank, end_rank, is_unfinished FROM activity_instances",
        ]:
            assert rows(again, query) == rows(log, query)
        return again

    return reload


def rows(log, query):
    return log.sql(f"{query} ORDER BY ALL").pl().rows()


def keyed(frame):
    return frame.with_columns(key=pl.int_range(pl.len()) * 7 % 3)


@pytest.mark.parametrize("options", ORDERINGS)
def test_intervals_load_back(reloaded, options):
    cases = drawn(interval_cases("ab", horizon=4), 150)
    reloaded(infixdb.load(keyed(frame_of(cases)), **options))


def lifecycle_events():
    words = ["start", "Started", "complete", "END", None, "ate_abort", "schedule", "odd"]
    random = pl.int_range(0, 10**6, eager=True).sample(2000, seed=1, shuffle=True)
    return pl.select(
        case_id=(random % 200).cast(pl.String),
        activity=pl.Series(["a", "b"]).gather(random // 200 % 2),
        lifecycle=pl.Series(words).gather(random // 400 % len(words)),
        timestamp=EPOCH + pl.duration(minutes=random // 3200 % 4),
    ).pipe(keyed)


@pytest.mark.parametrize("options", ORDERINGS)
def test_lifecycle_events_load_back(reloaded, options):
    assert reloaded(infixdb.load(lifecycle_events(), **options)).totals()["events"] == 2000


def test_logs_without_times(reloaded):
    events = lifecycle_events().drop("timestamp").with_columns(date=pl.lit("soon"))
    reloaded(infixdb.load(events, order_by="row", timestamp=""))
    reloaded(infixdb.load(events, order_by="key", timestamp=""))


def test_granularity_keeps_the_times(reloaded, caplog):
    reloaded(log_of([trace("a b")], granularity="day"), granularity="day")
    assert "--granularity day" in caplog.text


@pytest.mark.parametrize("name", ["empty-trace.xes", "same-trace-name.xes", "nanoseconds.csv"])
def test_odd_logs(reloaded, name):
    reloaded(infixdb.load(TESTS / "readers" / "inputs" / name))


def test_suspended_time_loads_back(reloaded):
    log = infixdb.load(TESTS / "readers" / "misreads" / "suspended.csv")
    assert rows(reloaded(log), "SELECT active_seconds FROM activity_instances") == [(300,), (1200,)]


@pytest.mark.parametrize("options", ORDERINGS)
def test_bare_dates_keep_their_order(tmp_path, options):
    random = pl.int_range(0, 10**6, eager=True).sample(1000, seed=2, shuffle=True)
    clocks = pl.Series(["", " 00:00", " 09:00", " 23:59"]).gather(random // 800 % 4)
    events = pl.select(
        case_id=random % 200,
        activity=pl.Series(["a", "b"]).gather(random // 200 % 2),
        timestamp=pl.format("2024-03-0{}{}", 4 + random // 400 % 2, clocks),
    )
    log = infixdb.load(keyed(events), time_zone="Asia/Tokyo", **options)
    again = infixdb.load(log.export(tmp_path / "log.xes"))
    ranks = "SELECT case_id, activity, start_rank, end_rank FROM activity_instances"
    assert rows(again, ranks) == rows(log, ranks)


def test_types_and_globals_are_those_of_the_standard(tmp_path):
    values = {
        "amount": ("float", pl.lit(Decimal("20.25"))),
        "count": ("int", pl.lit(7, pl.Decimal(38, 0))),
        "huge": ("float", pl.lit(2**63, pl.UInt64)),
        "org:resource": ("string", pl.lit(101)),
    }
    frame = frame_of([trace("a")]).with_columns(**{key: it for key, (_, it) in values.items()})
    (path,) = infixdb.load(frame).export(tmp_path / "log.xes")
    log = ElementTree.parse(path)
    tags = {it.get("key"): it.tag.partition("}")[2] for it in log.find("{*}trace/{*}event")}
    assert tags.items() >= {(key, tag) for key, (tag, _) in values.items()}
    globals_ = {it.get("key") for it in log.find("{*}global[@scope='event']")}
    assert set(log.find("{*}classifier").get("keys").split()) <= globals_
    assert rows(infixdb.load(path), "SELECT amount, count, huge FROM cases") == [
        (20.25, 7, str(2**63))
    ]


def test_odd_names_and_attributes(reloaded):
    names = ["<a> & \"b\" 'c'", " pad ", "tab\tline\nreturn\r", "&amp;", "é😀", "]]>", "007"]
    attributes = {
        'it\'s "<odd>"': names,
        "moment": [None, *range(6)],
        "rowid": [0.1, float("inf"), 1e300, 2.0, None, -1.5, 3.0],
        "is_end": [True, False] * 3 + [None],
        "seen": [datetime(1960, 1, day, microsecond=5, tzinfo=UTC) for day in range(1, 8)],
    }
    frame = frame_of([[(name, 0, 0)] for name in names]).with_columns(
        pl.DataFrame(attributes),
        case_id=pl.Series(names),
        **{"lifecycle:transition": pl.lit("start"), "concept:name": date(2020, 1, 2)},
    )
    log = infixdb.load(frame, activity="activity")
    again = reloaded(log)
    for table in ("events", "cases"):
        kept = again.sql(f"FROM {table}").pl().select("case_id", *attributes).sort("case_id")
        assert kept.equals(frame.select(kept.columns).sort("case_id"))
    assert rows(again, 'SELECT DISTINCT "source:lifecycle:transition" FROM events') == [("start",)]


def test_what_cannot_be_written_leaves_no_file(tmp_path):
    with pytest.raises(LimitError, match="control characters"):
        write_xes(log_of([[("bell\a", 0, 0)]]).store, tmp_path / "log.xes")
    assert not list(tmp_path.iterdir())
    (tmp_path / "log.xes").write_text("<log/>")
    with pytest.raises(StorageError, match="not be replaced"):
        write_xes(log_of([trace("a")]).store, tmp_path / "log.xes")


@pytest.mark.filterwarnings("ignore")
def test_pm4py_reads_it(pm4py, tmp_path):
    log = infixdb.load(TESTS.parent / "datasets" / "loans.xes.gz", back_to_back="concurrent")
    tied = log_of([trace("c|a|b")], order_by="row")
    for _ in range(2):
        write_xes(log.store, tmp_path / "log.xes.gz")
    write_xes(tied.store, tmp_path / "tied.xes")
    frame = pm4py.read_xes(str(tmp_path / "log.xes.gz"), variant="iterparse")
    assert len(frame) == log.totals()["events"]
    assert frame["case:amount"].nunique() == log.sql("FROM cases").pl()["amount"].n_unique()
    frame = pm4py.read_xes(str(tmp_path / "tied.xes"), variant="iterparse")
    assert list(frame["concept:name"]) == ["c", "a", "b"]
    assert set(frame["time:timestamp"]) == {EPOCH}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bpi2012", "production", "sepsis"])
def test_public_logs(reloaded, public_log, name):
    reloaded(public_log(name))


def test_pm4py_gets_the_empty_cases(pm4py):
    log = infixdb.load(TESTS / "readers" / "inputs" / "empty-trace.xes")
    log.sql("ALTER TABLE cases ADD COLUMN extra VARIANT; UPDATE cases SET extra = 7")
    traces = log.to_pm4py()
    assert sorted((it.attributes["concept:name"], it.attributes["extra"]) for it in traces) == rows(
        log, "SELECT case_id, '7' FROM cases"
    )
    assert str(pm4py.discover_process_tree_inductive(traces)) == "X( tau, 'a' )"

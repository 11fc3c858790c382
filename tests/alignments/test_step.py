import polars as pl
import pytest
from lxml import etree

import infixdb
from tests.logs import frame_of, log_of, trace

MOVES = """
    SELECT case_id, string_agg(kind[1] || move.activity, ' ' ORDER BY move.position)
    FROM alignment_moves AS move LEFT JOIN activity_instances AS done USING (case_id, instance_id)
    WHERE (kind = 'model' AND instance_id IS NULL) OR move.activity = done.activity
    GROUP BY case_id
"""


@pytest.fixture
def model(tmp_path):
    """a, b, c and d in sequence."""
    steps = "".join(
        f'<place id="p{n + 1}"/><transition id="{it}"><name><text>{it}</text></name></transition>'
        f'<arc source="p{n}" target="{it}"/><arc source="{it}" target="p{n + 1}"/>'
        for n, it in enumerate("abcd")
    )
    start = '<place id="p0"><initialMarking><text>1</text></initialMarking></place>'
    path = tmp_path / "model.pnml"
    path.write_text(f"<pnml><net><page>{start}{steps}</page></net></pnml>")
    return path


def logged(*texts, **options):
    return log_of(map(trace, texts), **options)


def costs(log):
    return [cost for (cost,) in log.sql("SELECT cost FROM alignments ORDER BY case_id").fetchall()]


def test_cases_get_costs_moves_and_a_summary(model, caplog):
    log = logged("a c|b d", "a b b c d", "a c d", "a c d", "a c", "a b c z d", end_activity="d")
    found = log.align(model)
    assert costs(log) == [0, 1, 1, 1, 1, 1]
    assert dict(log.sql(MOVES).fetchall()) == {
        "c1": "sa sb sc sd",
        "c2": "sa sb lb sc sd",
        "c3": "sa mb sc sd",
        "c4": "sa mb sc sd",
        "c5": "sa mb sc",
        "c6": "sa sb sc lz sd",
    }
    assert found.deviations.rows() == [("model", "b", 3, 3), ("log", "b", 1, 1), ("log", "z", 1, 1)]
    assert (found.fitting_count, found.open_count, found.precision) == (1, 1, 1)
    assert found.fitness == pytest.approx(1 - (2 / 9 + 2 / 7 + 1 / 6) / 6)
    assert log.sql("SELECT avg(fitness) FROM alignments").fetchall()[0][0] == pytest.approx(
        found.fitness
    )
    assert "In the log but not in the model: 'z'." in caplog.text


def test_it_runs_again_after_an_append(model):
    log = logged("a b", "b c d", end_activity="d")
    log.align(model)
    assert costs(log) == [0, 1]
    log.append(frame_of([[("d", 9, 9)], [], trace("a b c d")]))
    assert costs(log) == [1, 1, 0]


def test_a_case_without_instances_skips_the_shortest_run(model):
    events = {"case_id": ["x", "y"], "activity": "a", "lifecycle": ["complete", "schedule"]}
    log = infixdb.load(pl.DataFrame(events), order_by="row")
    log.align(model)
    assert log.sql("FROM alignments WHERE case_id = 'y'").fetchall() == [("y", 4, 0, None)]
    assert dict(log.sql(MOVES).fetchall())["y"] == "ma mb mc md"


def test_past_the_bound_a_cost_is_null_with_the_reason(model, cli):
    logged("d c b a d c b a", database="log.duckdb").close()
    assert "Undecided" in cli("align", "log.duckdb", str(model), "--max-states", "3").output
    with infixdb.open("log.duckdb") as log:
        ((_, cost, fitness, reason),) = log.sql("FROM alignments").fetchall()
    assert (cost, fitness) == (None, None)
    assert "max_states = 3" in reason


def test_the_reason_names_the_lower_bound_of_a_long_case(model, monkeypatch):
    monkeypatch.setattr("infixdb.alignments.search._MOST_BITS", 80)
    monkeypatch.setattr("infixdb.alignments.align.SWEPT_MARKINGS", 1)
    log = logged("d c b a " * 4 + "d c b", "a b c d")
    log.align(model)
    long, short = log.sql("SELECT reason FROM alignments ORDER BY case_id").fetchall()
    assert "within the 4 states that so long a case gets" in long[0]
    assert short == (None,)


def test_a_table_of_the_users_keeps_its_name(model):
    log = logged("a b d")
    log.sql("DROP VIEW alignments")
    log.sql("CREATE TABLE alignments AS SELECT 'mine' AS owner")
    assert log.align(model).deviations["activity"].to_list() == ["c"]
    assert log.sql("FROM alignments").fetchall() == [("mine",)]


def test_deviations_are_printed_and_drawn(model, cli):
    logged("a <b>&' c d", database="log.duckdb").close()
    assert "skipped" not in cli("draw", "log.duckdb", "--case", "c1").output
    said = cli("align", "log.duckdb", str(model), "--output", "model.svg").output
    assert "Fitting: 0 of 1 case (0%). Fitness 0.750, precision 1.000." in said
    assert "skipped: b" in said
    drawn = etree.parse("model.svg")
    assert list(drawn.find(".//*[@data-activity='b']").itertext())[:2] == ["b", "1 skipped"]
    assert "Not in the model: <b>&', 1 extra" in drawn.getroot().itertext()
    case = etree.fromstring(cli("draw", "log.duckdb", "--case", "c1").stdout)
    marks = case.xpath("//*[@class='extra' or @class='skipped']/*/text()")
    assert sorted(marks) == ["<b>&': extra", "b: skipped"]


@pytest.mark.parametrize("name", ["sepsis", pytest.param("bpi2012", marks=pytest.mark.slow)])
def test_costs_equal_the_reference(name, public_log, reference):
    completions = """SELECT case_id, activity FROM events
        WHERE coalesce(lower(lifecycle), 'complete') = 'complete' ORDER BY event_id"""
    log = infixdb.load(public_log(name).sql(completions).pl(), order_by="row")
    path = reference / "expected" / f"{name}.alignment_costs.csv"
    expected = pl.read_csv(path, schema_overrides={"case_id": pl.String})
    for suffix in ("pnml", "ptml"):
        log.align(reference / "models" / f"{name}.{suffix}")
        assert set(log.sql("SELECT case_id, cost FROM alignments").fetchall()) == set(
            expected.rows()
        )

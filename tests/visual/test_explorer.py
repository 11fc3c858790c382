import re
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import product
from subprocess import PIPE

import polars as pl
import pytest

import infixdb
from infixdb.explorer import compare_views, finding_views, pattern_views
from infixdb.explorer.app import make_app
from infixdb.explorer.jobs import KEPT
from infixdb.explorer.lease import Lease, letting_go
from infixdb.explorer.server import serving
from infixdb.explorer.workspace import Explorer
from infixdb.mining import budget
from infixdb.mining.options import MiningOptions
from infixdb.options import declared
from infixdb.phrases import percent
from infixdb.skeleton.settings import Settings
from tests.logs import log_of, trace
from tests.skeleton.skeletons import learn, stored
from tests.visual.fetching import code, fetch, rows
from tests.visual.samples import APPROVED, HOSTILE, elements, texts


@pytest.mark.parametrize(
    ("state", "condition"),
    [
        ({"least_size": 5, "most_size": 7}, "size BETWEEN 5 AND 7"),
        ({"least_support": 100, "closed": 1}, "support >= 100"),
        ({"maximal": 1, "kind": "infix"}, "is_maximal"),
        ({"activity": ["Approve", "Screen"]}, "pattern LIKE '%Screen%Approve%'"),
        ({"search": '"Check fraud"'}, "pattern LIKE '%fraud%'"),
        ({"search": "(Approve)"}, "pattern LIKE '%Approve%'"),
        ({"search": "FRAUD"}, "pattern LIKE '%fraud%'"),
        ({"search": "Verify income||Check credit"}, "pattern ~ '.*credit [^>]*Verify income.*'"),
    ],
)
def test_filters(url, loans, state, condition):
    expected = loans.sql(f"SELECT pattern_id FROM patterns WHERE {condition} ORDER BY 1").pl()
    assert 0 < len(expected) < loans.totals()["patterns"]
    assert list(rows(url, "/patterns", **state)["pattern_id"]) == list(expected["pattern_id"])


def test_a_search_finds_loops_and_tells_a_name_from_its_parts():
    with serving(Lease(log_of([trace("a a b"), trace("ab c++")] * 2).store), 0) as url:

        def found(search, **state):
            return list(rows(url, "/patterns", search=search, **state)["pattern"])

        assert found("a+") == found('"a"+') == found('"a"') == ["a -> a -> b"]
        assert found("a+", fold_loops=1) == found('"a"', fold_loops=1) == ["a+ -> b"]
        assert found("c++") == found('"c++"') == ['ab -> "c++"']
        assert len(found("a")) == 2
        assert found("[start]", start_end=1) == found("", start_end=1, kind=["prefix", "variant"])


def test_a_csv_has_the_rules_that_are_shown(url, loans):
    state = {"activities": ["Submit", "Approve", "Pay out"], "relations": ["precedence"]}
    skeleton = stored(loans.store)
    assert sorted(rows(url, "/skeleton", rows="drawn", **state).rows()) == sorted(
        skeleton.view(**state).edges.rows()
    )
    assert len(rows(url, "/skeleton", rows="all", **state)) == len(skeleton.rules)
    found, page = (
        rows(url, "/skeleton", search="pay out"),
        fetch(url, "/skeleton", search="pay out")[1],
    )
    assert f"of {len(found)}</output>" in page
    assert found["rule"].str.contains("Pay out").all()
    # Without noise too, the list begins with what cases break.
    assert found["cases"][0] > 0


def test_an_exclusion_is_listed_once():
    cases = [trace("a")] * 30 + [trace("b")] * 30 + [trace("a b")]
    with serving(Lease(log_of(cases, open_cases="none").store), 0) as url:
        assert rows(url, "/skeleton", noise="5%", search="together")["cases"].to_list() == [1]


def test_an_activity_that_is_shown_outlasts_a_splitter_and_is_missed_after_a_filter(url):
    split = {"activities": "Assess risk", "split": "Assess risk", "split_over": "Verify income"}
    drawn = re.findall('data-activity="(.*?)"', fetch(url, "/skeleton", **split)[1])
    assert drawn == ["Assess risk.1"]
    assert "has it: Cancel" in fetch(url, "/skeleton", activities="Cancel", forbidden="Cancel")[1]


@pytest.mark.parametrize("second", [{}, {"noise": "5%"}, {"forbidden": "Cancel"}])
def test_two_skeletons_differ_where_their_rules_do(url, loans, second):
    def facts(skeleton):
        counts = skeleton.activities.select("activity", "min_allowed", "max_allowed").rows()
        return {("count", name, f"{least}..{most}", False) for name, least, most in counts} | {
            (kind, *(sorted(pair) if kind in ("equivalence", "not_coexistence") else pair), it == 1)
            for kind, *pair, it in skeleton.rules.rows()
        }

    state = {"compare": 1} | {f"b_{key}": value for key, value in second.items()}
    left, right = facts(learn(loans.store)), facts(learn(loans.store, **second))
    found = rows(url, "/skeleton", **state).drop("rule").rows()
    for side, panel, own in (("first", "", left - right), ("second", "b_", right - left)):
        assert {(*fact, it == 1) for only_in, *fact, it in found if only_in == side} == own
        state |= {"panel": panel, f"{panel}no_hyper_arcs": 1}
        drawn = {
            (*rule, it == 1) for *rule, it in rows(url, "/skeleton", rows="drawn", **state).rows()
        }
        halos = fetch(url, "/skeleton", format="svg", **state)[1].count('class="highlight"')
        assert halos == sum(1 + (rule[0] == "not_coexistence") for rule in drawn & own)


def test_the_share_shown_is_the_stored_one(url):
    first = rows(url, "/patterns", count="root").row(0, named=True)
    cell = f">{first['support']:,}</a></b> <small>{percent(first['share'])}</small>"
    assert cell in fetch(url, "/patterns", count="root")[1]


def test_mining_again_equals_mine_infixes_and_stores_nothing(url, loans):
    before = loans.sql("FROM patterns").fetchall(), loans.sql("FROM runs").pl().rows()
    expected = loans.sql("FROM mine_infixes(min_support := 0.2, start_end := true)").pl()
    found = rows(url, "/patterns", min_support="20%", start_end=1)
    assert list(found["pattern"]) == list(expected["pattern"])
    prefixes = rows(url, "/patterns", min_support="20%", start_end=1, search="[start] -> Submit")
    assert set(prefixes["pattern"]) == {p for p in found["pattern"] if p.startswith("[start]")}
    for count in range(KEPT):
        assert rows(url, "/patterns", min_count=300 + count)["support"].min() >= 300
    scratch = loans.sql("FROM duckdb_databases() WHERE database_name LIKE '%trial%'")
    trials = len(scratch.fetchall())
    rows(url, "/patterns", min_count=299)
    assert len(scratch.fetchall()) == trials
    assert (loans.sql("FROM patterns").fetchall(), loans.sql("FROM runs").pl().rows()) == before


@pytest.mark.parametrize(
    ("path", "state"),
    [
        ("/", {}),
        ("/findings", {}),
        ("/patterns", {"search": "Submit -> Screen", "activity": "Approve", "sort": "size"}),
        ("/patterns/3", {}),
        ("/variants", {"search": "Submit ... Reject"}),
        ("/patterns", {"min_support": "20%", "skip_activity": "Screen", "closed_only": 1}),
        ("/variants/2", {"pattern": 1}),
        (
            "/skeleton",
            {
                "noise": "2%",
                "required": "Approve",
                "split": "Screen",
                "split_over": "Submit",
                "rows": "all",
            },
        ),
    ],
)
def test_each_view_has_sql_that_gives_its_rows_and_a_picture(url, loans, path, state):
    sql = code(fetch(url, path, **state)[1], "sql")
    # A command would take that for an option.
    assert not sql.startswith("-")
    assert len(loans.sql(sql).pl()) == len(rows(url, path, **state)) > 0
    assert texts(fetch(url, path, format="svg", **state)[1])


def test_the_timeline_outlines_the_instances_of_the_occurrence(url, loans):
    query = "SELECT case_id, instance_ids FROM pattern_occurrences WHERE pattern_id = 3 ORDER BY 1"
    case_id, instance_ids = loans.sql(query).fetchall()[0]
    names = loans.sql(
        f"SELECT activity FROM activity_instances WHERE instance_id IN {instance_ids}"
    )
    bars = elements(fetch(url, "/case", id=case_id, pattern=3, format="svg")[1], "rect")
    outlined = [bar[0].text.split(":")[0] for bar in bars if bar.get("class") == "match"]
    assert sorted(outlined) == sorted(names.pl()["activity"])


@pytest.mark.parametrize(
    ("path", "state", "message"),
    [
        ("/patterns", {"sort": "size; DROP TABLE cases"}, "sort must be one of"),
        ("/patterns", {"least_size": "1 OR true"}, "must be a whole number"),
        ("/patterns", {"min_support": "200%"}, "“Least share” is a share"),
        ("/patterns", {"search": "a -> (b"}, "never closed"),
        ("/patterns", {"search": "Aprove -> Pay out"}, "Did you mean"),
        ("/patterns/9999", {}, "no pattern 9999"),
        ("/variants", {"search": "a ->"}, "expected an activity"),
        ("/skeleton", {"required": "Aprove"}, "Did you mean"),
        ("/skeleton", {"required": "Cancel", "forbidden": "Cancel"}, "No case is left"),
    ],
)
def test_a_mistake_gets_a_message(url, path, state, message):
    status, page = fetch(url, path, **state)
    assert status == 400
    assert message in page


def test_names_stay_values_in_sql_and_in_csv(hostile):
    with serving(Lease(hostile.store), 0) as url:
        page = fetch(url, "/patterns", activity=HOSTILE)[1]
        sql = code(page, "sql")
        assert len(hostile.sql(sql).pl()) == len(rows(url, "/patterns", activity=HOSTILE)) == 1
        assert f"'{HOSTILE[-1]}" in rows(url, "/case", id="c1")["activity"]


def test_a_log_without_times_or_stored_results():
    frame = pl.DataFrame({"case_id": ["1", "1"], "activity": ["a", "b"]})
    with serving(Lease(infixdb.load(frame, name="my log", order_by="row").store), 0) as url:
        for path in (
            "/",
            "/patterns",
            "/patterns/1",
            "/variants/1",
            "/case",
            "/skeleton",
            "/map",
            "/model",
        ):
            assert fetch(url, path, id="1")[0] == 200
        assert rows(url, "/patterns", search="b -> a").is_empty()
        assert "Nothing matches" in fetch(url, "/variants", search="a -> a")[1]
        assert "Did you mean" in fetch(url, "/variants", search="A -> b")[1]
        assert len(rows(url, "/variants", search="A")) == 1
        assert len(rows(url, "/variants", search="a → b")) == 1


def test_patterns_with_gaps_are_mined_searched_and_shown():
    with closing(Explorer(Lease(log_of([trace("a x b c"), trace("a y b c")]).store))) as explorer:
        browser, mining = make_app(explorer, "t").test_client(), "max_gaps=any&min_count=2"
        browser.get("/?token=t")
        for page in ("/patterns?search=a...c&", "/patterns/1?"):
            assert "some time later" in browser.get(page + mining).text


def test_the_overview_opens_even_if_there_are_too_many_patterns(monkeypatch):
    monkeypatch.setattr(budget, "MAX_STEPS", 2)
    with closing(Explorer(Lease(log_of([trace("a b c d")]).store))) as explorer:
        browser = make_app(explorer, "t").test_client()
        assert browser.get("/?token=t").status_code == 200
        assert "longer than the limit" in browser.get("/patterns").text


def test_the_forms_have_a_field_for_each_declared_option(url):
    for path, options in [("/patterns", MiningOptions), ("/skeleton", Settings)]:
        _, page = fetch(url, path)
        for name in {it.name for it in declared(options)} - {"readable", "min_count", "top"}:
            assert f'name="{name}"' in page


def test_each_path_and_overlap_lists_the_cases_that_the_map_counts():
    cases = ["a b|c d", "a b c d", "a x d d", "c|b|b a", "a x|b c", "x", "a b a b"]
    log = log_of(map(trace, cases))
    found = log.map(activities=4)
    with serving(Lease(log.store), 0) as url:
        for of, lines in (("path", found.paths), ("overlap", found.overlaps)):
            for source, target, count in lines.select("source", "target", "case_count").rows():
                state = {"source": source or "", "target": target or "", "activities": 4}
                assert len(rows(url, "/cases", of=of, **state)) == count


def test_findings_list_the_cases_that_they_count(url):
    for found in rows(url, "/findings").unique("kind").to_dicts():
        for side in ("with", "without"):
            cases = rows(url, "/cases", of="finding", finding=found["finding"], side=side)
            assert len(cases) == found[f"cases_{side}"]


def test_a_finding_s_pattern_need_not_be_a_stored_one(loans, monkeypatch):
    stored = finding_views.contrasts.stored

    def unnumbered(session):
        found = stored(session)
        return replace(found, table=found.table.with_columns(pattern_id=None))

    monkeypatch.setattr(finding_views.contrasts, "stored", unnumbered)
    with serving(Lease(loans.store), 0) as url:
        number = re.search(
            r'"tree" href="/cases\?of=finding&amp;finding=(\d+)', fetch(url, "/")[1]
        )[1]
        state = {"of": "finding", "finding": number}
        case_id = rows(url, "/cases", **state)["case_id"][0]
        assert 'class="match"' in fetch(url, "/case", id=case_id, **state)[1]


def test_each_kind_of_difference_lists_the_cases_that_it_counts(url, loans):
    sides = {"": loans.store.name, "_against": APPROVED}
    with closing(Explorer(Lease(loans.store))) as explorer:
        workspaces = [explorer.workspace(name) for name in sides.values()]
        found = rows(url, "/compare").with_columns(
            wording=pl.col("item").str.extract("followed|preceded|without", 0)
        )
        samples = found.group_by("kind", "wording", maintain_order=True).head(1).to_dicts()
        assert {row["kind"] for row in samples} == {
            "activity",
            "pattern",
            "rule",
            "wait",
            "duration",
        }
        for row, (suffix, log) in product(samples, sides.items()):
            share = 1 if row["kind"] in ("wait", "duration") else row[f"value{suffix}"]
            state = compare_views.behind(row["kind"], row["item"], *workspaces)
            if count := round(share * row[f"cases{suffix}"]):
                assert len(rows(url, "/cases", log=log, closed=1, **state)) == count, row


def test_a_skeleton_s_settings_do_not_become_those_of_mining(url):
    assert 'href="/patterns"' in fetch(url, "/skeleton", closed_only=1)[1]


def test_a_wrong_address_and_a_refusal_have_their_status(url):
    assert fetch(url, "/nowhere")[0] == 404
    status, page = fetch(url, "/patterns", max_patterns=2, min_count=3, least_size=4)
    assert status == 400
    assert all(f'value="{value}"' in page for value in "234")
    assert not re.search("min_|max_|--", re.search('alert">(.*?)<', page)[1])
    assert fetch(url, "/skeleton", noise=" ")[0] == 200


def test_another_program_appends_even_during_mining(tmp_path, monkeypatch):
    file, more = tmp_path / "log.duckdb", tmp_path / "more.csv"
    more.write_text("case_id,activity,timestamp\n1,a,2024-01-01 10:00\n1,b,2024-01-01 11:00\n")
    infixdb.load(more, file).close()
    more.write_text(more.read_text().replace("\n1,", "\n2,").replace(",b,", ",new,"))
    began, may_end = threading.Event(), threading.Event()
    mine = pattern_views.mined_with

    def slow(*arguments):
        began.set()
        may_end.wait()
        return mine(*arguments)

    monkeypatch.setattr(pattern_views, "mined_with", slow)
    monkeypatch.setattr("infixdb.explorer.app.PATIENCE_SECONDS", 0)
    store = infixdb.open(file, read_only=True).store
    with letting_go(store) as lease, serving(lease, 0) as url, ExitStack() as cleanup:
        cleanup.callback(may_end.set)
        assert fetch(url, "/patterns")[0] == 202
        began.wait()
        assert len(rows(url, "/variants")) == 1
        # The writer meets a reader's lock, and says that it waits.
        with lease:
            command = [sys.executable, "-m", "infixdb", "append", file, more]
            writer = cleanup.enter_context(subprocess.Popen(command, stderr=PIPE, text=True))
            assert "Waiting for the programs" in writer.stderr.readline()
        assert writer.wait() == 0
        may_end.set()
        assert len(rows(url, "/variants", search="new")) == 1
        assert len(rows(url, "/patterns")) == 2

import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import infixdb
from infixdb.errors import InfixError, OptionError, SourceError, StorageError
from infixdb.models.bridge import to_petri_net, to_process_tree
from infixdb.models.judge import Judge
from infixdb.models.reading import read_net
from infixdb.trees.parser import parse, parse_pattern
from tests.logs import log_of, trace

DATASETS = Path(__file__).parents[2] / "datasets"
pytestmark = pytest.mark.filterwarnings("ignore:::pm4py")


@pytest.fixture(scope="module")
def log():
    log = log_of([trace("a b|c d"), trace("a d"), trace("a b e")])
    log.mine(min_count=1)
    return log


def diagram(path, nodes, flows):
    elements = [f'<{kind} id="{name}" name="{name}"/>' for name, kind in nodes.items()]
    for source, target in flows.split():
        ends = f'sourceRef="{source}" targetRef="{target}"'
        elements.append(f'<sequenceFlow id="{source}{target}" {ends}/>')
    path.write_text(f'<definitions><process id="p">{"".join(elements)}</process></definitions>')
    return path


@pytest.mark.parametrize("kind", ["ptml", "pnml", "bpmn"])
def test_each_format(pm4py, log, tmp_path, kind):
    tree, path = pm4py.parse_process_tree("->( 'a', +( 'b', 'c' ), 'd' )"), tmp_path / f"m.{kind}"
    if kind == "bpmn":
        pm4py.write_bpmn(pm4py.convert_to_bpmn(tree), str(path), auto_layout=False)
    elif kind == "pnml":
        pm4py.write_pnml(*pm4py.convert_to_petri_net(tree), str(path))
    else:
        pm4py.write_ptml(tree, str(path))
    verdicts = log.fit(path)
    assert dict(verdicts.select("pattern", "fits").rows()) == {
        "a -> (b || c) -> d": True,
        "a -> b -> e": False,
        "a -> d": False,
    }
    stored = log.sql("FROM pattern_fit ORDER BY pattern_id").pl()
    assert stored.equals(verdicts.select(stored.columns))


def test_bpmn_events_and_parallel_ends(pm4py, tmp_path):
    nodes = {"s": "startEvent", "a": "userTask", "w": "intermediateCatchEvent", "b": "task"}
    nodes |= {"p": "parallelGateway", "c": "task", "y": "endEvent", "z": "endEvent"}
    judge = Judge(read_net(diagram(tmp_path / "m.bpmn", nodes, "sa aw wp pb pc by cz")), 100)
    assert judge.verdict(parse("[start] -> a -> (b || c) -> [end]")).fits is True
    assert judge.verdict(parse("a -> b -> [end]")).fits is False


@pytest.mark.parametrize(("root", "ending"), [("L", "c"), ("S", "c -> d")])
def test_the_exit_of_a_ptml_loop_keeps_its_place(pm4py, tmp_path, root, ending):
    kinds = {"S": "sequence", "L": "xorLoop"} | dict.fromkeys("abcd", "manualTask")
    tags = [f'<{kind} id="{name}" name="{name}"/>' for name, kind in kinds.items()]
    edges = ["La", "Lb", "Lc"] + (["SL", "Sd"] if root == "S" else [])
    tags += [f'<parentsNode sourceId="{parent}" targetId="{child}"/>' for parent, child in edges]
    path = tmp_path / "m.ptml"
    path.write_text(f'<ptml><processTree root="{root}">{"".join(tags)}</processTree></ptml>')
    judge = Judge(read_net(path), 100)
    assert judge.verdict(parse(f"[start] -> a -> b -> a -> {ending} -> [end]")).fits is True
    assert judge.verdict(parse("a -> [end]")).fits is False


def test_refusals(pm4py, log, tmp_path):
    nodes = {"s": "startEvent", "a": "task", "b": "task", "z": "endEvent"}
    (tmp_path / "text").write_text("no XML")
    (tmp_path / "page").write_text("<html/>")
    (tmp_path / "bare").write_text("<pnml><net id='n'><place id='p'/></net></pnml>")
    for model, message in {
        tmp_path / "missing": "Cannot read",
        tmp_path / "text": "not a valid",
        tmp_path / "page": "not a PNML",
        tmp_path / "bare": "no initial marking",
        diagram(tmp_path / "rule", nodes | {"g": "complexGateway"}, "sg ga"): "complexGateway 'g'",
    }.items():
        with pytest.raises(SourceError, match=message):
            log.fit(model)
    with pytest.raises(OptionError, match="not a list"):
        log.fit([])
    with pytest.raises(OptionError, match="max_states"):
        log.fit(tmp_path / "page", max_states=0)
    with pytest.raises(StorageError, match="infixdb mine"):
        log_of([trace("a b")]).fit(tmp_path / "page")


def test_without_pm4py(log, monkeypatch):
    monkeypatch.setitem(sys.modules, "pm4py", None)
    assert not log.fit(DATASETS / "loans.ptml")["fits"].any()
    for call in (log.to_pm4py, lambda: to_petri_net("a -> b")):
        with pytest.raises(InfixError, match=r"pip install 'infixdb\[pm4py\]'"):
            call()


def test_the_command_lists_what_the_model_lacks_and_no_banner(pm4py, tmp_path):
    with infixdb.load(DATASETS / "loans.csv", tmp_path / "db") as log:
        log.mine()
    words = ["-m", "infixdb", "fit", tmp_path / "db", DATASETS / "loans.ptml"]
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, check=True)
    assert done.stdout.startswith("The model can perform")
    assert "Request documents -> Check fraud" in done.stdout
    assert "PM4Py" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("pattern", "tree"),
    [
        ("a -> (b || (c -> d))", "->( 'a', +( 'b', ->( 'c', 'd' ) ) )"),
        ("[start] -> a+ -> {b, c}", "->( ->( 'a', *( 'a', tau ) ), +( 'b', 'c' ) )"),
    ],
)
def test_a_pattern_as_a_model(pm4py, pattern, tree):
    assert str(to_process_tree(pattern)) == tree
    judge = Judge(read_net(to_petri_net(pattern)), 100)
    assert judge.verdict(parse(f"{pattern} -> [end]")).fits is True
    assert judge.verdict(parse("b -> a")).fits is False


def test_a_sub_log_as_a_frame(pm4py):
    web = infixdb.load(DATASETS / "loans.csv").filter("big", where="amount > 20000")
    frame = web.to_pm4py()
    assert len(frame) == web.sql("SELECT count(*) FROM activity_instances").fetchall()[0][0]
    assert frame["case:amount"].min() > 20000
    assert pm4py.get_start_activities(frame) == {"Submit": web.totals()["cases"]}


def test_a_log_without_times_as_a_frame(pm4py):
    rows = pl.DataFrame({"case_id": ["1"] * 3, "activity": ["c", "a", "b"]})
    assert pm4py.get_variants(infixdb.load(rows, order_by="row").to_pm4py()) == {("c", "a", "b"): 1}


@pytest.mark.slow
def test_bpi2012_against_a_model_of_its_frequent_variants(pm4py, public_log):
    log = public_log("bpi2012")
    assert len(log.mine()) == 119
    frequent = log.filter("frequent", where="variant_id <= 25", replace=True)
    tree = pm4py.discover_process_tree_inductive(frequent.to_pm4py())
    verdicts = log.fit(tree)
    assert set(verdicts["fits"]) == {True, False}
    assert verdicts["fits"].equals(log.fit(pm4py.convert_to_bpmn(tree))["fits"])


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "<finalmarkings>"
        + "".join(f"<marking><place idref='{p}'><text>1</text></place></marking>" for p in "yz")
        + "</finalmarkings>",
    ],
)
def test_pnml_with_pages_silent_steps_and_two_ends(tmp_path, ending):
    def step(name, source, target, label):
        arcs = f"<arc source='{source}' target='{name}'/><arc source='{name}' target='{target}'/>"
        return f"<transition id='{name}'><name><text>{label}</text></name></transition>{arcs}"

    path = tmp_path / "model.pnml"
    path.write_text(
        "<pnml xmlns='urn:pnml'><net><page><place id='s'><initialMarking><text>1</text>"
        f"</initialMarking></place><place id='p'/><place id='y'/>{step('t', 's', 'p', 'a')}"
        f"{step('u', 'p', 'y', 'b')}</page><page><referencePlace id='r' ref='p'/><place id='q'/>"
        f"<place id='z'/>{step('v', 'r', 'q', '')}{step('w', 'q', 'z', 'c')}</page>{ending}"
        "</net></pnml>"
    )
    log = log_of([trace("a b"), trace("a c"), trace("b c")])
    log.mine(min_count=1)
    verdicts = dict(log.fit(path).select("pattern", "fits").rows())
    assert verdicts == {"a -> b": True, "a -> c": True, "b -> c": False}


def test_a_gap_is_any_run_of_the_model(tmp_path):
    nodes = {"s": "startEvent", **dict.fromkeys("abcd", "task"), "e": "endEvent"}
    judge = Judge(read_net(diagram(tmp_path / "m.bpmn", nodes, "sa ab bc cd de")), 100)
    texts = ["a ... b", "a ... c -> d", "a -> c ... d", "c ... a"]
    verdicts = [judge.verdict(parse_pattern(text)) for text in texts]
    assert [verdict.fits for verdict in verdicts] == [True, True, False, False]
    assert verdicts[-1].reason == "No run has 'c', ..., 'a'."

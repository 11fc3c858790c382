import random
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import infixdb
from infixdb.cli import main
from infixdb.errors import OptionError, StorageError
from infixdb.models.flowchart import flowchart_of_tree
from infixdb.models.pm4py_models import pm4py_net, pm4py_tree
from infixdb.models.process_tree import Block, BlockOperator
from infixdb.models.reading import read_net
from infixdb.models.saving import save_model
from tests.models.runs import random_tree, runs, words

WITH_GATEWAYS = [it for it in BlockOperator if it is not BlockOperator.INTERLEAVING]
ODD = [
    '<a> & "b"',
    "]]> -->",
    "x+start",
    "x+complete",
    "tau",
    " a\r\n\tb ",
    "审批 é",
    "$invisible$",
]


@pytest.fixture
def saved(tmp_path):
    def saved(tree, suffix):
        save_model("main", tree, tmp_path / f"model.{suffix}", None)
        return tmp_path / f"model.{suffix}"

    return saved


def trees(count, operators, depth=2):
    rng = random.Random(2)
    found = (random_tree(rng, operators, depth) for _ in range(count))
    return [
        Block(BlockOperator.LOOP, ("a",)),
        Block(BlockOperator.SEQUENCE, (None,)),
        *filter(None, found),
    ]


@pytest.mark.parametrize("suffix", ["bpmn", "pnml", "ptml"])
def test_a_tree_reads_back_with_its_runs(saved, suffix):
    for tree in trees(50, WITH_GATEWAYS if suffix == "bpmn" else list(BlockOperator)):
        assert runs(read_net(saved(tree, suffix)), 4) == words(tree), tree


def test_an_interleaving_is_not_bpmn_and_is_drawn_as_a_net(saved):
    tree = Block(BlockOperator.INTERLEAVING, ("a", "b"))
    with pytest.raises(OptionError, match=r"as \.pnml or \.ptml"):
        saved(tree, "bpmn")
    assert ">b<" in saved(tree, "svg").read_text()


@pytest.mark.parametrize("suffix", ["bpmn", "pnml", "ptml"])
def test_names_stay_text(saved, suffix):
    path = saved(Block(BlockOperator.CHOICE, tuple(ODD)), suffix)
    assert runs(read_net(path, ODD if suffix == "bpmn" else ()), 20) == set(ODD)
    for name in ("bell\a", " "):
        with pytest.raises(OptionError, match="Rename it"):
            saved(name, suffix)


def test_names_that_bpmn_would_merge_are_refused_but_drawn(saved):
    tree = Block(BlockOperator.CHOICE, ("a b", "a  b", "<script>\a"))
    picture = ElementTree.parse(saved(tree, "svg"))
    assert "<script>\ufffd" in [it.text for it in picture.iterfind(".//{*}text")]
    with pytest.raises(OptionError, match="does not tell"):
        saved(Block(BlockOperator.CHOICE, tree.children[:2]), "bpmn")


@pytest.mark.parametrize("suffix", ["bpmn", "pnml", "ptml", "svg"])
def test_only_an_unchanged_file_is_replaced(saved, suffix):
    saved("First", suffix)
    path = saved("Second", suffix)
    path.write_text(edited := path.read_text().replace("Second", "Mine"))
    with pytest.raises(StorageError, match="work of your own"):
        saved("Third", suffix)
    assert path.read_text() == edited


def test_no_shape_touches_another_or_lies_on_a_flow():
    def overlap(one, other):
        return all(one[0][n] < other[1][n] and other[0][n] < one[1][n] for n in (0, 1))

    for tree in trees(40, WITH_GATEWAYS, depth=3):
        shapes, flows = flowchart_of_tree(tree)
        boxes = [
            [[it.centre[n] + side * it.size[n] / 2 for n in (0, 1)] for side in (-1, 1)]
            for it in shapes
        ]
        lines = [sorted(line) for flow in flows for line in pairwise(flow.corners)]
        assert all(start[0] == end[0] or start[1] == end[1] for start, end in lines), tree
        assert not any(overlap(*pair) for pair in combinations(boxes, 2)), tree
        assert not any(overlap(line, box) for line in lines for box in boxes), tree


def test_pm4py_gets_the_same_runs_from_files_and_objects(saved, pm4py):
    for tree in trees(15, WITH_GATEWAYS):
        for model in (pm4py.read_ptml(str(saved(tree, "ptml"))), pm4py_tree(tree)):
            assert runs(read_net(model), 4) == words(tree), tree
    for tree in trees(60, list(BlockOperator)):
        for model in (pm4py.read_pnml(str(saved(tree, "pnml"))), pm4py_net(tree)):
            assert runs(read_net(model), 4) == words(tree), tree


def test_a_discovered_model_is_saved_then_or_later(tmp_path, monkeypatch):
    def run(command):
        return CliRunner().invoke(main, command.split(), catch_exceptions=False)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text("case_id,activity\n1,a\n1,b\n2,a\n2,c\n")
    (tmp_path / "drawn.bpmn").write_text("<definitions/>")
    assert run("load log.duckdb log.csv --order-by row").exit_code == 0
    assert "work of your own" in run("discover log.duckdb --output drawn.bpmn").output
    assert ".pnml, .ptml or .svg" in run("discover log.duckdb --output model.png").output
    assert "no model named" in run("model log.duckdb").output
    assert "Wrote a.bpmn" in run("discover log.duckdb --model mine --output a.bpmn").output
    assert "Wrote b.PTML" in run("model log.duckdb --model mine --output b.PTML").output
    with infixdb.open("log.duckdb", read_only=True) as log:
        model = log.model("mine")
    model.save("c.pnml")
    assert [runs(read_net(it)) for it in ("a.bpmn", "b.PTML", "c.pnml")] == [{"ab", "ac"}] * 3
    assert ">c<" in model._repr_svg_()

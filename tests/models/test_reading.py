import json
import random
from pathlib import Path

import pytest

from infixdb.errors import SourceError
from infixdb.models.guarded_net import GuardedNet
from infixdb.models.names import name_differences
from infixdb.models.net import Net, Transition
from infixdb.models.process_tree import Block, BlockOperator, net_of_tree
from infixdb.models.reading import read_net
from infixdb.models.simplification import simplified
from infixdb.trees.tree import Leaf
from tests.models.runs import played, random_tree, runs, words

FILES = Path(__file__).parent / "files"
CASES = json.loads((FILES / "cases.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_files_as_editors_save_them(case):
    found = {" ".join(word) for word in runs(read_net(FILES / case["file"]), 6)}
    assert found.issuperset(case["accepts"]), case["why"]
    assert found.isdisjoint(case["rejects"]), case["why"]


def test_a_tree_has_the_runs_of_its_definition():
    rng = random.Random(1)
    for _ in range(80):
        tree = random_tree(rng, list(BlockOperator))
        assert runs(net_of_tree(tree), 4) == words(tree), tree


def test_guards_and_simplification_keep_the_runs_of_any_net():
    rng = random.Random(3)
    for _ in range(250):
        net, steps = GuardedNet(), []
        places = [net.place("place") for _ in range(6)]
        for n in range(9):
            # Tokens move on, or move back without multiplying, so that the net is bounded.
            takes = [n % 6, *rng.choices(places, k=rng.random() < 0.15)]
            onward = places[max(takes) + 1 :]
            gives = rng.choices(onward, k=rng.choice([0, 1, 1, 1, 2])) if onward else []
            if takes == [5] and rng.random() < 0.3:
                gives = [5]
            label = rng.choice([None, Leaf("abcdefghi"[n])])
            empty, clears = (set(rng.sample(places, rng.choice([0, 0, 0, 0, 3]))) for _ in "ec")
            net.step(takes, gives, label, empty=[empty], clears=[clears])
            steps.append((label, takes, gives, empty, clears))
        assert runs(simplified(net.plain([0, 1])), 4) == played(steps, [0, 1], (), 4), steps


def test_silent_steps_that_decide_nothing_go():
    tree = Block(
        BlockOperator.SEQUENCE, ("a", None, Block(BlockOperator.PARALLEL, ("b", "c")), "d")
    )
    assert [t.label.activity for t in net_of_tree(tree).transitions] == list("abcd")


def chain(*labels):
    steps = "".join(
        f'<place id="p{n + 1}"/>'
        f'<transition id="t{n}"><name><text>{label}</text></name></transition>'
        f'<arc source="p{n}" target="t{n}"/><arc source="t{n}" target="p{n + 1}"/>'
        for n, label in enumerate(labels)
    )
    return f'<pnml><net><place id="p0"/>{steps}</net></pnml>'


def test_lifecycle_steps_in_labels(read):
    text = chain("a+start", "b+START", "a+COMPLETE", "c+d")
    assert runs(read(text)) == {"bac+d"}
    assert runs(read(text, ["a+start", "a+COMPLETE"]), 30) == {"a+startba+COMPLETEc+d"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('target="p1"', 'target="z"', "from 't0' to 'z'"),
        ('"p0"/>', '"p0"><initialMarking><text>x</text></initialMarking></place>', "'p0' has 'x'"),
        ('"t0"/>', '"t0"><type value="inhibitor"/></arc>', "inhibitor"),
    ],
)
def test_pnml_refusals(read, old, new, message):
    with pytest.raises(SourceError, match=message):
        read(chain("a").replace(old, new))


def test_names_beside_those_of_a_log(read):
    activities = ["Check  credit", "Send offer", "Archive"]
    net = read(chain("Check\ncredit ", "Sent Offer", "Call"), activities)
    assert name_differences(net, activities) == [
        "In the model but not in the log: 'Sent Offer' (close to 'Send offer'), 'Call'.",
        "In the log but not in the model: 'Send offer' (close to 'Sent Offer'), 'Archive'.",
    ]
    assert name_differences(Net((Transition(Leaf("a"), (0,), (1,)),), (0,), (1,)), ["a"]) == []

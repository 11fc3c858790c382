import pytest
from hypothesis import given
from hypothesis import strategies as st

from infixdb.errors import SourceError
from infixdb.models.judge import Judge
from infixdb.models.net import Net, Transition
from infixdb.models.orderings import Orderings
from infixdb.models.reading import read_net
from infixdb.models.reduction import reduced
from infixdb.models.runs import Runs
from infixdb.trees.parser import parse
from infixdb.trees.tree import Leaf
from tests.examples import trying
from tests.naive import models as naive

SHAPES = [
    "x -> y",
    "x || y",
    "x -> y -> z",
    "x -> (y || z)",
    "x || (y -> z)",
    "{x, y, z}",
    "[start] -> x",
    "[start] -> (x || y)",
    "x -> y -> [end]",
    "[start] -> x -> [end]",
    "[start] -> x -> y -> [end]",
    "[start] -> (x || (y -> z)) -> [end]",
]
PATTERNS = [
    parse(text)
    for text in sorted(
        {
            shape.translate(str.maketrans("xyz", x + y + z))
            for shape in SHAPES
            for x in "abc"
            for y in "abc"
            for z in "abc"
        }
    )
]


def process_trees(operators, max_leaves, activities="abcd"):
    return st.recursive(
        st.sampled_from([*activities, None]),
        lambda trees: st.tuples(st.sampled_from(operators), trees, trees),
        max_leaves=max_leaves,
    ).filter(lambda tree: isinstance(tree, tuple))


def with_one_loop():
    small = process_trees(["->", "+", "X"], 2) | st.sampled_from([*"abc", None])
    loop = st.tuples(st.just("*"), small, st.sampled_from([*"abc", None]))
    beside = st.tuples(st.sampled_from(["->", "+", "X"]), loop, small)
    return loop | beside | beside.map(lambda tree: (tree[0], tree[2], tree[1]))


def text_of(tree):
    if not isinstance(tree, tuple):
        return f"'{tree}'" if tree else "tau"
    return f"{tree[0]}( {', '.join(map(text_of, tree[1:]))} )"


def net_of(*transitions, initial=(0,), final=(1,)):
    labelled = (Transition(name and Leaf(name), *arcs) for name, *arcs in transitions)
    return Net(tuple(labelled), initial, final)


def fits(net, pattern, max_states=1000):
    return Judge(net, max_states).verdict(parse(pattern)).fits


@pytest.fixture(scope="session")
def tree_net(pm4py):
    return lambda text: read_net(pm4py.parse_process_tree(text))


@trying(60)
@given(tree=process_trees(["->", "+", "X", "O"], 7) | with_one_loop(), as_bpmn=st.booleans())
def test_verdicts_agree_with_play_out(pm4py, tree, as_bpmn):
    model = pm4py.parse_process_tree(text_of(tree))
    as_bpmn = as_bpmn and "O" not in text_of(tree)
    judge = Judge(read_net(pm4py.convert_to_bpmn(model) if as_bpmn else model), 10_000)
    played = naive.traces(tree, rounds=3)
    assert [judge.verdict(p).fits for p in PATTERNS] == [naive.fits(p, played) for p in PATTERNS]


@trying(30)
@given(tree=process_trees(["->", "+", "+", "X", "*", "O"], 10, "abcdefg"))
def test_reduction_keeps_the_fragments(tree_net, tree):
    net = tree_net(text_of(tree))
    whole = Runs(net, 100_000)
    for pattern in map(Orderings, PATTERNS[::3]):
        smaller = Runs(reduced(net, pattern.labels), 100_000)
        assert pattern.lacking(smaller, 1000) == pattern.lacking(whole, 1000)


@trying(30)
@given(tree=process_trees(["->", "+", "+", "X", "*"], 8), bound=st.integers(1, 12))
def test_a_low_bound_never_gives_a_wrong_verdict(tree_net, tree, bound):
    net = tree_net(text_of(tree))
    exact, bounded = Judge(net, 100_000), Judge(net, bound)
    for pattern in PATTERNS[::3]:
        assert bounded.verdict(pattern).fits in (None, exact.verdict(pattern).fits)


@pytest.mark.parametrize(
    ("model", "pattern", "expected"),
    [
        ("->( *( 'a', tau ), 'b' )", "[start] -> a+ -> b -> [end]", True),
        ("->( 'a', 'a', 'a', 'b' )", "a+ -> b", False),
        ("*( ->( 'a', 'a' ), tau )", "[start] -> a+", True),
        ("*( ->( 'a', 'a' ), tau )", "[start] -> a+ -> [end]", False),
        ("*( X( 'a', 'b' ), tau )", "b || a+", True),
        ("->( 'a', +( 'b', 'c', 'x' ), 'd' )", "a -> (b || c)", True),
        ("->( 'a', +( 'b', 'c', 'x' ), 'd' )", "a -> (b || c) -> d", False),
        ("O( 'a', 'b' )", "[start] -> (a || b) -> [end]", True),
        ("O( 'a', 'b' )", "[start] -> b -> [end]", True),
        ("->( '[start]', 'a' )", '"[start]" -> a', True),
        ("->( '[start]', 'a' )", "[start] -> a", False),
    ],
)
def test_examples(tree_net, model, pattern, expected):
    assert fits(tree_net(model), pattern) is expected


def test_reasons(tree_net):
    judge = Judge(tree_net("->( 'a', 'b', 'c' )"), 100)
    patterns = ["a -> b", "a || b", "a -> z", "[start] -> b", "b -> [end]", "[start] -> a -> [end]"]
    assert [judge.verdict(parse(pattern)).reason for pattern in patterns] == [
        None,
        "No run has 'b', 'a' in a row.",
        "The model has no 'z'.",
        "No run starts with 'b'.",
        "No run ends with 'b'.",
        "No run consists of 'a'.",
    ]


def test_a_dead_end_is_no_run():
    net = net_of(("a", (0,), (2,)), ("b", (2,), (1,)), ("c", (2,), (3,)))
    assert (fits(net, "a -> b"), fits(net, "a -> c")) == (True, False)
    with pytest.raises(SourceError, match="no complete run"):
        Judge(net._replace(final=(4,)), 100)


def test_an_unbounded_net_is_decided_where_that_is_certain():
    # a^n, then s, then b^n.
    net = net_of(("a", (0,), (0, 2)), ("s", (0,), (1,)), ("b", (1, 2), (1,)))
    assert fits(net, "a -> a -> s -> b -> b -> b") is True
    assert fits(net, "b -> a") is False
    assert Judge(net, 500).verdict(parse("[start] -> a -> s -> b -> b")) == (
        None,
        "The model has too many states to search within max_states = 500.",
    )


def test_a_wide_block_of_the_model_is_decided(tree_net):
    branches = ", ".join(f"->( 'a{n}', X( 'b{n}', tau ), *( 'c{n}', tau ) )" for n in range(40))
    judge = Judge(tree_net(f"->( 's', +( {branches} ), 'e' )"), 2000)
    patterns = ["s -> (a1 || a2 || a3)", "(c7 || c8) -> e -> [end]", "s -> a1 -> e", "b1 -> a1"]
    assert [judge.verdict(parse(p)).fits for p in patterns] == [True, True, False, False]


def test_wide_patterns():
    names = [f"a{n}" for n in range(30)]
    flower = net_of(*((name, (0,), (0,)) for name in names), final=(0,))
    assert fits(flower, " || ".join(names[:10]), 2000) is True
    assert fits(flower, " || ".join(["a1"] * 200)) is True
    assert fits(flower, f"[start] -> ({' || '.join(names)}) -> [end]", 100) is True
    # This one counts its steps, so each moves it.
    even = net_of(*((name, (n,), (1 - n,)) for name in names for n in (0, 1)), final=(0,))
    assert fits(even, f"[start] -> ({' || '.join(names[:10])})", 2000) is True
    wide = parse(f"[start] -> ({' || '.join(names)})")
    assert "too many orderings" in Judge(even, 2000).verdict(wide).reason
    chain = net_of(*((name, (n,), (n + 1,)) for n, name in enumerate(names)), final=(30,))
    assert fits(chain, " || ".join(names)) is False


def test_the_deepest_pattern():
    deep = "a"
    for level in range(399):
        deep = f"a {'||' if level % 2 else '->'} ({deep})"
    assert fits(net_of(("a", (0,), (0,)), final=(0,)), deep) is True
    assert fits(net_of(("a", (0,), (1,))), deep) is False

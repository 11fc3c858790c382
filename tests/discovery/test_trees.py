"""Mined and grown trees against play-out."""

from collections import Counter
from itertools import pairwise, product

import pytest
from hypothesis import strategies as st

from infixdb.discovery.blocks import alphabet, parts_of, plain
from infixdb.discovery.footprint import followers
from infixdb.discovery.growing import growth, piece_of
from infixdb.discovery.hosts import growths_at, host_of
from infixdb.discovery.inductive import mined
from infixdb.discovery.variants import Variant, as_process_tree, shortened
from infixdb.models.judge import Judge
from infixdb.models.process_tree import Block, BlockOperator, net_of_tree
from infixdb.models.runs import Runs
from infixdb.trees.parser import parse
from infixdb.trees.tree import END, START, Leaf, leaves
from tests.examples import drawn
from tests.naive.models import orderings, traces


def units(tree):
    return parts_of(as_process_tree(tree), BlockOperator.SEQUENCE)


def texts(names):
    leaf = st.sampled_from(names)

    def joining(parts):
        sequences = st.lists(parts, min_size=2, max_size=3).map(" -> ".join)
        return (sequences | sequences | st.builds("{} || {}".format, leaf, parts)).map(
            "({})".format
        )

    return st.recursive(leaf, joining, max_leaves=5)


def process_trees(operators):
    def blocks(parts):
        return st.builds(Block, st.sampled_from(operators), st.tuples(parts, parts))

    return st.recursive(st.sampled_from([*"abcd", None]), blocks, max_leaves=5)


PATTERNS = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "[start] -> "]),
    texts([*"abcde", '"a"+']),
    st.sampled_from(["", " -> [end]"]),
).map(parse)


def as_tuples(tree):
    return (tree.operator, *map(as_tuples, tree.children)) if isinstance(tree, Block) else tree


def tree_of(nested):
    is_block = isinstance(nested, tuple)
    return Block(BlockOperator(nested[0]), tuple(map(tree_of, nested[1:]))) if is_block else nested


def assert_has(tree, words):
    """Each word, in which ^ and $ are the start and the end, is replayed letter by letter."""
    runs = Runs(net_of_tree(tree), 100_000)
    for word in words:
        states = runs.states
        for letter in word:
            states = runs.after(states, {"^": START, "$": END}.get(letter, Leaf(letter)))
        assert states, (tree, word)


def assert_sound(tree):
    """Every marking is safe and leads to the final one, and every activity can happen."""
    net = net_of_tree(tree)
    runs = Runs(net, 100_000)
    reached = {state for edges in runs.edges.values() for ends in edges.values() for state in ends}
    assert runs.is_complete and not runs.crowded and reached <= runs.states
    assert all(runs.edges[t.label] for t in net.transitions if t.label)


def test_without_noise_every_ordering_of_every_variant_fits():
    for variants in drawn(st.lists(texts(list("abcde")).map(parse), min_size=1, max_size=5), 100):
        tree = mined(Counter(map(units, variants)))
        assert_sound(tree)
        assert_has(tree, {f"^{word}$" for it in variants for word in orderings(it)})


def test_a_shortened_case_keeps_its_ends_and_activities_and_gains_no_pair():
    cases = st.lists(st.sampled_from(["ab", "ac", "b", "dab", "e"]), min_size=5, max_size=40)
    for case in map("".join, drawn(cases, 60)):
        (short,) = shortened(Counter([tuple(case)]), 3)
        assert set(pairwise(["^", *short, "$"])) <= set(pairwise(f"^{case}$"))
        assert set(short) == set(case)
    (short,) = shortened(Counter([tuple("ab" * 500 + "cd" * 500)]), 4)
    assert len(short) < 20


def test_with_noise_the_tree_is_sound():
    logs = st.dictionaries(
        texts(list("abcde")).map(parse).map(units), st.integers(1, 20), min_size=1
    )
    for log, noise, insists in drawn(st.tuples(logs, st.floats(0, 1), st.booleans()), 50):
        assert_sound(mined(Counter(log), noise, insists=insists))


def test_a_grown_tree_has_its_patterns_and_all_its_runs():
    trees = process_trees([it for it in BlockOperator if it is not BlockOperator.INTERLEAVING])
    for tree, patterns in drawn(st.tuples(trees, st.lists(PATTERNS, min_size=1, max_size=3)), 100):
        words = {f"^{trace}$" for trace in traces(as_tuples(tree), 1)}
        for pattern in patterns:
            tree = growth(tree, piece_of(pattern)).tree()
            words |= orderings(pattern, 3 if len(leaves(pattern)) < 5 else 2)
        assert_sound(tree)
        assert_has(tree, sorted(words)[:: len(words) // 200 + 1])


def test_each_growth_at_a_host_has_the_pattern_and_all_runs():
    trees = process_trees(
        [BlockOperator.SEQUENCE, BlockOperator.CHOICE, BlockOperator.PARALLEL, BlockOperator.LOOP]
    )
    around = texts(list("abcd"))
    for tree, pattern, *sides in drawn(st.tuples(trees, texts(list("abe")), around, around), 40):
        variant = Variant(1, " -> ".join([sides[0], pattern, sides[1]]), 0, 1, 0, 0)
        piece = piece_of(parse(pattern))
        host = host_of(variant, piece, alphabet(tree))
        words = {f"^{trace}$" for trace in traces(as_tuples(tree), 1)}
        for found in growths_at(tree, piece, [host]):
            assert_sound(found.tree())
            assert_has(found.tree(), sorted(words)[:50] + sorted(orderings(parse(pattern))))


def test_the_footprint_has_the_pairs_that_runs_have():
    trees = process_trees(
        [BlockOperator.SEQUENCE, BlockOperator.CHOICE, BlockOperator.PARALLEL, BlockOperator.LOOP]
    )
    for tree in drawn(trees, 60):
        runs = Runs(net_of_tree(tree), 100_000)
        steps = {it: Leaf(it) for it in "abcd"}
        found = followers(Block(BlockOperator.SEQUENCE, ("", plain(tree), "")))
        assert {(a, b) for a in found for b in found[a]} == {
            (a, b)
            for a, b in product(["", *steps], repeat=2)
            if runs.after(runs.after(runs.states, steps.get(a, START)), steps.get(b, END))
        }


def test_an_interleaving_can_be_grown():
    trees = process_trees([BlockOperator.INTERLEAVING, BlockOperator.SEQUENCE])
    for tree, pattern in drawn(st.tuples(trees, PATTERNS), 60):
        grown = growth(tree, piece_of(pattern)).tree()
        assert Judge(net_of_tree(grown), 100_000).verdict(pattern).fits


ABCD = ("->", *"abcd")


@pytest.mark.parametrize(
    ("before", "pattern", "after"),
    [
        (ABCD, "b -> c", ABCD),
        (ABCD, "a -> d", ("->", "a", ("X", ("->", "b", "c"), None), "d")),
        (ABCD, "b -> x -> c", ("->", "a", "b", ("X", "x", None), "c", "d")),
        (ABCD, "a -> x -> c", ("->", "a", ("X", "b", "x"), "c", "d")),
        (ABCD, "b -> b", ("->", "a", ("*", "b", None), "c", "d")),
        (ABCD, "a -> b -> c -> b -> c -> d", ("->", "a", ("*", ("->", "b", "c"), None), "d")),
        (ABCD, "a -> (b || c) -> d", ("->", "a", ("+", "b", "c"), "d")),
        (ABCD, "[start] -> b", ("->", ("X", "a", None), "b", "c", "d")),
        (ABCD, "c -> [end]", ("->", "a", "b", "c", ("X", "d", None))),
        (("*", "a", "b"), "a -> c -> a", ("*", "a", ("X", "b", "c"))),
        (("<>", "a", "b"), "[start] -> b -> a", ("<>", "a", "b")),
    ],
)
def test_growing_makes_the_small_change(before, pattern, after):
    assert as_tuples(plain(growth(tree_of(before), piece_of(parse(pattern))).tree())) == after


def test_a_long_variant_is_added():
    variant = parse(" -> ".join(["[start]", *"abcdbcxdabdcc" * 3, "[end]"]))
    tree = growth(tree_of(ABCD), piece_of(variant)).tree()
    assert_has(tree, ["^" + "abcdbcxdabdcc" * 3 + "$", "^abcd$"])

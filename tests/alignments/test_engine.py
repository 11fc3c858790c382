import random

import numpy as np
import pytest

from infixdb.alignments import align, orders
from infixdb.alignments.align import Alignments
from infixdb.alignments.moves import LOG, MODEL, SYNC
from infixdb.alignments.orders import Order, Orders
from infixdb.errors import SourceError
from infixdb.models.net import Net, Transition
from infixdb.models.process_tree import Block, BlockOperator, net_of_tree
from infixdb.trees.tree import Leaf
from tests.logs import trace
from tests.naive import alignments as naive
from tests.naive.models import traces


def net_of(tree):
    def converted(node):
        is_block = isinstance(node, tuple)
        return Block(BlockOperator(node[0]), tuple(map(converted, node[1:]))) if is_block else node

    return net_of_tree(converted(tree))


def order_of(case, is_open=False):
    case = sorted(case, key=lambda instance: instance[1])
    return Order(*([instance[n] for instance in case] for n in range(3)), 1, is_open)


def aligned(net, *texts, **options):
    return Alignments(net, Orders(order_of(trace(text)) for text in texts), **options)


def random_tree(chance, leaves, operators):
    if leaves == 1:
        return chance.choice([*"abcd", None])
    left = chance.randrange(1, leaves)
    children = (random_tree(chance, size, operators) for size in (left, leaves - left))
    return chance.choice(operators), *children


def random_case(chance):
    starts = sorted(chance.randrange(7) for _ in range(chance.randrange(6)))
    return [(chance.choice("aabbcdz"), at, at + chance.choice([0, 0, 0, 1, 3])) for at in starts]


@pytest.fixture(params=["sweep", "search"])
def engine(request, monkeypatch):
    if request.param == "search":
        monkeypatch.setattr(align, "SWEPT_MARKINGS", 1)


def test_costs_equal_brute_force_and_moves_bear_them_out(engine, monkeypatch):
    monkeypatch.setattr(orders, "_GRAPH_PREFIXES", 50)
    chance = random.Random(1)
    cases = [(random_case(chance), chance.random() < 0.3) for _ in range(40)]
    prepared = Orders(order_of(*it) for it in cases)
    assert len(prepared.graphs) > 1
    for _ in range(50):
        tree = random_tree(chance, chance.randint(1, 7), ["->", "->", "+", "+", "X", "*", "O"])
        found = Alignments(net_of(tree), prepared)
        shortest = naive.word_cost(tree, "", False)
        for number, (case, is_open) in enumerate(cases):
            cost = naive.cost(tree, case, is_open)
            assert found.costs[number] == cost, (tree, case, is_open)
            assert found.fitnesses[number] == 1 - cost / (len(case) + shortest or 1)
            _, kinds, codes, instances = (it[found.moves.order == number] for it in found.moves)
            names, done = np.array([*found.activities])[codes], instances[kinds != MODEL]
            assert (kinds != SYNC).sum() == cost
            assert sorted(done) == list(range(len(case)))
            assert [case[it][0] for it in done] == list(names[kinds != MODEL])
            assert all(case[y][2] >= case[x][1] for n, x in enumerate(done) for y in done[n:])
            assert naive.word_cost(tree, "".join(names[kinds != LOG]), is_open) == 0


def test_search_and_sweep_agree_on_nets_that_are_no_trees(monkeypatch):
    chance = random.Random(3)
    prepared = Orders(order_of(random_case(chance), chance.random() < 0.3) for _ in range(25))

    def places(count):
        return tuple(sorted(chance.choices(range(5), k=count)))

    compared = 0
    while compared < 40:
        labels = chance.choices([*map(Leaf, "abcd"), None], k=9)
        steps = (
            Transition(it, places(n), places(n)) for it in labels for n in [chance.randint(1, 2)]
        )
        net = Net(tuple(steps), places(3), places(3))
        try:
            swept = Alignments(net, prepared)
        except SourceError:
            continue
        with monkeypatch.context() as patch:
            patch.setattr(align, "SWEPT_MARKINGS", 1)
            compared += 1
            assert Alignments(net, prepared).costs.tolist() == swept.costs.tolist(), net


def test_precision_equals_its_definition(engine):
    chance = random.Random(2)
    for _ in range(40):
        tree = random_tree(chance, chance.randint(2, 6), ["->", "+", "X"])
        language = sorted(traces(tree, 0))
        runs = chance.choices(language, k=4)
        expected = naive.precision(*([f"{it}$" for it in words] for words in (runs, language)))
        assert aligned(net_of(tree), *map(" ".join, runs)).precision == expected


def test_opposite_orderings_are_orderings_and_turn_each_block_round():
    chance = random.Random(4)
    for case in (random_case(chance) for _ in range(200)):
        assert set(map("".join, order_of(case).opposite_orderings())) <= naive.orderings(case)
    staggered = order_of([("a", 0, 2), ("b", 1, 3), ("c", 4, 4)])
    assert list(map("".join, staggered.opposite_orderings())) == ["abc", "bac"]


def test_steps_without_an_alternative_take_no_states_of_the_search():
    names = "abcdefghijklmnopqrst"
    found = aligned(net_of(("+", *names)), " ".join(names), max_states=10)
    assert found.costs.tolist() == [0]


def test_overlapping_work_uses_both_choices():
    net = net_of(("->", "a", ("+", "b", "c")))
    assert aligned(net, "a b c").precision == 4 / 5
    assert aligned(net, "a b|c").precision == 1


def test_a_case_too_wide_for_its_lattice_is_searched():
    names = "abcdefghijklmnopqrst"
    net, case = net_of(("->", *reversed(names))), "|".join(names[1:] + "zz")
    assert aligned(net, case, "a").costs.tolist() == [3, 19]
    bounded = aligned(net, case, "a", max_states=22)
    assert np.isnan(bounded.costs[0])
    assert bounded.fitness == pytest.approx(1 - 19 / 21)


def test_a_net_with_a_million_markings_is_searched():
    names = "abcdefghijklmnopqrst"
    found = aligned(net_of(("+", *names)), " ".join(names), " ".join(names[:2:-1] + "ttz"), "")
    assert found.has_many_markings
    assert found.costs.tolist() == [0, 6, 20]
    assert 0 < found.precision < 1


def test_an_unbounded_net_counts_its_tokens():
    opens, closes = Transition(Leaf("a"), (0,), (0, 1)), Transition(Leaf("b"), (1,), ())
    found = aligned(Net((opens, closes), (0,), (0,)), "a a b a b b", "a a a b", "b a|b")
    assert found.costs.tolist() == [0, 2, 1]


def test_a_dead_end_is_no_prefix_of_a_run(engine):
    net = Net((Transition(Leaf("a"), (0,), (1,)), Transition(Leaf("b"), (0,), (2,))), (0,), (1,))
    assert Alignments(net, Orders([order_of(trace("b"), is_open=True)])).costs.tolist() == [1]


def test_a_model_without_a_run_is_refused(engine):
    with pytest.raises(SourceError, match="no complete run"):
        aligned(Net((Transition(Leaf("a"), (0,), (1,)),), (0,), (2,)), "a")

"""Logs whose cases resemble each other, as they must for patterns to recur."""

from functools import cache

from hypothesis import strategies as st

from tests.examples import drawn
from tests.logs import interval_cases
from tests.naive.mining import is_leaf, is_small, split
from tests.naive.variants import CONCURRENT, FALL_THROUGH, SEQUENCE, tree_of


@st.composite
def similar_cases(draw, activities="abc"):
    """Cases strung together from a few pieces, of which each copy may lose or gain an instance."""
    pieces = draw(
        st.lists(interval_cases(activities, max_size=5, horizon=5), min_size=1, max_size=3)
    )
    cases = []
    for _ in range(draw(st.integers(2, 6))):
        case = []
        for place in range(draw(st.integers(1, 3))):
            piece = list(draw(st.sampled_from(pieces)))
            if len(piece) > 1 and draw(st.booleans()):
                del piece[draw(st.integers(0, len(piece) - 1))]
            case += [(name, start + 20 * place, end + 20 * place) for name, start, end in piece]
        for _ in range(draw(st.integers(0, 2))):
            first, length = draw(st.integers(0, 2)), draw(st.integers(1, 2))
            case.append(
                (draw(st.sampled_from(activities)), 20 * first - 1, 20 * (first + length) - 2)
            )
        cases += [case] * draw(st.integers(1, 3))
    return cases


@cache
def small_logs(count):
    """Those on which brute force is quick."""
    return drawn(similar_cases().filter(lambda cases: is_small(map(tree_of, cases))), count)


REWRITINGS = [
    {"start_end": start_end, "fold_loops": fold_loops}
    for start_end in (False, True)
    for fold_loops in (False, True)
]
rewritings = st.sampled_from(REWRITINGS)

mining_options = st.builds(
    lambda threshold, rewriting, **rest: threshold | rewriting | rest,
    threshold=st.dictionaries(
        st.sampled_from(["min_count", "min_count", "top"]),
        st.integers(1, 4),
        min_size=1,
        max_size=1,
    ),
    rewriting=rewritings,
    weight=st.sampled_from(["cases", "variants"]),
    count=st.sampled_from(["transaction", "root"]),
    keep=st.sampled_from(["closed", "all", "maximal"]),
    max_size=st.none() | st.none() | st.integers(3, 9),
)


def random_tree(dice, names, depth=0):
    def part():
        roll, leaves = dice.random(), tuple(sorted(dice.choices(names, k=dice.randint(1, 3))))
        fall_through = FALL_THROUGH, tuple(sorted([*leaves, *dice.choices(names)]))
        if roll < 0.55:
            return dice.choice(names) if roll < 0.47 else fall_through
        if depth < 2 and roll < 0.8:
            inner = random_tree(dice, names, depth + 1) if roll < 0.76 else fall_through
            return CONCURRENT, (*leaves, inner)
        return CONCURRENT, fall_through[1]

    if depth == 0 and dice.random() < 0.2:
        return part()
    return SEQUENCE, tuple(part() for _ in range(dice.randint(2, 3 if depth else 4)))


def mutated(dice, names, tree):
    if is_leaf(tree):
        return dice.choice(names) if dice.random() < 0.12 else tree
    operator, children = tree[0], [mutated(dice, names, child) for child in tree[1]]
    roll = dice.random()
    if roll < 0.3 and len(children) > 2:
        del children[dice.randrange(len(children))]
    elif roll > 0.85:
        children.insert(dice.randint(0, len(children)), dice.choice(names))
    elif roll > 0.75 and operator == SEQUENCE:
        children += children[-2:]
    leaves, inner = split(children)
    return operator, tuple(children if operator == SEQUENCE else [*sorted(leaves), *inner])


@st.composite
def similar_trees(draw):
    """Mutations of one tree. They nest more often than the trees of random intervals do."""
    dice = draw(st.randoms(use_true_random=True))
    names = "abcd"[: dice.randint(2, 4)]
    while True:
        original = random_tree(dice, names)
        trees = [mutated(dice, names, original) for _ in range(dice.randint(2, 5))]
        if is_small(trees):
            return [tree for tree in trees for _ in range(dice.randint(1, 2))]

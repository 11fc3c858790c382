"""Section 5 of the definitions, by brute force, for names that need no quotes."""

from collections import Counter
from functools import cache
from itertools import combinations, groupby, product
from math import prod

from tests.naive.variants import CONCURRENT, SEQUENCE, nodes_of, text_of


def is_leaf(tree):
    return isinstance(tree, str)


def split(children):
    return [c for c in children if is_leaf(c)], [c for c in children if not is_leaf(c)]


def starts(pattern, node, left=False, right=False):
    """The children of a sequence at which a match starts; [0] for a match of anything else."""
    if is_leaf(pattern) or is_leaf(node):
        return [0] * (pattern == node)
    (operator, wanted), (found_operator, found) = pattern, node
    if operator != found_operator:
        return []
    if operator != SEQUENCE:
        (leaves, inner), (found_leaves, found_inner) = split(wanted), split(found)
        inner_fits = not inner or bool(
            found_inner and starts(inner[0], found_inner[0], left, right)
        )
        return [0] * (Counter(leaves) <= Counter(found_leaves) and inner_fits)
    last, slack = len(wanted) - 1, len(found) - len(wanted)
    return [
        start
        for start in range(slack + 1)
        if not (left and start > 0)
        and not (right and start < slack)
        and all(
            starts(child, found[start + index], left or index > 0, right or index < last)
            for index, child in enumerate(wanted)
        )
    ]


@cache
def roots(pattern, tree):
    return sum(bool(starts(pattern, node)) for node in nodes_of(tree))


@cache
def shaped_like(node):
    """Valid trees made by leaving things out of a node: more than those that match it."""
    if is_leaf(node):
        return {node}
    operator, children = node
    if operator == SEQUENCE:
        spans = combinations(range(len(children) + 1), 2)
        choices = [c for a, b in spans for c in product(*map(shaped_like, children[a:b]))]
    else:
        leaves, inner = split(children)
        subsets = [s for size in range(len(leaves) + 1) for s in combinations(leaves, size)]
        tails = [(), *((part,) for child in inner for part in shaped_like(child))]
        choices = [subset + tail for subset in subsets for tail in tails]
    return {(operator, choice) for choice in choices if len(choice) > 1}


def looped(run):
    return Instance(run[0] + "+", [time for leaf in run for time in getattr(leaf, "times", [])])


def folded(tree):
    if is_leaf(tree):
        return tree
    operator, children = tree[0], [folded(child) for child in tree[1]]
    if operator == CONCURRENT:
        leaves, inner = split(children)
        return operator, (*sorted(leaves), *inner)
    if operator == SEQUENCE:
        runs = [list(run) for _, run in groupby(children)]
        loops = [[looped(run)] if len(run) > 1 and is_leaf(run[0]) else run for run in runs]
        children = [child for run in loops for child in run]
    return children[0] if len(children) == 1 else (operator, tuple(children))


def rewritten(tree, fold_loops=False, start_end=False):
    tree = folded(tree) if fold_loops else tree
    if not start_end:
        return tree
    body = tree[1] if not is_leaf(tree) and tree[0] == SEQUENCE else (tree,)
    return SEQUENCE, ("[start]", *body, "[end]")


def size(tree):
    return len(list(nodes_of(tree)))


def patterns_in(trees):
    return {p for tree in trees for n in nodes_of(tree) for p in shaped_like(n) if not is_leaf(p)}


def mine(trees, min_count=None, top=None, weight="cases", count="transaction", keep="closed",
         max_size=None, **rewriting):  # fmt: skip
    """{text: (support, is_closed, is_maximal)}, from one tree per case."""
    variants = [(rewritten(tree, **rewriting), cases) for tree, cases in Counter(trees).items()]
    supports = {
        pattern: sum(
            (cases if weight == "cases" else 1)
            * (roots(pattern, tree) if count == "root" else roots(pattern, tree) > 0)
            for tree, cases in variants
        )
        for pattern in patterns_in(tree for tree, _ in variants)
        if size(pattern) <= (max_size or size(pattern))
    }
    return chosen(supports, roots, text_of, min_count, top, keep)


def chosen(supports, matches_in, text_of, min_count, top, keep):
    def kept(threshold):
        frequent = {p: support for p, support in supports.items() if support >= threshold}
        result = {}
        for pattern, support in frequent.items():
            larger = [
                s
                for other, s in frequent.items()
                if other != pattern and matches_in(pattern, other)
            ]
            flags = {"closed": support not in larger, "maximal": not larger, "all": True}
            if flags[keep]:
                result[text_of(pattern)] = (support, flags["closed"], flags["maximal"])
        return result

    if top is None:
        return kept(min_count)
    results = map(kept, range(max(supports.values(), default=1), 0, -1))
    return next((result for result in results if len(result) >= top), None) or kept(1)


def is_small(trees):
    """True if brute force will be quick."""

    def ways(node):
        if is_leaf(node):
            return 1
        return prod(ways(child) + (node[0] != SEQUENCE) for child in node[1])

    return all(ways(tree) < 200 and size(tree) < 20 for tree in trees)


class Instance(str):
    """A leaf that knows the (start, end) of the instances behind it."""

    def __new__(cls, name, times):
        leaf = super().__new__(cls, name)
        leaf.times = times
        return leaf


def taken(pattern, node, start, left=False, right=False):
    """The leaves of a match. Where several could serve, the earliest do."""
    if is_leaf(pattern):
        return [node]
    wanted, found = pattern[1], node[1]
    if pattern[0] == SEQUENCE:
        last = len(wanted) - 1
        pairs = [
            (child, found[start + index], left or index > 0, right or index < last)
            for index, child in enumerate(wanted)
        ]
        leaves = []
    else:
        names, inner = split(wanted)
        pairs = [(child, found[-1], left, right) for child in inner]
        leaves = [
            leaf
            for name, copies in Counter(names).items()
            for leaf in [leaf for leaf in found if leaf == name][:copies]
        ]
    for child, place, *ends in pairs:
        leaves += taken(child, place, starts(child, place, *ends)[0], *ends)
    return leaves


def occurrences(pattern, tree):
    return [taken(pattern, node, at) for node in nodes_of(tree) for at in starts(pattern, node)]


def nearest_larger(patterns, matches_in):
    """The id of each pattern with that of each one that holds it, with no third between them."""
    larger = {
        p: {q for q in patterns if p != q and matches_in(patterns[p], patterns[q])}
        for p in patterns
    }
    return sorted(
        (p, q) for p in larger for q in larger[p] if not any(q in larger[r] for r in larger[p])
    )

"""The Valid Tree Miner (Martini et al., 4.2), with its tree and relation pruning."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, product

from benchmarks.baselines.enumeration import (
    SEQUENCE,
    TreeBank,
    Weighted,
    label_of,
    right_most_path,
)
from infixdb.trees.tree import Leaf, Node, Operator, Tree, leaves, preorder


def valid_tree_miner(variants: Weighted, min_count: int) -> Weighted:
    bank = TreeBank(variants, min_count)
    initial = bank.next_size(bank.next_size(bank.frequent_nodes))
    eventually, directly = _frequent_relations(variants, min_count)
    siblings, nested = defaultdict(list), defaultdict(list)
    for tree in initial:
        by_context = siblings if len(tree.children) == 2 else nested
        by_context[label_of(tree), label_of(tree.children[0])].append(right_most_path(tree)[-1])

    def label_prune(path: list[Tree], depth: int) -> list[Tree]:
        """Definitions 4.3 to 4.5."""
        if depth == len(path) - 1:
            return nested[label_of(path[-2]), label_of(path[-1])]
        parent, sibling = path[depth : depth + 2]
        labels = siblings[label_of(parent), label_of(sibling)]
        if label_of(parent) != SEQUENCE or isinstance(sibling, Leaf):
            return labels
        before, last = leaves(sibling), _outermost(sibling, -1)
        return [
            label
            for label in labels
            if isinstance(label, Node)
            or (
                all((leaf, label) in eventually for leaf in before)
                and all((leaf, label) in directly for leaf in last)
            )
        ]

    def grow_tree(path: list[Tree]) -> Iterator[tuple[int, Tree]]:
        """Algorithm 2."""
        for depth, node in reversed(list(enumerate(path))):
            if isinstance(node, Node):
                yield from ((depth, label) for label in label_prune(path, depth))
                if len(node.children) < 2:
                    break

    return bank.search(initial, grow_tree)


def _frequent_relations(variants: Weighted, min_count: int) -> list[set[tuple[Leaf, Leaf]]]:
    """The pairs of activities that often follow each other eventually, and directly."""
    supports: list[Counter[tuple[Leaf, Leaf]]] = [Counter(), Counter()]
    for variant, weight in variants.items():
        eventually, directly = set(), set()
        for _, node in preorder(variant):
            if label_of(node) == SEQUENCE:
                earlier: set[Leaf] = set()
                for left, right in pairwise(node.children):
                    earlier.update(leaves(left))
                    eventually.update(product(earlier, leaves(right)))
                    directly.update(product(_outermost(left, -1), _outermost(right, 0)))
        for support, pairs in zip(supports, (eventually, directly), strict=True):
            support.update(dict.fromkeys(pairs, weight))
    return [{pair for pair, count in found.items() if count >= min_count} for found in supports]


def _outermost(tree: Tree, side: int) -> list[Leaf]:
    """The leaves that surely come first (0) or last (-1)."""
    if isinstance(tree, Leaf):
        return [tree]
    if tree.operator is Operator.FALL_THROUGH:
        return []
    children = [tree.children[side]] if tree.operator is Operator.SEQUENCE else tree.children
    return [leaf for child in children for leaf in _outermost(child, side)]

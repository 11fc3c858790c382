"""FREQT (Asai et al.) on infix subtrees, as Martini et al. compare with it.

It extends by frequent edges only, but grows invalid subtrees too, and drops them at the end.
"""

from collections import defaultdict
from collections.abc import Iterator

from benchmarks.baselines.enumeration import TreeBank, Weighted, label_of
from infixdb.trees.tree import Tree


def freqt(variants: Weighted, min_count: int) -> Weighted:
    bank = TreeBank(variants, min_count)
    edges = bank.next_size(bank.frequent_nodes)
    child_labels = defaultdict(list)
    for edge in edges:
        child_labels[label_of(edge)] += edge.children

    def extensions(path: list[Tree]) -> Iterator[tuple[int, Tree]]:
        for depth, node in enumerate(path):
            yield from ((depth, label) for label in child_labels[label_of(node)])

    return bank.search(edges, extensions)

"""Many sequences of numbers, laid end to end in one array."""

from typing import NamedTuple

import numpy as np

from infixdb.trees.ranges import Array, starts_of


class PrefixTree(NamedTuple):
    """Node 0 is the empty prefix, and each node comes after its parent."""

    # For the nodes from 1 on: the parent, and where in the array the last item of the prefix is.
    parent: Array
    added: Array
    before: Array  # per item, the prefix that it follows
    wholes: Array  # per sequence


def prefix_tree(items: Array, lengths: Array) -> PrefixTree:
    longest_first = np.argsort(-lengths)
    starts, base = starts_of(lengths)[longest_first], items.max(initial=0) + 1
    nodes, before, added = np.zeros(len(lengths), int), np.empty_like(items), np.empty_like(items)
    count = 0
    for depth, going_on in enumerate(len(lengths) - np.cumsum(np.bincount(lengths))[:-1]):
        at, node = starts[:going_on] + depth, nodes[:going_on]
        before[at] = node
        keys = node * base + items[at]
        ordered = keys.argsort()
        keys = keys[ordered]
        numbers = np.full(going_on, count + 1)
        numbers[1:] += np.cumsum(keys[1:] != keys[:-1])
        node[ordered], added[numbers - 1], count = numbers, at[ordered], numbers[-1]
    return PrefixTree(before[added[:count]], added[:count], before, nodes[longest_first.argsort()])

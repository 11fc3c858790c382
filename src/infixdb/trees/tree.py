"""A variant or a pattern, as objects."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple, TypeAlias

# The most ancestors that a node may have.
MAX_DEPTH = 400


class Operator(IntEnum):
    SEQUENCE = 1
    CONCURRENT = 2
    FALL_THROUGH = 3


class Leaf(NamedTuple):
    activity: str
    is_loop: bool = False
    is_artificial: bool = False


class Node(NamedTuple):
    operator: Operator
    children: tuple["Tree", ...]


Tree: TypeAlias = Leaf | Node

START = Leaf("[start]", is_artificial=True)
END = Leaf("[end]", is_artificial=True)
# It stands between the parts of a pattern that is read as one tree. No activity is blank.
GAP = Leaf("", is_artificial=True)


def preorder(tree: Tree) -> Iterator[tuple[int, Tree]]:
    """Every node with its depth, in the order of the text."""
    stack = [(0, tree)]
    while stack:
        depth, node = stack.pop()
        yield depth, node
        if isinstance(node, Node):
            stack += [(depth + 1, child) for child in reversed(node.children)]


def leaves(tree: Tree) -> list[Leaf]:
    return [node for _, node in preorder(tree) if isinstance(node, Leaf)]


def units_of(tree: Tree) -> tuple[Tree, ...]:
    """The parts that follow each other at its top."""
    is_sequence = isinstance(tree, Node) and tree.operator is Operator.SEQUENCE
    return tree.children if isinstance(tree, Node) and is_sequence else (tree,)

"""A process tree, and the net that has its runs."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import count, pairwise
from typing import NamedTuple, TypeAlias

from infixdb.models.net import Net, Transition
from infixdb.models.simplification import simplified
from infixdb.trees.tree import Leaf


class BlockOperator(StrEnum):
    SEQUENCE = "->"
    CHOICE = "X"
    PARALLEL = "+"
    LOOP = "*"  # the first child and then, any number of times, one of the others and the first
    OR = "O"  # one or more children, in parallel
    INTERLEAVING = "<>"  # all children, in any order, one at a time


class Block(NamedTuple):
    operator: BlockOperator
    children: tuple["ProcessTree", ...]  # at least one


# A leaf is the name of an activity, or SILENT.
ProcessTree: TypeAlias = Block | str | None
SILENT = None

_Part: TypeAlias = tuple[ProcessTree, int, int]  # a tree, with the places before and after it


def with_binary_loop(block: Block) -> Block:
    """Other tools expect a loop to have one way back."""
    operator, (first, *others) = block
    if operator is not BlockOperator.LOOP or len(others) == 1:
        return block
    if not others:
        return Block(BlockOperator.SEQUENCE, (first,))
    return Block(operator, (first, Block(BlockOperator.CHOICE, tuple(others))))


def net_of_tree(tree: ProcessTree) -> Net:
    """A safe and sound net."""
    places = count(2)
    transitions: list[Transition] = []

    def step(takes: Iterable[int], gives: Iterable[int], label: Leaf | None = None) -> None:
        transitions.append(Transition(label, tuple(sorted(takes)), tuple(sorted(gives))))

    def fresh(number: int) -> list[int]:
        return [next(places) for _ in range(number)]

    def parts(block: Block, before: int, after: int) -> Iterator[_Part]:
        operator, children = block
        if operator is BlockOperator.SEQUENCE:
            between = pairwise([before, *fresh(len(children) - 1), after])
            yield from ((child, *ends) for child, ends in zip(children, between, strict=True))
        elif operator is BlockOperator.CHOICE:
            yield from ((child, before, after) for child in children)
        elif operator is BlockOperator.LOOP:
            do, redo = fresh(2)
            yield from [(SILENT, before, do), (children[0], do, redo), (SILENT, redo, after)]
            yield from ((child, redo, do) for child in children[1:])
        else:
            starts, ends = fresh(len(children)), fresh(len(children))
            yield from zip(children, starts, ends, strict=True)
            if operator is BlockOperator.INTERLEAVING:
                waiting, done, turn = fresh(len(children)), fresh(len(children)), next(places)
                step([before], [*waiting, turn])
                for n in range(len(children)):
                    step([waiting[n], turn], [starts[n]])
                    step([ends[n]], [done[n], turn])
                ends = [*done, turn]
            elif operator is BlockOperator.OR:
                # One step for each child that can be the first taken. Later ones are optional.
                optional = fresh(len(children))
                for n in range(len(children)):
                    step([before], [*ends[:n], starts[n], *optional[n + 1 :]])
                    if n:
                        step([optional[n]], [starts[n]])
                        step([optional[n]], [ends[n]])
            else:
                step([before], starts)
            step(ends, [after])

    stack: list[_Part] = [(tree, 0, 1)]
    while stack:
        node, before, after = stack.pop()
        if isinstance(node, Block):
            stack += reversed(list(parts(node, before, after)))
        else:
            step([before], [after], None if node is SILENT else Leaf(node))
    return simplified(Net(tuple(transitions), (0,), (1,)))

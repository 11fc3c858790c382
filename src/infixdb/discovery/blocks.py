"""Building process trees in their plainest form, and what can be read off them."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from math import prod

from infixdb.models.process_tree import SILENT, Block, Operator, ProcessTree


def block(operator: Operator, children: Iterable[ProcessTree]) -> ProcessTree:
    """A tree with the runs of that block, less the nodes that change none of them."""
    if operator is Operator.LOOP:
        return _loop(*children)
    if operator in (Operator.OR, Operator.INTERLEAVING):
        return Block(operator, tuple(children))
    flat = [part for child in children for part in parts_of(child, operator)]
    kept: list[ProcessTree] = [child for child in flat if child is not SILENT]
    if operator is Operator.CHOICE:
        kept = list(dict.fromkeys(kept))
        if SILENT in flat and not any(map(is_skippable, kept)):
            kept.append(SILENT)
    return Block(operator, tuple(kept)) if len(kept) > 1 else kept[0] if kept else SILENT


def sequence(*children: ProcessTree) -> ProcessTree:
    return block(Operator.SEQUENCE, children)


def choice(*children: ProcessTree) -> ProcessTree:
    return block(Operator.CHOICE, children)


def parallel(*children: ProcessTree) -> ProcessTree:
    return block(Operator.PARALLEL, children)


def _loop(do: ProcessTree, *redos: ProcessTree) -> ProcessTree:
    if not redos:
        return do
    if isinstance(do, Block) and do.operator is Operator.LOOP:
        return _loop(*do.children, *redos)
    redo = choice(*redos)
    return SILENT if do is redo is SILENT else Block(Operator.LOOP, (do, redo))


def loop(do: ProcessTree, redo: ProcessTree = SILENT) -> ProcessTree:
    return _loop(do, redo)


def parts_of(tree: ProcessTree, operator: Operator) -> tuple[ProcessTree, ...]:
    """Any tree is a block of that operator, if only with itself as the one child."""
    return tree.children if isinstance(tree, Block) and tree.operator is operator else (tree,)


def plain(tree: ProcessTree, spelling: Callable[[str], ProcessTree] = str) -> ProcessTree:
    if isinstance(tree, Block):
        return block(tree.operator, (plain(child, spelling) for child in tree.children))
    return tree and spelling(tree)


def rooted(tree: ProcessTree) -> Block:
    return tree if isinstance(tree, Block) else Block(Operator.SEQUENCE, (tree,))


@lru_cache(maxsize=1 << 12)
def is_skippable(tree: ProcessTree) -> bool:
    if not isinstance(tree, Block):
        return tree is SILENT
    if tree.operator is Operator.LOOP:
        return is_skippable(tree.children[0])
    needs = any if tree.operator in (Operator.CHOICE, Operator.OR) else all
    return needs(map(is_skippable, tree.children))


@lru_cache(maxsize=1 << 12)
def alphabet(tree: ProcessTree) -> frozenset[str]:
    if isinstance(tree, Block):
        return frozenset().union(*map(alphabet, tree.children))
    return frozenset(() if tree is SILENT else [tree])


def marking_count(tree: ProcessTree) -> int:
    """About how many markings its net has, on which the time to align with it depends."""
    if not isinstance(tree, Block):
        return 2
    counts = list(map(marking_count, tree.children))
    if tree.operator in (Operator.SEQUENCE, Operator.CHOICE, Operator.LOOP):
        shared = 1 if tree.operator is Operator.SEQUENCE else 2
        return sum(counts) - shared * (len(counts) - 1) + (tree.operator is Operator.LOOP)
    return prod(counts) + 1

"""Building process trees in their plainest form, and what can be read off them."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from math import prod

from infixdb.models.process_tree import SILENT, Block, BlockOperator, ProcessTree


def block(operator: BlockOperator, children: Iterable[ProcessTree]) -> ProcessTree:
    """A tree with the runs of that block, less the nodes that change none of them."""
    if operator is BlockOperator.LOOP:
        do, *redos = children
        return loop(do, choice(*redos)) if redos else do
    if operator in (BlockOperator.OR, BlockOperator.INTERLEAVING):
        return Block(operator, tuple(children))
    flat = [part for child in children for part in parts_of(child, operator)]
    kept: list[ProcessTree] = [child for child in flat if child is not SILENT]
    if operator is BlockOperator.CHOICE:
        kept = list(dict.fromkeys(kept))
        if SILENT in flat and not any(map(is_skippable, kept)):
            kept.append(SILENT)
    return Block(operator, tuple(kept)) if len(kept) > 1 else kept[0] if kept else SILENT


def sequence(*children: ProcessTree) -> ProcessTree:
    return block(BlockOperator.SEQUENCE, children)


def choice(*children: ProcessTree) -> ProcessTree:
    return block(BlockOperator.CHOICE, children)


def parallel(*children: ProcessTree) -> ProcessTree:
    return block(BlockOperator.PARALLEL, children)


def loop(do: ProcessTree, redo: ProcessTree = SILENT) -> ProcessTree:
    if isinstance(do, Block) and do.operator is BlockOperator.LOOP:
        return loop(do.children[0], choice(*do.children[1:], redo))
    return SILENT if do is redo is SILENT else Block(BlockOperator.LOOP, (do, redo))


def parts_of(tree: ProcessTree, operator: BlockOperator) -> tuple[ProcessTree, ...]:
    """Any tree is a block of that operator, if only with itself as the one child."""
    return tree.children if isinstance(tree, Block) and tree.operator is operator else (tree,)


def plain(tree: ProcessTree, spelling: Callable[[str], ProcessTree] = str) -> ProcessTree:
    if isinstance(tree, Block):
        return block(tree.operator, (plain(child, spelling) for child in tree.children))
    return tree and spelling(tree)


def rooted(tree: ProcessTree) -> Block:
    return tree if isinstance(tree, Block) else Block(BlockOperator.SEQUENCE, (tree,))


@lru_cache(maxsize=1 << 12)
def is_skippable(tree: ProcessTree) -> bool:
    if not isinstance(tree, Block):
        return tree is SILENT
    if tree.operator is BlockOperator.LOOP:
        return is_skippable(tree.children[0])
    needs = any if tree.operator in (BlockOperator.CHOICE, BlockOperator.OR) else all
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
    if tree.operator in (BlockOperator.SEQUENCE, BlockOperator.CHOICE, BlockOperator.LOOP):
        shared = 1 if tree.operator is BlockOperator.SEQUENCE else 2
        return sum(counts) - shared * (len(counts) - 1) + (tree.operator is BlockOperator.LOOP)
    return prod(counts) + 1

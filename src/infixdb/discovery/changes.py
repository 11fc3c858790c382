"""Small changes that may make a tree more fitting or more precise, the likelier ones first."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from infixdb.alignments.align import Alignments
from infixdb.alignments.moves import LOG, SYNC
from infixdb.discovery.blocks import alphabet, block, choice, loop, parallel, parts_of, sequence
from infixdb.models.process_tree import SILENT, Block, Operator, ProcessTree

Path: TypeAlias = tuple[int, ...]

# A deviation that fewer cases have is not worth a change.
_LEAST_SHARE = 0.03


class Change(NamedTuple):
    """Some neighbouring children of a block, or the whole tree, and what takes their place."""

    old: tuple[ProcessTree, ...]
    new: ProcessTree
    path: Path  # to the first of them

    def applied(self, tree: ProcessTree, depth: int = 0) -> ProcessTree:
        if depth == len(self.path):
            return self.new
        assert isinstance(tree, Block)
        children, at = list(tree.children), self.path[depth]
        width = len(self.old) if depth + 1 == len(self.path) else 1
        children[at : at + width] = [self.applied(children[at], depth + 1)]
        return block(tree.operator, children)


def changes(tree: ProcessTree, aligned: Alignments) -> Iterator[Change]:
    nodes = list(_nodes(tree))
    yield from _widenings(nodes, aligned)
    for path, node in nodes:
        yield from (Change((node,), new, path) for new in _narrowings(node))
    for path, node in nodes:
        if isinstance(node, Block) and node.operator is Operator.SEQUENCE:
            for at in range(len(node.children) - 1):
                yield from (
                    Change(node.children[at : at + width], new, (*path, at))
                    for width, new in _regroupings(*node.children[at:])
                )


def _nodes(tree: ProcessTree, path: Path = ()) -> Iterator[tuple[Path, ProcessTree]]:
    yield path, tree
    for number, child in enumerate(tree.children if isinstance(tree, Block) else ()):
        yield from _nodes(child, (*path, number))


def _widenings(nodes: list[tuple[Path, ProcessTree]], aligned: Alignments) -> Iterator[Change]:
    """Those that would allow the commonest deviations."""
    at, modelled = dict(nodes), alphabet(nodes[0][1])
    for (before, extra), count in _deviations(aligned).most_common():
        if count < _LEAST_SHARE * aligned.orders.case_counts.sum():
            break
        for leaf in (path for path, node in nodes if node == before):
            for path in (leaf[:depth] for depth in range(len(leaf), max(len(leaf) - 4, -1), -1)):
                node, new = at[path], []
                if extra is None:
                    new = [choice(node, SILENT)]
                elif extra in alphabet(node):
                    new = [loop(node)]
                elif extra not in modelled:
                    optional = choice(extra, SILENT)
                    new = [sequence(node, optional), parallel(node, optional), choice(node, extra)]
                yield from (Change((node,), it, path) for it in new)


def _deviations(aligned: Alignments) -> Counter[tuple[str, str | None]]:
    """Each activity with an extra one that follows it, or with None where it is skipped."""
    found: Counter[tuple[str, str | None]] = Counter()
    counts, last, before = aligned.orders.case_counts.tolist(), -1, ""
    for order, kind, code in zip(*(it.tolist() for it in aligned.moves[:3]), strict=True):
        activity, before, last = aligned.activities[code], before if order == last else "", order
        if kind != SYNC:
            found[(before, activity) if kind == LOG else (activity, None)] += counts[order]
        before = before if kind == LOG else activity
    return found


def _narrowings(node: ProcessTree) -> Iterator[ProcessTree]:
    if not isinstance(node, Block):
        return
    if node.operator is Operator.LOOP:
        yield node.children[0]
    for number, child in enumerate(node.children):
        rest = block(node.operator, node.children[:number] + node.children[number + 1 :] or [child])
        if node.operator is Operator.CHOICE:
            yield rest
        elif node.operator is Operator.PARALLEL:
            yield from (sequence(child, rest), sequence(rest, child), choice(child, rest))


def _regroupings(
    one: ProcessTree, other: ProcessTree, *later: ProcessTree
) -> Iterator[tuple[int, ProcessTree]]:
    """New forms for the first of these, which follow each other, with how many each replaces."""
    if SILENT in (parts := parts_of(one, Operator.CHOICE)):
        required = choice(*filter(None, parts))
        yield 2, choice(sequence(required, other), SILENT)
        yield 2, choice(required, other)
        if later:
            yield 2 + len(later), choice(sequence(required, other, *later), SILENT)
    if SILENT in (parts := parts_of(other, Operator.CHOICE)):
        yield 2, loop(one, choice(*filter(None, parts)))
        yield 2, choice(one, other)
    yield 2, sequence(other, one)
    yield 2, parallel(one, other)

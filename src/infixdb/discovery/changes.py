"""Small changes that may make a tree more fitting or more precise."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from infixdb.alignments.align import Alignments
from infixdb.alignments.moves import LOG, SYNC
from infixdb.discovery.blocks import alphabet, block, choice, loop, parallel, parts_of, sequence
from infixdb.models.process_tree import SILENT, Block, BlockOperator, ProcessTree

# An activity with an extra one that follows it, or with None where it is skipped.
_Deviation: TypeAlias = tuple[str, str | None]

# A deviation that fewer cases have is not worth a change.
_LEAST_SHARE = 0.03


class Change(NamedTuple):
    old: tuple[ProcessTree, ...]  # some neighbouring children of a block, or the whole tree
    new: ProcessTree  # what takes their place
    tree: ProcessTree  # the result


def changes(tree: ProcessTree, aligned: Alignments) -> Iterator[Change]:
    least = _LEAST_SHARE * aligned.orders.case_counts.sum()
    common = [it for it, count in _deviations(aligned).most_common() if count >= least]

    def within(node: ProcessTree) -> Iterator[Change]:
        for new in (*_widenings(node, common, alphabet(tree)), *_narrowings(node)):
            yield Change((node,), new, new)
        if not isinstance(node, Block):
            return
        for at, child in enumerate(node.children):
            before, rest = node.children[:at], node.children[at:]
            for old, new, changed in within(child):
                yield Change(old, new, block(node.operator, (*before, changed, *rest[1:])))
            if node.operator is BlockOperator.SEQUENCE and len(rest) > 1:
                for width, new in _regroupings(*rest):
                    yield Change(rest[:width], new, sequence(*before, new, *rest[width:]))

    return within(tree)


def _widenings(
    node: ProcessTree, deviations: list[_Deviation], modelled: frozenset[str]
) -> Iterator[ProcessTree]:
    """New forms that would allow a deviation at one of its activities."""
    own = alphabet(node)
    for extra in dict.fromkeys(extra for activity, extra in deviations if activity in own):
        if extra is None:
            yield choice(node, SILENT)
        elif extra in own:
            yield loop(node)
        elif extra not in modelled:
            optional = choice(extra, SILENT)
            yield from (sequence(node, optional), parallel(node, optional), choice(node, extra))


def _deviations(aligned: Alignments) -> Counter[_Deviation]:
    found: Counter[_Deviation] = Counter()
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
    if node.operator is BlockOperator.LOOP:
        yield node.children[0]
    for number, child in enumerate(node.children):
        rest = block(node.operator, node.children[:number] + node.children[number + 1 :] or [child])
        if node.operator is BlockOperator.CHOICE:
            yield rest
        elif node.operator is BlockOperator.PARALLEL:
            yield from (sequence(child, rest), sequence(rest, child), choice(child, rest))


def _regroupings(
    one: ProcessTree, other: ProcessTree, *later: ProcessTree
) -> Iterator[tuple[int, ProcessTree]]:
    """New forms for the first of these, which follow each other, with how many each replaces."""
    if SILENT in (parts := parts_of(one, BlockOperator.CHOICE)):
        required = choice(*filter(None, parts))
        yield 2, choice(sequence(required, other), SILENT)
        yield 2, choice(required, other)
        if later:
            yield 2 + len(later), choice(sequence(required, other, *later), SILENT)
    if SILENT in (parts := parts_of(other, BlockOperator.CHOICE)):
        yield 2, loop(one, choice(*filter(None, parts)))
        yield 2, choice(one, other)
    yield 2, sequence(other, one)
    yield 2, parallel(one, other)

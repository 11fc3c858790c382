"""Growing a tree by a pattern at the place where a variant, its host, has it."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import partial
from itertools import groupby, islice

from infixdb.discovery.blocks import plain
from infixdb.discovery.growing import Growth, Piece, exactly, growth
from infixdb.discovery.variants import Units, Variant, instances, joined, projected
from infixdb.models.process_tree import ProcessTree
from infixdb.trees.tree import Leaf, Node, Operator, Tree, units_of

# It stands for the pattern in a host. No activity's name is blank.
_MARK = Leaf(" ")
# What a growth may cost more for being in the right place, and what it may spend on a mark.
_SLACK, _MARK_COST = 2, 3


def host_of(variant: Variant, piece: Piece, modelled: Set[str]) -> Piece | None:
    """The variant with a mark for each occurrence, less the activities that would stay lacking."""
    units = _marked(projected(variant.units, {*modelled, *instances(piece.units)}), piece.units)
    if (
        _MARK.activity not in instances(units)
        or not (piece.is_open_before or units[0] == _MARK)
        or not (piece.is_open_after or units[-1] == _MARK)
    ):
        return None
    # A third round in a row says no more than the second.
    two_rounds = (unit for _, rounds in groupby(units) for unit in islice(rounds, 2))
    return Piece(tuple(two_rounds), is_open_after=not variant.closed_count)


def growths_at(tree: ProcessTree, piece: Piece, hosts: Sequence[Piece]) -> Iterator[Growth]:
    """The cheapest anywhere, the cheapest between a host's neighbours, and new branches."""
    yield (anywhere := growth(tree, piece))
    for between in [_between_neighbours(piece, it) for it in hosts if _MARK in it.units][:1]:
        most = anywhere.cost + _SLACK
        if (found := growth(tree, between, most)).cost <= most:
            yield found
    branch = exactly(piece.units)

    def filled(marked: Growth) -> ProcessTree:
        return plain(marked.tree(), lambda it: branch if it == _MARK.activity else it)

    for host in hosts:
        most = _MARK_COST * min(instances(host.units).count(_MARK.activity), 2) + _SLACK
        if (found := growth(tree, host, most)).cost <= most:
            yield Growth(found.cost + len(instances(piece.units)) - 1, partial(filled, found))


def _between_neighbours(piece: Piece, host: Piece) -> Piece:
    at = host.units.index(_MARK)
    before, after = host.units[:at][-1:], host.units[at + 1 :][:1]
    known = set(instances(before + after)) - {_MARK.activity}
    return Piece(
        projected(before, known) + piece.units + projected(after, known),
        piece.is_open_before and bool(before),
        piece.is_open_after and bool(after or host.is_open_after),
    )


def _marked(units: Units, wanted: Units) -> Units:
    folded: list[Tree] = []
    for unit, group in groupby(units):
        rounds, loop = list(group), isinstance(unit, Leaf) and unit._replace(is_loop=True)
        folded += [loop] if loop and loop in wanted and len(rounds) > 1 else rounds
    found: list[Tree] = []
    units, at = tuple(folded), 0
    while at < len(units):
        is_match = units[at : at + len(wanted)] == wanted
        found.append(_MARK if is_match else _marked_inside(units[at], wanted))
        at += len(wanted) if is_match else 1
    return tuple(found)


def _marked_inside(unit: Tree, wanted: Units) -> Tree:
    if isinstance(unit, Leaf) or unit.operator is not Operator.CONCURRENT:
        return unit
    if isinstance(part := joined(wanted), Node) and part.operator is unit.operator:
        children, asked = Counter(unit.children), Counter(part.children)
        if children >= asked:
            return unit._replace(children=(_MARK, *(children - asked).elements()))
    return unit._replace(
        children=tuple(joined(_marked(units_of(it), wanted)) for it in unit.children)
    )

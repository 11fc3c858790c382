"""Growing a tree by a pattern at the place where a variant, its host, has it."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from functools import partial
from itertools import groupby, islice

from infixdb.discovery.blocks import loop, parallel, parts_of, plain, sequence
from infixdb.discovery.growing import GrowthPlan, Piece, growth
from infixdb.discovery.variants import Units, Variant, instances, projected
from infixdb.models.process_tree import Block, BlockOperator, ProcessTree

# It stands for the pattern in a host. No activity's name is blank.
_MARK = " "
# The right place is worth two more edits than the cheapest place.
_SLACK = 2
# A mark needs a leaf and a skip, and perhaps one more edit.
_MARK_COST = 3


def host_of(variant: Variant, piece: Piece, modelled: Set[str]) -> Piece | None:
    """The variant with a mark for each occurrence, less the activities that would stay lacking."""
    units = _marked(projected(variant.units, {*modelled, *instances(piece.units)}), piece.units)
    if (
        _MARK not in instances(units)
        or not (piece.is_open_before or units[0] == _MARK)
        or not (piece.is_open_after or units[-1] == _MARK)
    ):
        return None
    # A third round in a row says no more than the second.
    two_rounds = (unit for _, rounds in groupby(units) for unit in islice(rounds, 2))
    return Piece(tuple(two_rounds), is_open_after=not variant.closed_count)


def growths_at(tree: ProcessTree, piece: Piece, hosts: Sequence[Piece]) -> Iterator[GrowthPlan]:
    """The cheapest anywhere, and a new branch at the marks of each host."""
    yield growth(tree, piece)
    branch = sequence(*piece.units)

    def filled(marked: GrowthPlan) -> ProcessTree:
        return plain(marked.tree(), lambda it: branch if it == _MARK else it)

    for host in hosts:
        most = _MARK_COST * min(instances(host.units).count(_MARK), 2) + _SLACK
        if (found := growth(tree, host, most)).cost <= most:
            yield GrowthPlan(found.cost + len(instances(piece.units)) - 1, partial(filled, found))


def _marked(units: Units, wanted: Units) -> Units:
    folded: list[ProcessTree] = []
    for unit, group in groupby(units):
        rounds = list(group)
        folded += [loop(unit)] if len(rounds) > 1 and loop(unit) in wanted else rounds
    found: list[ProcessTree] = []
    units, at = tuple(folded), 0
    while at < len(units):
        is_match = units[at : at + len(wanted)] == wanted
        found.append(_MARK if is_match else _marked_inside(units[at], wanted))
        at += len(wanted) if is_match else 1
    return tuple(found)


def _marked_inside(unit: ProcessTree, wanted: Units) -> ProcessTree:
    if not isinstance(unit, Block) or unit.operator is BlockOperator.LOOP:
        return unit
    children, asked = (
        Counter(unit.children),
        Counter(parts_of(sequence(*wanted), BlockOperator.PARALLEL)),
    )
    if children >= asked and asked.total() > 1:
        return parallel(_MARK, *(children - asked).elements())
    return parallel(
        *(sequence(*_marked(parts_of(it, BlockOperator.SEQUENCE), wanted)) for it in unit.children)
    )

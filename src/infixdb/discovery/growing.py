"""Extending a process tree so that a variant or pattern fits, by the cheapest edits that are found.

Each edit only adds runs: a skip, a repeat, a new branch, or concurrency in the place of a sequence.
So whatever fitted before still fits, and nothing has to be known of where the tree came from.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from heapq import heappop, heappush
from itertools import accumulate, pairwise, takewhile
from math import inf
from typing import NamedTuple, TypeAlias, TypeVar

from infixdb.discovery.blocks import (
    alphabet,
    block,
    choice,
    is_skippable,
    loop,
    parallel,
    parts_of,
    plain,
    sequence,
)
from infixdb.discovery.variants import Units, as_process_tree, instances, projected
from infixdb.errors import OptionError
from infixdb.models.process_tree import SILENT, Block, BlockOperator, ProcessTree
from infixdb.trees.tree import END, START, Tree, leaves, units_of

# What an edit costs, by how much it loosens the model. A new leaf costs 1, and an optional branch
# is a skip and its leaves. A repeat allows more than a skip does.
_SKIP, _REPEAT, _CONCURRENCY_PER_ACTIVITY = 1.0, 1.5, 1.0
# A stretch is not made longer once it costs this much more than a shorter one did.
_PATIENCE = 4
# To copy more of a block's activities into a new branch is seldom cheaper than to skip them.
_MOST_COPIES = 6
# Past this many steps, which take some seconds, what is not yet placed becomes a branch of its own.
_MOST_STEPS = 200_000


class Piece(NamedTuple):
    """A stretch of a run. On an open side, the run may go on."""

    units: Units
    is_open_before: bool = False
    is_open_after: bool = False

    def between(self, first: int, stop: int) -> "Piece":
        before, after = first == 0, stop == len(self.units)
        return Piece(
            self.units[first:stop], before and self.is_open_before, after and self.is_open_after
        )


class GrowthPlan(NamedTuple):
    cost: float
    tree: Callable[[], ProcessTree]  # few are ever built


class _Turn(NamedTuple):
    """A part for the body of a loop, which is side 0, or for its way back."""

    cost: float
    side: int
    part: Piece


_NOTHING = Piece((), is_open_after=True)
_State: TypeAlias = tuple[int, int]
_Priced = TypeVar("_Priced", bound=GrowthPlan | _Turn)


def piece_of(pattern: Tree) -> Piece:
    units = units_of(pattern)
    has_start, has_end = units[0] == START, units[-1] == END
    units = units[has_start : len(units) - has_end]
    if any(leaf.is_artificial for unit in units for leaf in leaves(unit)):
        raise OptionError("In a pattern, [start] can only come first, and [end] only last.")
    return Piece(tuple(map(as_process_tree, units)), not has_start, not has_end)


def growth(tree: ProcessTree, piece: Piece, most: float = inf) -> GrowthPlan:
    """No time goes into growths that cost more than `most`, though one may be all that is found."""
    return _Grower(most).growth(plain(tree), piece)


def _branch_cost(units: Units) -> float:
    return _SKIP + len(instances(units))


def _touches(unit: ProcessTree, tree: ProcessTree) -> bool:
    return not alphabet(tree).isdisjoint(alphabet(unit))


def _least_cost(tree: ProcessTree, units: Units) -> float:
    """No growth costs less, since an instance of an activity that the tree lacks needs a leaf."""
    known = alphabet(tree)
    new = sum(it not in known for it in instances(units))
    return new and new + _SKIP


def _starts_again(units: Units) -> bool:
    """Whether an activity of the first comes twice, as it does in several rounds of a loop."""
    done = instances(units)
    return any(done.count(it) > 1 for it in alphabet(units[0])) or _has_loop(units[0])


def _has_loop(unit: ProcessTree) -> bool:
    return isinstance(unit, Block) and (
        unit.operator is BlockOperator.LOOP or any(map(_has_loop, unit.children))
    )


def _branch_stops(tree: ProcessTree, units: Units, first: int) -> Iterator[int]:
    """Where a new branch may end that copies only a few of the tree's activities."""
    copies = accumulate(_touches(unit, tree) for unit in units[first:])
    return (
        stop for stop, _ in enumerate(takewhile(lambda it: it <= _MOST_COPIES, copies), first + 1)
    )


def _with_branch(tree: ProcessTree, units: Units) -> ProcessTree:
    return choice(tree, sequence(*units))


class _Grower:
    """Each way to place a piece in a tree yields a plan, and the cheapest plan is taken."""

    def __init__(self, most: float = inf) -> None:
        self.growth = cache(self._growth)
        self._most, self._steps_left = most, _MOST_STEPS

    @property
    def _has_steps_left(self) -> bool:
        return self._steps_left > 0

    def _growth(self, tree: ProcessTree, piece: Piece, may_repeat: bool = True) -> GrowthPlan:
        units = piece.units
        if not units:
            is_free = piece.is_open_before or piece.is_open_after or is_skippable(tree)
            return (
                GrowthPlan(0, lambda: tree)
                if is_free
                else GrowthPlan(_SKIP, lambda: choice(tree, SILENT))
            )
        if isinstance(tree, str) and units == (tree,):
            return GrowthPlan(0, lambda: tree)
        best = GrowthPlan(_branch_cost(units), partial(_with_branch, tree, units))
        enough = max(_least_cost(tree, units), _SKIP)
        if (
            self._has_steps_left
            and enough <= self._most
            and any(_touches(it, tree) for it in units)
        ):
            for found in self._ways(tree, piece, may_repeat):
                best = found if found.cost < best.cost else best
                if best.cost <= enough:
                    break
        return best

    def _ways(self, tree: ProcessTree, piece: Piece, may_repeat: bool) -> Iterator[GrowthPlan]:
        operator, children = tree if isinstance(tree, Block) else (None, ())
        if operator is BlockOperator.CHOICE:
            yield self._in_choice(children, piece)
        elif operator is BlockOperator.LOOP:
            yield from self._in_loop(children[0], choice(*children[1:]), piece, 0)
        elif operator in (BlockOperator.PARALLEL, BlockOperator.OR, BlockOperator.INTERLEAVING):
            yield from (
                self._in_turn(children, piece) if operator is BlockOperator.INTERLEAVING else ()
            )
            yield self._in_parallel(operator, children, piece)
        yield from self._in_sequence(parts_of(tree, BlockOperator.SEQUENCE), piece)
        known = projected(piece.units, alphabet(tree))
        if known != piece.units and len(alphabet(tree)) * _CONCURRENCY_PER_ACTIVITY < self._most:
            yield self._beside(tree, piece, known)
        if may_repeat and _starts_again(known) and operator is not BlockOperator.LOOP:
            yield from self._in_loop(tree, SILENT, piece, _REPEAT)

    def _in_choice(self, children: Sequence[ProcessTree], piece: Piece) -> GrowthPlan:
        found, at = GrowthPlan(inf, lambda: SILENT), 0
        for least, n in sorted((_least_cost(it, piece.units), n) for n, it in enumerate(children)):
            if least < found.cost and (it := self.growth(children[n], piece)).cost < found.cost:
                found, at = it, n
        return GrowthPlan(
            found.cost, lambda: choice(*children[:at], found.tree(), *children[at + 1 :])
        )

    def _in_parallel(
        self, operator: BlockOperator, children: Sequence[ProcessTree], piece: Piece
    ) -> GrowthPlan:
        """Each activity goes to a child that has it, or else to that of the activity before it."""
        done = instances(piece.units)
        owners = {a: n for n, child in reversed([*enumerate(children)]) for a in alphabet(child)}
        owner = next(owners[activity] for activity in done if activity in owners)
        for activity in done:
            owner = owners.setdefault(activity, owner)
        shares = [
            projected(piece.units, {it for it in done if owners[it] == number})
            for number in range(len(children))
        ]
        growths = [
            self.growth(child, piece._replace(units=share))
            if share or operator is not BlockOperator.OR
            else self.growth(child, _NOTHING)
            for child, share in zip(children, shares, strict=True)
        ]
        cost = sum(it.cost for it in growths)
        if operator is BlockOperator.INTERLEAVING:
            operator, cost = BlockOperator.PARALLEL, cost + _REPEAT
        return GrowthPlan(cost, lambda: block(operator, [it.tree() for it in growths]))

    def _in_turn(self, children: Sequence[ProcessTree], piece: Piece) -> Iterator[GrowthPlan]:
        """An interleaving stays as it is if the piece takes its children one at a time."""
        firsts = [
            next((n for n, unit in enumerate(piece.units) if _touches(unit, child)), None)
            for child in children
        ]
        absent = -1 if piece.is_open_before else len(piece.units)
        turns = sorted(
            range(len(children)), key=lambda n: absent if firsts[n] is None else firsts[n] or 0
        )
        if not self.growth(sequence(*(children[n] for n in turns)), piece).cost:
            yield GrowthPlan(0, lambda: Block(BlockOperator.INTERLEAVING, tuple(children)))

    def _beside(self, tree: ProcessTree, piece: Piece, known: Units) -> GrowthPlan:
        """The activities that the tree lacks, as an optional branch that is concurrent with it."""
        others = projected(piece.units, set(instances(piece.units)) - alphabet(tree))
        found = self.growth(tree, piece._replace(units=known))
        cost = found.cost + _branch_cost(others) + len(alphabet(tree)) * _CONCURRENCY_PER_ACTIVITY
        return GrowthPlan(cost, lambda: parallel(found.tree(), choice(sequence(*others), SILENT)))

    def _stretches(
        self, tree: ProcessTree, piece: Piece, first: int, may_repeat: bool = True
    ) -> Iterator[tuple[int, GrowthPlan]]:
        """The tree grown by each stretch from `first` that starts and ends with its activities."""
        units, least = piece.units, inf
        if first < len(units) and _touches(units[first], tree):
            for stop in range(first + 1, len(units) + 1):
                if _touches(units[stop - 1], tree):
                    part = piece.between(first, stop)
                    found = (
                        self.growth(tree, part) if may_repeat else self.growth(tree, part, False)
                    )
                    if found.cost > min(least, self._most) + _PATIENCE:
                        return
                    least = min(least, found.cost)
                    yield stop, found

    def _in_sequence(self, children: Sequence[ProcessTree], piece: Piece) -> Iterator[GrowthPlan]:
        """A state is how many children and how many units have been placed."""
        units, width = piece.units, len(children)
        span = cache(lambda at, end: sequence(*children[at:end]))

        def steps(at: int, first: int) -> Iterator[tuple[_State, GrowthPlan]]:
            is_outside = (first == 0 and piece.is_open_before) or (
                first == len(units) and piece.is_open_after
            )
            if at < width and (is_outside or is_skippable(children[at])):
                yield (at + 1, first), GrowthPlan(0, lambda: children[at])
            for end in range(at + 1, width + 1) if not is_outside else ():
                yield (end, first), self.growth(span(at, end), Piece(()))
            for stop in _branch_stops(span(0, width), units, first):
                new = units[first:stop]
                if (cost := _branch_cost(new)) > self._most:
                    break
                yield (at, stop), GrowthPlan(cost, partial(_with_branch, SILENT, new))
                for end in range(at + 1, width + 1) if width > 1 else ():
                    yield (end, stop), GrowthPlan(cost, partial(_with_branch, span(at, end), new))
            if at < width and width > 1:
                for stop, found in self._stretches(children[at], piece, first):
                    yield (at + 1, stop), found
                yield from self._out_of_order(children, piece, at, first)
            elif at < width:
                # The child is the tree itself, so it has to get less than all.
                touching = [n for n, unit in enumerate(units) if _touches(unit, children[0])]
                for stop in {touching[-1] + 1, first + 1} if first in touching else ():
                    if stop - first < len(units):
                        yield (1, stop), self.growth(children[0], piece.between(first, stop))

        path = self._cheapest_path(steps, (width, len(units)), _branch_cost(units))
        if path is not None:
            yield GrowthPlan(
                sum(it.cost for it in path), lambda: sequence(*(it.tree() for it in path))
            )

    def _out_of_order(
        self, children: Sequence[ProcessTree], piece: Piece, at: int, first: int
    ) -> Iterator[tuple[_State, GrowthPlan]]:
        """Several children together, for stretches that repeat them or take them out of order."""
        owners = {a: n for n in reversed(range(at, len(children))) for a in alphabet(children[n])}
        homes = [{owners[a] for a in alphabet(it) if a in owners} for it in piece.units[first:]]
        touched, is_mixed = set[int](), False
        for stop, (here, following) in enumerate(pairwise([*homes, set()]), first + 1):
            if not (here or touched):
                return
            is_mixed |= len(here) > 1 or min(here, default=len(children)) < max(touched, default=0)
            touched |= here
            goes_on = following and max(following) <= max(touched)
            if not (is_mixed and here and at in touched) or goes_on:
                continue
            end, part, is_mixed = max(touched) + 1, piece.between(first, stop), False
            group = children[at:end]
            if (len(group) < len(children) or part != piece) and _starts_again(part.units):
                for found in self._in_loop(sequence(*group), SILENT, part, _REPEAT):
                    yield (end, stop), found
            price = len(alphabet(sequence(*group))) * _CONCURRENCY_PER_ACTIVITY
            for middle in range(1, len(group)) if price <= self._most else ():
                halves = sequence(*group[:middle]), sequence(*group[middle:])
                cost, tree = self._in_parallel(BlockOperator.PARALLEL, halves, part)
                yield (end, stop), GrowthPlan(cost + price, tree)

    def _in_loop(
        self, do: ProcessTree, redo: ProcessTree, piece: Piece, base: float
    ) -> Iterator[GrowthPlan]:
        """A state is whose turn it is, with 2 for the end, and how many units have been placed."""
        units, sides = piece.units, (do, redo)

        def turn(side: int, first: int, stop: int, cost: float) -> tuple[_State, _Turn]:
            return (1 - side, stop), _Turn(cost, side, piece.between(first, stop))

        def steps(side: int, first: int) -> Iterator[tuple[_State, _Turn]]:
            if first == len(units) and (side == 1 or piece.is_open_after):
                yield (2, first), _Turn(0, side, _NOTHING)
                return
            yield turn(
                side, first, first, self.growth(sides[side], piece.between(first, first)).cost
            )
            for stop, found in self._stretches(sides[side], piece, first, False):
                yield turn(side, first, stop, found.cost)
            for stop in _branch_stops(loop(do, redo), units, first):
                yield turn(side, first, stop, _branch_cost(units[first:stop]))
            if side == 0 and first < len(units) and is_skippable(redo):
                # In any order and any number, activities that are each a round of their own fit.
                singles = (Piece((it,)) for it in instances(units[first : first + 1]))
                if all(not self.growth(do, it, False).cost for it in singles):
                    yield (1, first + 1), _Turn(0, side, _NOTHING)

        path = self._cheapest_path(steps, (2, len(units)), _branch_cost(units) - base)

        def built() -> ProcessTree:
            trees = [do, redo]
            for _, side, part in dict.fromkeys(path or ()):
                trees[side] = _Grower().growth(trees[side], part, False).tree()
            return loop(*trees)

        if path is not None:
            yield GrowthPlan(base + sum(it.cost for it in path), built)

    def _cheapest_path(
        self,
        steps: Callable[[int, int], Iterator[tuple[_State, _Priced]]],
        goal: _State,
        bound: float,
    ) -> list[_Priced] | None:
        """From the state (0, 0), if one costs less than the bound."""
        costs = {(0, 0): 0.0}
        paths: dict[_State, list[_Priced]] = {(0, 0): []}
        waiting: list[tuple[float, _State]] = [(0.0, (0, 0))]
        while waiting and self._has_steps_left:
            cost, state = heappop(waiting)
            if state == goal:
                break
            for following, step in steps(*state) if cost == costs[state] else ():
                self._steps_left -= 1
                total = cost + step.cost
                if total <= self._most and total < min(
                    costs.get(following, bound), costs.get(goal, bound)
                ):
                    costs[following] = total
                    paths[following] = [*paths[state], step]
                    heappush(waiting, (total, following))
        return paths.get(goal)

"""From a net and distinct orders to their costs, fitness, precision and moves, without SQL."""

from functools import cached_property

import numpy as np

from infixdb.alignments.moves import SYNC, Moves
from infixdb.alignments.orders import Order, Orders
from infixdb.alignments.precision import precision
from infixdb.alignments.search import AStar
from infixdb.alignments.sweep import Sweep
from infixdb.models.net import Net
from infixdb.models.reduction import reduced
from infixdb.models.runs import NoRunError, Runs
from infixdb.trees.ranges import Array

# A sweep's work per prefix grows with the square of the markings.
SWEPT_MARKINGS = 1500


class Alignments:
    """`costs` and `fitnesses` have a value per order, which is NaN past the bound of a search."""

    def __init__(self, net: Net, orders: Orders, max_states: int = 100_000) -> None:
        labels = {t.label for t in net.transitions if t.label}
        self._net, self._max_states = reduced(net, labels), max_states
        self.orders = orders
        only_modelled = {label.activity for label in labels} - orders.codes.keys()
        # What the codes of `moves` stand for.
        self.activities = orders.activities + sorted(only_modelled)
        self._codes = {activity: code for code, activity in enumerate(self.activities)}
        self.costs = np.full(len(orders.orders), np.nan)
        self._moves = [Moves(*np.empty((4, 0), int))]
        runs = Runs(self._net, min(SWEPT_MARKINGS, max_states))
        self.has_many_markings = not runs.is_complete
        shortest_run = self._sweep(runs) if runs.is_complete else self._searched(Order((), (), ()))
        for number in np.flatnonzero(np.isnan(self.costs)).tolist():
            self.costs[number] = self._searched(orders.orders[number], number)
        self.fitnesses = 1 - self.costs / np.maximum(orders.lengths + shortest_run, 1)
        self.fitnesses[self.costs == 0] = 1

    @property
    def fitness(self) -> float | None:
        """The mean over the cases that have one."""
        known = ~np.isnan(self.fitnesses)
        weights = self.orders.case_counts[known]
        return float(np.average(self.fitnesses[known], weights=weights)) if weights.any() else None

    @property
    def fitting_count(self) -> int:
        return int(self.orders.case_counts[self.costs == 0].sum())

    @property
    def fitting_share(self) -> float | None:
        """Of the cases that have a cost, those for which it is 0."""
        decided = self.orders.case_counts[~np.isnan(self.costs)].sum()
        return self.fitting_count / int(decided) if decided else None

    @cached_property
    def precision(self) -> float | None:
        return self.precision_of(self.moves, np.ones(len(self.costs), bool))

    def precision_of(self, moves: Moves, is_whole: Array) -> float | None:
        """Along some of the moves. The orders that they have whole count their ending too."""
        has_end = is_whole & ~self.orders.is_open & ~np.isnan(self.costs)
        return precision(self._net, self._codes, self.orders, has_end, moves, self._max_states)

    @cached_property
    def moves(self) -> Moves:
        # In place of its pieces, so that it is held only once.
        self._moves = [Moves(*map(np.concatenate, zip(*self._moves, strict=True)))]
        return self._moves[0]

    def _sweep(self, runs: Runs) -> int:
        """Align all orders but the widest, and return the length of the shortest run."""
        if not runs.states:
            raise NoRunError
        sweep = Sweep(runs, self._codes, self.orders)
        for graph in self.orders.graphs:
            self.costs[graph.orders], moves = sweep.aligned(graph)
            self._moves.append(moves)
        return sweep.shortest_run

    def _searched(self, order: Order, number: int | None = None) -> float:
        """The order's cost. If it has a number, its moves are kept."""
        moves = self._search.aligned(order)
        if moves and number is not None:
            self._moves.append(Moves(np.full(len(moves), number), *np.array(moves).T))
        return np.nan if moves is None else sum(kind != SYNC for kind, _, _ in moves)

    @cached_property
    def _search(self) -> AStar:
        return AStar(self._net, self._codes, self._max_states)

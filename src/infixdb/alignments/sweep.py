"""All orders at once, for a model with few markings.

Each prefix gets a vector: the least cost at which it leaves the model in each marking. All prefixes
of one length are worked out together, and the moves are then read backwards in the same way.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import pairwise

import numpy as np

from infixdb.alignments.moves import LOG, MODEL, SYNC, Moves
from infixdb.alignments.orders import Orders, Prefixes
from infixdb.models.runs import Runs
from infixdb.trees.ranges import Array, numbers_in, starts_of
from infixdb.trees.tree import END

# Costs at a time, so that they stay in the processor's cache.
_CHUNK = 1 << 18
# Fewer costs than this per length take less time than the calls to NumPy do.
_FEW_COSTS = 1 << 15
# For an activity with more steps than this, it pays to look for equal rows first.
_MANY_STEPS = 48


class Sweep:
    def __init__(self, runs: Runs, codes: Mapping[str, int], orders: Orders) -> None:
        self._orders = orders
        live = sorted(state for state in runs.states if state >= 0)
        numbers = {state: number for number, state in enumerate(live)}
        steps = [
            (codes[label.activity] if label else -1, numbers[source], numbers[target])
            for label, edges in runs.edges.items()
            for source, targets in edges.items()
            for target in targets
            if source in numbers and target in numbers
        ]
        # Twice the cost that stands for "never" must fit the type.
        is_small = orders.lengths.max(initial=0) + len(live) < 16_000
        self._never = np.int16(16_000) if is_small else np.int32(1 << 29)
        self._distances = _distances(steps, len(live), self._never)
        self._steps = np.array(sorted(it for it in steps if it[0] >= 0), int).reshape(-1, 3).T
        code, source, target = self._steps
        # Other markings only lead silently to these, and so need no cost of their own.
        (final,) = (numbers[state] for state in runs.edges[END])
        self._kept = np.union1d(source, [final])
        self._final = np.searchsorted(self._kept, final)
        self.shortest_run = int(self._distances[0, final])
        # Per activity, its steps: where they start and end, and the cost from there to a marking.
        self._step_counts = np.bincount(code, minlength=len(codes))
        cell = np.arange(len(code)) - np.searchsorted(code, code), code
        self._sources = np.zeros((self._step_counts.max(initial=1), len(codes)), int)
        self._targets = np.full_like(self._sources, len(live))
        self._sources[cell], self._targets[cell] = np.searchsorted(self._kept, source), target
        self._onward = np.ascontiguousarray(self._distances[:, self._kept])
        self._model_moves = cache(self._shortest_path)

    def aligned(self, graph: Prefixes) -> tuple[Array, Moves]:
        """The cost of each of the graph's orders, and their moves."""
        costs = self._costs(graph)
        furthest_best = len(self._kept) - 1 - costs[graph.wholes, ::-1].argmin(1)
        marking = np.where(self._orders.is_open[graph.orders], furthest_best, self._final)
        return costs[graph.wholes, marking], self._moves(graph, costs, marking)

    def _costs(self, graph: Prefixes) -> Array:
        size = len(self._kept)
        costs = np.full((graph.wholes.max() + 1, size), self._never)
        costs[0] = self._onward[0]
        widths = self._step_counts[graph.code].clip(min=1)
        # Edges go together if their activities have about as many steps, or if all is little work.
        if widths.max(initial=0) * size * len(widths) < _FEW_COSTS * graph.length.max(initial=0):
            kinds = np.zeros_like(widths)
        else:
            kinds = np.frexp(widths)[1]
        keys = (graph.length * (graph.turn.max(initial=0) + 1) + graph.turn) * 32 + kinds
        edges = keys.argsort(kind="stable")
        parents, children, codes = graph.parent[edges], graph.child[edges], graph.code[edges]
        firsts = np.flatnonzero(np.diff(keys[edges], prepend=-1))
        groups = np.maximum.reduceat(widths[edges], firsts), graph.turn[edges[firsts]]
        bounds = pairwise([*firsts.tolist(), len(edges)])
        for (first, stop), width, turn in zip(bounds, *(it.tolist() for it in groups), strict=True):
            before, code = costs.take(parents[first:stop], 0), codes[first:stop]
            if width > _MANY_STEPS and stop - first > 2:
                # Many prefixes differ only by what they have cost so far.
                least = before.min(1, keepdims=True)
                before -= least
                known: dict[tuple[bytes, int], int] = {}
                rows = enumerate(zip(map(np.ndarray.tobytes, before), code.tolist(), strict=True))
                same, distinct = [known.setdefault(it, n) for n, it in rows], [*known.values()]
                before[distinct] = self._after(before[distinct], code[distinct], width)
                after = before[same] + least
            else:
                after = self._after(before, code, width)
            child = children[first:stop]
            costs[child] = np.minimum(after, costs.take(child, 0)) if turn else after
        return costs

    def _after(self, before: Array, code: Array, width: int) -> Array:
        """From rows of costs, each with an activity, the costs once that is done."""
        size, after = before.shape[1], before + 1
        starting = before.take(self._sources[:width].take(code, 1) + np.arange(0, after.size, size))
        targets, count = self._targets[:width].take(code, 1), _CHUNK // (width * size) + 1
        for part in (slice(it, it + count) for it in range(0, len(code), count)):
            synced = self._onward.take(targets[:, part], 0)
            synced += starting[:, part, None]
            np.minimum(np.minimum.reduce(synced), after[part], out=after[part])
        return after

    def _moves(self, graph: Prefixes, costs: Array, marking: Array) -> Moves:
        """An order has a slot for its start and one per instance. Model moves may follow each."""
        lengths = self._orders.lengths[graph.orders]
        starts = starts_of(lengths + 1)
        edge, reached, left = np.zeros((3, (lengths + 1).sum()), int)
        is_sync = np.zeros(len(edge), bool)
        edge_counts = np.bincount(graph.child, minlength=len(costs))
        first_edges, has_choice = starts_of(edge_counts), set(graph.length[graph.turn > 0].tolist())
        # The longest come first, so that those which are still on their way back are a slice.
        walkers, size = np.argsort(-lengths), len(self._kept)
        prefix, marking, origin = graph.wholes[walkers], marking[walkers], starts[walkers]
        going = np.bincount(lengths)[:0:-1].cumsum().tolist()
        for length, count in zip(range(len(going), 0, -1), going, strict=True):
            tried, goal = first_edges[prefix[:count]], marking[:count]
            if length in has_choice:
                counts = edge_counts[prefix[:count]]
                tried, goal = numbers_in(tried, counts), goal.repeat(counts)
            parent, code = graph.parent[tried], graph.code[tried]
            width = self._step_counts[code].max() or 1
            sources, targets = (
                self._sources[:width].take(code, 1),
                self._targets[:width].take(code, 1),
            )
            in_step = costs.take(sources + parent * size) + self._onward.take(targets * size + goal)
            synced = np.minimum.reduce(in_step)
            step = (in_step == synced).argmax(0), np.arange(len(code))
            # At equal cost, a repeat is rather extra, and any other instance rather in step.
            skipped = costs.take(parent * size + goal) + 1
            syncs = synced + graph.is_repeat[tried] <= skipped
            if length in has_choice:
                best = np.where(syncs, synced + 0.25, skipped + 0.5 * ~graph.is_repeat[tried])
                firsts = starts_of(counts)
                is_best = best == np.minimum.reduceat(best, firsts).repeat(counts)
                taken = np.maximum.reduceat(is_best * step[1], firsts)
                tried, parent, goal, syncs = tried[taken], parent[taken], goal[taken], syncs[taken]
                step = step[0][taken], taken
            slots = origin[:count] + length
            edge[slots], is_sync[slots], prefix[:count] = tried, syncs, parent
            reached[slots], left[slots] = targets[step], goal
            marking[:count] = np.where(syncs, sources[step], goal)
        left[origin], is_sync[starts] = marking, True
        model_counts = np.where(is_sync, self._onward[reached, left], 0)
        gaps = np.flatnonzero(model_counts)
        paths = map(self._model_moves, reached[gaps].tolist(), self._kept[left[gaps]].tolist())
        has_instance = np.ones(len(edge), bool)
        has_instance[starts] = False
        counts = model_counts + has_instance
        order = np.repeat(np.repeat(graph.orders, lengths + 1), counts)
        kind, code, instance = (np.full(len(order), it) for it in (MODEL, 0, -1))
        rows, edge = starts_of(counts)[has_instance], edge[has_instance]
        kind[rows] = np.where(is_sync[has_instance], SYNC, LOG)
        code[rows], instance[rows] = graph.code[edge], graph.instance[edge]
        code[kind == MODEL] = [it for path in paths for it in path]
        return Moves(order, kind, code, instance)

    def _shortest_path(self, marking: int, goal: int) -> list[int]:
        """The activities on it."""
        code, source, target = self._steps
        distances, path = self._distances, []
        for rest in reversed(range(distances[marking, goal])):
            step = ((distances[marking, source] == 0) & (distances[target, goal] == rest)).argmax()
            path.append(int(code[step]))
            marking = target[step]
        return path


def _distances(steps: list[tuple[int, int, int]], size: int, never: np.integer) -> Array:
    """The fewest visible steps from each marking to each. A last row is that of no marking."""
    distances = np.full((size + 1, size), never)
    np.fill_diagonal(distances, 0)
    leaving = defaultdict(list)
    for code, source, target in steps:
        leaving[source].append((target, code >= 0))
    # Markings are numbered breadth first, so one pass from the last settles all but the loops.
    rows = [(source, np.array(leaving[source])) for source in sorted(leaving, reverse=True)]
    moves = [(distances[row], it[:, 0], it[:, 1:].astype(never.dtype)) for row, it in rows]
    before = None
    while before != (total := distances.sum()):
        before = total
        for row, targets, weights in moves:
            np.minimum(row, (distances[targets] + weights).min(0), out=row)
    return distances

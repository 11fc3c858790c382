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
from infixdb.alignments.sequences import Array, ranges, starts_of
from infixdb.models.runs import Runs
from infixdb.trees.tree import END

# Costs at a time, so that they stay in the processor's cache.
_CHUNK = 1 << 18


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
        cell = code, np.arange(len(code)) - np.searchsorted(code, code)
        self._sources = np.zeros((len(codes), self._step_counts.max(initial=1)), int)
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
        costs = np.full((graph.wholes.max() + 1, len(self._kept)), self._never)
        costs[0] = self._onward[0]
        steps = [
            (self._sources[code, :count], self._onward[self._targets[code, :count], None])
            for code, count in enumerate(self._step_counts)
        ]
        keys = np.stack([graph.repeat, graph.code, graph.length])
        edges = np.lexsort(keys)
        parents, children, keys = graph.parent[edges], graph.child[edges], keys[:, edges]
        firsts = np.flatnonzero(np.diff(keys, prepend=-1).any(0))
        bounds = pairwise([*firsts.tolist(), len(edges)])
        for (first, stop), code in zip(bounds, keys[1, firsts].tolist(), strict=True):
            sources, onward = steps[code]
            size = _CHUNK // (onward.size + 1) + 1
            for start in range(first, stop, size):
                part = slice(start, min(start + size, stop))
                # The rows are each step of the activity, a log move, and what other edges gave.
                child, before = children[part], costs.take(parents[part], 0)
                tried = np.empty((len(sources) + 2, *before.shape), costs.dtype)
                np.add(before.take(sources, 1).T[..., None], onward, out=tried[:-2])
                tried[-2], tried[-1] = before + 1, costs.take(child, 0)
                costs[child] = np.minimum.reduce(tried)
        return costs

    def _moves(self, graph: Prefixes, costs: Array, marking: Array) -> Moves:
        """An order has a slot for its start and one per instance. Model moves may follow each."""
        lengths = self._orders.lengths[graph.orders]
        starts, offsets = starts_of(lengths + 1), self._orders.starts[graph.orders]
        edge, reached, left = np.zeros((3, (lengths + 1).sum()), int)
        is_sync = np.zeros(len(edge), bool)
        first_edges = np.searchsorted(graph.child, np.arange(len(costs) + 1))
        edge_counts, prefix = np.diff(first_edges), graph.wholes.copy()
        for length in range(lengths.max(), 0, -1):
            walkers = np.flatnonzero(lengths >= length)
            counts = edge_counts[prefix[walkers]]
            walker, tried = np.repeat(walkers, counts), ranges(first_edges[prefix[walkers]], counts)
            parent, code, goal = graph.parent[tried], graph.code[tried], marking[walker]
            width = self._step_counts[code].max(initial=1)
            sources, targets = self._sources[code, :width], self._targets[code, :width]
            in_step = costs[parent[:, None], sources] + self._onward[targets, goal[:, None]]
            step = in_step.argmin(1)
            synced, skipped = in_step[np.arange(len(step)), step], costs[parent, goal] + 1
            # At equal cost, a repeat is rather extra, and any other instance rather in step.
            is_repeat = self._orders.is_repeat[offsets[walker] + graph.instance[tried]]
            synced, skipped = synced + 0.25, skipped + 0.5 * ~is_repeat
            best = np.minimum(synced, skipped)
            is_best = best == np.repeat(np.minimum.reduceat(best, starts_of(counts)), counts)
            taken = np.maximum.reduceat(is_best * np.arange(len(best)), starts_of(counts))
            slots, syncs, step = starts[walkers] + length, (synced < skipped)[taken], step[taken]
            edge[slots], is_sync[slots], prefix[walkers] = tried[taken], syncs, parent[taken]
            reached[slots], left[slots] = targets[taken, step], goal[taken]
            marking[walkers] = np.where(syncs, sources[taken, step], goal[taken])
        left[starts], is_sync[starts] = marking, True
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

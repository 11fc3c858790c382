"""An inductive miner on variant trees.

It divides the activities into groups, divides the variants to match, and mines each part. Without
noise, each division keeps every ordering of every variant, so that all of them fit.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Set
from itertools import groupby

from infixdb.discovery.blocks import alphabet, block, choice, loop, parallel
from infixdb.discovery.cuts import FollowsGraph, Groups
from infixdb.discovery.footprint import followings
from infixdb.discovery.variants import (
    Units,
    Weighted,
    case_counts,
    instances,
    projected,
    projection,
)
from infixdb.models.process_tree import SILENT, BlockOperator, ProcessTree

# Each activity that is set aside as concurrent doubles the markings. So more than this many that
# cannot be divided become a loop that allows them in any order.
_MOST_SET_ASIDE = 30


def mined(variants: Weighted, noise: float = 0, *, insists: bool = False) -> ProcessTree:
    """`noise` is the share below which behaviour is left out.

    Where no division is found, a miner that `insists` leaves out more until there is one.
    """
    return _InductiveMiner(noise, insists).tree(variants)


class _InductiveMiner:
    def __init__(self, noise: float, insists: bool) -> None:
        self.noise = noise
        stricter = [it / 10 for it in range(1, 11) if insists and it / 10 > noise]
        self.thresholds = list(dict.fromkeys([0, noise, *stricter]))

    def tree(self, variants: Weighted) -> ProcessTree:
        if () in variants:
            rest = Counter({units: count for units, count in variants.items() if units})
            skips = variants[()] > self.noise * variants.total()
            return choice(self.tree(rest), SILENT) if skips else self.tree(rest)
        cases = case_counts(variants)
        if len(cases) < 2:
            return self._single(variants, *cases) if cases else SILENT
        least = self.noise * max(cases.values()) / 2
        if len(common := {it for it in cases if cases[it] >= least}) < len(cases):
            return self.tree(projection(variants, common))
        counts = followings(variants)
        for threshold in self.thresholds:
            if cut := FollowsGraph(counts, cases, threshold).cut():
                return self._divided(variants, *cut)
        return self._undivided(variants, cases, lambda kept: FollowsGraph(counts, kept, self.noise))

    def _single(self, variants: Weighted, activity: str) -> ProcessTree:
        count = sum(len(instances(units)) * cases for units, cases in variants.items())
        return loop(activity) if count - variants.total() > self.noise * count else activity

    def _divided(self, variants: Weighted, operator: BlockOperator, groups: Groups) -> ProcessTree:
        if operator is BlockOperator.SEQUENCE:
            groups = self._skipped_together(variants, groups)
        parts: list[Weighted] = [Counter() for _ in groups]
        for units, count in variants.items():
            shares: Iterable[tuple[int, Units]] = ((n, units) for n in range(len(groups)))
            if operator is BlockOperator.CHOICE:
                done = instances(units)
                sizes = [sum(map(group.__contains__, done)) for group in groups]
                shares = [(sizes.index(max(sizes)), units)]
            elif operator is BlockOperator.LOOP:
                shares = _rounds(units, groups[1])
            for number, share in shares:
                parts[number][projected(share, groups[number])] += count
        return block(operator, [self.tree(part) for part in parts if part])

    def _skipped_together(self, variants: Weighted, groups: Groups) -> Groups:
        """Join to an optional group the neighbours that do not occur without it."""
        present: Counter[tuple[bool, ...]] = Counter()
        for units, count in variants.items():
            done = set(instances(units))
            present[tuple(not done.isdisjoint(group) for group in groups)] += count
        cases = [sum(n for has, n in present.items() if has[it]) for it in range(len(groups))]

        def needs(other: int, pivot: int) -> bool:
            alone = sum(count for has, count in present.items() if has[other] and not has[pivot])
            return alone <= self.noise * cases[other]

        leaders: dict[int, int] = {}
        for pivot in sorted(range(len(groups)), key=lambda it: -cases[it]):
            is_optional = variants.total() - cases[pivot] > self.noise * variants.total()
            if leaders.setdefault(pivot, pivot) == pivot and is_optional:
                for side in (range(pivot + 1, len(groups)), reversed(range(pivot))):
                    for other in side:
                        if other in leaders or not needs(other, pivot):
                            break
                        leaders[other] = pivot
        runs = groupby(range(len(groups)), leaders.get)
        found = [frozenset[str]().union(*(groups[it] for it in run)) for _, run in runs]
        return found if len(found) > 1 else groups

    def _undivided(
        self, variants: Weighted, cases: Counter[str], graph_of: Callable[[Set[str]], FollowsGraph]
    ) -> ProcessTree:
        """Set one activity aside as concurrent with the rest, or take the whole for a loop."""

        def aside(activity: str) -> ProcessTree:
            groups = {activity}, cases.keys() - {activity}
            return parallel(*(self.tree(projection(variants, group)) for group in groups))

        graph = graph_of(cases.keys())
        rounds: Weighted = Counter()
        for units, count in variants.items():
            first = 0
            for n in range(1, len(units)):
                before, after = instances(units[n - 1 : n])[-1], instances(units[n : n + 1])[0]
                if before in graph.ends and after in graph.starts:
                    rounds[units[first:n]] += count
                    first = n
            rounds[units[first:]] += count
        neighbours = Counter(a for a, b in graph.edges if (b, a) in graph.edges and a != b)
        by_freedom = sorted(cases, key=lambda it: (-neighbours[it], it))
        is_large = len(cases) > _MOST_SET_ASIDE
        for activity in () if is_large else by_freedom:
            cut = graph_of(cases.keys() - {activity}).cut()
            if len(cases) == 2 or (cut and cut[0] is not BlockOperator.CHOICE):
                return aside(activity)
        if rounds.total() > variants.total():
            return loop(self.tree(rounds))
        return loop(choice(*sorted(cases))) if is_large else aside(by_freedom[0])


def _rounds(units: Units, way_back: Set[str]) -> list[tuple[int, Units]]:
    """The stretches in a loop's body, as 0, and on its way back, as 1. The body is at both ends."""
    stretches = groupby(units, lambda unit: int(way_back >= alphabet(unit)))
    found = [(side, tuple(stretch)) for side, stretch in stretches]
    return [(0, ())] * found[0][0] + found + [(0, ())] * found[-1][0]

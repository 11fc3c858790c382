"""Which lines a process map draws."""

from dataclasses import dataclass, replace
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count
from math import ceil

from infixdb.timing.figures import Figures
from infixdb.timing.options import Show

# Overlap explains the rarer direction of a pair if it is in at least this share of as many cases.
_LEAST_OVERLAP = 0.1


@dataclass(frozen=True)
class Line:
    """A path or an overlap, with the columns of its frame."""

    source: str | None
    target: str | None
    pair_count: int
    case_count: int
    wait_count: int | None = None
    total_waiting_seconds: float | None = None
    median_waiting_seconds: float | None = None
    # Only an overlap has this.
    loop_case_count: int | None = None
    # The paths that an overlap is drawn in place of.
    absorbed: tuple["Line", ...] = ()

    @property
    def is_overlap(self) -> bool:
        return self.loop_case_count is not None

    def weight(self, show: Show) -> float:
        own = self.pair_count if show == "frequency" else self.total_waiting_seconds or 0
        return own + sum(path.weight(show) for path in self.absorbed)


def drawn_lines(figures: Figures, show: Show, share: Fraction | None) -> list[Line]:
    """The heaviest lines, and those that put each activity on a way from start to end."""
    paths = {(it["source"], it["target"]): Line(**it) for it in figures.paths.to_dicts()}
    # An activity's box says how often it overlaps itself.
    between_two = (it for it in figures.overlaps.to_dicts() if it["source"] != it["target"])
    overlaps = [_absorbing(Line(**it), paths) for it in between_two]
    absorbed = {path for overlap in overlaps for path in overlap.absorbed}
    lines = [line for line in (*paths.values(), *overlaps) if line not in absorbed]
    lines.sort(key=lambda line: -line.weight(show))
    most = len(figures.activities) + 5 if share is None else ceil(share * len(lines))
    connecting = (
        line
        for is_forward in (True, False)
        for line in _spanning(list(paths.values()), absorbed, is_forward=is_forward)
    )
    # Without a start and an end, as among resources, each box gets its heaviest line.
    heaviest = {end: line for line in reversed(lines) for end in (line.source, line.target)}
    return list(dict.fromkeys([*lines[:most], *(list(connecting) or heaviest.values())]))


def _absorbing(overlap: Line, paths: dict[tuple[str | None, str | None], Line]) -> Line:
    """Work that runs side by side also comes in either order, which is no loop.

    A direction that outweighs the rest together is the usual order, and stays a path.
    """
    one, other = overlap.source, overlap.target
    if (one, other) not in paths or (other, one) not in paths:
        return overlap
    rarer, usual = sorted((paths[one, other], paths[other, one]), key=lambda it: it.case_count)
    is_loop = (overlap.loop_case_count or 0) >= min(rarer.case_count / 2, overlap.case_count)
    if is_loop or overlap.case_count < _LEAST_OVERLAP * rarer.case_count:
        return overlap
    stays = usual.case_count > 2 * (rarer.case_count + overlap.case_count)
    return replace(overlap, absorbed=(rarer,) if stays else (usual, rarer))


def _spanning(paths: list[Line], avoided: set[Line], *, is_forward: bool) -> list[Line]:
    """The tree of the most frequent paths from the start, or to the end, by Prim's method."""
    leaving: dict[str | None, list[tuple[str | None, Line]]] = {}
    for path in paths:
        near, far = (path.source, path.target) if is_forward else (path.target, path.source)
        leaving.setdefault(near, []).append((far, path))
    tree: dict[str | None, Line] = {}
    frontier: list[tuple[bool, int, int, str | None, Line]] = []
    turn = count()

    def reach(activity: str | None) -> None:
        for far, path in leaving.get(activity, []):
            heappush(frontier, (path in avoided, -path.pair_count, next(turn), far, path))

    reach(None)
    while frontier:
        *_, activity, path = heappop(frontier)
        if activity is not None and activity not in tree:
            tree[activity] = path
            reach(activity)
    return list(tree.values())

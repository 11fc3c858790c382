"""Whether two tools found the same. Each check says what it compared, or raises."""

from benchmarks.measure import Figures
from benchmarks.settings import BenchmarkError


class DisagreementError(BenchmarkError):
    pass


def same_patterns(ours: list[Figures], theirs: list[Figures], unfinished_cases: int = 0) -> str:
    """Cortado drops starts that are never closed. Each such case can move a support by one."""
    our, their = ({row["pattern"]: row for row in rows} for rows in (ours, theirs))
    _require(bool(our), "no pattern was found")
    for pattern in sorted(our.keys() ^ their.keys()):
        raise DisagreementError(f"only one side found {pattern}")
    gaps = [abs(row["support"] - their[pattern]["support"]) for pattern, row in our.items()]
    _require(max(gaps) <= unfinished_cases, f"a support differs by {max(gaps)}")
    flags = [flag for flag in ("is_closed", "is_maximal") if flag in theirs[0]]
    for flag in flags:
        _require(all(our[p][flag] == their[p][flag] for p in our), f"{flag} differs")
    same = f"the same {len(our):,} patterns{' and flags' if flags else ''}"
    if not any(gaps):
        return f"{same}, and the same supports"
    return (
        f"{same}; {sum(map(bool, gaps)):,} supports differ, by at most {max(gaps)}, since Cortado "
        f"drops the unclosed starts of {unfinished_cases} cases"
    )


def same_counts(ours: tuple[int, int], theirs: tuple[int, int]) -> str:
    _require(ours == theirs, f"cases and variants number {ours} and {theirs}")
    return "the same numbers of cases ({:,}) and variants ({:,})".format(*ours)


def same_skeleton(ours: Figures, theirs: Figures) -> str:
    """Only what pm4py defines as the paper does."""
    for part in ("bounds", "never_together"):
        _require(set(map(tuple, ours[part])) == set(map(tuple, theirs[part])), f"{part} differ")
    _require(ours["fitting"] == theirs["fitting"], "the numbers of fitting cases differ")
    return (
        f"the same count bounds of {len(ours['bounds'])} activities, the same "
        f"{len(ours['never_together']) // 2} pairs that never occur together, and "
        f"{ours['fitting']:,} fitting cases on both sides"
    )


def same_events(ours: Figures, theirs: Figures) -> str:
    _require(ours["digest"] == theirs["digest"], "the events differ")
    return "the same case, activity and time in every event"


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise DisagreementError(problem)

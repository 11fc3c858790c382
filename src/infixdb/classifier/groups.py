"""Which activities are learnt together.

Learning takes time by the square of their number. But whether a case obeys a rule depends only on
the activities that the rule names, so a wide log can be learnt in overlapping groups of neighbours.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from infixdb.classifier.cases import FIRST, Cases, Flags

# Up to so many activities are learnt together in a few seconds.
ONE_GROUP = 100
# Larger groups are slower, and have less evidence for each rule within the limits of a sample.
GROUP_SIZE, _OVERLAP = 24, 8
# Cases with none of a group's activities only show that all are optional. For that, a share of
# them that no noise could explain is enough.
_WITHOUT_PER_CASE_WITH = 0.5
# The rarer ones of a sample have too few instances to support a rule.
MOST_RULED = 1000
# By so much an activity's pull on its neighbours fades with each that is lined up after it.
_FADING = 0.9


def groups(instances: pl.DataFrame, activities: Sequence[str]) -> list[list[str]]:
    """From the rows of classifier/framed.sql."""
    if len(activities) <= ONE_GROUP:
        return [list(activities)]
    counts = instances["activity"].drop_nulls().value_counts()
    ruled = counts.sort("count", "activity", descending=[True, False])["activity"][:MOST_RULED]
    codes = instances["activity"].replace_strict(ruled, range(len(ruled)), default=len(ruled))
    line = ruled.gather(_lined_up(codes.to_numpy(), len(ruled))).to_list()
    firsts = range(0, max(len(line) - _OVERLAP, 1), GROUP_SIZE - _OVERLAP)
    return [sorted(line[first : first + GROUP_SIZE]) for first in firsts]


def cases_for_group(cases: Cases) -> Flags:
    """Those worth learning from, where `cases` has only the group's activities."""
    is_with = cases.counts[FIRST:].any(axis=0)
    is_used: Flags = is_with | ((~is_with).cumsum() <= _WITHOUT_PER_CASE_WITH * is_with.sum() + 1)
    return is_used


def _lined_up(codes: np.ndarray, count: int) -> list[int]:
    """The codes below `count`, with those that often directly follow each other close together."""
    links = np.zeros((count + 1, count + 1))
    np.add.at(links, (codes[:-1], codes[1:]), 1)
    links = (links + links.T)[:count, :count]
    links /= np.maximum(links.sum(axis=0), 1)
    pull, line = np.zeros(count), []
    for _ in range(count):
        line.append(int(pull.argmax()))
        pull = _FADING * pull + links[line[-1]]
        pull[line[-1]] = -np.inf
    return line

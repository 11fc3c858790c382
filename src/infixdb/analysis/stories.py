"""Choosing the few patterns that each tell something new, by forward selection on ranks.

Sorting by p-value would fill the list with pieces and extensions of one fragment. Here the next
finding is the pattern that explains most of what the findings before it leave unexplained.
"""

import numpy as np
import polars as pl
from scipy.special import ndtri

from infixdb.analysis.incidence import NEARLY_SAME, Array, Marks

SIGNIFICANCE = 0.01


def choose_findings(
    marks: Marks, correlations: Array, q_values: Array, patterns: pl.DataFrame, top: int
) -> tuple[list[int], Array]:
    """The places of the findings, and each pattern's group: the finding that it is like, or 0.

    `correlations` are those of the patterns with the ranks of the measure.
    """
    sizes, activities = patterns["size"].to_numpy(), patterns["activities_hash"].to_numpy()
    findings: list[int] = []
    groups, best_likeness = np.zeros(len(sizes), int), np.full(len(sizes), NEARLY_SAME)
    # What the findings so far leave: of each correlation, each pattern's variance, the ranks'.
    left, variances, unexplained = correlations, np.ones(len(sizes)), 1.0
    directions: list[Array] = []
    bonferroni = ndtri(SIGNIFICANCE / 2 / max(len(sizes), 1)) ** 2
    while len(findings) < top:
        gains = left**2 / np.maximum(variances, 1e-9)
        is_new = (q_values < SIGNIFICANCE) & (groups == 0) & (left * correlations > 0)
        if findings:
            is_new &= (variances > 1e-9) & (gains * marks.cases > bonferroni * unexplained + 1e-9)
        if not is_new.any():
            break
        # A finding is shown with its own figures, so it has to be telling by itself as well.
        scores = np.minimum(gains, correlations**2)
        # Of equally telling patterns, one that marks high values, and then the smallest.
        tied = np.flatnonzero(is_new & (scores >= scores[is_new].max() * (1 - 1e-9)))
        finding = int(tied[np.lexsort((sizes[tied], correlations[tied] < 0))[0]])
        findings.append(finding)

        likeness = marks.likeness(finding)
        groups[np.abs(likeness) > best_likeness] = len(findings)
        # More or fewer rounds of one loop are one story too.
        is_akin = (activities == activities[finding]) & (correlations * correlations[finding] > 0)
        groups[is_akin & marks.nested(finding) & (groups == 0)] = len(findings)
        best_likeness = np.maximum(best_likeness, np.abs(likeness))

        # One step of Gram-Schmidt takes the finding out of everything else.
        length = np.sqrt(variances[finding])
        direction = (likeness - sum(known * known[finding] for known in directions)) / length
        directions.append(direction)
        left, variances = left - direction * left[finding] / length, variances - direction**2
        unexplained = max(unexplained - gains[finding], 0)
    return findings, groups

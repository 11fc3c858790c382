"""Which patterns match in which variants, as a sparse matrix."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.trees.ranges import Array

# From this correlation up, two patterns mark nearly the same cases, or nearly opposite ones.
NEARLY_SAME = 0.7
_MATCHES = Sql(
    "SELECT place::INTEGER, variant_id FROM pattern_matches JOIN listed_patterns USING (pattern_id)"
)


def read_patterns(session: Session) -> pl.DataFrame:
    columns = "pattern_id, pattern, size, activities, activity_count"
    found: pl.DataFrame = session.query(Sql(f"SELECT {columns} FROM patterns ORDER BY 1")).pl()
    return found


def read_incidence(session: Session, pattern_ids: pl.Series | None = None) -> csr_array:
    """A row for each of these patterns, or of all, with ones at its variant_ids.

    Column 0 stands for the cases without a variant.
    """
    if pattern_ids is None:
        pattern_ids = pl.int_range(1, session.count("patterns") + 1, eager=True)
    session.register(listed_patterns=pattern_ids.to_frame("pattern_id").with_row_index("place"))
    patterns, variants = len(pattern_ids), session.count("variants")
    places = tuple(session.query(_MATCHES).fetchnumpy().values())
    found = np.ones(len(places[0]), bool)
    return csr_array((found, places), (patterns, variants + 1)).astype(float)


class Marks:
    """The patterns as yes-or-no properties of cases, worked out per variant."""

    def __init__(self, incidence: csr_array, case_counts: Array) -> None:
        self.incidence = incidence
        self.case_counts = case_counts
        self.cases = float(case_counts.sum())
        self.cases_with: Array = incidence @ case_counts
        self.cases_without: Array = self.cases - self.cases_with
        # Infinite for a pattern in all cases or in none, so that it correlates with nothing.
        spread = np.sqrt(self.cases_with * self.cases_without) / self.cases
        self._spread = np.where(spread > 0, spread, np.inf)

    def correlations(self, sums: Array, spread: float) -> Array:
        """Pearson's r of each pattern with a quantity, given its sum per variant."""
        deviations = sums - self.case_counts * sums.sum() / self.cases
        correlations: Array = self.incidence @ deviations / (self.cases * self._spread * spread)
        return correlations

    def likeness(self, pattern: int) -> Array:
        """The correlation of each pattern with one of them."""
        return self.correlations(self._marked(pattern), self._spread[pattern])

    def _marked(self, pattern: int) -> Array:
        return np.asarray(self.case_counts * self.incidence[[pattern]].toarray()[0])

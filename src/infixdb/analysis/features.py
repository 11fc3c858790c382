"""A matrix of cases by patterns, for machine learning."""

from array import array
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from infixdb.analysis.incidence import read_incidence, read_patterns
from infixdb.arguments import require_choice
from infixdb.errors import LimitError
from infixdb.mining.search import Finder
from infixdb.storage import runs
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.variants.stored import variant_texts

VALUE_TYPES = {"presence": np.int8, "occurrences": np.int32}
MAX_CELLS = 1_000_000_000
_CASES = Sql("SELECT case_id, coalesce(variant_id, 0) AS variant_id FROM cases ORDER BY case_id")


class SparseFeatures(NamedTuple):
    matrix: csr_array
    case_ids: list[str]
    columns: list[str]


def features(
    session: Session, mined: Session, *, values: str = "presence", sparse: bool = False
) -> pl.DataFrame | SparseFeatures:
    """A row per case of one log, by case_id, and a column per pattern of the `mined` one."""
    require_choice("values", values, VALUE_TYPES)
    fold_loops, patterns = runs.require(mined, "mine")["fold_loops"], read_patterns(mined)
    cases = session.query(_CASES).pl()
    if not sparse:
        _limit(len(cases) * len(patterns), "Use sparse=True, or mine fewer patterns.")
    if mined is session and values == "presence":
        found = read_incidence(session)
    else:
        finder = Finder(variant_texts(session))
        found = occurrences(finder, patterns["pattern"], fold_loops=fold_loops)
    found = (found.sign() if values == "presence" else found).astype(VALUE_TYPES[values])
    rows = cases["variant_id"].to_numpy()
    # A pattern's text has characters that several libraries refuse in a name.
    columns = [f"pattern_{number}" for number in patterns["pattern_id"]]
    if sparse:
        by_variant = found.T.tocsr()
        _limit(np.diff(by_variant.indptr)[rows].sum(), "Mine fewer patterns, or use a sub-log.")
        return SparseFeatures(by_variant[rows], cases["case_id"].to_list(), columns)
    dense = dict(zip(columns, found.toarray().take(rows, axis=1), strict=True))
    return pl.DataFrame({"case_id": cases["case_id"], **dense})


def occurrences(finder: Finder, patterns: pl.Series, *, fold_loops: bool) -> csr_array:
    """How often each pattern occurs in each variant, laid out as by `read_incidence`."""
    counts, variant_ids, ends = array("i"), array("i"), array("i", [0])
    for pattern in patterns:
        found = finder.occurrences(pattern, fold_loops=fold_loops)
        counts.extend(found.values())
        variant_ids.extend(place + 1 for place in found)
        ends.append(len(counts))
    return csr_array((counts, variant_ids, ends), (len(patterns), finder.count + 1))


def _limit(cells: int, remedy: str) -> None:
    if cells > MAX_CELLS:
        raise LimitError(
            f"The matrix would hold {cells:,} values, and the limit is {MAX_CELLS:,}. {remedy}"
        )

"""Relations as matrices, and the transitive reduction of one that may have cycles."""

from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

# A square matrix that is true where the row's node has an edge to the column's.
Relation: TypeAlias = NDArray[np.bool_]


def matrix_of(rules: pl.DataFrame, relation: str, names: pl.Series) -> Relation:
    matrix = np.zeros((len(names), len(names)), bool)
    matrix[_cells(rules, relation, names)] = True
    return matrix


def rules_in(rules: pl.DataFrame, relation: str, names: pl.Series, kept: Relation) -> pl.DataFrame:
    return rules.filter(relation=relation).filter(kept[_cells(rules, relation, names)])


def _cells(rules: pl.DataFrame, relation: str, names: pl.Series) -> tuple[np.ndarray, ...]:
    numbers = pl.col("source", "target").cast(pl.Enum(names)).to_physical()
    return tuple(rules.lazy().filter(relation=relation).select(numbers).collect().to_numpy().T)


def transitive_reduction(edges: Relation) -> Relation:
    """Drop each edge that a path through a third strongly connected component implies."""
    reaches = _transitive_closure(edges)
    # As floats, since only those have a fast matrix product.
    onward = (reaches & ~reaches.T).astype(np.float32)
    reduced: Relation = edges & (onward @ onward == 0)
    return reduced


def acyclic_part(edges: Relation) -> Relation:
    """The edges that are on no cycle."""
    return edges & ~_transitive_closure(edges).T


def _transitive_closure(edges: Relation) -> Relation:
    """Warshall's algorithm."""
    reaches = edges.copy()
    for middle in range(len(edges)):
        reaches[reaches[:, middle]] |= reaches[middle]
    return reaches

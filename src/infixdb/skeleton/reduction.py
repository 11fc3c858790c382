"""Transitive reduction of a relation that may have cycles."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

# A square matrix that is true where the row's node has an edge to the column's.
Relation: TypeAlias = NDArray[np.bool_]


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

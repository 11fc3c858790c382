"""The moves of alignments, as arrays."""

from typing import NamedTuple

from infixdb.trees.ranges import Array

KINDS = ("sync", "log", "model")
SYNC, LOG, MODEL = range(3)


class Moves(NamedTuple):
    """Those of one order are together, and in sequence."""

    order: Array
    kind: Array
    code: Array  # of the activity
    instance: Array  # counts from 0 within the order, and is -1 for a model move

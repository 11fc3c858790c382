"""Variants and patterns as pm4py's objects."""

from typing import Any

from infixdb.errors import OptionError
from infixdb.models.pm4py_models import pm4py_net, pm4py_tree
from infixdb.models.process_tree import SILENT, Block, BlockOperator, ProcessTree
from infixdb.trees.parser import parse
from infixdb.trees.tree import Leaf, Operator, Tree


def to_process_tree(pattern: str) -> Any:
    """A pattern or variant as a pm4py process tree, whose traces are its orderings."""
    return pm4py_tree(_converted(_parsed(pattern)))


def to_petri_net(pattern: str) -> Any:
    """A pattern or variant as pm4py's (net, initial marking, final marking)."""
    return pm4py_net(_converted(_parsed(pattern)))


def _parsed(pattern: object) -> Tree:
    if not isinstance(pattern, str):
        raise OptionError(f"Give the text of a pattern or variant, not {pattern!r}.")
    return parse(pattern)


def _converted(tree: Tree) -> ProcessTree:
    if isinstance(tree, Leaf):
        once = SILENT if tree.is_artificial else tree.activity
        again = Block(BlockOperator.LOOP, (once, SILENT))
        return Block(BlockOperator.SEQUENCE, (once, again)) if tree.is_loop else once
    is_sequence = tree.operator is Operator.SEQUENCE
    operator = BlockOperator.SEQUENCE if is_sequence else BlockOperator.PARALLEL
    return Block(operator, tuple(filter(None, map(_converted, tree.children))))

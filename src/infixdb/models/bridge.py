"""Variants and patterns as pm4py's objects."""

from typing import Any

from infixdb.errors import LimitError, OptionError
from infixdb.models.extra import import_pm4py
from infixdb.trees.parser import parse
from infixdb.trees.tree import Leaf, Operator, Tree


def to_process_tree(pattern: str) -> Any:
    """A pattern or variant as a pm4py process tree, whose traces are its orderings."""
    if not isinstance(pattern, str):
        raise OptionError(f"Give the text of a pattern or variant, not {pattern!r}.")
    tree = parse(pattern)
    import_pm4py()
    from pm4py.objects.process_tree import obj

    def node(operator: Any, children: list[Any]) -> Any:
        parent = obj.ProcessTree(operator, children=children)
        for child in children:
            child.parent = parent
        return parent

    def converted(tree: Tree) -> Any:
        if not isinstance(tree, Leaf):
            is_sequence = tree.operator is Operator.SEQUENCE
            operator = obj.Operator.SEQUENCE if is_sequence else obj.Operator.PARALLEL
            kept = (c for c in tree.children if not (isinstance(c, Leaf) and c.is_artificial))
            return node(operator, list(map(converted, kept)))
        once = obj.ProcessTree(label=None if tree.is_artificial else tree.activity)
        if not tree.is_loop:
            return once
        again = node(obj.Operator.LOOP, [obj.ProcessTree(label=tree.activity), obj.ProcessTree()])
        return node(obj.Operator.SEQUENCE, [once, again])

    return converted(tree)


def to_petri_net(pattern: str) -> Any:
    """A pattern or variant as pm4py's (net, initial marking, final marking)."""
    try:
        return import_pm4py().convert_to_petri_net(to_process_tree(pattern))
    except RecursionError:
        raise LimitError("The pattern is nested too deeply for pm4py to convert.") from None

"""PTML, the process trees of ProM and pm4py."""

from collections import defaultdict
from itertools import count
from xml.etree.ElementTree import Element

from infixdb.errors import SourceError
from infixdb.models.process_tree import SILENT, Block, BlockOperator, ProcessTree

MAX_NODES = 100_000  # a node counts once for each of its parents

_OPERATORS = {
    **dict.fromkeys(["sequence", "timeout", "message"], BlockOperator.SEQUENCE),
    **dict.fromkeys(["xor", "def", "placeholder"], BlockOperator.CHOICE),
    **dict.fromkeys(["xorloop", "defloop"], BlockOperator.LOOP),
    "and": BlockOperator.PARALLEL,
    "or": BlockOperator.OR,
    "interleaved": BlockOperator.INTERLEAVING,
}


def tree_of_ptml(root: Element) -> ProcessTree:
    trees = root.findall("processTree")
    if len(trees) != 1:
        raise SourceError("The PTML file must hold exactly one process tree.")
    nodes = {node.get("id"): node for node in trees[0] if node.tag != "parentsNode"}
    children_of = defaultdict(list)
    for edge in trees[0].iter("parentsNode"):
        children_of[edge.get("sourceId")].append(edge.get("targetId"))
    size = count(1)

    def subtree(key: str | None) -> ProcessTree:
        if key not in nodes:
            raise SourceError(f"The PTML file refers to the node {key!r}, but does not hold it.")
        if next(size) > MAX_NODES:
            raise SourceError(f"The process tree has over {MAX_NODES:,} nodes.")
        node = nodes[key]
        if node.tag == "manualTask":
            return node.get("name") or SILENT
        if node.tag == "automaticTask":
            return SILENT
        operator = _OPERATORS.get(node.tag.lower())
        if operator is None:
            raise SourceError(f"The PTML node {key!r} is a {node.tag}, which is no known operator.")
        children = tuple(map(subtree, children_of[key]))
        if operator is not BlockOperator.LOOP or not children:
            return Block(operator, children) if children else SILENT
        if len(children) > 3:
            raise SourceError(f"The PTML loop {key!r} has more children than do, redo and exit.")
        do, redo, exit_ = (*children, SILENT, SILENT)[:3]
        return Block(BlockOperator.SEQUENCE, (Block(operator, (do, redo)), exit_))

    return subtree(trees[0].get("root"))

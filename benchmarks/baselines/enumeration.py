"""Right-most enumeration of infix subtrees (Martini et al., 3.1 and 4.2.5), for both baselines.

A label is a tree of one node: a leaf, or an operator without children. An extension is the depth
of a node on the right-most path, and the label of its new last child.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias

from infixdb.trees.tree import Leaf, Node, Operator, Tree, preorder

SEQUENCE = Node(Operator.SEQUENCE, ())

# Each variant with its weight, and each pattern with its transaction support.
Weighted: TypeAlias = Mapping[Tree, int]


def label_of(tree: Tree) -> Tree:
    return tree if isinstance(tree, Leaf) else Node(tree.operator, ())


class Site:
    """A node of a variant."""

    __slots__ = ("children", "index", "is_sequence", "label", "parent", "variant")

    def __init__(self, tree: Tree, variant: int, parent: "Site | None" = None, index: int = 0):
        self.label, self.variant, self.parent, self.index = label_of(tree), variant, parent, index
        self.is_sequence = self.label == SEQUENCE
        children = tree.children if isinstance(tree, Node) else ()
        self.children = [Site(child, variant, self, n) for n, child in enumerate(children)]


# The right-most occurrences (RMO) of some subtrees.
Occurrences: TypeAlias = dict[Tree, set[Site]]


class TreeBank:
    def __init__(self, variants: Weighted, min_count: int) -> None:
        self.weights, self.min_count = list(variants.values()), min_count
        nodes: Occurrences = defaultdict(set)
        waiting = [Site(tree, number) for number, tree in enumerate(variants)]
        while waiting:
            site = waiting.pop()
            nodes[site.label].add(site)
            waiting += site.children
        self.frequent_nodes = self.frequent(nodes)

    def support(self, sites: Iterable[Site]) -> int:
        return sum(self.weights[variant] for variant in {site.variant for site in sites})

    def frequent(self, trees: Occurrences) -> Occurrences:
        return {tree: rmo for tree, rmo in trees.items() if self.support(rmo) >= self.min_count}

    def next_size(self, trees: Occurrences) -> Occurrences:
        """All frequent extensions in one pass, for the small subtrees that pruning builds on."""
        larger: Occurrences = {}
        for tree, rmo in trees.items():
            path = right_most_path(tree)
            for depth in range(len(path)):
                by_label = defaultdict(set)
                for site in _entries(path, rmo, depth):
                    by_label[site.label].add(site)
                larger |= {_grown(tree, depth, label): new for label, new in by_label.items()}
        return self.frequent(larger)

    def search(
        self, initial: Occurrences, extensions: Callable[[list[Tree]], Iterable[tuple[int, Tree]]]
    ) -> Weighted:
        """Generate and test, breadth first, and keep the valid subtrees: Algorithm 1."""
        supports = {tree: self.support(rmo) for tree, rmo in initial.items()}
        queue = deque(initial.items())
        while queue:
            tree, rmo = queue.popleft()
            path = right_most_path(tree)
            for depth, label in extensions(path):
                updated = {site for site in _entries(path, rmo, depth) if site.label == label}
                if (support := self.support(updated)) >= self.min_count:
                    larger = _grown(tree, depth, label)
                    supports[larger] = support
                    queue.append((larger, updated))
        return {tree: support for tree, support in supports.items() if _is_valid(tree)}


def right_most_path(tree: Tree) -> list[Tree]:
    path = [tree]
    while isinstance(path[-1], Node) and path[-1].children:
        path.append(path[-1].children[-1])
    return path


def _entries(path: list[Tree], rmo: set[Site], depth: int) -> Iterator[Site]:
    """The nodes that can be a new last child at this depth without skipping an activity."""
    climb = len(path) - 1 - depth
    if not climb:
        is_anchored = any(label_of(n) == SEQUENCE and len(n.children) > 1 for n in path[:-1])
        for site in rmo:
            yield from site.children[:1] if is_anchored and site.is_sequence else site.children
        return
    for site in rmo:
        skips = False
        for _ in range(climb - 1):
            skips = skips or (site.parent.is_sequence and site is not site.parent.children[-1])
            site = site.parent
        if not site.parent.is_sequence:
            yield from site.parent.children[site.index + 1 :]
        elif not skips:
            yield from site.parent.children[site.index + 1 : site.index + 2]


def _grown(tree: Node, depth: int, label: Tree) -> Node:
    if not depth:
        return Node(tree.operator, (*tree.children, label))
    return Node(tree.operator, (*tree.children[:-1], _grown(tree.children[-1], depth - 1, label)))


def _is_valid(tree: Tree) -> bool:
    operators = [node for _, node in preorder(tree) if isinstance(node, Node)]
    return bool(operators) and all(len(node.children) > 1 for node in operators)

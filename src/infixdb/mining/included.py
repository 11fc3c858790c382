"""The user's own patterns, which are kept whatever their support.

They are found by searching, and stored by their parts, as mined patterns with gaps are.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import polars as pl

from infixdb.arguments import require_known
from infixdb.errors import OptionError
from infixdb.mining.options import MiningOptions
from infixdb.mining.parts import leaf_matches, part_matches
from infixdb.mining.search import Walker, steps_of
from infixdb.mining.support import Support
from infixdb.mining.walks import lists_of
from infixdb.trees.nodes import Nodes
from infixdb.trees.parser import parse_search
from infixdb.trees.tree import Leaf, Node, Operator, Tree, leaves, preorder

# Its parts, between which are the gaps.
Pattern = tuple[Tree, ...]


def included_patterns(options: MiningOptions, activities: Sequence[str]) -> list[Pattern]:
    return list(dict.fromkeys(_checked(text, activities, options) for text in options.include))


class Included:
    """Their parts are the trees of `nodes`, which are numbered on from `first_tree`."""

    def __init__(self, patterns: Sequence[Pattern], support: Support, first_tree: int) -> None:
        self._patterns, self._support, self._forest = patterns, support, support.forest
        self._walker = Walker(self._forest)
        nodes = Nodes.of(chain(*patterns), self._forest.nodes.activities).frame
        self.nodes = nodes.with_columns(pl.col("tree") + first_tree)
        self._tops = self.nodes.filter(depth=0)

    def patterns(self) -> pl.DataFrame:
        """As in a `Listing`."""
        subtrees = lists_of(np.array(list(map(len, self._patterns))), self._tops["tree"])
        figures = pl.DataFrame(map(self._figures, self._patterns)).cast({"size": pl.Int32})
        return figures.with_columns(subtrees=subtrees)

    def part_matches(self) -> pl.DataFrame:
        found, forest, every_leaf = [], self._forest, leaf_matches(self._forest)
        tops = self._tops["tree", "leaf"].rows()
        for part, (tree, code) in zip(chain(*self._patterns), tops, strict=True):
            if isinstance(part, Leaf):
                matches = every_leaf.filter(leaf=code).drop("leaf")
            else:
                first, last, end = self._walker.occurrences(steps_of(part))
                columns = {"first": first, "end": end, "last_node_id": forest.node_id[last]}
                matches = pl.DataFrame(columns)
            found.append(matches.with_columns(part_id=tree + 1))
        return part_matches(pl.concat(found), forest)

    def _figures(self, parts: Pattern) -> dict[str, object]:
        support = self._support
        found = self._walker.beginnings(list(map(steps_of, parts)))
        is_matched = np.isin(np.arange(len(support.weights)), list(found.values()))
        counted = self._roots(parts[0]) if support.counts_roots else is_matched
        return {
            "support": int(support.weights[counted].sum()),
            "case_count": int(support.case_counts[is_matched].sum()),
            "variant_count": int((support.case_counts[is_matched] > 0).sum()),
            "size": sum(1 for part in parts for _ in preorder(part)),
            "variant_bits": np.packbits(is_matched).tobytes(),
        }

    def _roots(self, infix: Tree) -> list[int]:
        """The variant of each node at which it has a root."""
        first, _, _ = self._walker.occurrences(steps_of(infix))
        is_sequence = isinstance(infix, Node) and infix.operator is Operator.SEQUENCE
        roots = self._forest.ancestor_ids(first, np.full(len(first), int(is_sequence)))
        return [tree for tree, _ in set(zip(self._forest.tree[first], roots, strict=True))]


def _checked(text: str, activities: Sequence[str], options: MiningOptions) -> Pattern:
    parts = parse_search(text)
    named = [leaf for part in parts for leaf in leaves(part)]
    real = [leaf.activity for leaf in named if not leaf.is_artificial]
    require_known("include", real, activities)
    has_loop, has_marker = any(leaf.is_loop for leaf in named), len(real) < len(named)
    refusals = {
        "names a loop. Add --fold-loops": has_loop and not options.fold_loops,
        "has [start] or [end] by itself. Leave it out, or join it to an activity by ->": any(
            all(leaf.is_artificial for leaf in leaves(part)) for part in parts
        ),
        "names [start] or [end]. Add --start-end": has_marker and not options.start_end,
        "has gaps, and so no one root to count. Leave out --count": (
            options.count == "root" and len(parts) > 1
        ),
    }
    for refusal, applies in refusals.items():
        if applies:
            raise OptionError(f"include: {text!r} {refusal}.")
    return tuple(parts)

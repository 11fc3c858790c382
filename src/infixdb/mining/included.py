"""The user's own patterns, which are kept whatever their support.

They are found by searching, and stored by their parts, as mined patterns with gaps are.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import TypeAlias

import numpy as np
import polars as pl

from infixdb.arguments import require_known
from infixdb.errors import OptionError
from infixdb.mining.options import MiningOptions
from infixdb.mining.search import Walker, steps_of
from infixdb.mining.spelling import KINDS
from infixdb.mining.support import Support
from infixdb.mining.variants import Variants
from infixdb.mining.walks import Paths
from infixdb.trees.parser import parse_search
from infixdb.trees.ranges import Array
from infixdb.trees.tree import END, START, Leaf, Node, Operator, Tree, leaves, preorder

# Its parts, between which are the gaps.
Pattern: TypeAlias = Sequence[Tree]

_JOINTS = {Operator.SEQUENCE: " -> ", Operator.CONCURRENT: " || ", Operator.FALL_THROUGH: ", "}


class Included:
    """Patterns are known by their text, as the miner would write it."""

    def __init__(self, variants: Variants, support: Support, options: MiningOptions) -> None:
        self._support, self._forest = support, support.forest
        self._spellings = variants.leaves["spelling"]
        self._codes = {variants.nodes.leaf(code): code for code in range(len(self._spellings))}
        parsed = [_checked(text, variants, options) for text in options.include]
        self.patterns = {" ... ".join(map(self._text, parts)): parts for parts in parsed}

    def figures(self, texts: Sequence[str]) -> pl.DataFrame:
        figures = pl.DataFrame([self._figures(text) for text in texts])
        return figures.cast(dict.fromkeys(("size", "activity_count", "gap_count"), pl.Int32))

    def tables(self, ids: dict[str, int], first_part_id: int) -> Iterator[tuple[str, pl.DataFrame]]:
        """The rows that say where the patterns with these ids match."""
        listed = [
            (pattern_id, number, part)
            for text, pattern_id in ids.items()
            for number, part in enumerate(self.patterns[text], 1)
        ]
        rows = [(*place, part_id) for part_id, (*place, _) in enumerate(listed, first_part_id)]
        columns = ["pattern_id", "part_number", "part_id"]
        yield "pattern_parts", pl.DataFrame(rows, columns, orient="row")
        for part_id, (*_, part) in enumerate(listed, first_part_id):
            first, last, end = self._walker.occurrences(steps_of(part))
            places = {
                "variant_id": self._forest.tree[first] + 1,
                "last_node_id": self._last_node_ids(part, last),
                "start_rank": first,
                "end_rank": end - 1,
            }
            yield "part_matches", pl.DataFrame(places).with_columns(part_id=part_id)
        bits = [np.packbits(self._is_matched(text)).tobytes() for text in ids]
        yield (
            "pattern_variant_bits",
            pl.DataFrame({"pattern_id": list(ids.values()), "variant_bits": bits}),
        )

    def parts(self, texts: Iterable[str]) -> tuple[Paths, pl.DataFrame]:
        """These patterns as paths of parts, and the nodes of those."""
        patterns = [self.patterns[text] for text in texts]
        rows = [
            (tree, depth, 0, self._codes[node])
            if isinstance(node, Leaf)
            else (tree, depth, int(node.operator), None)
            for tree, part in enumerate(chain(*patterns))
            for depth, node in preorder(part)
        ]
        schema = dict.fromkeys(["tree", "depth", "operator", "leaf"], pl.Int32)
        lengths = np.array(list(map(len, patterns)))
        return Paths(lengths, np.arange(lengths.sum())), pl.DataFrame(rows, schema, orient="row")

    def _figures(self, text: str) -> dict[str, object]:
        parts = self.patterns[text]
        named = [leaf for part in parts for leaf in leaves(part)]
        real = [leaf.activity for leaf in named if not leaf.is_artificial]
        is_matched, support = self._is_matched(text), self._support
        counted = self._roots(parts[0]) if support.counts_roots else is_matched
        return {
            "pattern": text,
            "size": sum(1 for part in parts for _ in preorder(part)),
            "activities": sorted(set(real)),
            "activity_count": len(real),
            "kind": KINDS[(START in named) + 2 * (END in named)],
            "gap_count": len(parts) - 1,
            "support": int(support.weights[counted].sum()),
            "case_count": int(support.case_counts[is_matched].sum()),
            "variant_count": int((support.case_counts[is_matched] > 0).sum()),
        }

    def _is_matched(self, text: str) -> Array:
        """By variant."""
        found = self._walker.beginnings(list(map(steps_of, self.patterns[text])))
        return np.isin(np.arange(len(self._support.weights)), list(found.values()))

    def _roots(self, infix: Tree) -> Array:
        """The variant of each node at which it has a root."""
        first, _, _ = self._walker.occurrences(steps_of(infix))
        is_sequence = isinstance(infix, Node) and infix.operator is Operator.SEQUENCE
        roots = self._forest.ancestors(first, np.full(len(first), int(is_sequence)))
        return np.asarray(self._forest.tree[first[np.unique(roots, return_index=True)[1]]])

    def _last_node_ids(self, part: Tree, units: Array) -> Array:
        """A single activity ends at its leaf, which may be one of those right after a block."""
        forest = self._forest
        if isinstance(part, Node):
            return np.asarray(forest.node_id[units])
        rows = np.flatnonzero((forest.nodes.frame["leaf"] == self._codes[part]).fill_null(False))
        starts = forest.row[units]
        return np.asarray(forest.node_id[units] + rows[rows.searchsorted(starts)] - starts)

    @cached_property
    def _walker(self) -> Walker:
        return Walker(self._forest)

    def _text(self, tree: Tree, is_root: bool = True) -> str:
        if isinstance(tree, Leaf):
            return str(self._spellings[self._codes[tree]])
        inside = _JOINTS[tree.operator].join([self._text(child, False) for child in tree.children])
        if tree.operator is Operator.FALL_THROUGH:
            return f"{{{inside}}}"
        return inside if is_root else f"({inside})"


def _checked(text: str, variants: Variants, options: MiningOptions) -> Pattern:
    parts = parse_search(text)
    named = [leaf for part in parts for leaf in leaves(part)]
    real = [leaf.activity for leaf in named if not leaf.is_artificial]
    require_known("include", real, variants.nodes.activities)
    refusals = {
        "names a loop. Add fold_loops": not options.fold_loops and any(it.is_loop for it in named),
        "has [start] or [end] by itself. Leave it out, or join it to an activity by ->": any(
            all(leaf.is_artificial for leaf in leaves(part)) for part in parts
        ),
        "names [start] or [end]. Add start_end": not options.start_end and len(real) < len(named),
        "has gaps, and so no one root to count. Leave out count": (
            options.count == "root" and len(parts) > 1
        ),
    }
    for refusal, applies in refusals.items():
        if applies:
            raise OptionError(f"include: {text!r} {refusal}.")
    return parts

"""Growing with the log at hand: where in the model a pattern belongs, and which ones would gain."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import product

import polars as pl

from infixdb.alignments.align import Alignments
from infixdb.alignments.orders import Orders
from infixdb.discovery.blocks import alphabet
from infixdb.discovery.cuts import OUTSIDE, followings
from infixdb.discovery.growing import Piece, growth, piece_of
from infixdb.discovery.judging import Jury
from infixdb.discovery.variants import Variant, activities_in, instances, sample_of_variants
from infixdb.models.judge import Judge
from infixdb.models.process_tree import ProcessTree, net_of_tree
from infixdb.trees.parser import parse, parse_search
from infixdb.trees.tree import Leaf, Tree, leaves

# The log may choose among the growths that cost no more than this above the cheapest.
_SLACK = 1
_TRIED, _SUGGESTED = 40, 10
_SUGGESTIONS = {
    "pattern_id": pl.Int32,
    "pattern": pl.String,
    "support": pl.Int64,
    "cases_gained": pl.Int64,
    "fitness": pl.Float64,
    "precision": pl.Float64,
}


@lru_cache(maxsize=1)
def _judge(tree: ProcessTree) -> Judge:
    return Judge(net_of_tree(tree), max_states=10_000)


def fits(tree: ProcessTree, pattern: Tree) -> bool:
    """False, too, if that is hard to tell."""
    return bool(_judge(tree).verdict(pattern).fits)


def _is_lacking_infix(tree: ProcessTree, text: str) -> bool:
    first, *after_gaps = parse_search(text)
    return not (after_gaps or fits(tree, first))


class Adviser:
    def __init__(self, variants: Sequence[Variant], orders: Orders) -> None:
        self._variants, self._orders = variants, orders
        self._jury = Jury(orders)

    def grown(self, tree: ProcessTree, pattern: Tree) -> ProcessTree:
        """A pattern does not say what is around it, so the log's usual neighbours are tried too."""
        piece = piece_of(pattern)
        if fits(tree, pattern):
            return tree
        pieces = list(self._in_context(piece, alphabet(tree)))
        if alphabet(tree).isdisjoint(instances(piece.units)):
            pieces = pieces[-1:]
        growths = [growth(tree, it) for it in pieces]
        bound = min(it.cost for it in growths) + _SLACK
        trees = dict.fromkeys(it.tree() for it in growths if it.cost <= bound)
        return max(trees, key=self._jury.score) if len(trees) > 1 else next(iter(trees))

    def suggestions(self, tree: ProcessTree, patterns: pl.DataFrame) -> pl.DataFrame:
        """Of the patterns that it lacks, the most frequent and the weightiest are tried."""
        rows = patterns.sort(-pl.col("support"), "pattern_id").rows()
        lacking = [row for row in rows if _is_lacking_infix(tree, row[1])]
        weightiest = sorted(lacking, key=lambda row: -row[2] * len(leaves(parse(row[1]))))
        tried = list(dict.fromkeys(lacking[: _TRIED // 2] + weightiest))[:_TRIED]
        trees = {row: self.grown(tree, parse(row[1])) for row in tried}
        # Patterns that lead to the same model are one suggestion.
        first_rows = {it: row for row, it in reversed(trees.items())}

        def promise(candidate: ProcessTree) -> tuple[float, float]:
            found = self._jury.aligned(candidate)
            return found.fitting_share or 0, found.fitness or 0

        def outcome(candidate: ProcessTree) -> Alignments:
            return Alignments(net_of_tree(candidate), self._orders)

        before, suggested = outcome(tree).fitting_count, []
        for candidate in sorted(first_rows, key=promise, reverse=True)[:_SUGGESTED]:
            found = outcome(candidate)
            gain = found.fitting_count - before
            suggested.append((*first_rows[candidate], gain, found.fitness, found.precision))
        return pl.DataFrame(suggested, _SUGGESTIONS, orient="row").sort(
            "cases_gained", "fitness", "support", descending=True, nulls_last=True
        )

    def _in_context(self, piece: Piece, modelled: frozenset[str]) -> Iterator[Piece]:
        """The piece alone comes first, and with both neighbours last."""
        if not piece.units:
            yield piece
            return
        befores = [None, *self._neighbour(piece.units[0], 0, modelled) * piece.is_open_before]
        afters = [None, *self._neighbour(piece.units[-1], 1, modelled) * piece.is_open_after]
        for before, after in product(befores, afters):
            first, last = ((Leaf(it),) if it else () for it in (before, after))
            yield Piece(
                first + piece.units + last,
                piece.is_open_before and before != OUTSIDE,
                piece.is_open_after and after != OUTSIDE,
            )

    def _neighbour(self, unit: Tree, side: int, modelled: frozenset[str]) -> list[str]:
        """The model's activity that most often comes next to it, on that side, if there is one."""
        own = set(activities_in(unit))
        known = (modelled | {OUTSIDE}) - own
        near = (it[side] for it in self._followings if it[1 - side] in own and it[side] in known)
        return list(near)[:1]

    @cached_property
    def _followings(self) -> list[tuple[str, str]]:
        counts = followings(sample_of_variants(self._variants))
        return sorted(counts, key=lambda pair: (-counts[pair], pair))

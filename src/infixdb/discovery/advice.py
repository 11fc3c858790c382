"""Growing with the log at hand: where in the model a pattern belongs, and which ones would gain."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
import polars as pl

from infixdb.alignments.align import Alignments
from infixdb.alignments.moves import MODEL, SYNC
from infixdb.alignments.orders import Orders
from infixdb.discovery.blocks import alphabet
from infixdb.discovery.growing import Piece, growth, piece_of
from infixdb.discovery.hosts import growths_at, host_of
from infixdb.discovery.scoring import Scorer
from infixdb.discovery.variants import Variant, instances
from infixdb.models.judge import Judge
from infixdb.models.process_tree import ProcessTree, net_of_tree
from infixdb.trees.parser import parse, parse_search
from infixdb.trees.ranges import Array
from infixdb.trees.tree import Tree

logger = logging.getLogger(__name__)

# Each host costs a growth, and each growth an alignment. These keep a pattern to a fraction of a
# second: so many hosts, found among so many variants, and so many orders to compare the growths on.
_HOSTS, _SEARCHED_VARIANTS, _JUDGED_ORDERS = 3, 100, 200
# Patterns often lead to the same model, so twice as many are tried as are listed.
_TRIED, _SUGGESTED = 20, 10
# To grow by a pattern that fits does no harm, so it is not worth a long search to find out.
_MOST_STATES = 10_000
_SUGGESTIONS = {
    "pattern_id": pl.Int32,
    "pattern": pl.String,
    "support": pl.Int64,
    "cases_gained": pl.Int64,
    "fitness": pl.Float64,
    "precision": pl.Float64,
}


@lru_cache(maxsize=4)
def _judge(tree: ProcessTree) -> Judge:
    return Judge(net_of_tree(tree), max_states=_MOST_STATES)


def fits(tree: ProcessTree, pattern: Tree) -> bool:
    """False, too, if that is hard to tell."""
    return bool(_judge(tree).verdict(pattern).fits)


def _is_lacking_infix(tree: ProcessTree, text: str) -> bool:
    first, *after_gaps = parse_search(text)
    return not (after_gaps or fits(tree, first))


class _Deviations:
    """Where the orders go against one tree."""

    def __init__(self, tree: ProcessTree, orders: Orders) -> None:
        self.aligned = Alignments(net_of_tree(tree), orders)

    def around(self, piece: Piece) -> tuple[Array, Array]:
        """Per order, how many deviations are in the piece's activities, and how many in others.

        An order that has too few instances to hold the piece has none of the first kind.
        """
        order, kind, code, _ = self.aligned.moves
        size, names = len(self.aligned.costs), self.aligned.activities
        inside, may_hold = np.zeros(size), np.ones(size, bool)
        for activity, count in Counter(instances(piece.units)).items():
            moves = np.flatnonzero(code == (names.index(activity) if activity in names else -1))
            inside += np.bincount(order[moves], kind[moves] != SYNC, size)
            may_hold &= np.bincount(order[moves], kind[moves] != MODEL, size) >= count
        return inside * may_hold, self.aligned.costs - inside


class Adviser:
    def __init__(self, variants: Sequence[Variant], orders: Orders) -> None:
        self._variants, self._orders = variants, orders
        self._order_numbers = np.array([it.order_number for it in variants], int)
        self._scorer = Scorer(orders)
        self._deviations = lru_cache(maxsize=1)(lambda tree: _Deviations(tree, orders))

    def grown(self, tree: ProcessTree, pattern: Tree) -> ProcessTree:
        """A pattern does not say what is around it, so cases that have it show the place."""
        piece = piece_of(pattern)
        if fits(tree, pattern):
            return tree
        if not (piece.units and (piece.is_open_before or piece.is_open_after)):
            return growth(tree, piece).tree()
        inside, outside = self._deviations(tree).around(piece)
        hosts = list(islice(self._hosts(tree, piece, inside, outside), _HOSTS))
        growths = sorted(growths_at(tree, piece, hosts), key=lambda it: it.cost)
        trees = list(dict.fromkeys(it.tree() for it in growths))
        if len(trees) == 1:
            return trees[0]
        # Only a case that deviates in nothing else can come to fit.
        near = np.flatnonzero((inside > 0) & (outside == 0))
        near = near[np.argsort(-self._orders.case_counts[near], kind="stable")[:_JUDGED_ORDERS]]
        orders = Orders(self._orders.orders[it] for it in near)
        gains = {it: Alignments(net_of_tree(it), orders).fitting_count for it in trees}
        best = [it for it in trees if gains[it] == max(gains.values())]
        return max(best, key=self._scorer.score) if len(best) > 1 else best[0]

    def suggestions(self, tree: ProcessTree, patterns: pl.DataFrame) -> pl.DataFrame:
        """Of the patterns that it lacks, those are tried that could gain most."""
        rows = patterns.sort(-pl.col("support"), "pattern_id").rows()
        lacking = [row for row in rows if _is_lacking_infix(tree, row[1])]
        deviations, cases = self._deviations(tree), self._orders.case_counts

        def promise(row: tuple[int, str, int]) -> tuple[float, float]:
            """The cases that deviate in nothing else, and the deviations that it may take up."""
            inside, outside = deviations.around(piece_of(parse(row[1])))
            share = min(row[2] / max(cases[inside > 0].sum(), 1), 1)
            return share * cases[(inside > 0) & (outside == 0)].sum(), share * (inside @ cases)

        # Patterns that lead to the same model are one suggestion.
        first_rows: dict[ProcessTree, tuple[int, str, int]] = {}
        for row in sorted(lacking, key=promise, reverse=True)[:_TRIED]:
            if len(first_rows) < _SUGGESTED:
                logger.info("Trying pattern %d", row[0])
                first_rows.setdefault(self.grown(tree, parse(row[1])), row)
        suggested: list[tuple[object, ...]] = []
        for candidate, row in first_rows.items():
            logger.info("Judging suggestion %d of %d", len(suggested) + 1, len(first_rows))
            found = Alignments(net_of_tree(candidate), self._orders)
            gain = found.fitting_count - deviations.aligned.fitting_count
            suggested.append((*row, gain, found.fitness, found.precision))
        return pl.DataFrame(suggested, _SUGGESTIONS, orient="row").sort(
            "cases_gained", "fitness", "support", descending=True, nulls_last=True
        )

    def _hosts(
        self, tree: ProcessTree, piece: Piece, inside: Array, outside: Array
    ) -> Iterator[Piece]:
        """Of the variants that hold the piece, those first that deviate least in other ways."""
        numbers = np.flatnonzero(inside[self._order_numbers])
        numbers = numbers[np.argsort(outside[self._order_numbers[numbers]], kind="stable")]
        seen, modelled = set[Piece](), alphabet(tree)
        for number in numbers[:_SEARCHED_VARIANTS]:
            if (host := host_of(self._variants[number], piece, modelled)) and host not in seen:
                seen.add(host)
                yield host

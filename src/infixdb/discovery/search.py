"""Choosing among the models that the miner can make, by how the log aligns with each."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

from infixdb.alignments.orders import Orders
from infixdb.discovery.advice import fits
from infixdb.discovery.blocks import choice, marking_count, rooted
from infixdb.discovery.changes import changes
from infixdb.discovery.growing import Piece, growth
from infixdb.discovery.inductive import mined
from infixdb.discovery.scoring import MOST_MARKINGS, Scorer, mostly_skipped
from infixdb.discovery.variants import (
    Variant,
    case_counts,
    closed_cases,
    projection,
    sample_of,
    shortened,
)
from infixdb.models.process_tree import SILENT, Block, ProcessTree
from infixdb.trees.parser import parse

# No one setting suits all logs. So the search mines so many of the top variants, each at these
# levels of noise, with or without insisting on a division.
_TOPS = (50, 20, 8, 3, 1)
_NOISES = ((0, False), (0.05, True), (0.1, False), (0.1, True), (0.2, True), (0.35, True))
# Nobody reads a model of more activities.
_SEARCHED_ACTIVITIES = 100
# How many nodes of variants take about a second: mined at each level, mined twice, or grown by.
_SEARCHED_NODES, _NODES_WITH_NOISE, _GROWN_NODES = 4000, 50_000, 400
# The search ends after this much of the scorer's work, which takes about a second too.
_MOST_WORK = 150
# A smaller gain in score is an accident of the sample.
_LEAST_GAIN = 0.001
# A change seldom gains if the footprint expects it to lose more than this.
_MOST_EXPECTED_LOSS = 0.02


def discovered(
    variants: Sequence[Variant], orders: Orders, noise: float | None, top_variants: int | None
) -> Block:
    """Where a case that is still open stops says nothing of how cases end."""
    scorer, is_empty = Scorer(orders), orders.lengths == 0
    if not any(it.closed_count for it in variants):
        variants = [it._replace(closed_count=it.open_count, open_count=0) for it in variants]
    if top_variants:
        tree = _of_top([it for it in variants if it.variant_id <= top_variants], scorer)
    elif noise is None:
        tree = _searched(variants, scorer)
    elif noise:
        sample = sample_of(variants, _NODES_WITH_NOISE)
        tree = max((mined(sample, noise, insists=it) for it in (False, True)), key=scorer.score)
    else:
        tree = _of_all(variants)
    return rooted(choice(tree, SILENT) if (is_empty & ~orders.is_open).any() else tree)


def _of_all(variants: Sequence[Variant]) -> ProcessTree:
    """Open cases are added as prefixes, unless the tree is too loose to try each on it."""
    if marking_count(mined(sample_of(variants, _SEARCHED_NODES))) > MOST_MARKINGS:
        return mined(Counter(it.units for it in variants))
    tree = mined(closed_cases(variants))
    for variant in variants:
        if not (variant.closed_count or fits(tree, parse(variant.prefix))):
            tree = growth(tree, Piece(variant.units, is_open_after=True)).tree()
    return tree


def _of_top(variants: Sequence[Variant], scorer: Scorer) -> ProcessTree:
    """Mined from all at once or, if that is better, grown by one after the other."""
    counts = Counter({it.units: it.closed_count + it.open_count for it in variants})
    if sum(it.size for it in variants) > _GROWN_NODES:
        return mined(counts)
    tree = mined(Counter(list(counts)[:1]))
    for units in list(counts)[1:]:
        tree = growth(tree, Piece(units)).tree()
    return max(mined(counts), tree, key=scorer.score)


def _searched(variants: Sequence[Variant], scorer: Scorer) -> ProcessTree:
    """Mine a sample, and ever fewer of the top variants. Then improve the best trees."""
    tops = (
        shortened(closed_cases(variants[:n]), _SEARCHED_NODES) for n in _TOPS if n < len(variants)
    )
    selections = (
        projection(it, dict(case_counts(it).most_common(_SEARCHED_ACTIVITIES)).keys())
        for it in [sample_of(variants, _SEARCHED_NODES), *tops]
    )
    trees = dict.fromkeys(
        mined(chosen, noise, insists=insists)
        for chosen, (noise, insists) in product(selections, _NOISES)
    )
    starts = sorted(trees, key=lambda tree: scorer.rating(tree).promise, reverse=True)
    return max((_improved(tree, scorer) for tree in starts), key=scorer.score)


def _improved(tree: ProcessTree, scorer: Scorer) -> ProcessTree:
    """Take each change that gains, and try none twice. The estimate says which to try first."""
    tried = set()
    while scorer.work < _MOST_WORK and marking_count(tree) <= MOST_MARKINGS:
        aligned = scorer.aligned(tree)
        # A footprint does not show that most cases skip a step, so changes to one come first.
        skipped = mostly_skipped(aligned)
        untried = (it for it in changes(tree, aligned) if (it.old, it.new) not in tried)
        expected = {it: scorer.estimate(it.tree) + (it.old[0] in skipped) for it in untried}
        least = scorer.estimate(tree) - _MOST_EXPECTED_LOSS
        for change in sorted(expected, key=expected.__getitem__, reverse=True):
            if scorer.work >= _MOST_WORK or expected[change] < least:
                return tree
            tried.add((change.old, change.new))
            if scorer.score(change.tree) > scorer.score(tree) + _LEAST_GAIN:
                tree = change.tree
                break
        else:
            break
    return tree

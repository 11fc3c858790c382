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
from infixdb.discovery.judging import JUDGED_MARKINGS, Jury, mostly_skipped
from infixdb.discovery.variants import (
    Variant,
    case_counts,
    joined,
    projection,
    sample_of_variants,
    weighted,
)
from infixdb.models.process_tree import SILENT, Block, ProcessTree
from infixdb.trees.tree import START

_TOPS = (50, 20, 8, 3, 1)
_NOISES = ((0, False), (0.05, True), (0.1, False), (0.1, True), (0.2, True), (0.35, True))
_SEARCHED_ACTIVITIES = 100
_NODES_WITH_NOISE, _GROWN_NODES = 50_000, 400
# The search ends after this much of the jury's work. A change has to gain this much.
_WORK, _LEAST_GAIN = 150, 0.001
# A change is not tried if the footprint expects it to lose more than this.
_DOUBT = 0.02


def discovered(
    variants: Sequence[Variant], orders: Orders, noise: float | None, top_variants: int | None
) -> Block:
    """Where a case that is still open stops says nothing of how cases end."""
    jury, is_empty = Jury(orders), orders.lengths == 0
    if not any(it.closed_count for it in variants):
        variants = [it._replace(closed_count=it.open_count, open_count=0) for it in variants]
    if top_variants:
        tree = _of_top([it for it in variants if it.variant_id <= top_variants], jury)
    elif noise is None:
        tree = _searched(variants, jury)
    elif noise:
        sample = sample_of_variants(variants, _NODES_WITH_NOISE)
        tree = max((mined(sample, noise, insists=it) for it in (False, True)), key=jury.score)
    else:
        tree = _of_all(variants)
    return rooted(choice(tree, SILENT) if (is_empty & ~orders.is_open).any() else tree)


def _of_all(variants: Sequence[Variant]) -> ProcessTree:
    """Open cases are added as prefixes, unless the tree is too loose to try each on it."""
    if marking_count(mined(sample_of_variants(variants))) > JUDGED_MARKINGS:
        return mined(Counter(it.units for it in variants))
    tree = mined(weighted(variants))
    for units in (it.units for it in variants if not it.closed_count):
        if not fits(tree, joined((START, *units))):
            tree = growth(tree, Piece(units, is_open_after=True)).tree()
    return tree


def _of_top(variants: Sequence[Variant], jury: Jury) -> ProcessTree:
    """Mined from all at once or, if that is better, grown by one after the other."""
    counts = Counter({it.units: it.closed_count + it.open_count for it in variants})
    if sum(it.size for it in variants) > _GROWN_NODES:
        return mined(counts)
    tree = mined(Counter(list(counts)[:1]))
    for units in list(counts)[1:]:
        tree = growth(tree, Piece(units)).tree()
    return max(mined(counts), tree, key=jury.score)


def _searched(variants: Sequence[Variant], jury: Jury) -> ProcessTree:
    """Mine a sample, and ever fewer of the top variants. Then improve the best trees."""
    tops = (weighted(variants[:top]) for top in _TOPS if top < len(variants))
    selections = (
        projection(it, dict(case_counts(it).most_common(_SEARCHED_ACTIVITIES)).keys())
        for it in [sample_of_variants(variants), *tops]
    )
    trees = dict.fromkeys(
        mined(chosen, noise, insists=insists)
        for chosen, (noise, insists) in product(selections, _NOISES)
    )
    starts = sorted(trees, key=jury.promise, reverse=True)
    return max((_improved(tree, jury) for tree in starts), key=jury.score)


def _improved(tree: ProcessTree, jury: Jury) -> ProcessTree:
    """Take each change that gains, and try none twice. The footprint says which to try first."""
    tried, estimate = set(), jury.footprint.estimate
    while jury.work < _WORK and marking_count(tree) <= JUDGED_MARKINGS:
        aligned = jury.aligned(tree)
        trees = {it.applied(tree): it[:2] for it in changes(tree, aligned) if it[:2] not in tried}
        # The footprint cannot see that most cases skip a step, so such changes are always tried.
        skipped, least = mostly_skipped(aligned), estimate(tree) - _DOUBT
        hopes = {it: estimate(it) + (old[0] in skipped) for it, (old, _) in trees.items()}
        for changed in sorted(hopes, key=hopes.__getitem__, reverse=True):
            if jury.work >= _WORK or hopes[changed] < least:
                return tree
            tried.add(trees[changed])
            if jury.score(changed) > jury.score(tree) + _LEAST_GAIN:
                tree = changed
                break
        else:
            break
    return tree

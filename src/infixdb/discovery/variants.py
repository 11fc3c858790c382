"""A variant or pattern as its units: the process trees that follow each other at its top."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from infixdb.discovery.blocks import alphabet, block, loop, parts_of
from infixdb.errors import OptionError
from infixdb.models.process_tree import SILENT, Block, BlockOperator, ProcessTree
from infixdb.storage.session import Session
from infixdb.trees.parser import parse
from infixdb.trees.tree import Leaf, Operator, Tree

Units: TypeAlias = tuple[ProcessTree, ...]
# Variants with their numbers of cases.
Weighted: TypeAlias = Counter[Units]

# A sample of fewer cases says too little, however long they are.
_FEWEST_CASES = 20
# A sample shrinks by this factor until it is small enough, so it ends near the size asked for.
_SHRINKAGE = 0.85


class Variant(NamedTuple):
    variant_id: int
    text: str
    size: int
    closed_count: int
    open_count: int
    order_number: int  # of one of its orders, as `read_orders` lists them

    @property
    def units(self) -> Units:
        return _parsed(self.text)

    @property
    def prefix(self) -> str:
        """The text of the pattern that is this variant from the start of a case."""
        is_block = len(self.units) == 1 and isinstance(self.units[0], Block)
        return f"[start] -> ({self.text})" if is_block else f"[start] -> {self.text}"


def read_variants(session: Session) -> list[Variant]:
    return [Variant(*row) for row in session.rows("discovery/variants")]


def whole_case(variants: Iterable[Variant], variant_id: str) -> str:
    """The text of the pattern that is that variant from start to end."""
    for variant in variants:
        if str(variant.variant_id) == variant_id:
            return f"{variant.prefix} -> [end]"
    raise OptionError(f"There is no variant {variant_id}. See variant_id in the table variants.")


@lru_cache(maxsize=1 << 12)
def _parsed(text: str) -> Units:
    return parts_of(as_process_tree(parse(text)), BlockOperator.SEQUENCE)


def as_process_tree(tree: Tree) -> ProcessTree:
    if isinstance(tree, Leaf):
        return loop(tree.activity) if tree.is_loop else tree.activity
    operator = (
        BlockOperator.SEQUENCE if tree.operator is Operator.SEQUENCE else BlockOperator.PARALLEL
    )
    return Block(operator, tuple(map(as_process_tree, tree.children)))


def instances(units: Units) -> list[str]:
    """The activity of each."""
    found = []
    for unit in filter(None, units):
        found += instances(unit.children) if isinstance(unit, Block) else [unit]
    return found


def projected(units: Units, kept: Set[str]) -> Units:
    """Without the instances of other activities."""
    found: list[ProcessTree] = []
    for unit in units:
        if unit in kept:
            found.append(unit)
        elif isinstance(unit, Block) and (rest := _only(unit, kept)):
            found += parts_of(rest, BlockOperator.SEQUENCE)
    return tuple(found)


def _only(tree: ProcessTree, kept: Set[str]) -> ProcessTree:
    if kept >= alphabet(tree):
        return tree
    if isinstance(tree, Block) and not kept.isdisjoint(alphabet(tree)):
        return block(tree.operator, [_only(child, kept) for child in tree.children])
    return SILENT


def projection(variants: Weighted, kept: Set[str]) -> Weighted:
    found: Weighted = Counter()
    for units, count in variants.items():
        found[projected(units, kept)] += count
    return found


def case_counts(variants: Weighted) -> Counter[str]:
    """How many cases have each activity."""
    found: Counter[str] = Counter()
    for units, count in variants.items():
        for activity in dict.fromkeys(instances(units)):
            found[activity] += count
    return found


def sampled(counts: Sequence[int], sizes: Sequence[int], most: int) -> list[int]:
    """New counts, of cases at equal distances, so that the sizes that remain add up to `most`."""
    ends, drawn = np.cumsum(counts), np.array(counts)
    wanted = float(drawn.sum())
    while np.dot(drawn > 0, sizes) > most and wanted > _FEWEST_CASES:
        wanted *= _SHRINKAGE
        drawn = np.diff(np.round(ends * wanted / ends[-1]), prepend=0).astype(int)
    return list(drawn.tolist())


def shortened(variants: Weighted, most: int) -> Weighted:
    """Cases of which even a few are too long for a sample lose later rounds of their loops."""
    length, found = most // min(len(variants) or 1, _FEWEST_CASES), Counter[Units]()
    for units, count in variants.items():
        found[_without_late_rounds(units, length) if len(units) > length else units] += count
    return found


def _without_late_rounds(units: Units, length: int) -> Units:
    """Each new activity keeps so many units. Whatever stays next to each other was so before."""
    kept: list[ProcessTree] = []
    seen, fixed = set[str](), 0
    places: dict[ProcessTree, int] = {}
    for unit in units:
        if not seen >= alphabet(unit):
            seen, fixed = seen | alphabet(unit), len(kept) + length
        if fixed <= (at := places.get(unit, -1)) < len(kept) and kept[at] == unit:
            del kept[at:]
        places[unit] = len(kept)
        kept.append(unit)
    return tuple(kept)


def closed_cases(variants: Sequence[Variant]) -> Weighted:
    return Counter({it.units: it.closed_count for it in variants if it.closed_count})


def sample_of(variants: Sequence[Variant], nodes: int) -> Weighted:
    """Of the closed cases."""
    counts = sampled([it.closed_count for it in variants], [it.size for it in variants], nodes)
    drawn = [it._replace(closed_count=n) for it, n in zip(variants, counts, strict=True)]
    return shortened(closed_cases(drawn), nodes)

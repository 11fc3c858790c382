"""A variant or pattern as its units: the parts that follow each other at its top."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from infixdb.errors import OptionError
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, render
from infixdb.trees.parser import parse
from infixdb.trees.tree import Leaf, Node, Operator, Tree, leaves, units_of

Units: TypeAlias = tuple[Tree, ...]
# Variants with their numbers of cases.
Weighted: TypeAlias = Counter[Units]

_FEWEST_CASES = 20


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


@lru_cache(maxsize=1 << 12)
def _parsed(text: str) -> Units:
    return units_of(parse(text))


def joined(units: Units) -> Tree:
    return units[0] if len(units) == 1 else Node(Operator.SEQUENCE, units)


@lru_cache(maxsize=1 << 14)
def activities_in(unit: Tree) -> tuple[str, ...]:
    """One for each instance."""
    return tuple(leaf.activity for leaf in leaves(unit))


def instances(units: Units) -> list[str]:
    return [activity for unit in units for activity in activities_in(unit)]


def projected(units: Units, kept: Set[str]) -> Units:
    """Without the instances of other activities."""
    found: list[Tree] = []
    for unit in units:
        if isinstance(unit, Leaf):
            if unit.activity in kept:
                found.append(unit)
        elif kept >= set(activities_in(unit)):
            found.append(unit)
        elif not kept.isdisjoint(activities_in(unit)):
            parts = [it for child in unit.children if (it := projected(units_of(child), kept))]
            found += parts[0] if len(parts) == 1 else [Node(unit.operator, (*map(joined, parts),))]
    return tuple(found)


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


def read_variants(session: Session) -> list[Variant]:
    """Those of the closed cases first, by how many there are."""
    cases = render("variants/grouped_cases").text
    query = Sql(
        "SELECT variant_id, variant, size, countif(NOT is_open), countif(is_open), min(number) - 1 "
        f"FROM (SELECT *, dense_rank() OVER (ORDER BY order_id, is_open) AS number FROM ({cases})) "
        "JOIN orders USING (order_id) JOIN variants USING (variant_id) "
        "GROUP BY ALL ORDER BY 4 DESC, 1 ASC"
    )
    return [Variant(*row) for row in session.query(query).fetchall()]


def whole_case(variants: Iterable[Variant], variant_id: str) -> str:
    """The text of the pattern that is that variant from start to end."""
    for it in variants:
        if str(it.variant_id) == variant_id:
            is_block = len(it.units) == 1 and isinstance(it.units[0], Node)
            return f"[start] -> {f'({it.text})' if is_block else it.text} -> [end]"
    raise OptionError(f"There is no variant {variant_id}. See variant_id in the table variants.")


def weighted(variants: Iterable[Variant]) -> Weighted:
    return Counter({it.units: it.closed_count for it in variants if it.closed_count})


def sampled(counts: Sequence[int], sizes: Sequence[int], most: int) -> list[int]:
    """New counts, of cases at equal distances, so that the sizes that remain add up to `most`."""
    ends, drawn = np.cumsum(counts), np.array(counts)
    wanted = float(drawn.sum())
    while np.dot(drawn > 0, sizes) > most and wanted > _FEWEST_CASES:
        wanted *= 0.85
        drawn = np.diff(np.round(ends * wanted / ends[-1]), prepend=0).astype(int)
    return list(drawn.tolist())


def sample_of_variants(variants: Sequence[Variant], nodes: int = 4000) -> Weighted:
    counts = sampled([it.closed_count for it in variants], [it.size for it in variants], nodes)
    return weighted(it._replace(closed_count=n) for it, n in zip(variants, counts, strict=True))

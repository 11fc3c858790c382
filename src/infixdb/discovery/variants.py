"""A variant or pattern as its units: the parts that follow each other at its top."""

from collections import Counter
from collections.abc import Set
from functools import lru_cache
from typing import TypeAlias

from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, render
from infixdb.trees.parser import parse
from infixdb.trees.tree import Leaf, Node, Operator, Tree, leaves

Units: TypeAlias = tuple[Tree, ...]
# Variants with their numbers of cases.
Weighted: TypeAlias = Counter[Units]


def units_of(tree: Tree) -> Units:
    is_sequence = isinstance(tree, Node) and tree.operator is Operator.SEQUENCE
    return tree.children if isinstance(tree, Node) and is_sequence else (tree,)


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


def counted_variants(session: Session) -> list[tuple[int | None, str | None, int, int]]:
    """Each variant's id and text, with its closed and its open cases. None is the empty one."""
    cases = render("variants/grouped_cases").text
    query = Sql(
        "SELECT variant_id, variant, count(*) FILTER (NOT is_open), count(*) FILTER (is_open) "
        f"FROM ({cases}) JOIN orders USING (order_id) LEFT JOIN variants USING (variant_id) "
        "GROUP BY ALL ORDER BY variant_id ASC NULLS LAST"
    )
    return session.query(query).fetchall()


def parsed(text: str | None) -> Units:
    return () if text is None else units_of(parse(text))

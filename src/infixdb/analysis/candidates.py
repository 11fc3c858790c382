"""The things that may set cases apart, each as the cases that have it, of those that could."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from infixdb.trees.ranges import Array, batches

REPEATED = ", more than once"
_MARKS_AT_ONCE = 1_000_000

# Items whose `topics` include each other's are forms of one thing, such as the rounds of a loop.
ITEMS = pl.Schema(
    {"kind": pl.String(), "item": pl.String(), "size": pl.Int32(), "topics": pl.List(pl.String)}
)


class Item(NamedTuple):
    kind: str
    text: str
    topics: list[str]
    cases: Array


@dataclass(frozen=True)
class Family:
    """Items that are alike for all cases of a group, such as patterns for those of a variant."""

    items: pl.DataFrame
    marks: csr_array  # items by groups
    scopes: csr_array  # by groups: the cases that could have an item
    scope_of: Array  # by item
    members: csr_array | None = None  # groups by cases, unless each case is its own

    @classmethod
    def of_groups(cls, items: pl.DataFrame, marks: csr_array, groups: Array) -> "Family":
        places = (groups, np.arange(len(groups), dtype=np.int32))
        members = csr_array((np.ones(len(groups)), places), (marks.shape[1], len(groups)))
        everyone = csr_array(np.ones((1, marks.shape[1])))
        return cls(items, marks, everyone, np.zeros(len(items), int), members)

    @classmethod
    def of_cases(cls, scoped: Iterable[tuple[Array, list[Item]]], cases: int) -> "Family":
        """From the cases of each scope, with its items."""
        scopes = [(scope, items) for scope, items in scoped if items]
        items = [item for _, its in scopes for item in its]
        rows = [(item.kind, item.text, 1, item.topics) for item in items]
        return cls(
            pl.DataFrame(rows, ITEMS, orient="row"),
            _matrix([item.cases for item in items], cases),
            _matrix([scope for scope, _ in scopes], cases),
            np.repeat(np.arange(len(scopes)), [len(its) for _, its in scopes]),
        )

    @property
    def groups(self) -> Array:
        """That of each case."""
        return (
            np.arange(self.marks.shape[1]) if self.members is None else self.members.tocsc().indices
        )

    def among(self, cases: Array) -> "Family":
        """One of groups, with only these cases."""
        return self if self.members is None else replace(self, members=self.members[:, cases])

    def only(self, kept: Array) -> "Family":
        scopes, scope_of = np.unique(self.scope_of[kept], return_inverse=True)
        return replace(
            self,
            items=self.items.filter(kept),
            marks=self.marks[np.flatnonzero(kept)],
            scopes=self.scopes[scopes],
            scope_of=scope_of,
        )


@dataclass(frozen=True)
class Candidates:
    families: list[Family]

    @cached_property
    def items(self) -> pl.DataFrame:
        return pl.concat(family.items.select(ITEMS.names()).cast(ITEMS) for family in self.families)

    def only(self, kept: Array) -> "Candidates":
        parts = np.split(kept, np.cumsum([len(family.items) for family in self.families]))
        return Candidates([it.only(part) for it, part in zip(self.families, parts, strict=False)])

    def sums(self, by_case: csr_array) -> tuple[Array, Array]:
        """Per item, the columns' sums over the cases that have it, and over its scope."""
        having, scopes = ([np.empty((0, by_case.shape[1]))] for _ in range(2))
        for family in (it for it in self.families if len(it.items)):
            by_group = by_case if family.members is None else family.members @ by_case
            having.append(_product(family.marks, by_group))
            scopes.append(_product(family.scopes, by_group)[family.scope_of])
        return np.concatenate(having), np.concatenate(scopes)

    def cases(self, place: int) -> tuple[Array, Array]:
        """Whether each case has one item, and whether it is in its scope."""
        for family in self.families:
            if place < len(family.items):
                break
            place -= len(family.items)
        has, scope = (
            (row if family.members is None else row @ family.members).toarray()[0] > 0
            for row in (family.marks[[place]], family.scopes[[family.scope_of[place]]])
        )
        return has, scope


def patterns(rows: pl.DataFrame, incidence: csr_array, variants: Array) -> Family:
    items = rows.select(
        *("pattern_id", "size"),
        kind=pl.lit("pattern"),
        item="pattern",
        topics="activities",
        has_repeat=pl.col("activity_count") > pl.col("activities").list.len(),
    )
    return Family.of_groups(items, incidence, variants)


def activities(footprints: pl.DataFrame, orders: Array) -> Family:
    names = footprints["activity"].unique().sort()
    rows = [("activity", name, 1, [name]) for name in names]
    marks = _by_order(footprints, names, orders)
    return Family.of_groups(pl.DataFrame(rows, ITEMS, orient="row"), marks, orders)


def repeats(footprints: pl.DataFrame, orders: Array) -> Family:
    """Each is compared with the cases that have its activity once."""
    again = footprints.filter(pl.col("occurrences") > 1)
    names = again["activity"].unique().sort()
    rows = [("repeat", f"{name}{REPEATED}", 1, [name]) for name in names]
    items, marks = pl.DataFrame(rows, ITEMS, orient="row"), _by_order(again, names, orders)
    scopes = _by_order(footprints.join(again, "activity", "semi"), names, orders)
    family = Family.of_groups(items, marks, orders)
    return replace(family, scopes=scopes, scope_of=np.arange(len(names)))


def _by_order(footprints: pl.DataFrame, names: pl.Series, orders: Array) -> csr_array:
    rows = footprints.filter(pl.col("order_id") <= orders.max())
    places = rows["activity"].cast(pl.Enum(names)).to_physical(), rows["order_id"]
    shape = len(names), orders.max() + 1
    return csr_array((np.ones(len(rows)), tuple(it.to_numpy() for it in places)), shape)


def _product(marks: csr_array, by_group: csr_array) -> Array:
    """Some rows at a time, since a product copies them in a wider type."""
    some = batches(np.diff(marks.indptr), _MARKS_AT_ONCE)
    return np.concatenate(
        [((marks[it] if some[1:] else marks) @ by_group).toarray() for it in some]
    )


def _matrix(rows: list[Array], columns: int) -> csr_array:
    ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    places = np.concatenate([np.empty(0, np.int32), *rows], dtype=np.int32, casting="unsafe")
    return csr_array((np.ones(len(places), np.int8), places, ends), (len(rows), columns))

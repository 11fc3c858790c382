"""What to show of a skeleton: priorities, reductions and neighbours (Verbeek, 3.1 and 3.4.2).

Unlike in the paper's tool, rules are reduced over the activities shown, as its section 5.5 asks.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from infixdb.arguments import require_choice, require_known
from infixdb.skeleton.reduction import matrix_of, rules_in, transitive_reduction
from infixdb.skeleton.settings import ViewOptions

# Of the rules from one activity to another, only those with the first priority are shown.
PRIORITY = {
    "response": 1,
    "precedence": 1,
    "not_coexistence": 2,
    "not_response": 3,
    "not_precedence": 3,
}
_PAIR = ["source", "target"]


@dataclass(frozen=True, eq=False)
class SkeletonView:
    """A graph to draw, or to read out.

    `nodes` has the columns of `skeleton_activities`, where equal representatives mark equivalent
    activities, and `is_neighbour`. `edges` has those of `skeleton_relations`, with each
    `not_coexistence` in one direction only.
    """

    nodes: pl.DataFrame
    edges: pl.DataFrame


def coded_view(nodes: pl.DataFrame, rules: pl.DataFrame, options: ViewOptions) -> SkeletonView:
    chosen = tuple(nodes["activity"]) if options.activities is None else options.activities
    require_known("activities", chosen, set(nodes["activity"]))
    relations = tuple(PRIORITY) if options.relations is None else options.relations
    for relation in relations:
        require_choice("relations", relation, PRIORITY)

    nodes = nodes.with_columns(is_neighbour=~pl.col("activity").is_in(chosen))
    touches_chosen = pl.any_horizontal(pl.col(_PAIR).is_in(chosen))
    shown = set(chosen)
    if options.neighbours:
        direct = _reduced(nodes, rules, relations).filter(touches_chosen)
        shown.update(direct["source"].unique(), direct["target"].unique())
    if options.activities is not None:
        nodes = nodes.filter(pl.col("activity").is_in(shown))
        rules = rules.filter(touches_chosen, pl.all_horizontal(pl.col(_PAIR).is_in(shown)))
    return SkeletonView(nodes, _reduced(nodes, rules, relations))


def _reduced(nodes: pl.DataFrame, rules: pl.DataFrame, relations: Sequence[str]) -> pl.DataFrame:
    """The rules that no other outranks or implies. Each relation is a matrix of its pairs."""
    names = nodes["activity"]
    holds = {relation: matrix_of(rules, relation, names) for relation in PRIORITY}
    edges = [rules.clear()]
    for relation in (relation for relation in PRIORITY if relation in relations):
        # Activities that exclude each other are in no order, so no chain may lead through them.
        apart = holds[relation] & holds["not_coexistence"]
        is_shown = apart | transitive_reduction(holds[relation] & ~apart)
        for other in relations:
            if PRIORITY[other] < PRIORITY[relation]:
                is_shown &= ~holds[other]
        kept = rules_in(rules, relation, names, is_shown)
        edges.append(_between_classes(kept, nodes) if relation == "not_coexistence" else kept)
    return pl.concat(edges)


def _between_classes(rules: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """One symmetric rule per two equivalence classes: between their smallest names, if it can be.

    Chosen activities go before neighbours.
    """
    source, target = (pl.col(end) for end in _PAIR)
    numbers = nodes["representative"].rank("dense")
    ends = (end.cast(pl.Enum(nodes["activity"])).to_physical() for end in (source, target))
    classes = [pl.lit(numbers).gather(end) for end in ends]
    lower, higher = pl.min_horizontal(classes), pl.max_horizontal(classes)
    neighbours = nodes.filter("is_neighbour")["activity"].to_list()
    return (
        rules.filter(source < target)
        .sort(pl.sum_horizontal(pl.col(_PAIR).is_in(neighbours)), source, target)
        .filter((lower * len(nodes) + higher).is_first_distinct())
        .sort(_PAIR)
    )

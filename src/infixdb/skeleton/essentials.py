"""Few rules that imply all of a skeleton's, for open cases too.

The view leaves out more, since a picture need not say everything.
"""

from functools import partial

import numpy as np
import polars as pl
from scipy.cluster.hierarchy import DisjointSet

from infixdb.skeleton.reduction import (
    Relation,
    acyclic_part,
    matrix_of,
    rules_in,
    transitive_reduction,
)
from infixdb.skeleton.rules import Rules
from infixdb.skeleton.sentences import END, START


def essential_rules(skeleton: Rules) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Rows of `skeleton_relations`, and of `skeleton_activities` with bounds to go with them."""
    rules, activities = skeleton.rules, skeleton.activities
    once = rules.filter(relation="equivalence", source=START)["target"].to_list()
    bounds = pl.col("min_allowed", "max_allowed")
    activities = activities.with_columns(
        pl.when(~pl.col("activity").is_in(once)).then(bounds).otherwise(1)
    )
    kept = [*_order_rules(skeleton, activities), _spanning(rules, once)]
    return pl.concat(kept), activities.filter(~pl.col("activity").is_in([START, END]))


def _order_rules(skeleton: Rules, activities: pl.DataFrame) -> list[pl.DataFrame]:
    names, rules = activities["activity"], skeleton.rules
    holds = partial(matrix_of, rules, names=names)
    response, precedence, apart = map(holds, ("response", "precedence", "not_coexistence"))
    # "a is never followed by b" is "b is never preceded by a".
    never_before = holds("not_response") | holds("not_precedence").T
    is_start, is_end = (names == START).to_numpy(), (names == END).to_numpy()
    needs = acyclic_part(precedence)
    implied = apart | is_end[:, None] | is_start
    if not skeleton.settings.boundary:
        # The counts say all that there is to say of [start] and [end].
        is_real = np.outer(~(is_start | is_end), ~(is_start | is_end))
        implied |= _chained(needs, never_before)
        implied |= precedence & (activities["max_allowed"] == 1).to_numpy()
        response, precedence = (transitive_reduction(it & is_real) for it in (response, precedence))
    never_before &= ~implied
    inherited = _chained(needs, apart)
    kept = {
        "response": response,
        "precedence": precedence,
        "not_coexistence": np.triu(apart & ~inherited & ~inherited.T),
        "not_response": never_before,
        "not_precedence": (never_before & ~holds("not_response")).T,
    }
    return [rules_in(rules, name, names, it) for name, it in kept.items()]


def _chained(first: Relation, second: Relation) -> Relation:
    return first.astype(np.float32) @ second.astype(np.float32) > 0


def _spanning(rules: pl.DataFrame, once: list[str]) -> pl.DataFrame:
    """The surest equivalences that tie each class together. Counts tie those that occur `once`."""
    equal = rules.filter(relation="equivalence").sort(-pl.col("confidence"), "source", "target")
    classes = DisjointSet(equal["source"])
    for activity in once:
        classes.merge(START, activity)
    pairs = equal.select("source", "target").rows()
    return equal.filter(pl.Series([classes.merge(*pair) for pair in pairs], dtype=pl.Boolean))

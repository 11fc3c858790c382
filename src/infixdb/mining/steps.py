"""From a walk's number to its steps."""

import polars as pl


def steps_of(walks: pl.DataFrame, chosen: pl.Series) -> pl.DataFrame:
    """The `depth` and `label` of each step of the chosen walks, in order.

    `tree` is the walk's place among the chosen, and its steps are the rows from `first` to
    just before `last`.
    """
    lengths = walks["length"][chosen]
    ends = lengths.cum_sum()
    steps = pl.DataFrame({"first": ends - lengths, "last": ends}).with_row_index("tree")
    steps = steps.with_columns(row=pl.int_ranges("first", "last", dtype=pl.UInt32)).explode("row")
    # Climb to the ancestor at each step by doubling: one pass per binary digit of the distance.
    walk, distance, ancestors = (
        chosen[steps["tree"]],
        steps["last"] - steps["row"] - 1,
        walks["parent"],
    )
    while distance.sum():
        walk = ancestors[walk].zip_with(distance % 2 == 1, walk)
        ancestors, distance = ancestors[ancestors], distance // 2
    return steps.drop("row").hstack(walks.select("depth", "label")[walk])

"""From a walk's number to its steps."""

import polars as pl

from infixdb.trees.ranges import unroll


def paths_of(walks: pl.DataFrame, chosen: pl.Series) -> pl.DataFrame:
    """The `walk` that ends at each step of the chosen walks, in order.

    `tree` is the place among the chosen, whose steps are the rows from `first` to before `last`.
    """
    lengths = walks["length"][chosen]
    ends = lengths.cum_sum()
    tree, row = unroll(ends - lengths, lengths)
    first, last = (ends - lengths)[tree], ends[tree]
    # Climb to the ancestor at each step by doubling: one pass per binary digit of the distance.
    walk, distance, ancestors = chosen[tree], last - row - 1, walks["parent"].fill_null(0)
    for digit in range(int(distance.to_numpy().max(initial=0)).bit_length()):
        walk = ancestors[walk].zip_with((distance & 2**digit) > 0, walk)
        ancestors = ancestors[ancestors]
    columns = {"tree": tree, "first": first, "last": last, "is_first": row == first, "walk": walk}
    return pl.DataFrame(columns)


def steps_of(walks: pl.DataFrame, chosen: pl.Series) -> pl.DataFrame:
    """Their paths, with `depth`, `depth_change` and `label`. `has_root` if that is a sequence."""
    paths = paths_of(walks, chosen)
    steps = [walks[name][paths["walk"]] for name in ("depth", "depth_change", "label")]
    has_root = (walks["breadth"][chosen] > 1)[paths["tree"]].alias("has_root")
    return paths.drop("walk").hstack([has_root, *steps])

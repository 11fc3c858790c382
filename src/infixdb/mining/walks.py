"""From a walk's number to its steps."""

import polars as pl

from infixdb.trees.ranges import unroll


def steps_of(walks: pl.DataFrame, chosen: pl.Series) -> pl.DataFrame:
    """The `depth`, `depth_change` and `label` of each step of the chosen walks, in order.

    `tree` is the walk's place among the chosen, its steps are the rows from `first` to just before
    `last`, and `has_root` says that its root is a sequence.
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
    return pl.DataFrame(
        {
            "tree": tree,
            "first": first,
            "last": last,
            "is_first": row == first,
            "has_root": (walks["breadth"][chosen] > 1)[tree],
            **{name: walks[name][walk] for name in ("depth", "depth_change", "label")},
        }
    )

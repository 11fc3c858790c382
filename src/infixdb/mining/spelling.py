"""From walks to the rows of `patterns` and `pattern_nodes`."""

from collections.abc import Sequence

import polars as pl

from infixdb.mining.alphabet import Alphabet
from infixdb.trees.nodes import END_CODE, LEAF, START_CODE, depth, leaf, operator
from infixdb.trees.tree import END, START, Operator

_is_first = pl.int_range(pl.len(), dtype=pl.UInt32) == pl.col("first")
_rise = pl.when(_is_first).then(0).otherwise(depth - depth.shift())
_next_depth = depth.shift(-1, fill_value=0)


def leaf_table(activities: Sequence[str], spellings: Sequence[str]) -> pl.DataFrame:
    """What each leaf code stands for."""
    rows = [(marker.activity, marker.activity, False, True) for marker in (START, END)] + [
        (activity, spelling + "+" * is_loop, is_loop, False)
        for activity, spelling in zip(activities, spellings, strict=True)
        for is_loop in (False, True)
    ]
    return pl.DataFrame(rows, ["activity", "spelling", "is_loop", "is_artificial"], orient="row")


def texts(steps: pl.DataFrame, alphabet: Alphabet, leaves: pl.DataFrame) -> pl.Series:
    """The text of each pattern. Steps repeat a great deal, so each distinct one is spelled once."""
    context = steps.select(
        "tree",
        "label",
        rise=pl.when(~_is_first).then(_rise),
        # Each level that ends closes a sequence and the concurrent node around it.
        endings=depth - _next_depth,
    )
    step = ["label", "rise", "endings"]
    distinct = context.select(step).unique()
    labels = alphabet.labels[distinct["label"]]
    names = labels["leaves"].list.eval(
        pl.element().replace_strict(range(len(leaves)), leaves["spelling"])
    )
    rise, endings, name = pl.col("rise"), pl.col("endings"), pl.col("names")
    pieces = distinct.with_columns(labels["operator"], names=names).select(
        *step,
        piece=pl.concat_str(
            pl.when(rise == 2)
            .then(pl.lit(" || ("))
            .when(rise == 1)
            .then(pl.lit(" || "))
            .when(rise <= 0)
            .then(pl.lit(" -> ")),
            pl.when(operator == Operator.CONCURRENT)
            .then(
                "("
                + name.list.join(" || ")
                + pl.when(endings >= 0).then(pl.lit(")")).otherwise(pl.lit(""))
            )
            .when(operator == Operator.FALL_THROUGH)
            .then("{" + name.list.join(", ") + "}")
            .otherwise(name.list.first()),
            pl.lit("").str.pad_end(endings.clip(lower_bound=0), ")"),
            ignore_nulls=True,
        ),
    )
    text = pl.col("piece")
    return (
        context.hstack([(steps["depth"] == 0).rename("is_top")])
        .join(pieces, step, nulls_equal=True, maintain_order="left")
        .group_by("tree", maintain_order=True)
        .agg("piece", breadth=pl.col("is_top").sum())
        .with_columns(text.list.join(""))
        .select(
            pl.when((pl.col("breadth") == 1) & text.str.starts_with("("))
            .then(text.str.strip_prefix("(").str.strip_suffix(")"))
            .otherwise(text)
        )
        .to_series()
    )


def nodes(steps: pl.DataFrame, alphabet: Alphabet) -> pl.DataFrame:
    """The nodes of each pattern in preorder: `tree`, `depth`, `operator` and `leaf`."""
    labels = alphabet.labels
    marked = steps.select(
        "tree",
        "label",
        "depth",
        is_first=_is_first,
        rise=_rise,
        has_root=(depth == 0).sum().over("tree") > 1,
    ).select(
        "tree",
        "label",
        depth=depth + pl.col("has_root"),
        opens=(pl.col("rise") == 2) | (pl.col("is_first") & pl.col("has_root")),
    )
    # Each label's nodes, after the sequence that a step may open.
    label_nodes = pl.concat(
        [
            labels.with_row_index("label").select(
                "label", below=pl.lit(-1), operator=pl.lit(Operator.SEQUENCE.value, pl.UInt8)
            ),
            labels.with_row_index("label")
            .filter(operator != LEAF)
            .select("label", below=pl.lit(0), operator=operator),
            labels.with_row_index("label")
            .select(
                "label",
                below=(operator != LEAF).cast(pl.Int32),
                operator=pl.lit(LEAF, pl.UInt8),
                leaf="leaves",
            )
            .explode("leaf"),
        ],
        how="diagonal",
    ).sort("label", maintain_order=True)
    ends = (labels["label_size"] + 1).cum_sum()[marked["label"]]
    sizes = labels["label_size"][marked["label"]] + marked["opens"]
    rows = marked.select(
        "tree", "depth", row=pl.int_ranges(ends - sizes, ends, dtype=pl.UInt32)
    ).explode("row")
    found = label_nodes[rows["row"]]
    return rows.select("tree", depth + found["below"], found["operator"], found["leaf"])


def summaries(pattern_nodes: pl.DataFrame, leaves: pl.DataFrame) -> pl.DataFrame:
    """The `activities`, `activity_count` and `kind` of each pattern."""
    starts, ends = pl.col("starts"), pl.col("ends")
    real = leaf.filter(leaf > END_CODE)
    return (
        pattern_nodes.lazy()
        .drop_nulls("leaf")
        .group_by("tree", maintain_order=True)
        .agg(
            starts=leaf.first() == START_CODE,
            ends=leaf.last() == END_CODE,
            activity_count=real.len().cast(pl.Int32),
            activities=real // 2 * 2,
        )
        .select(
            pl.col("activities")
            .list.unique()
            .list.sort()
            .list.eval(pl.element().replace_strict(range(len(leaves)), leaves["activity"])),
            "activity_count",
            kind=pl.when(starts & ends)
            .then(pl.lit("variant"))
            .when(starts)
            .then(pl.lit("prefix"))
            .when(ends)
            .then(pl.lit("suffix"))
            .otherwise(pl.lit("infix")),
        )
        .collect(engine="in-memory")
    )

"""From the steps of walks to the texts, figures and nodes of patterns."""

from collections.abc import Sequence

import polars as pl

from infixdb.mining.alphabet import Alphabet
from infixdb.trees.nodes import END_CODE, FIRST_CODE, LEAF, START_CODE, depth, operator
from infixdb.trees.ranges import unroll
from infixdb.trees.tree import END, START, Operator

KINDS = pl.Series("kind", ["infix", "prefix", "suffix", "variant"])
# What stands before a step: at the start, then by its change in depth.
_JOINTS = pl.Series(["", " -> ", " || ", " || ("])
_LOW = 2**32


def leaf_table(activities: Sequence[str], spellings: Sequence[str]) -> pl.DataFrame:
    """What each leaf code stands for."""
    rows = [(marker.activity, marker.activity, False, True) for marker in (START, END)] + [
        (activity, spelling + "+" * is_loop, is_loop, False)
        for activity, spelling in zip(activities, spellings, strict=True)
        for is_loop in (False, True)
    ]
    return pl.DataFrame(rows, ["activity", "spelling", "is_loop", "is_artificial"], orient="row")


def described(steps: pl.DataFrame, alphabet: Alphabet, leaves: pl.DataFrame) -> pl.DataFrame:
    """Of each walk: `pattern`, `activities`, `activity_count` and `kind`."""
    bags = alphabet.labels["leaves"]
    counts = bags.list.len()
    step, place = unroll((counts.cum_sum() - counts)[steps["label"]], counts[steps["label"]])
    tree, code = steps["tree"][step], bags.explode(empty_as_null=False)[place]
    is_real = code >= FIRST_CODE
    # A loop has the code of its activity plus one.
    named = (tree.cast(pl.Int64) * _LOW + code // 2 * 2).filter(is_real).sort()
    named = named.filter(named.ne_missing(named.shift()))
    activities = _gathered(named // _LOW, leaves["activity"][named % _LOW]).rename("activities")

    unmarked = pl.zeros(len(activities), pl.UInt8, eager=True)
    starts, ends = (
        unmarked.clone().scatter(tree.filter(code == c), 1) for c in (START_CODE, END_CODE)
    )
    count = tree.filter(is_real).rle().struct["len"].cast(pl.Int32).rename("activity_count")
    texts = _texts(steps, alphabet, leaves["spelling"]).rename("pattern")
    return pl.DataFrame([texts, activities, count, KINDS[starts + 2 * ends]])


def joined(paths: pl.DataFrame, parts: pl.DataFrame, leaves: pl.DataFrame) -> pl.DataFrame:
    """The same of patterns with gaps, from the `tree` and `part` of their described parts."""
    tree, part = paths["tree"], paths["part"]
    names = leaves["activity"][FIRST_CODE::2]
    counts = parts["activities"].list.len()
    codes = parts["activities"].explode(empty_as_null=False).cast(pl.Enum(names)).to_physical()
    path, place = unroll((counts.cum_sum() - counts)[part], counts[part])
    named = (tree[path].cast(pl.Int64) * _LOW + codes[place]).unique().sort()
    kinds = parts["kind"].cast(pl.Enum(KINDS)).to_physical()
    return pl.DataFrame(
        {
            "pattern": _gathered(tree, parts["pattern"][part]).list.join(" ... "),
            "activities": _gathered(named // _LOW, names[named % _LOW]),
            "activity_count": _gathered(tree, parts["activity_count"][part]).list.sum(),
            # Only the first part can be a prefix, and only the last a suffix.
            "kind": KINDS[_gathered(tree, kinds[part]).list.sum()],
        }
    )


def nodes(steps: pl.DataFrame, alphabet: Alphabet) -> pl.DataFrame:
    """The nodes of each pattern in preorder: `tree`, `depth`, `operator` and `leaf`."""
    labels = alphabet.labels.lazy().with_row_index("label")
    sequence, leaf = (pl.lit(int(kind), pl.UInt8) for kind in (Operator.SEQUENCE, LEAF))
    # For each label: the sequence that a step may open, the label's operator, and its leaves.
    parts = [
        labels.select("label", below=-1, operator=sequence),
        labels.filter(operator != LEAF).select("label", below=0, operator=operator),
        labels.select(
            "label", below=(operator != LEAF).cast(pl.Int32), operator=leaf, leaf="leaves"
        ).explode("leaf"),
    ]
    stock = (
        pl.concat(parts, how="diagonal")
        .sort("label", maintain_order=True)
        .collect(engine="in-memory")
    )

    sizes, label, has_root = alphabet.labels["label_size"], steps["label"], steps["has_root"]
    counts = sizes[label] + ((steps["depth_change"] == 2) | (steps["is_first"] & has_root))
    step, row = unroll((sizes + 1).cum_sum()[label] - counts, counts)
    depths = (steps["depth"] + has_root)[step] + stock["below"][row]
    return pl.DataFrame([steps["tree"][step], depths, stock["operator"][row], stock["leaf"][row]])


def _texts(steps: pl.DataFrame, alphabet: Alphabet, spellings: pl.Series) -> pl.Series:
    names = pl.col("leaves").list.eval(
        pl.element().replace_strict(range(len(spellings)), spellings)
    )
    is_concurrent = operator == Operator.CONCURRENT
    labels = alphabet.labels.select(
        is_concurrent=is_concurrent,
        text=pl.when(operator == Operator.FALL_THROUGH)
        .then("{" + names.list.join(", ") + "}")
        .otherwise(names.list.join(" || ")),
    )
    # Steps repeat a great deal, so each is spelled once for each setting that it appears in.
    is_first, is_concurrent = pl.col("is_first"), pl.col("is_concurrent")
    following = depth.shift(-1, fill_value=0)
    settings = steps.with_columns(labels["is_concurrent"][steps["label"]]).select(
        "label",
        joint=(pl.col("depth_change").clip(lower_bound=0) + 1) * ~is_first,
        opens=is_concurrent & (pl.col("has_root") | ~is_first),
        # Each level that ends is a sequence or a concurrent node. The root takes no parentheses.
        closes=(
            depth
            - following
            + is_concurrent
            - (is_first.shift(-1, fill_value=True) & ~pl.col("has_root"))
        ).clip(lower_bound=0),
    )
    packed = settings.select(
        ((pl.col("label").cast(pl.Int64) * 4 + pl.col("joint")) * 2 + pl.col("opens")) * 2**16
        + pl.col("closes")
    ).to_series()
    distinct = packed.arg_unique()
    chosen = settings[distinct]
    pieces = chosen.select(
        pl.concat_str(
            _JOINTS[chosen["joint"]],
            pl.when("opens").then(pl.lit("(")).otherwise(pl.lit("")),
            labels["text"][chosen["label"]],
            pl.lit("").str.pad_end(pl.col("closes"), ")"),
        )
    ).to_series()
    piece = packed.replace_strict(packed[distinct], range(len(distinct)), return_dtype=pl.UInt32)
    return _gathered(steps["tree"], pieces[piece]).list.join("")


def _gathered(tree: pl.Series, values: pl.Series) -> pl.Series:
    """The list of values of each tree, from rows that are sorted by tree."""
    rows = pl.LazyFrame({"tree": tree, "values": values}).set_sorted("tree")
    return (
        rows.group_by("tree", maintain_order=True)
        .agg("values")
        .collect(engine="in-memory")["values"]
    )

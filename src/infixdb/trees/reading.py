"""From the texts of many trees to one frame of nodes."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from infixdb.trees.nodes import SCHEMA, Nodes, depth, operator
from infixdb.trees.parser import PatternError, parse_pattern
from infixdb.trees.tree import Operator

_ARROW = " -> "


def nodes_of_texts(texts: Sequence[str]) -> Nodes:
    """Variants share most children of their root sequences, so each distinct one is parsed once."""
    parts = _root_children(texts)
    distinct = parts["part"].unique(maintain_order=True)
    try:
        parsed = Nodes.of(map(parse_pattern, distinct))
    except PatternError:
        # Parse the whole texts, for a message that points into one of them.
        return Nodes.of(map(parse_pattern, texts))
    by_part = parsed.frame.select("depth", "operator", "leaf", part=distinct[parsed.frame["tree"]])
    has_root = pl.col("has_root")
    is_sequence = (depth == 0) & (operator == Operator.SEQUENCE)
    children = (
        parts.lazy()
        .with_columns(has_root=pl.len().over("tree") > 1)
        .join(
            by_part.lazy().with_columns(
                sinks=pl.when(depth == 0).then(~is_sequence).forward_fill()
            ),
            "part",
            maintain_order="left_right",
        )
        .filter(~(has_root & is_sequence))
        .select("tree", "operator", "leaf", "has_root", depth=depth + (has_root & pl.col("sinks")))
        .collect(engine="in-memory")
    )
    roots = children.filter(has_root).select(
        pl.col("tree").unique(), depth=0, operator=pl.lit(Operator.SEQUENCE.value, pl.UInt8)
    )
    frame = (
        pl.concat([roots, children], how="diagonal")
        .sort("tree", maintain_order=True)
        .with_columns(node_id=pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over("tree"))
    )
    return replace(parsed, frame=frame.select(SCHEMA.names()))


def _root_children(texts: Sequence[str]) -> pl.DataFrame:
    """Split at the arrows that stand outside parentheses. A text with quotes stays whole."""
    text, piece = pl.col("text"), pl.col("piece")
    has_quotes = text.str.contains('"', literal=True)
    opened, closed = (piece.str.count_matches(sign, literal=True).cast(pl.Int32) for sign in "()")
    is_outside = ((opened - closed) * pl.col("is_split")).cum_sum() == 0
    return (
        pl.LazyFrame({"text": list(texts)}, {"text": pl.String})
        .with_row_index("tree")
        .select(
            "tree",
            is_split=~has_quotes,
            piece=pl.when(has_quotes).then(pl.concat_list(text)).otherwise(text.str.split(_ARROW)),
        )
        .explode("piece")
        .group_by(
            run=is_outside.shift(fill_value=True).cum_sum() + pl.col("tree"), maintain_order=True
        )
        .agg(pl.col("tree").first(), "piece")
        .select("tree", part=piece.list.join(_ARROW))
        .collect(engine="in-memory")
    )

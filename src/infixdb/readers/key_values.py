"""Rows that come as keys and values, as in XES and JSON, turned into columns."""

import polars as pl

from infixdb.readers.staging import MAX_COLUMNS, Stage


def append_key_values(stage: Stage, places: pl.DataFrame, pairs: pl.DataFrame) -> None:
    """Stage a row for each of `places`. `pairs` has row (from 0), key, value and declared type."""
    if pairs["key"].n_unique() > MAX_COLUMNS:
        # Enough for the stage to refuse, without a column being built for each.
        for key in pairs["key"].unique():
            stage.declare(key)
    groups = pairs.partition_by("key")
    if not all(group["row"].n_unique() == group.height for group in groups):
        append_key_values(stage, places, _repeats_numbered(pairs))
        return
    texts, declared = {}, {}
    nowhere = pl.repeat(None, places.height, dtype=pl.UInt32, eager=True)
    for group in groups:
        key = group["key"][0]
        index = nowhere.clone().scatter(group["row"], pl.int_range(group.height, eager=True))
        texts[key] = group["value"].gather(index)
        declared[key] = group["declared"].drop_nulls().unique().to_list()
    stage.append_text(places, texts, declared)


def _repeats_numbered(pairs: pl.DataFrame) -> pl.DataFrame:
    """A key that a row repeats becomes "key (2)", so that no value is lost."""
    repeat = pl.int_range(pl.len()).over("row", "key") + 1
    key = pl.when(repeat > 1).then(pl.format("{} ({})", "key", repeat)).otherwise("key")
    return pairs.with_columns(key=key)

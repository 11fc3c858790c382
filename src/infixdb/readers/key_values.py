"""Rows that come as keys and values, as in XES and JSON, turned into columns."""

import numpy as np
import polars as pl

from infixdb.readers.staging import MAX_COLUMNS, Stage


def append_key_values(stage: Stage, places: pl.DataFrame, pairs: pl.DataFrame) -> None:
    """Stage a row for each of `places`. `pairs` has row (from 0), key, value and declared type."""
    keys = pairs["key"].cast(pl.Categorical)
    kinds = pairs.group_by(keys, maintain_order=True).agg(pl.col("declared").unique())
    names = kinds["key"]
    if len(names) > MAX_COLUMNS:
        # Enough for the stage to refuse, without a column being built for each.
        for name in names:
            stage.declare(name)
    codes = names.to_physical().to_numpy()
    columns = np.empty(codes.max(initial=0) + 1, np.intp)
    columns[codes] = np.arange(len(names))
    # For each column and row, the number of its pair, or else one past the last.
    cells = np.full((len(names), places.height), pairs.height, np.uint32)
    cell_of_pair = columns.take(keys.to_physical()) * places.height + pairs["row"].to_numpy()
    cells.put(cell_of_pair, np.arange(pairs.height, dtype=np.uint32))
    if np.count_nonzero(cells < pairs.height) < pairs.height:
        append_key_values(stage, places, _repeats_numbered(pairs))
        return
    numbers = pl.Series(cells.ravel())
    numbers = numbers.set(numbers == pairs.height, None)
    values, height = pairs["value"].gather(numbers), places.height
    texts = {name: values.slice(column * height, height) for column, name in enumerate(names)}
    stage.append_text(places, texts, {name: set(own) - {None} for name, own in kinds.rows()})


def _repeats_numbered(pairs: pl.DataFrame) -> pl.DataFrame:
    """A key that a row repeats becomes "key (2)", so that no value is lost."""
    repeat = pl.int_range(pl.len()).over("row", "key") + 1
    key = (
        pl.when(repeat > 1)
        .then(pl.format("{} ({})", "key", repeat))
        .otherwise(pl.col("key").cast(pl.String))
    )
    return pairs.with_columns(key=key)

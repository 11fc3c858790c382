"""The function behind `contains_infix()`."""

import pyarrow as pa


def contains(
    variants: pa.ChunkedArray, searches: pa.ChunkedArray, fold_loops: pa.ChunkedArray
) -> pa.Array:
    """Each search of a batch runs once, on the distinct variants that it is paired with."""
    import polars as pl

    from infixdb.mining import search

    rows = pl.DataFrame({"variant": variants, "search": searches, "fold_loops": fold_loops})
    answers = []
    for (text, folds), asked in rows.group_by("search", "fold_loops"):
        distinct = asked.unique(maintain_order=True)
        found = search.contains(distinct["variant"].to_list(), text, fold_loops=folds)
        answers.append(distinct.with_columns(found=found))
    return rows.join(pl.concat(answers), rows.columns, maintain_order="left")["found"].to_arrow()

"""The function behind `mine_infixes()`: from a log's variants to its list of patterns."""

import pyarrow as pa


def mine(variants: pa.ChunkedArray, options: pa.ChunkedArray) -> pa.ChunkedArray:
    import polars as pl

    from infixdb.mining.options import MiningOptions
    from infixdb.mining.threshold import mined_with
    from infixdb.mining.variants import Variants

    logs = pl.Series(variants).struct.unnest()
    results = [
        mined_with(Variants.of(logs[row]), MiningOptions(**chosen))[1].patterns.to_struct()
        for row, chosen in enumerate(options.to_pylist())
    ]
    return pa.chunked_array([result.implode().to_arrow() for result in results])

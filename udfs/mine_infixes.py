"""The function behind `mine_infixes()`: from a log's variants to its list of patterns."""

import pyarrow as pa


def mine(variants: pa.ChunkedArray, options: pa.ChunkedArray) -> pa.ChunkedArray:
    import polars as pl

    from infixdb.mining.options import MiningOptions
    from infixdb.mining.threshold import mined_with
    from infixdb.mining.variants import Variants

    logs = pl.Series(variants).struct.unnest()
    results = []
    for row, given in enumerate(options.to_pylist()):
        chosen = MiningOptions(**given)
        _, mined = mined_with(Variants.of(logs[row], closed_only=chosen.closed_only), chosen)
        results.append(mined.patterns.to_struct())
    return pa.chunked_array([result.implode().to_arrow() for result in results])

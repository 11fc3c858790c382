"""The function behind `mine_infixes()`: from a log's variants to its list of patterns."""

from math import inf

import pyarrow as pa

from infixdb.storage.memory import DUCKDB_SHARE


def mine(variants: pa.ChunkedArray, options: pa.ChunkedArray) -> pa.ChunkedArray:
    import polars as pl

    from infixdb.mining.options import MiningOptions
    from infixdb.mining.threshold import mined_with
    from infixdb.mining.variants import Variants

    logs = pl.Series(variants).struct.unnest()
    results = []
    for row, given in enumerate(options.to_pylist()):
        chosen = MiningOptions(**given)
        nodes, open_ids = (
            logs[row][name].explode(empty_as_null=False, keep_nulls=False)
            for name in ("nodes", "open_ids")
        )
        summary = logs[row].drop("nodes", "open_ids").row(0, named=True)
        memory = (summary["memory"] or inf) / DUCKDB_SHARE
        left_out = open_ids if chosen.closed_only else None
        read = Variants.of(summary, nodes.struct.unnest(), left_out, memory)
        _, mined = mined_with(read, chosen)
        results.append(mined.patterns.to_struct())
    return pa.chunked_array([result.implode().to_arrow() for result in results])

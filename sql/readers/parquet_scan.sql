read_parquet(
    [{{paths}}],
    union_by_name = true,
    hive_partitioning = {{partitioned}},
    hive_types_autocast = false
)

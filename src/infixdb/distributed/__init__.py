"""Loading on a Dask cluster: workers order the cases, and keep them as Parquet files."""

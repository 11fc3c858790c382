"""The ways out of the database: Polars frames, files for BI tools, and published copies."""

"""The plugin for dbt-duckdb, which a profile names as `module: infixdb.dbt`."""

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin

from infixdb.udfs.registry import register


class Plugin(BasePlugin):  # type: ignore[misc]
    def configure_connection(self, connection: duckdb.DuckDBPyConnection) -> None:
        """DuckDB drops a Python function with the cursor that made it, and this one stays."""
        register(connection)

    def configure_cursor(self, cursor: duckdb.DuckDBPyConnection) -> None:
        """Each model runs on a cursor of its own, which sees no temporary macro of another."""
        register(cursor)

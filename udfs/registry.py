"""Making the SQL functions available on a connection."""

from collections.abc import Callable
from typing import Any

import duckdb
from duckdb.func import PythonUDFType
from infixdb.udfs.contains_infix import STORES, contains
from infixdb.udfs.mine_infixes import mine

from infixdb.errors import OptionError
from infixdb.steps.functions import define_temporary_macros
from infixdb.storage.database import require_no_transaction
from infixdb.storage.store import Store
from infixdb.storage.templates import quote

_PATTERNS = """STRUCT(
    pattern_id INTEGER, pattern VARCHAR, support BIGINT, share DOUBLE, case_count BIGINT,
    variant_count BIGINT, size INTEGER, activities VARCHAR[], activity_count INTEGER, kind VARCHAR,
    is_closed BOOLEAN, is_maximal BOOLEAN, gap_count INTEGER, is_included BOOLEAN
)[]"""

# Module-level functions outlive every connection, as DuckDB needs them to.
_FUNCTIONS: dict[str, tuple[Callable[..., Any], list[Any] | None, str]] = {
    "infixdb_mine": (mine, None, _PATTERNS),
    "infixdb_contains": (contains, ["VARCHAR", "VARCHAR", "BOOLEAN", "UBIGINT"], "BOOLEAN"),
}


def register(connection: duckdb.DuckDBPyConnection) -> None:
    """Add the SQL functions, such as mine_infixes and contains_infix, to a connection.

    It may be read-only. Nothing is written to its database, and no setting changes.
    """
    if not isinstance(connection, duckdb.DuckDBPyConnection):
        raise OptionError(f"register takes a DuckDB connection, not a {type(connection).__name__}.")
    require_no_transaction(connection)
    _define(connection, default_log="main")


def register_for(cursor: duckdb.DuckDBPyConnection, store: Store) -> None:
    """On a cursor of our own, on which the functions know the log."""
    STORES[id(store)] = store
    cursor.execute(f"SET VARIABLE infixdb_store = {id(store)}::UBIGINT")
    _define(cursor, default_log=quote((store.catalog, store.name)))


def _define(connection: duckdb.DuckDBPyConnection, default_log: str) -> None:
    for name, (function, parameters, returns) in _FUNCTIONS.items():
        try:
            connection.create_function(
                name, function, parameters, returns, type=PythonUDFType.ARROW
            )
        except (duckdb.CatalogException, duckdb.NotImplementedException) as error:
            if "already" not in str(error):
                raise
    define_temporary_macros(connection, default_log)

"""Read every view and function of a database under each setting that a caller may have.

It needs only DuckDB, so that an older one can run it: `python caller_settings.py FILE`.
"""

import json
import sys

import duckdb

# Settings that cannot cancel each other out are tried together.
SETTINGS = [
    {"default_order": "DESC", "default_collation": "de"},
    {"default_null_order": "NULLS_FIRST", "default_collation": "nocase"},
    {"default_collation": "noaccent", "integer_division": "true", "TimeZone": "Asia/Kathmandu"},
]

# Each function needs at least one call here.
CALLS = {
    "concurrency_variants": [
        "FROM concurrency_variants('activity_instances')",
        "FROM concurrency_variants('activity_instances', back_to_back := 'concurrent')",
    ],
    "log_skeleton": [
        "FROM log_skeleton(noise := '10%', required := ['a', 'A'], forbidden := ['Z'])",
        "FROM log_skeleton(split := [['a', 'á'], ['a.1', 'A']], boundary := ['b'])",
        "FROM log_skeleton(source := 'activity_instances', split := [['a', 'á']])",
    ],
    "skeleton_violations": ["FROM skeleton_violations('activity_instances')"],
    "time_between": [
        "FROM time_between('a', 'A')",
        "FROM time_between('a', 'a', every := true)",
        "FROM time_between(['a', 'b'], ['A', 'b'], every := true)",
        "FROM time_between('a', 'A', source := 'activity_instances')",
    ],
    "working_seconds": ["SELECT case_id, working_seconds(start_time, end_time) FROM cases"],
    "mine_infixes": [
        "FROM mine_infixes(min_count := 2, fold_loops := true)",
        "FROM mine_infixes(min_count := 2, source := 'activity_instances')",
    ],
    "contains_infix": ["SELECT variant_id, contains_infix(variant, 'a -> B') FROM variants"],
}


def differences(connection):
    """The queries that give other rows under some setting, each with that setting."""
    connection.execute("SET threads = 1; SET TimeZone = 'UTC'")
    views = connection.sql("SELECT schema_name, view_name FROM duckdb_views() WHERE NOT internal")
    queries = [f'FROM "{schema}"."{view}"' for schema, view in views.fetchall()]
    functions = connection.sql("""
        SELECT DISTINCT function_name FROM duckdb_functions()
        WHERE NOT internal AND function_type LIKE '%macro'""")
    queries += [call for (function,) in functions.fetchall() for call in CALLS[function]]
    found = []
    for query in queries:
        expected = _rows(connection, query, {})
        assert expected, f"{query} has no rows to compare: run its step on the test's log"
        found += [[query, each] for each in SETTINGS if _rows(connection, query, each) != expected]
    return found


def _rows(connection, query, settings):
    for name, value in settings.items():
        connection.execute(f"SET {name} = '{value}'")
    connection.execute(f"CREATE OR REPLACE TEMP TABLE answer AS {query}")
    for name in settings:
        connection.execute(f"RESET {name}")
    connection.execute("SET TimeZone = 'UTC'")
    return sorted(connection.sql("SELECT answer::VARCHAR FROM answer").fetchall())


if __name__ == "__main__":
    json.dump(differences(duckdb.connect(sys.argv[1], read_only=True)), sys.stdout)

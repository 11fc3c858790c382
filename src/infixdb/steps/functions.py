"""The SQL functions. Those in pure SQL are stored in the file, for clients without Python.

A macro names its inputs, and has the rest of its query as text, for `query()`. It can then choose
between a log and a source, its parameters cannot take the place of columns, and it is parsed when
it is called, not at every load. For that, the text must depend on a parameter.
"""

from collections.abc import Iterable

import duckdb

from infixdb.errors import StorageError
from infixdb.mining.options import MiningOptions
from infixdb.options import Bound, Declared, Names, Options, Pairs, Share, declared
from infixdb.skeleton.sentences import forms
from infixdb.skeleton.settings import Settings
from infixdb.storage.schema import logs_in
from infixdb.storage.session import Session
from infixdb.storage.tables import MARK
from infixdb.storage.templates import Slot, Sql, literal, quote, render

STORED = {
    "concurrency_variants": (
        "The variant of each case in a table or view of case_id, activity, start_time and end_time."
    ),
    "log_skeleton": "The skeleton of a log or a source, with the columns of skeleton_relations.",
    "skeleton_violations": "The rules of a stored skeleton that the cases of a source break.",
    "time_between": "The time from one activity to another, in each case that has the first.",
}
# These give a value and not a table. They have no temporary twin, and give way to the user's own.
SCALAR = {"working_seconds": "The working time from one moment to another, by the log's calendar."}
NEED_PYTHON = ("mine_infixes", "contains_infix")
# Whose parameters are the options of a step.
_OPTIONS: dict[str, type[Options]] = {"mine_infixes": MiningOptions, "log_skeleton": Settings}

_OTHER_DATABASE = (
    "OptionError: This {0} is stored in another database than the current one. Name the "
    "log with its database, as in alias.{0}({1} := 'alias.main')."
)
_NAMES_DATABASE = r"""regexp_matches({log}, '^([^".]|"[^"]*")*\.')"""
# The log with its database, without which `main` would mean the caller's own schema. A client that
# has attached the macro's file is told so, before DuckDB fails to find the tables.
_LOG_PATH = """CASE
    WHEN {named} THEN {log}
    WHEN {is_in_file} AND current_database() = 'memory' THEN error({other})
    ELSE '"' || replace(current_database(), '"', '""') || '".' || {log}
END"""
_WORDING: list[Slot] = [
    Sql(
        f"({bounded}, '{relation}', {is_exact}, {quote([literal(rule), literal(breach)])}, {place})"
    )
    for bounded in (False, True)
    for relation, is_exact, rule, breach, place in forms(has_boundary=bounded)
]
_FOREIGN_MACROS = Sql("""
    SELECT lower(function_name) FROM duckdb_functions()
    WHERE database_name = $catalog AND schema_name = 'main'
      AND list_contains($names, lower(function_name))
      AND NOT starts_with(coalesce(comment, ''), $mark)
""")


def store_macros(session: Session, *, default_log: str = "main") -> None:
    """Write them to the main schema, which every search path includes.

    They know the database's logs by the time at which each one's variants were derived. So every
    transaction that derives variants has to end with this call.
    """
    catalog = session.catalog
    comments = STORED | SCALAR
    foreign = session.column(_FOREIGN_MACROS, catalog=catalog, names=list(comments), mark=MARK)
    for name in foreign & STORED.keys():
        raise StorageError(
            f"The database has a macro {name}, which infixdb did not make and will not replace. "
            "Rename it, or use another database."
        )
    stamps = Sql(f"{_stamps(session, catalog)}::BIGINT[]")
    for name in (it for it in comments if it not in foreign):
        macro = (catalog, "main", name)
        session.run(_definition(name, macro, default_log, stamps, is_in_file=catalog != "memory"))
        session.comment("MACRO" if name in SCALAR else "MACRO TABLE", macro, MARK + comments[name])


def define_temporary_macros(
    connection: duckdb.DuckDBPyConnection,
    default_log: str,
    names: Iterable[str] = (*STORED, *NEED_PYTHON),
) -> None:
    """These belong to no database, and read any."""
    for name in names:
        connection.execute(_definition(name, name, default_log, None, is_in_file=False).text)


def _definition(
    file: str, name: Slot, default_log: str, stamps: Sql | None, *, is_in_file: bool
) -> Sql:
    options = declared(_OPTIONS.get(file, Options))
    log = "against" if file == "skeleton_violations" else "log"
    other_database = literal(_OTHER_DATABASE.format(file, log))
    names_database = Sql(_NAMES_DATABASE.format(log=log))
    log_path = _LOG_PATH.format(
        log=log, named=names_database.text, is_in_file=is_in_file, other=other_database.text
    )
    return render(
        f"macros/{file}",
        scope=Sql("" if stamps else "TEMP"),
        name=name,
        default_log=literal(default_log),
        named_log=literal(default_log) if default_log != "main" else Sql("NULL"),
        stamps=stamps or Sql("NULL"),
        other_database=other_database,
        names_database=names_database,
        log_path=Sql(log_path),
        wording=_WORDING,
        parameters=[Sql(f"{it.name} := {_default(it)}") for it in options],
        options=[Sql(f"'{it.name}': {it.name}{_cast(it)}") for it in options],
    )


def _default(option: Declared) -> str:
    if option.type in (Names, Pairs):
        return "[]"
    if isinstance(option.default, str):
        return literal(option.default).text
    return "NULL" if option.default is None else str(option.default)


def _cast(option: Declared) -> str:
    """A share goes as text, so that a DECIMAL keeps its digits."""
    return {bool: "::BOOLEAN", Share: "::VARCHAR", Bound: "::VARCHAR"}.get(option.type, "")


def _stamps(session: Session, catalog: str) -> list[int]:
    stamps = []
    for log in logs_in(session, catalog):
        runs = quote((catalog, log, "runs"))
        stamps += session.column(
            Sql(f"SELECT epoch_us(run_at) FROM {runs} WHERE step = 'variants'")
        )
    return stamps

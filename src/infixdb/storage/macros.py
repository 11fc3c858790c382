"""The SQL functions. Those in pure SQL are stored in the file, for clients without Python."""

import duckdb

from infixdb.errors import StorageError
from infixdb.storage.session import Session
from infixdb.storage.tables import MARK
from infixdb.storage.templates import Sql, literal, render

STORED = {
    "concurrency_variants": (
        "The variant of each case in a table or view of case_id, activity, start_time and end_time."
    ),
    "log_skeleton": "The rules of a log's skeleton, with the columns of skeleton_relations.",
}
NEED_PYTHON = ("mine_infixes", "contains_infix")


def store_macros(
    session: Session, catalog: str, *, is_new: bool, default_log: str = "main"
) -> None:
    """Write them to the main schema, which every search path includes."""
    # Listing functions is slow, and a new database has none.
    if not is_new:
        _refuse_clashes(session, catalog)
    session.use(catalog, "main")
    for name, comment in STORED.items():
        session.run(render(f"macros/{name}", scope=Sql(""), default_log=literal(default_log)))
        session.run(render("storage/comment_macro", macro=name, comment=literal(MARK + comment)))


def define_temporary_macros(connection: duckdb.DuckDBPyConnection, default_log: str) -> None:
    for name in (*STORED, *NEED_PYTHON):
        macro = render(f"macros/{name}", scope=Sql("TEMP"), default_log=literal(default_log))
        connection.execute(macro.text)


def _refuse_clashes(session: Session, catalog: str) -> None:
    clashes = session.query("storage/macro_clashes", catalog=catalog, names=list(STORED), mark=MARK)
    for (name,) in clashes.fetchall():
        raise StorageError(
            f"The database has a macro {name}, which infixdb did not make and will not replace. "
            "Rename it, or use another database."
        )

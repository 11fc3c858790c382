"""What every view has: a page, its SQL, its rows as CSV, and its picture as SVG."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any, TypeVar

import duckdb
import polars as pl
from flask import Response, g, request, send_file

from infixdb import options
from infixdb.errors import LimitError, OptionError
from infixdb.explorer import address, labels
from infixdb.explorer.jobs import PendingError
from infixdb.explorer.workspace import Workspace, job
from infixdb.exports.csv import write_csv
from infixdb.mining.options import MiningOptions
from infixdb.pictures.svg import Picture
from infixdb.report.pages import environment
from infixdb.skeleton.settings import GraphOptions, Settings
from infixdb.skeleton.view import PRIORITY
from infixdb.storage.session import Session
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql
from infixdb.udfs.registry import register_for

Result = TypeVar("Result")

PAGE_ROWS = 25
# A menu has room for so many values. Any other can be typed.
MOST_VALUES = 100
# Comments are left out, since a shell command takes an argument that starts with -- for an option.
_PARTS = re.compile(r"""(?m)^ *--.*\n|(?P<kept>"[^"]*"|'[^']*')|\$(?P<name>\w+)""")
_TEMPLATES = "explorer/templates"
_FOR_TEMPLATES = {
    "address": address,
    "labels": labels,
    "MOST_VALUES": MOST_VALUES,
    "declarations": options,
    "relations": list(PRIORITY),
    **{it.__name__: it for it in (GraphOptions, MiningOptions, Settings)},
}


@dataclass(frozen=True, eq=False)
class Listed:
    """Rows that a job has found, for a query to read."""

    rows: pl.DataFrame


@dataclass(frozen=True)
class Query:
    """SQL of our own. What a request says reaches it only as a bound value."""

    sql: Sql
    values: dict[str, Any] = field(default_factory=dict)
    listed: Listed | None = None

    @classmethod
    def of(cls, text: str, **values: Any) -> "Query":
        return cls(Sql(text), values)

    @classmethod
    def listing(cls, listed: Listed) -> "Query":
        return cls(Sql("FROM found_cases"), listed=listed)

    def __hash__(self) -> int:
        return hash(self.sql.text)

    def rows(self, session: Session) -> pl.DataFrame:
        if self.listed:
            session.register(found_cases=self.listed.rows)
        rows: pl.DataFrame = session.query(self.sql, **self.values).pl()
        return rows

    def __str__(self) -> str:
        """With the values written in, for the reader to copy. This text is never run here."""

        def written(found: re.Match[str]) -> str:
            return found["kept"] or (_literal(self.values[found["name"]]) if found["name"] else "")

        return _PARTS.sub(written, self.sql.text).strip()


@dataclass(frozen=True)
class View:
    """Its template and its downloads are named after the function that makes it."""

    context: dict[str, Any]
    query: Query | None = None
    rows: pl.DataFrame | None = None
    picture: Callable[[], Picture] | None = None
    # Other downloads, by their suffix.
    files: Mapping[str, Callable[[], bytes]] = field(default_factory=dict)
    # What would store the results that the query reads, where the page has only tried them.
    commands: Sequence[str] = ()

    def downloads(self) -> dict[str, Callable[[], bytes]]:
        found, rows, picture = dict(self.files), self.rows, self.picture
        if picture:
            found["svg"] = lambda: picture().svg.encode()
        if rows is not None:
            found["csv"] = lambda: _csv(rows)
        return found


@dataclass(frozen=True)
class Page:
    """The part of a long table that the address asks for."""

    rows: pl.DataFrame
    number: int
    first: int
    total: int
    key: str

    @classmethod
    def of(cls, rows: pl.DataFrame, key: str = "page") -> "Page":
        last = max(len(rows) - 1, 0) // PAGE_ROWS + 1
        number = min(address.number(key) or 1, last)
        offset = (number - 1) * PAGE_ROWS
        return cls(rows.slice(offset, PAGE_ROWS), number, offset + 1, len(rows), key)

    @property
    def last(self) -> int:
        return self.first + len(self.rows) - 1

    def __str__(self) -> str:
        return (
            f"{self.first:,} to {self.last:,} of {self.total:,}"
            if self.total
            else "Nothing matches."
        )


@job("Reading")
def rows_of(workspace: Workspace, store: Store, query: Query) -> pl.DataFrame:
    return read_rows(workspace, store, query)


def read_rows(workspace: Workspace, store: Store, query: Query) -> pl.DataFrame:
    with store.session() as session:
        if "contains_infix" in query.sql.text:
            register_for(session.cursor, workspace.whole.store)
        return query.rows(session)


def later(find: Callable[[], Result]) -> Result | str:
    """A part that its page can do without, or else the words to show in its place."""
    if address.text("format"):
        return ""
    try:
        return find()
    except PendingError as pending:
        g.pending.append(pending.job)
        g.is_mining = False
        return f"{pending.job.stage} …"
    except (LimitError, OptionError) as error:
        return labels.on_screen(error.args[0])


def respond(name: str, view: View, workspace: Workspace) -> Response:
    downloads = view.downloads()
    wanted = address.choice("format", ("html", *downloads))
    if wanted == "html":
        context = vars(view) | view.context | {"downloads": downloads, "is_ready": True}
        if not g.pending:
            return html(name, 200, workspace, **context)
        return html(name, 202, workspace, **context, stage=g.pending[0].progress, job=g.pending[0])
    kind = {"csv": "text/csv", "svg": "image/svg+xml"}.get(wanted, "application/xml")
    file = BytesIO(downloads[wanted]())
    return send_file(file, kind, as_attachment=True, download_name=f"{name}.{wanted}")


def html(template: str, status: int, workspace: Workspace | None, **context: Any) -> Response:
    """Unless it `is_ready`, a page has no content, but its form with what `g.form` holds."""
    page = environment(_TEMPLATES).get_template(f"{template}.html")
    given = {"workspace": workspace, "is_ready": False, "request": request}
    given |= g.get("form", {}) | context
    return Response(page.render(given | _FOR_TEMPLATES), status)


def compile_templates() -> None:
    pages = environment(_TEMPLATES)
    for name in pages.list_templates(["html"]):
        pages.get_template(name)


def _csv(rows: pl.DataFrame) -> bytes:
    write_csv(rows, file := BytesIO())
    return file.getvalue()


def _literal(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return repr(value) if isinstance(value, float) else str(duckdb.ConstantExpression(value))

"""What every view has: a page, its SQL, its rows as CSV, and its picture as SVG."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any

import duckdb
import polars as pl
from flask import Response, request, send_file

from infixdb import options
from infixdb.explorer import address
from infixdb.exports.csv import write_csv
from infixdb.pictures.svg import Picture
from infixdb.report.pages import environment
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql

PAGE_ROWS = 25


@dataclass(frozen=True)
class Query:
    """SQL of our own. What a request says reaches it only as a bound value."""

    sql: Sql
    values: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, text: str, **values: Any) -> "Query":
        return cls(Sql(text), values)

    def rows(self, session: Session) -> pl.DataFrame:
        rows: pl.DataFrame = session.query(self.sql, **self.values).pl()
        return rows

    def __str__(self) -> str:
        """With the values written in, for the reader to copy. This text is never run here."""
        return re.sub(
            r"\$(\w+)", lambda name: _literal(self.values[name[1]]), self.sql.text.strip()
        )


@dataclass(frozen=True)
class View:
    name: str  # of its template, and of its downloads
    query: Query
    rows: pl.DataFrame
    picture: Callable[[], Picture]
    context: dict[str, Any]


@dataclass(frozen=True)
class Page:
    """The part of a long table that the address asks for."""

    rows: pl.DataFrame
    number: int
    first: int
    total: int

    @classmethod
    def of(cls, rows: pl.DataFrame) -> "Page":
        last = max(len(rows) - 1, 0) // PAGE_ROWS + 1
        number = min(address.number("page") or 1, last)
        offset = (number - 1) * PAGE_ROWS
        return cls(rows.slice(offset, PAGE_ROWS), number, offset + 1, len(rows))

    @property
    def last(self) -> int:
        return self.first + len(self.rows) - 1

    def __str__(self) -> str:
        return (
            f"{self.first:,} to {self.last:,} of {self.total:,}"
            if self.total
            else "Nothing matches."
        )


def respond(view: View, title: str) -> Response:
    wanted = address.choice("format", ("html", "csv", "svg"))
    if wanted == "html":
        return html(view.name, **view.context, query=view.query, title=title)
    file = BytesIO()
    if wanted == "csv":
        write_csv(view.rows, file)
    else:
        file.write(view.picture().svg.encode())
    file.seek(0)
    kind = {"csv": "text/csv", "svg": "image/svg+xml"}[wanted]
    return send_file(file, kind, as_attachment=True, download_name=f"{view.name}.{wanted}")


def html(template: str, status: int = 200, **context: Any) -> Response:
    page = environment("explorer/templates").get_template(f"{template}.html")
    return Response(
        page.render(context, address=address, request=request, declarations=options), status
    )


def _literal(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return repr(value) if isinstance(value, float) else str(duckdb.ConstantExpression(value))

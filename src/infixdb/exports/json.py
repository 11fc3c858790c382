"""Rows as a JSON array of objects."""

from typing import IO

import duckdb

from infixdb.exports.columns import as_text
from infixdb.storage.templates import literal


def write_json(rows: duckdb.DuckDBPyRelation, file: IO[bytes]) -> None:
    """Stream one object per line. A repeated column name gets its position as a suffix."""
    members = []
    for at, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), 1):
        key = f"{name}_{at}" if name in rows.columns[: at - 1] else name
        # JSON has no word for NaN or infinity.
        value = f"if(isfinite(#{at}), #{at}, NULL)" if kind.id in ("float", "double") else f"#{at}"
        members += [literal(key).text, value]
    opening = "[\n"
    for batch in as_text(rows.project(f"json_object({', '.join(members)})")):
        file.write((opening + ",\n".join(batch.to_series())).encode())
        opening = ",\n"
    file.write(b"[]\n" if opening == "[\n" else b"\n]\n")

"""Object-centric logs (OCEL 2.0) in SQLite, JSON and XML. Each object of one type is a trace."""

import re
import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import duckdb
import polars as pl

from infixdb.errors import SourceError
from infixdb.readers.key_values import append_key_values
from infixdb.readers.objects import note_flattening, unchosen_type
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import UNDECLARED, Source, as_batch
from infixdb.readers.text import first_bytes, text_chunks
from infixdb.readers.xml_elements import DEPTH, elements
from infixdb.readers.xml_tags import MARKUP, NAME, Fields, attribute, text
from infixdb.readers.xml_text import XmlText
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, quote

_ITEM_DEPTH = 2
_SQLITE_TYPES = {int: "BIGINT", float: "DOUBLE"}
_TYPES = Sql("SELECT type, count(*) FROM ocel_items WHERE NOT is_event AND type NOTNULL GROUP BY 1")
_UNCLEAR_ID = Sql("SELECT id FROM ocel_items GROUP BY is_event, id HAVING count(id) <> 1 LIMIT 1")
_PLACES = {
    False: Sql('SELECT "row" + 1 AS line FROM ocel_cases ORDER BY "row"'),
    True: Sql('SELECT line, $traces + case_row + 1 AS trace FROM ocel_rows ORDER BY "row"'),
}
_PAIRS = Sql(
    'SELECT "row", key, value, coalesce(declared, $undeclared) AS declared FROM ocel_pairs '
    "WHERE is_event = $is_event ORDER BY place"
)


def read(source: Source, paths: list[Path], options: ReadOptions) -> None:
    source.unit, source.is_flattened = "event", True
    session, types, counts = source.session, Counter[str](), Counter[str]()
    for file, path in enumerate(paths):
        session.run("readers/ocel_tables")
        start = first_bytes(path)
        if start.startswith(b"SQLite"):
            _read_sqlite(session, path)
        elif re.match(rb"[^<]*?\{", start):
            _read_json(session, path, options.encoding)
        else:
            _read_xml(session, path, options.encoding)
        if not (own := dict(session.rows(_TYPES))):
            raise SourceError(f"{path} has no objects in the layout of OCEL 2.0. Export it so.")
        for id in session.column(_UNCLEAR_ID):
            fault = "one has none" if id is None else f"several have {id[:80]!r}"
            raise SourceError(f"In {path}, each event and object needs its own id, but {fault}.")
        types.update(own)
        if options.object_type in own:
            counts.update(session.row("readers/ocel_flatten", type=options.object_type))
            _stage(source, file)
    if options.object_type not in types:
        raise unchosen_type(source, types, options.object_type)
    note_flattening(source, str(options.object_type), **counts)


def _stage(source: Source, file: int) -> None:
    session, traces = source.session, source.trace_stage()
    for is_event, stage in ((True, source.rows), (False, traces)):
        places = pl.DataFrame(session.query(_PLACES[is_event], traces=traces.row_count))
        pairs = pl.DataFrame(session.query(_PAIRS, is_event=is_event, undeclared=UNDECLARED))
        if places.height:
            append_key_values(stage, places.with_columns(file=file), pairs)


def _read_json(session: Session, path: Path, encoding: str | None) -> None:
    whole = pl.DataFrame({"text": ["".join(text_chunks(path, encoding or "utf-8"))]})
    try:
        with as_batch(session, whole):
            session.run("readers/ocel_json")
    except duckdb.InvalidInputException as error:
        raise SourceError(
            f"{path} is not whole, well-formed JSON. If it was cut off, get a whole copy."
        ) from error


def _read_xml(session: Session, path: Path, encoding: str | None) -> None:
    def of(*names: str) -> pl.Expr:
        return pl.coalesce(attribute(name) for name in names)

    value = pl.when(NAME == "attribute").then(text()).otherwise(of("type"))
    # No tag states the type of a value, so that column carries the time.
    time = attribute("time", pl.when(NAME.is_in(["event", "attribute"])).then(MARKUP))
    fields = Fields(of("id", "object-id", "name"), value, [time.alias("declared")])
    is_item = (DEPTH == _ITEM_DEPTH) & NAME.is_in(["event", "object"])
    for batch in elements(XmlText(path, "OCEL", "log", encoding), fields, _ITEM_DEPTH):
        item = pl.when(DEPTH <= _ITEM_DEPTH).then(pl.int_range(pl.len())).forward_fill()
        batch = batch.with_columns(
            id=pl.col("key").gather(item), is_event=NAME.gather(item) == "event", time="declared"
        ).filter(is_item.gather(item))
        items, values = batch.filter(is_item), batch.filter(name="attribute")
        links = batch.filter("is_event", NAME.is_in(["relationship", "object"]))
        session.insert("ocel_items", items.select("is_event", "id", "time", type="value"))
        session.insert("ocel_values", values.select("is_event", "id", "key", "value", "time"))
        session.insert("ocel_links", links.select("id", object_id="key"))


def _read_sqlite(session: Session, path: Path) -> None:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            for kind in ("event", "object"):
                _read_sqlite_items(session, database, kind)
            links = database.execute("SELECT ocel_event_id, ocel_object_id FROM event_object")
            _insert(session, "ocel_links", links.fetchall())
    except (sqlite3.Error, pl.exceptions.ComputeError) as error:
        raise SourceError(
            f"{path} is not a whole OCEL 2.0 database ({error}). Of SQLite files, only those are "
            "read, so export a table of events as CSV."
        ) from error


def _read_sqlite_items(session: Session, database: sqlite3.Connection, kind: str) -> None:
    """Each type has a table of its own for times and attributes."""
    is_event, times, values = kind == "event", {}, []
    for (suffix,) in database.execute(f"SELECT ocel_type_map FROM {kind}_map_type").fetchall():
        rows = database.execute(f"SELECT ocel_id, * FROM {quote(f'{kind}_{suffix}')}")
        names = [name for name, *_ in rows.description]
        keys = [name for name in names if not re.match("ocel[_:]", name)]
        for row in rows:
            cells = dict(zip(names, row, strict=True))
            times[row[0]] = time = cells.get("ocel_time")
            values += [
                (is_event, row[0], key, str(value), _SQLITE_TYPES.get(type(value)), time)
                for key in keys
                if (value := cells[key]) is not None
            ]
    items = database.execute(f"SELECT ocel_id, ocel_type FROM {kind} ORDER BY rowid")
    _insert(session, "ocel_items", [(is_event, id, its, times.get(id)) for id, its in items])
    _insert(session, "ocel_values", values)


def _insert(session: Session, table: str, rows: Sequence[Sequence[object]]) -> None:
    texts = dict.fromkeys(session.cursor.table(table).columns, pl.String)
    session.insert(table, pl.DataFrame(rows, texts, orient="row", strict=False))

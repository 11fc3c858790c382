"""From objects to cases: what all object-centric logs share, and the flat table of one."""

from collections.abc import Mapping
from dataclasses import replace

from infixdb.errors import OptionError
from infixdb.readers.names import bare
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import Column, Source
from infixdb.storage.templates import Sql, render

_TYPE_MARK = "ocel:type:"
_MOST_LISTED = 40


def flatten_objects(source: Source, options: ReadOptions) -> ReadOptions:
    """A row for each object that a row lists. Returns the options with which to read those."""
    columns, wanted = source.rows.columns, options.object_type
    lists = {
        name.removeprefix(_TYPE_MARK): column
        for name, column in columns.items()
        if name.startswith(_TYPE_MARK)
    }
    # A table that was flattened elsewhere has a case of its own, and may still have the lists.
    cases = options.names_for("case") or columns.keys() & {"case:concept:name"}
    has_case = cases and not any(bare(it).startswith(bare(_TYPE_MARK)) for it in cases)
    if source.is_flattened or (not wanted and (has_case or not lists)):
        return options
    if not lists:
        raise OptionError(
            f"{source.title} is not OCEL, and has no column such as '{_TYPE_MARK}{wanted}'. "
            "Leave --object-type out."
        )
    if wanted not in lists:
        counts = {
            name: _tally(source, it, "count(DISTINCT object)")[0] for name, it in lists.items()
        }
        raise unchosen_type(source, counts, wanted)
    shared, left_out = _tally(
        source,
        lists[wanted],
        "count(DISTINCT number) FILTER (object <> first), count(*) FILTER (object IS NULL)",
    )
    note_flattening(source, wanted, shared, left_out)
    values = {it: it.id for it in columns.values() if it not in lists.values()}
    rows = Sql(f"FROM ({_listed(lists[wanted]).text}) WHERE object NOTNULL OR fault NOTNULL")
    source.rows.refill(rows, {Column(lists[wanted].name, ""): "object"} | values)
    return replace(options, object_type=None, case=(lists[wanted].name,))


def unchosen_type(source: Source, counts: Mapping[str, int], wanted: str | None) -> OptionError:
    fault = "is object-centric" if wanted is None else f"has no objects of the type {wanted!r}"
    commonest = sorted(counts, key=lambda name: (-counts[name], name))[:_MOST_LISTED]
    types = ", ".join(f"{name[:60]!r} ({counts[name]:,})" for name in commonest)
    return OptionError(
        f"{source.title} {fault}. Choose the objects that are to be the cases with --object-type: "
        f"{types}."
    )


def note_flattening(source: Source, kind: str, shared: int, left_out: int) -> None:
    if shared:
        sentence = f"Events that name several objects of the type {kind!r} count in each case."
        source.note("shared_events", sentence, shared)
    if left_out:
        sentence = f"Left out the events that name no object of the type {kind!r}."
        source.note("other_objects", sentence, left_out)


def _listed(column: Column) -> Sql:
    return render("readers/listed_objects", cell=column.as_text)


def _tally(source: Source, column: Column, counts: str) -> tuple[int, ...]:
    rows = f"FROM ({_listed(column).text}) WHERE fault IS NULL"
    return source.session.rows(Sql(f"SELECT {counts} {rows}"))[0]

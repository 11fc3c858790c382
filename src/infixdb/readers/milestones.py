"""Tables with a row for each case and a column of times for each step. Each row is a trace."""

from dataclasses import replace

from infixdb.errors import OptionError, SourceError
from infixdb.readers.attribute_types import has_values
from infixdb.readers.column_finder import ColumnFinder
from infixdb.readers.names import bare, listed
from infixdb.readers.options import ReadOptions
from infixdb.readers.profiles import profile
from infixdb.readers.staging import Column, Source
from infixdb.readers.time_readings import typed_times
from infixdb.readers.time_shapes import ZERO, Shape
from infixdb.readers.times import check_format
from infixdb.storage.templates import Sql, literal, render

# The first values of a column show whether it holds times.
_FIRST_VALUES = 2_048


def unfold_milestones(source: Source, options: ReadOptions) -> ReadOptions:
    """Make an event of each time. Returns the options with which to read those."""
    if options.names_for("timestamp") or options.names_for("start"):
        raise OptionError("With --milestones, name each column of times with --activity.")
    if source.traces:
        raise SourceError(f"{source.title} has traces of events already. Leave --milestones out.")
    if not source.rows.row_count:
        return options
    if options.timestamp_format is not None:
        check_format(source.session, options.timestamp_format)
    source.session.run("readers/time_macros")
    finder = ColumnFinder(source, options)
    case, people = finder.required("case"), finder.given["resource"]
    # A step that no case has reached yet is blank, and must not become an attribute.
    filled = [it for it in finder.free if has_values(source.rows, it)]
    steps = finder.given["activity"] or [
        it for it in filled if _holds_times(source, it, options.timestamp_format)
    ]
    if not steps:
        raise SourceError(
            f"{source.title} has no column of times in a usual form. Name each with --activity, "
            f"and their form with --timestamp-format. {finder.on_offer}"
        )
    source.note("milestones", f"Took the times in {listed(it.name for it in steps)} for events.")
    clocks = {step: it for step in steps for it in filled if _is_clock_of(source, it, step)}
    times = [
        f"replace({it.as_text.text}, ' 00:00:00', '') || coalesce(' ' || {clocks[it].id}, '')"
        if it in clocks
        else it.as_text.text
        for it in steps
    ]
    others = [it for it in filled if it not in (*steps, *clocks.values())]
    source.trace_stage().refill(
        Sql("FROM source_rows WHERE fault IS NULL"), {replace(it): it.id for it in case + others}
    )
    fault = next(filter(None, (it.time_fault for it in steps)), None)
    rows = render(
        "readers/milestone_rows",
        times=list(map(Sql, times)),
        names=[literal(it.name) for it in steps],
    )
    values = {
        Column("activity", ""): "milestone",
        Column("timestamp", "", time_fault=fault): "moment",
    }
    source.rows.refill(rows, values | {it: it.id for it in people})
    source.headers = []
    return replace(
        options,
        case=tuple(it.name for it in case),
        activity=("activity",),
        timestamp=("timestamp",),
        key=("activity",) if options.key else (),
    )


def _holds_times(source: Source, column: Column, given_format: str | None) -> bool:
    """Whether most of its values are dates. Bare digits may be ids, unless a format says so."""
    if typed_times(column, "UTC"):
        return True
    form = literal(given_format if given_format and "%" in given_format else "%Y-%m-%d")
    query = render("readers/first_shapes", text=column.as_text, format=form)
    shapes = source.session.rows(query, values=_FIRST_VALUES)
    votes = {True: 0, False: 0}
    for *described, fits in shapes:
        if not (shape := Shape(*described)).is_blank and shape.text != ZERO:
            votes[fits or (not shape.is_number and bool(shape.formats()))] += shape.row_count
    return votes[True] >= max(votes[False], 1)


def _is_clock_of(source: Source, column: Column, date: Column) -> bool:
    """As Opened Time is of Opened Date."""
    is_named = column is not date and bare(column.name) == bare(date.name).replace("date", "time")
    return is_named and profile(source, column).holds_clocks

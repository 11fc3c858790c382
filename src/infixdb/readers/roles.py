"""Which column is the case, which the activity, and so on."""

from dataclasses import dataclass

from infixdb.errors import SourceError
from infixdb.readers.column_finder import ColumnFinder
from infixdb.readers.names import CLEAR
from infixdb.readers.options import ReadOptions
from infixdb.readers.profiles import profile
from infixdb.readers.staging import Column, Source
from infixdb.readers.time_columns import TimeColumns
from infixdb.storage.templates import render


@dataclass(frozen=True)
class Roles:
    # None where each trace is a case.
    case: Column | None
    activity: list[Column]
    # Each is one column, or a date and a time of day, or none.
    timestamp: list[Column]
    start: list[Column]
    lifecycle: Column | None
    instance: Column | None
    order_by: Column | None

    @property
    def layout(self) -> str:
        return "intervals" if self.start else "events" if self.timestamp else "sequence"

    def columns(self) -> dict[str, list[Column]]:
        given = {role: found for role, found in vars(self).items() if found}
        return {role: it if isinstance(it, list) else [it] for role, it in given.items()}

    def absorbed(self) -> list[Column]:
        """The columns that a fixed column of `events` takes over whole."""
        alone = (found for role, found in self.columns().items() if role != "order_by")
        return [found[0] for found in alone if len(found) == 1]


def find_roles(source: Source, options: ReadOptions) -> Roles:
    finder = ColumnFinder(source, options)
    case = None if source.traces and not options.case else finder.required("case")
    timestamp, start = TimeColumns(finder, [case] if case else []).found()
    lifecycle = None if start else _lifecycle(finder)
    activity = finder.given["activity"] or [finder.required("activity")]
    instance = finder.optional("instance") if lifecycle else None
    if not timestamp and not options.order_by and not source.traces:
        raise SourceError(
            f"{source.title} has no column with a usual name for the time. Name it with "
            "--timestamp or, if there is none, give the order of the events with --order-by "
            f"(`row`, or a column). {finder.on_offer}"
        )
    order_by = next(iter(finder.given["order_by"]), None)
    roles = Roles(case, activity, timestamp, start, lifecycle, instance, order_by)
    if not lifecycle and finder.is_open("lifecycle"):
        _mind_unpaired(source, roles, finder.fitting("lifecycle"))
    _refuse_unlike_files(source, roles)
    return roles


def _lifecycle(finder: ColumnFinder) -> Column | None:
    """A column with a vague name, such as status, has to show by its values what it is."""
    found = finder.optional("lifecycle", CLEAR)
    if found or not finder.is_open("lifecycle"):
        return found

    def holds_transitions(column: Column) -> bool:
        query = render("readers/holds_transitions", column=column.sql)
        return bool(finder.source.session.row(query)["holds_transitions"])

    return finder.only("lifecycle", list(filter(holds_transitions, finder.fitting("lifecycle"))))


def _mind_unpaired(source: Source, roles: Roles, columns: list[Column]) -> None:
    """Left unpaired, a start and its completion would count as two instances."""
    for column in columns:
        if not profile(
            source, column, [roles.case] if roles.case else [], roles.activity
        ).pairs_events:
            continue
        if not roles.start:
            raise SourceError(
                f"In {source.title}, {column.name!r} has starts and completions among other "
                "values. Pair them by naming it with --lifecycle, or say --lifecycle ''."
            )
        source.note(
            "unpaired",
            f"Each row is an instance, though {column.name!r} has starts and completions; "
            "--start '' would pair them.",
        )


def _refuse_unlike_files(source: Source, roles: Roles) -> None:
    """A file without one of these columns would be read as if it were blank there."""
    for columns in roles.columns().values():
        for name in (column.name for column in columns if column is not roles.instance):
            has = [name in header for header in source.headers]
            if any(has) and not all(has):
                raise SourceError(
                    f"{source.names[has.index(False)]} has no column {name!r}, which "
                    f"{source.names[has.index(True)]} has. Give every file the same header."
                )

"""Which column is the case, which the activity, and so on."""

from dataclasses import dataclass
from typing import NamedTuple

from infixdb.errors import SourceError
from infixdb.readers.column_finder import ColumnFinder
from infixdb.readers.names import CLEAR, STANDARD, VAGUE, bare, clarity, is_end, suggests_time
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import Column, Source
from infixdb.storage.templates import Slot, Sql, render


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
    roles = _Casting(source, options).roles()
    _refuse_unlike_files(source, roles)
    return roles


class _Glance(NamedTuple):
    is_empty: bool
    holds_clocks: bool  # times of day without a date
    times_events: bool  # times that differ within a case
    pairs_events: bool  # a start and a completion for one activity of a case


class _Casting:
    """Where names leave a doubt, the values settle it, or the user is asked."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source, self.finder = source, ColumnFinder(source, options)
        self.case = None if source.traces and not options.case else self.finder.required("case")
        self.activity = self.finder.given["activity"]

    def roles(self) -> Roles:
        finder = self.finder
        timestamp, start = self._times()
        lifecycle = None if start else self._lifecycle()
        self.activity = self.activity or [finder.required("activity")]
        if not lifecycle and finder.is_open("lifecycle"):
            self._mind_unpaired(has_start=bool(start))
        instance = finder.optional("instance") if lifecycle else None
        if not timestamp and not finder.options.order_by and not self.source.traces:
            raise SourceError(
                f"{self.source.title} has no column with a usual name for the time. Name it with "
                "--timestamp or, if there is none, give the order of the events with --order-by "
                f"(`row`, or a column). {finder.on_offer}"
            )
        order_by = next(iter(finder.given["order_by"]), None)
        return Roles(self.case, self.activity, timestamp, start, lifecycle, instance, order_by)

    def _times(self) -> tuple[list[Column], list[Column]]:
        finder, dates = self.finder, self._dates_of_clocks()
        finder.used += dates.values()

        def whole(role: str, column: Column | None) -> list[Column]:
            if len(finder.given[role]) > 1 or column is None:
                return finder.given[role] if column else []
            return [dates[column.name], column] if column.name in dates else [column]

        end, start = finder.optional("timestamp"), None
        if finder.options.timestamp != "":
            # Beside a plain timestamp, a "start date" may well be a contract's.
            start = finder.optional("start", CLEAR if end and not is_end(end.name) else VAGUE)
        if end and start and finder.is_open("start") and self._glance(start).is_empty:
            start = None
        if not (end and start):
            self._refuse_rival_times(end, start)
        if end:
            return whole("timestamp", end), whole("start", start)
        return whole("start", start), []

    def _dates_of_clocks(self) -> dict[str, Column]:
        """For a column of times of day, such as End Time, that of its dates: End Date, or Date."""
        free = {bare(column.name): column for column in self.finder.free}
        dates = {}
        for name, column in self.source.rows.columns.items():
            is_usual = CLEAR in (clarity("timestamp", name), clarity("start", name))
            date = free.get(bare(name).replace("time", "date")) or (is_usual and free.get("date"))
            if date and date is not column and self._glance(column).holds_clocks:
                dates[name] = date
        return dates

    def _refuse_rival_times(self, end: Column | None, start: Column | None) -> None:
        """With the other half of an interval unnoticed, all overlap would be lost."""
        finder, role, only = self.finder, "timestamp" if end else "start", end or start
        if only is None or not (finder.is_open("timestamp") and finder.is_open("start")):
            return
        certainty = clarity(role, only.name)
        for rival in finder.free if certainty != STANDARD else []:
            is_suspect = (
                clarity("start", rival.name) is not None
                or bare(rival.name).replace("start", "") == bare(only.name)
                or (certainty == VAGUE and suggests_time(rival.name))
            )
            if is_suspect and self._glance(rival).times_events:
                raise SourceError(
                    f"In {self.source.title}, both {only.name!r} and {rival.name!r} could say when "
                    "an event happened. Name the time, or the end, with --timestamp, and a start "
                    "with --start. For a date and a time of day, give the option twice."
                )

    def _lifecycle(self) -> Column | None:
        """A column with a vague name, such as status, has to show by its values what it is."""
        found = self.finder.optional("lifecycle", CLEAR)
        if not found and self.finder.is_open("lifecycle"):
            vague = self.finder.fitting("lifecycle")
            found = self.finder.only("lifecycle", list(filter(self._holds_transitions, vague)))
        return found

    def _mind_unpaired(self, *, has_start: bool) -> None:
        """Left unpaired, a start and its completion would count as two instances."""
        for column in self.finder.fitting("lifecycle"):
            if not self._glance(column).pairs_events:
                continue
            if not has_start:
                raise SourceError(
                    f"In {self.source.title}, {column.name!r} has starts and completions among "
                    "other values. Pair them by naming it with --lifecycle, or say --lifecycle ''."
                )
            self.source.note(
                "unpaired",
                f"Each row is an instance, though {column.name!r} has starts and completions; "
                "--start '' would pair them.",
            )

    def _holds_transitions(self, column: Column) -> bool:
        query = render("readers/holds_transitions", column=column.sql)
        return bool(self.source.session.row(query)["holds_transitions"])

    def _glance(self, column: Column) -> _Glance:
        of_rows = self.case if self.case in self.source.rows.columns.values() else None
        case = of_rows.sql if of_rows else Sql("trace")
        activity: list[Slot] = [Sql(f"{part.id}::VARCHAR") for part in self.activity]
        query = render("readers/glance", case=case, activity=activity, column=column.sql)
        return _Glance(**self.source.session.row(query))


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

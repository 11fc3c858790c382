"""Which columns say when an event happened. A wrong choice would change every variant."""

from functools import cache, partial

from infixdb.errors import SourceError
from infixdb.readers.column_finder import ColumnFinder
from infixdb.readers.names import CLEAR, STANDARD, VAGUE, bare, clarity, hints
from infixdb.readers.profiles import are_equal, is_empty, profile
from infixdb.readers.staging import Column

# In fewer cases, all the work may well have started at once.
_TELLING_CASES = 3
# Each look is a query.
_MOST_SUSPECTS = 50


class TimeColumns:
    def __init__(self, finder: ColumnFinder, case: list[Column]) -> None:
        self.finder = finder
        self._profile = cache(partial(profile, finder.source, case=case))

    def found(self) -> tuple[list[Column], list[Column]]:
        """The timestamp and the start. Each is one column, a date and a time of day, or none."""
        finder, dates = self.finder, self._dates_of_clocks()
        finder.used += dates.values()

        def whole(role: str, column: Column | None) -> list[Column]:
            if len(finder.given[role]) > 1 or column is None:
                return finder.given[role] if column else []
            return [dates[column.name], column] if column.name in dates else [column]

        end, start = finder.optional("timestamp"), None
        if finder.options.timestamp != ("",):
            # Beside a plain timestamp, a "start date" may well be a contract's.
            is_plain = end and "end" not in hints(end.name)
            start = finder.optional("start", CLEAR if is_plain else VAGUE)
        if end and start and finder.is_open("start"):
            start = self._believed_start(start, end)
        chosen = [column for column in (end, start) if column]
        if chosen and finder.is_open("timestamp") and finder.is_open("start"):
            self._refuse_other_times(chosen)
        if end:
            return whole("timestamp", end), whole("start", start)
        return whole("start", start), []

    def _dates_of_clocks(self) -> dict[str, Column]:
        """For a column of times of day, such as End Time, that of its dates: End Date, or Date."""
        free = {bare(column.name): column for column in self.finder.free}
        dates = {}
        for name, column in self.finder.columns.items():
            date = free.get(bare(name).replace("time", "date"))
            if date in (None, column) and _certainty(name) is not None:
                date = free.get("date") or free.get("eventdate")
            if date and date is not column and self._profile(column).holds_clocks:
                dates[name] = date
        return dates

    def _believed_start(self, start: Column, end: Column) -> Column | None:
        is_plain = "end" not in hints(end.name)
        if is_plain and self._is_of_cases(start) and self._profile(end).times_events:
            raise SourceError(
                f"In {self.finder.source.title}, {start.name!r} is the same throughout each case. "
                "If it is the start of each activity, name it with --start, or else say --start ''."
            )
        return None if is_empty(self.finder.source, start) else start

    def _refuse_other_times(self, chosen: list[Column]) -> None:
        for other in self._suspects(chosen)[:_MOST_SUSPECTS]:
            seen = self._profile(other)
            if (
                seen.times_events
                and not (seen.holds_clocks and self._profile(chosen[0]).shows_hours)
                and not are_equal(self.finder.source, chosen[0], other)
            ):
                raise SourceError(
                    f"In {self.finder.source.title}, both {chosen[0].name!r} and {other.name!r} "
                    "could say when an event happened. Name the time, or the end, with "
                    "--timestamp, and a start with --start. For a date and a time of day, give "
                    "the option twice."
                )

    def _suspects(self, chosen: list[Column]) -> list[Column]:
        name, certainty = chosen[0].name, _certainty(chosen[0].name)
        free = [it for it in self.finder.free if it not in self.finder.given["order_by"]]
        edges = hints(name) - {"time"}
        if edges and all(self._is_of_cases(column) for column in chosen):
            return free
        if len(chosen) > 1 or (certainty == STANDARD and self.finder.source.traces):
            return []
        # With the other half of an interval unnoticed, all overlap would be lost.
        if certainty == VAGUE:
            return [it for it in free if hints(it.name)]
        halves = [it for it in free if hints(it.name) - edges - {"time"}]
        return [it for it in halves if certainty == CLEAR or _certainty(it.name) is not None]

    def _is_of_cases(self, column: Column) -> bool:
        seen = self._profile(column)
        return not seen.times_events and seen.timed_cases >= _TELLING_CASES


def _certainty(name: str) -> int | None:
    found = clarity("timestamp", name)
    return clarity("start", name) if found is None else found

"""Columns with an application's own names. One is chosen only where no other could be meant."""

from functools import cached_property

from infixdb.errors import SourceError
from infixdb.readers.column_finder import ColumnFinder
from infixdb.readers.names import clarity, has_word
from infixdb.readers.profiles import Profile, holds_transitions, profile
from infixdb.readers.staging import Column
from infixdb.storage.templates import Sql

# In a wider table something else could always be meant, and each column costs a query.
_MOST_COLUMNS = 20
_IDS = "id key no nr num number ref uuid guid"
_PERFORMERS = "resource employee agent operator worker assignee actor by team role department"
_MEASURES = "amount cost price quantity qty count total duration seconds minutes age year priority"
_REMARKS = "comment comments note notes remark remarks"
_PLANS = "due deadline planned expected scheduled expires export exported"


class OwnNames:
    """Settles the roles for which no column has a usual name, and notes that it did."""

    def __init__(self, finder: ColumnFinder) -> None:
        self.finder, self.source = finder, finder.source

    def find_case_and_activity(self) -> None:
        """A case has ids that repeat, an activity labels, and some case has several activities."""
        cases, activities = (
            self.finder.given[role] or self.finder.fitting(role) for role in ("case", "activity")
        )
        if self.source.traces or (cases and activities):
            return
        ids = [] if cases else self.finder.distinct(list(filter(self._is_id, self._profiles)))
        labels = activities[:1] or self.finder.distinct(
            list(filter(self._is_label, self._profiles))
        )
        pairs = [
            (case, activity)
            for case in ([cases] if cases else [[it] for it in ids])
            for activity in labels
            # An activity may have a column of its own ids, as `handling_id` beside `handling`.
            if self._varies(activity, case)
        ]
        if len(pairs) == 1:
            ((case, activity),) = pairs
            if not cases:
                self._choose("case", case[0])
            if not activities:
                self._choose("activity", activity)

    def find_timestamp(self, case: list[Column]) -> list[Column]:
        """The only column whose times differ within a case. Only traces can do without one."""
        dates = [it for it in self.finder.free if "TIMESTAMPTZ" in it.declared]
        columns = (self._candidates() or dates) if self.finder.is_open("timestamp") else []
        profiles = {it: profile(self.source, it, case) for it in columns}
        times = [it for it in columns if profiles[it].times_events and not has_word(it.name, _IDS)]
        times = self.finder.distinct(times)
        plain = [it for it in times if profiles[it].holds_times]
        if len(times) == 1 == len(plain) and not (
            profiles[times[0]].holds_clocks or has_word(times[0].name, _PLANS)
        ):
            self._choose("timestamp", times[0])
            return times
        if plain or not self.source.traces:
            raise SourceError(
                f"{self.source.title} has no column with a usual name for the time. Name it with "
                "--timestamp or, if there is none, give the order of the events with --order-by "
                f"(`row`, or a column). {self.finder.on_offer}"
            )
        return []

    def _candidates(self) -> list[Column]:
        free = [it for it in self.finder.free if it not in self.finder.given["order_by"]]
        return free if len(free) <= _MOST_COLUMNS else []

    @cached_property
    def _profiles(self) -> dict[Column, Profile]:
        roles = ("case", "activity", "timestamp", "start", "instance")
        return {
            column: seen
            for column in self._candidates()
            if all(clarity(role, column.name) is None for role in roles)
            and not has_word(column.name, f"{_PERFORMERS} {_REMARKS}")
            and (seen := profile(self.source, column)).has_repeats
        }

    def _is_id(self, column: Column) -> bool:
        seen = self._profiles[column]
        return has_word(column.name, _IDS) or (
            seen.holds_codes and not seen.holds_times and not has_word(column.name, _MEASURES)
        )

    def _is_label(self, column: Column) -> bool:
        seen = self._profiles[column]
        return (
            seen.holds_labels
            and not (seen.holds_times or self._is_id(column) or has_word(column.name, "user"))
            and not holds_transitions(self.source.session, column.id)
        )

    def _varies(self, column: Column, case: list[Column]) -> bool:
        keys, text = ", ".join(part.id for part in case), f"{column.id}::VARCHAR"
        varying = f"SELECT 1 FROM source_rows GROUP BY {keys} HAVING min({text}) <> max({text})"
        return bool(self.source.session.rows(Sql(f"{varying} LIMIT 1")))

    def _choose(self, role: str, column: Column) -> None:
        self.finder.given[role] = [column]
        self.finder.used.append(column)
        self.source.note(
            "own_names",
            f"Took {column.name!r} for the {role}, since no other column could be. If it is not, "
            f"name one with --{role}.",
        )

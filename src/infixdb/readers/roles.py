"""Which column is the case, which the activity, and so on."""

from dataclasses import dataclass

from infixdb.errors import OptionError, SourceError
from infixdb.readers.names import CLEAR, VAGUE, bare, clarity, listed
from infixdb.readers.options import ReadOptions
from infixdb.readers.staging import Column, Source
from infixdb.storage.templates import Sql, render


@dataclass(frozen=True)
class Roles:
    # None where each trace is a case.
    case: Column | None
    activity: list[Column]
    # One column, or a date and a time of day, or none.
    timestamp: list[Column]
    start: Column | None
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
    finder = _Finder(source, options)
    case = None if source.traces and not options.case else finder.required("case")
    timestamp, start = finder.times()
    lifecycle = None if start else finder.lifecycle()
    activity = finder.given["activity"] or [finder.required("activity")]
    instance = finder.optional("instance") if lifecycle else None
    if not timestamp and not options.order_by and not source.traces:
        raise SourceError(
            f"{source.title} has no column with a usual name for the time. Name it with "
            "--timestamp or, if there is none, give the order of the events with --order-by "
            f"(`row`, or a column). {finder.on_offer}"
        )
    order_by = next(iter(finder.given["order_by"]), None)
    return Roles(case, activity, timestamp, start, lifecycle, instance, order_by)


class _Finder:
    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source, self.options = source, options
        self.columns = source.rows.columns
        self.on_offer = f"Its columns are {listed(self.columns)}."
        names: dict[str, tuple[str | None, ...]] = {
            role: (getattr(options, role),) for role in _SINGLE_ROLES
        }
        names["activity"] = options.activity or self._classifier_keys()
        names["order_by"] = (None if options.order_by == "row" else options.order_by,)
        self.given = {
            role: [self._named(role, name) for name in wanted if name]
            for role, wanted in names.items()
        }
        self.used = [c for role, found in self.given.items() if role != "order_by" for c in found]

    def required(self, role: str) -> Column:
        if found := self.optional(role):
            return found
        raise SourceError(
            f"{self.source.title} has no column with a usual name for the {role}. "
            f"Name it with --{role}. {self.on_offer}"
        )

    def optional(self, role: str, least_clear: int = VAGUE) -> Column | None:
        if self.given[role] or getattr(self.options, role) == "":
            return next(iter(self.given[role]), None)
        return self._only(role, self._fitting(role, least_clear))

    def times(self) -> tuple[list[Column], Column | None]:
        fitting = {bare(column.name): column for column in self._fitting("timestamp", VAGUE)}
        if self.options.timestamp is None and fitting.keys() == {"date", "time"}:
            return [fitting["date"], fitting["time"]], self.optional("start", CLEAR)
        end = self.optional("timestamp")
        # Beside a plain timestamp, a "start date" is more likely a contract's than an activity's.
        is_an_end = not end or any(word in bare(end.name) for word in ("end", "complet", "finish"))
        start = None
        if self.options.timestamp != "":
            start = self.optional("start", VAGUE if is_an_end else CLEAR)
        if end:
            return [end], start
        return [start] if start else [], None

    def lifecycle(self) -> Column | None:
        """A column with a vague name, such as status, has to show by its values what it is."""
        found = self.optional("lifecycle", CLEAR)
        if found or self.options.lifecycle == "":
            return found
        vague = self._fitting("lifecycle", VAGUE)
        return self._only("lifecycle", [c for c in vague if self._holds_transitions(c.sql)])

    def _holds_transitions(self, column: Sql) -> bool:
        query = render("readers/holds_transitions", column=column)
        return bool(self.source.session.row(query)["holds_transitions"])

    def _fitting(self, role: str, least_clear: int) -> list[Column]:
        free = [column for column in self.columns.values() if column not in self.used]
        for level in range(least_clear + 1):
            if found := [column for column in free if clarity(role, column.name) == level]:
                return found
        return []

    def _only(self, role: str, fitting: list[Column]) -> Column | None:
        if len(fitting) > 1:
            raise SourceError(
                f"Several columns of {self.source.title} could be the {role}: "
                f"{listed(column.name for column in fitting)}. Choose one with --{role}."
            )
        self.used += fitting
        return fitting[0] if fitting else None

    def _named(self, role: str, name: str) -> Column:
        columns = self.columns
        if role == "case" and self.source.traces:
            of_traces = self.source.traces.columns
            columns = of_traces | {f"case:{key}": c for key, c in of_traces.items()} | columns
        alike = [column for other, column in columns.items() if bare(other) == bare(name)]
        if name in columns or len(alike) == 1:
            return columns.get(name) or alike[0]
        raise OptionError(
            f"{self.source.title} has no column {name!r} for --{role.replace('_', '-')}. "
            + self.on_offer
        )

    def _classifier_keys(self) -> tuple[str, ...]:
        name, classifiers = self.options.classifier, self.source.classifiers
        if name is not None and name not in classifiers:
            raise OptionError(
                f"{self.source.title} has no classifier {name!r}. "
                f"It has {listed(classifiers) or 'none'}."
            )
        return () if name is None else tuple(classifiers[name])


_SINGLE_ROLES = ("case", "timestamp", "start", "lifecycle", "instance")

"""Finding the column for one role: the one that an option names, or one with a usual name."""

from infixdb.errors import OptionError, SourceError
from infixdb.readers.names import VAGUE, bare, clarity, listed
from infixdb.readers.options import ReadOptions
from infixdb.readers.profiles import are_equal
from infixdb.readers.staging import Column, Source

# Their columns stay attributes, and may have another role too.
SHARING_ROLES = {"order_by", "resource", "key"}


class ColumnFinder:
    """A column that it has found is not offered for another role."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source, self.options = source, options
        self.columns = source.rows.columns
        self.on_offer = f"Its columns are {listed(self.columns)}."
        roles = (
            "case",
            "timestamp",
            "start",
            "lifecycle",
            "instance",
            "order_by",
            "resource",
            "key",
        )
        names = {role: options.names_for(role) for role in roles}
        names["activity"] = options.names_for("activity") or self._classifier_keys()
        if options.order_by == "row":
            names["order_by"] = ()
        self.given = {
            role: [self._named(role, name) for name in wanted] for role, wanted in names.items()
        }
        self.used = [it for role in self.given.keys() - SHARING_ROLES for it in self.given[role]]

    @property
    def free(self) -> list[Column]:
        return [column for column in self.columns.values() if column not in self.used]

    def is_open(self, role: str) -> bool:
        """Whether the options leave this role to be found."""
        return getattr(self.options, role) in (None, ()) and not self.given[role]

    def required(self, role: str) -> list[Column]:
        if found := self.optional(role):
            return self.given[role] or [found]
        may_be_wide = role == "activity" and not self.source.traces
        otherwise = " or, if each step has a column of times, say --milestones" * may_be_wide
        raise SourceError(
            f"{self.source.title} has no column with a usual name for the {role}. "
            f"Name it with --{role}{otherwise}. {self.on_offer}"
        )

    def optional(self, role: str, least_clear: int = VAGUE) -> Column | None:
        if not self.is_open(role):
            return next(iter(self.given[role]), None)
        return self.only(role, self.fitting(role, least_clear))

    def fitting(self, role: str, least_clear: int = VAGUE) -> list[Column]:
        for level in range(least_clear + 1):
            if found := [column for column in self.free if clarity(role, column.name) == level]:
                return found
        return []

    def only(self, role: str, fitting: list[Column]) -> Column | None:
        fitting = self.distinct(fitting)
        if len(fitting) > 1:
            raise SourceError(
                f"Several columns of {self.source.title} could be the {role}: "
                f"{listed(column.name for column in fitting)}. Choose one with --{role}."
            )
        self.used += fitting
        return fitting[0] if fitting else None

    def distinct(self, columns: list[Column]) -> list[Column]:
        """The columns without the copies of the first, which leave nothing to choose."""
        others = [it for it in columns[1:] if not are_equal(self.source, columns[0], it)]
        return columns[:1] + others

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

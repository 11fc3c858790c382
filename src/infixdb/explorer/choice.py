"""The choice of cases that the address holds, as conditions on `cases`."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from math import isfinite

from infixdb.arguments import require_known
from infixdb.errors import OptionError
from infixdb.explorer import address
from infixdb.explorer.search import Search
from infixdb.explorer.views import Query
from infixdb.explorer.workspace import Workspace
from infixdb.steps.load_options import FilterOptions
from infixdb.storage.templates import quote

# By key: the words, and the condition on its values.
_LISTS = {
    "only_outcome": ("Outcome", "SELECT case_id FROM case_outcomes WHERE outcome"),
    "only_resource": ("Worked on by", "SELECT case_id FROM activity_instances WHERE resource"),
}
_BOUNDS = {"only_from": ("from", ">="), "only_until": ("up to", "<=")}


@dataclass(frozen=True)
class Condition:
    key: str
    words: str
    # With `$value` wherever its value is to be bound.
    sql: str
    value: object = None


@dataclass(frozen=True)
class Choice:
    conditions: tuple[Condition, ...]
    # A pattern that the cases contain, which `filter` takes apart from the other conditions.
    containing: str | None
    is_rest: bool

    @classmethod
    def asked(cls, whole: Workspace) -> "Choice | None":
        search = Search.of(typed := address.text("only_containing"), whole.activities)
        conditions = [*_of_values(whole)]
        if search.activities or search.pattern:
            sql = search.condition.replace("$activities", "$value").replace("$pattern", "$value")
            value = search.pattern or tuple(search.activities or ())
            conditions.append(Condition("only_containing", f"With {typed}", sql, value))
        is_rest = bool(address.text("only_rest"))
        return cls(tuple(conditions), search.pattern, is_rest) if conditions else None

    @property
    def needs_outcomes(self) -> bool:
        return any(it.key == "only_outcome" for it in self.conditions)

    @property
    def query(self) -> Query:
        where = _all_of(self.conditions)
        test = "IS NOT TRUE" if self.is_rest else ""
        return Query.of(
            f"SELECT case_id FROM cases WHERE ({where.sql.text}) {test}", **where.values
        )

    @property
    def options(self) -> FilterOptions:
        """For the cases that meet the conditions, also if it is about the rest."""
        where = str(_all_of(self.conditions[:-1] if self.containing else self.conditions))
        return FilterOptions(where=where or None, containing=self.containing)


def _all_of(conditions: tuple[Condition, ...]) -> Query:
    named = {f"value_{number}": it for number, it in enumerate(conditions)}
    # The value comes last, after any column's name.
    sql = (f"${name}".join(it.sql.rsplit("$value", 1)) for name, it in named.items())
    return Query.of(" AND ".join(sql), **{name: it.value for name, it in named.items()})


def _of_values(whole: Workspace) -> Iterator[Condition]:
    for key in address.choice_keys():
        kind, _, column = key.partition(".")
        if not (values := tuple(address.texts(key))):
            continue
        if column:
            require_known("A column of cases", [column], whole.column_kinds)
        if kind in _LISTS:
            words, cases = _LISTS[kind]
            sql = f"case_id IN ({cases} IN $value)"
            yield Condition(key, f"{words}: {' or '.join(values)}", sql, values)
        elif kind == "only_state":
            state = address.choice(key, ("open", "closed"))
            sql = f"case_id {'IN' if state == 'open' else 'NOT IN'} (FROM open_case_ids)"
            yield Condition(key, f"{state.capitalize()} cases", sql)
        elif kind in _BOUNDS:
            yield _bound(whole, key, column or "start_time", values[0], *_BOUNDS[kind])
        elif kind == "only_is" and column:
            sql = f"{quote(column)}::VARCHAR IN $value"
            yield Condition(key, f"{column}: {' or '.join(values)}", sql, values)


def _bound(
    whole: Workspace, key: str, column: str, given: str, side: str, operator: str
) -> Condition:
    """On a number, or on the day of a time in the log's zone."""
    name, kind = "Started" if column == "start_time" else column, whole.column_kinds[column]
    words = f"{name} {side} {given}"
    try:
        if kind == "time":
            day = whole.day_of(column)
            return Condition(key, words, f"{day} {operator} $value", str(date.fromisoformat(given)))
        if kind == "number" and isfinite(float(given)):
            value = int(given) if given.isdecimal() and len(given) < 19 else float(given)
            return Condition(key, words, f"{quote(column)} {operator} $value", value)
    except ValueError:
        pass
    wanted = "a date, as in 2024-12-25" if kind == "time" else "a number"
    raise OptionError(f"{name} {side} needs {wanted}, and a column of that kind, not {given!r}.")

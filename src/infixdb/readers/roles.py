"""Which column is the case, which the activity, and so on."""

from dataclasses import dataclass, replace
from typing import Any, NoReturn

from infixdb.errors import SourceError
from infixdb.readers.column_finder import SHARING_ROLES, ColumnFinder
from infixdb.readers.decisions import Decisions
from infixdb.readers.names import CLEAR, VAGUE, clarity, resource_columns
from infixdb.readers.options import ReadOptions
from infixdb.readers.own_names import OwnNames
from infixdb.readers.profiles import holds_transitions, profile
from infixdb.readers.staging import Column, Source
from infixdb.readers.time_columns import TimeColumns
from infixdb.storage.templates import Slot, Sql, quote

# A file can do without these, though another has them.
_OPTIONAL_ROLES = ("instance", "resource")


@dataclass(frozen=True)
class Roles:
    """The columns in each role. Several name one case or activity, or are a date and a time."""

    # Empty where each trace is a case.
    case: list[Column]
    activity: list[Column]
    timestamp: list[Column]
    start: list[Column]
    lifecycle: list[Column]
    instance: list[Column]
    order_by: list[Column]
    resource: list[Column]
    key: list[Column]

    @property
    def layout(self) -> str:
        return "intervals" if self.start else "events" if self.timestamp else "sequence"

    def columns(self) -> dict[str, list[Column]]:
        return {role: found for role, found in vars(self).items() if found}

    def absorbed(self) -> list[Column]:
        """The columns that a fixed column of `events` takes over whole."""
        alone = (found for role, found in self.columns().items() if role not in SHARING_ROLES)
        return [found[0] for found in alone if len(found) == 1]


def find_roles(source: Source, options: ReadOptions, earlier: Decisions) -> Roles:
    """A few new rows may not show what a column is for, so most roles stay as they were."""
    named = _as_before(source, options, earlier)
    finder = ColumnFinder(source, named)
    own_names = OwnNames(finder)
    own_names.find_case_and_activity()
    case = [] if source.traces and not named.case else finder.required("case")
    timestamp, start = TimeColumns(finder, case).found()
    statuses = _Statuses(finder, earlier)
    lifecycle = None if start else statuses.lifecycle()
    activity = finder.required("activity")
    instance = finder.optional("instance") if lifecycle else None
    if not timestamp and not named.order_by:
        timestamp = own_names.find_timestamp(case)
    # Our own XES export has this key where there are no times to say what is concurrent.
    exported = None if timestamp or named.order_by else finder.columns.get("infixdb:order")
    people = [finder.columns[name] for name in resource_columns(it.name for it in finder.free)]
    roles = Roles(
        case,
        activity,
        timestamp,
        start,
        [lifecycle] if lifecycle else [],
        [instance] if instance else [],
        [exported] if exported else finder.given["order_by"],
        # Unlike the others, a doubt about it changes no variant, so the first will do.
        people[:1] if finder.is_open("resource") else finder.given["resource"],
        finder.given["key"],
    )
    if not lifecycle and finder.is_open("lifecycle"):
        statuses.mind_unpaired(roles)
    _refuse_unlike_files(source, roles, options, earlier)
    return roles


def _as_before(source: Source, options: ReadOptions, earlier: Decisions) -> ReadOptions:
    given: dict[str, Any] = {}
    for role, names in earlier.columns.items():
        if getattr(options, role) not in (None, ()) or role == "order_by":
            continue
        if role == "activity" and options.classifier:
            continue
        if not source.headers and role != "case":
            source.rows.include(names)  # In XES and JSON, a key that no row has is blank.
        if lacking := [it for it in names if it not in source.rows.columns]:
            if role not in _OPTIONAL_ROLES and source.headers:
                _refuse_lack(source.names[0], lacking[0], "the log", role)
        elif role != "lifecycle" or clarity(role, names[0]) != VAGUE:
            given[role] = names[0] if role in ("lifecycle", *_OPTIONAL_ROLES) else names
    return replace(options, **given)


class _Statuses:
    """A column with a vague name, such as status, has to show by all its values what it is."""

    def __init__(self, finder: ColumnFinder, earlier: Decisions) -> None:
        self.finder, self.source, self.earlier = finder, finder.source, earlier

    def lifecycle(self) -> Column | None:
        finder, session = self.finder, self.source.session
        found = finder.optional("lifecycle", CLEAR)
        if found or not finder.is_open("lifecycle"):
            return found
        named = finder.fitting("lifecycle")
        fitting = [it for it in named if holds_transitions(session, it.id, self._rows(it))]
        return finder.only("lifecycle", fitting)

    def mind_unpaired(self, roles: Roles) -> None:
        """Left unpaired, a start and its completion would count as two instances."""
        for column in self.finder.fitting("lifecycle"):
            rows = self._rows(column, case_id=roles.case, activity=roles.activity)
            seen = profile(self.source, column, roles.case, roles.activity, rows)
            if not seen.pairs_events and self.earlier.columns.get("lifecycle") != [column.name]:
                continue
            if not roles.start:
                raise SourceError(
                    f"In {self.source.title}, some values of {column.name!r} look like starts and "
                    "completions. Pair them by naming it with --lifecycle, or say --lifecycle ''."
                )
            self.source.note(
                "unpaired",
                f"Each row is an instance, though {column.name!r} has starts and completions; "
                "--start '' would pair them.",
            )

    def _rows(self, column: Column, **others: list[Column]) -> Slot:
        """The stored rows and then the new ones, with some columns as the stage names them."""
        if (stored := self.earlier.column_of(column.name)) is None:
            return "source_rows"
        ids = {stored: column.id} | {name: it[0].id for name, it in others.items() if it}
        texts = ", ".join(f"{quote(name)}::VARCHAR AS {id}" for name, id in ids.items())
        earlier = f"SELECT -(hash(case_id) >> 1)::BIGINT AS trace, {texts} FROM events"
        return Sql(f"({earlier} UNION ALL BY NAME FROM source_rows)")


def _refuse_unlike_files(
    source: Source, roles: Roles, options: ReadOptions, earlier: Decisions
) -> None:
    """A file without one of these columns would be read as if it were blank there."""
    for role in roles.columns().keys() - _OPTIONAL_ROLES:
        for name in (column.name for column in roles.columns()[role]):
            if lacking := source.lacking(name):
                other = next(it for it in source.names if it not in lacking)
                _refuse_lack(lacking[0], name, other)
            is_new = earlier.layout and source.headers and not earlier.column_of(name)
            if is_new and role not in earlier.columns and not getattr(options, role):
                _refuse_lack("The log", name, source.names[0])


def _refuse_lack(lacking: str, name: str, other: str, role: str | None = None) -> NoReturn:
    remedy = f", or name the column with --{role}" if role else ""
    raise SourceError(
        f"{lacking} has no column {name!r}, which {other} has. Give every file the same "
        f"header{remedy}."
    )

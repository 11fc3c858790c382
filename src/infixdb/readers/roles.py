"""Which column is the case, which the activity, and so on."""

from dataclasses import dataclass

from infixdb.errors import SourceError
from infixdb.readers.column_finder import ColumnFinder
from infixdb.readers.names import CLEAR
from infixdb.readers.options import ReadOptions
from infixdb.readers.own_names import OwnNames
from infixdb.readers.profiles import holds_transitions, profile
from infixdb.readers.staging import Column, Source
from infixdb.readers.time_columns import TimeColumns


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

    @property
    def layout(self) -> str:
        return "intervals" if self.start else "events" if self.timestamp else "sequence"

    def columns(self) -> dict[str, list[Column]]:
        return {role: found for role, found in vars(self).items() if found}

    def absorbed(self) -> list[Column]:
        """The columns that a fixed column of `events` takes over whole."""
        alone = (found for role, found in self.columns().items() if role != "order_by")
        return [found[0] for found in alone if len(found) == 1]


def find_roles(source: Source, options: ReadOptions) -> Roles:
    finder = ColumnFinder(source, options)
    own_names = OwnNames(finder)
    own_names.find_case_and_activity()
    case = [] if source.traces and not options.case else finder.required("case")
    timestamp, start = TimeColumns(finder, case).found()
    lifecycle = None if start else _lifecycle(finder)
    activity = finder.required("activity")
    instance = finder.optional("instance") if lifecycle else None
    if not timestamp and not options.order_by:
        timestamp = own_names.find_timestamp(case)
    # Our own XES export has this key where there are no times to say what is concurrent.
    exported = None if timestamp or options.order_by else finder.columns.get("infixdb:order")
    roles = Roles(
        case,
        activity,
        timestamp,
        start,
        [lifecycle] if lifecycle else [],
        [instance] if instance else [],
        [exported] if exported else finder.given["order_by"],
    )
    if not lifecycle and finder.is_open("lifecycle"):
        _mind_unpaired(source, roles, finder.fitting("lifecycle"))
    _refuse_unlike_files(source, roles)
    return roles


def _lifecycle(finder: ColumnFinder) -> Column | None:
    """A column with a vague name, such as status, has to show by its values what it is."""
    found = finder.optional("lifecycle", CLEAR)
    if found or not finder.is_open("lifecycle"):
        return found
    session, named = finder.source.session, finder.fitting("lifecycle")
    return finder.only("lifecycle", [it for it in named if holds_transitions(session, it.id)])


def _mind_unpaired(source: Source, roles: Roles, columns: list[Column]) -> None:
    """Left unpaired, a start and its completion would count as two instances."""
    for column in columns:
        if not profile(source, column, roles.case, roles.activity).pairs_events:
            continue
        if not roles.start:
            raise SourceError(
                f"In {source.title}, some values of {column.name!r} look like starts and "
                "completions. Pair them by naming it with --lifecycle, or say --lifecycle ''."
            )
        source.note(
            "unpaired",
            f"Each row is an instance, though {column.name!r} has starts and completions; "
            "--start '' would pair them.",
        )


def _refuse_unlike_files(source: Source, roles: Roles) -> None:
    """A file without one of these columns would be read as if it were blank there."""
    for column in (it for role, found in vars(roles).items() if role != "instance" for it in found):
        if lacking := source.lacking(column.name):
            other = next(name for name in source.names if name not in lacking)
            raise SourceError(
                f"{lacking[0]} has no column {column.name!r}, which {other} has. Give every file "
                "the same header."
            )

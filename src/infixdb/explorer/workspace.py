"""The logs that the explorer shows, each as it is now."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from functools import wraps
from threading import Lock
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from infixdb.analysis.measures import NUMERIC
from infixdb.discovery.stored import model_names
from infixdb.errors import OptionError, StorageError
from infixdb.explorer.commands import command
from infixdb.explorer.jobs import Job, Jobs, current_job
from infixdb.explorer.lease import Lease
from infixdb.options import Options
from infixdb.report.contents import overview
from infixdb.steps.layout import up_to_date
from infixdb.steps.trial import trial_log
from infixdb.storage import runs
from infixdb.storage.faults import storage_faults
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql, literal, quote
from infixdb.variants.stored import activities_of

Given = ParamSpec("Given")
Result = TypeVar("Result")

_IDS = ("case_id", "variant_id", "order_id")
_STATE = Sql("SELECT concat_ws(' ', step, run_at, settings) FROM runs ORDER BY step")


class Workspace:
    """One state of one log, or of some cases of the `whole` one, which `commands` would store.

    Its attributes need no lease, so a form can always be drawn.
    """

    def __init__(
        self,
        explorer: "Explorer",
        store: Store,
        whole: "Workspace | None" = None,
        stored_as: str | None = None,
        commands: Sequence[str] = (),
    ) -> None:
        self.explorer, self.store, self.whole = explorer, store, whole or self
        self.name, self.commands, self.state = stored_as or store.name, commands, _state(store)
        self.overview = overview(store, variants=5, with_case_data=True)
        self.file = str(self.whole.store.file() or "DB")
        with store.session() as session:
            self.activities, self.models = activities_of(session), model_names(session)
            self.records = runs.recorded(session)
            cases = session.cursor.table("cases")
            types = [it.id.upper() for it in cases.types]
            self._types = dict(zip(cases.columns, types, strict=True))
        self.settings = {step: it.settings for step, it in self.records.items()}
        self.column_kinds = {
            name: _kind(it) for name, it in self._types.items() if name not in _IDS
        }
        self.zone: str = self.settings["load"]["time_zone"]

    @property
    def is_whole(self) -> bool:
        return self.whole is self

    def require_closed(self, what: str) -> None:
        """The engines' remedies are for a log, and not for a choice of cases."""
        totals = self.overview["totals"]
        if not self.is_whole and totals["open_cases"] == totals["cases"]:
            raise OptionError(f"{what} needs closed cases, and the choice leaves only open ones.")

    def command(self, name: str, *arguments: str, options: Options | None = None) -> str:
        return command(name, self.file, self.name, *arguments, options=options)

    def day_of(self, column: str) -> str:
        """The SQL for the date of a time, in the log's zone. A time without a zone is in it."""
        if self.zone == "UTC" or self._types[column] != "TIMESTAMP WITH TIME ZONE":
            return f"{quote(column)}::DATE"
        return f"timezone({literal(self.zone).text}, {quote(column)})::DATE"

    def trial(self) -> Store:
        """For a job. The trial log lasts as long as the job's result is kept."""
        return held().enter_context(trial_log(self.store))

    def close(self) -> None:
        self.explorer.jobs.discard(lambda kind: self in kind)


class Explorer:
    def __init__(self, lease: Lease) -> None:
        self.lease, self.jobs = lease, Jobs()
        self.logs: list[str] = []
        self._workspaces: dict[str, Workspace] = {}
        self._turn, self._is_closed = Lock(), False

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Requests read one at a time. Some are still on their way when the server stops."""
        with self._turn:
            if self._is_closed:
                raise StorageError("The explorer has stopped.")
            with self.lease, storage_faults(self.lease.store.catalog):
                yield

    def workspace(self, name: str | None) -> Workspace:
        """Within a turn. Whatever has written to a log since has left a mark in its `runs`."""
        first = up_to_date(self.lease.store)
        self.logs = first.logs()
        name = name or first.name
        known = self._workspaces.get(name) if name in self.logs else None
        if known and known.store.catalog == first.catalog and known.state == _state(known.store):
            return known
        store = first.sibling(name)
        if outdated := self._workspaces.pop(name, None):
            outdated.close()
        self._workspaces[name] = Workspace(self, store)
        return self._workspaces[name]

    def close(self) -> None:
        with self._turn:
            self._is_closed = True
        self.jobs.close()
        for workspace in self._workspaces.values():
            workspace.close()


def _kind(column_type: str) -> str:
    if column_type.startswith(("TIMESTAMP", "DATE")):
        return "time"
    return "number" if column_type.endswith(NUMERIC) and column_type != "BOOLEAN" else "text"


def held() -> ExitStack:
    """Within a job: what is closed when its result is discarded."""
    return cast(Job, current_job()).held


def _state(store: Store) -> list[str]:
    with store.session() as session:
        return session.column(_STATE)


def job(
    stage: str, *, is_leased: bool = True
) -> Callable[
    [Callable[Concatenate[Workspace, Given], Result]],
    Callable[Concatenate[Workspace, Given], Result],
]:
    """Make a function run as a job, once for a workspace and its other, positional arguments."""

    def decorate(function: Callable[..., Result]) -> Any:
        @wraps(function)
        def result(workspace: Workspace, *arguments: Any) -> Any:
            explorer = workspace.explorer

            def work() -> Result:
                lease = explorer.lease if is_leased else nullcontext()
                with storage_faults(workspace.store.database), lease:
                    return function(workspace, *arguments)

            return explorer.jobs.result((workspace, function), arguments, stage, work)

        return result

    return decorate

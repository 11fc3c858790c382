"""What a step's function is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from infixdb.errors import StorageError
from infixdb.storage.schema import logs_in
from infixdb.storage.session import Session
from infixdb.storage.store import Store


@dataclass
class Run:
    """One run of a step, in a transaction in which its tables are empty."""

    store: Store
    session: Session
    # Those with which it is to run again. A step may make them fit for that.
    options: dict[str, Any]
    # What it settled on, such as a threshold that it found.
    settled: dict[str, Any] = field(default_factory=dict)

    def name_of(self, log: Any) -> str:
        """What this database calls the log that an option names: by default this one."""
        if log is None:
            return self.store.name
        if isinstance(log, str):
            return self.store.place(log).name
        return f"{log.store.database}.{log.name}" if self._is_elsewhere(log) else str(log.name)

    @contextmanager
    def reading(self, log: Any) -> Iterator[Session]:
        """A session on that log. In this database, it sees what the transaction has done."""
        if self._is_elsewhere(log):
            with log.store.session() as session:
                yield session
        elif (name := self.name_of(log)) == self.store.name:
            yield self.session
        elif name in (known := logs_in(self.session, self.store.catalog)):
            with self.session.using(name) as session:
                yield session
        else:
            raise StorageError(
                f"The database has no log named {name!r}. It holds: {', '.join(known)}."
            )

    def _is_elsewhere(self, log: Any) -> bool:
        return hasattr(log, "store") and not self.store.shares_database_with(log.store)

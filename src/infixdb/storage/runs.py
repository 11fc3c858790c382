"""The table `runs`: which results a log holds, and how to make them again."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from infixdb.errors import StorageError
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.version import __version__

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Record:
    step: str
    # The options, and what the step settled on.
    settings: dict[str, Any]
    format_version: int
    # None in format 1.
    command: str | None
    options: dict[str, Any] | None


def recorded(session: Session) -> dict[str, Record]:
    named = session.records(Sql("SELECT * EXCLUDE (run_at) FROM runs"))
    return {
        row["step"]: Record(
            row["step"],
            json.loads(row["settings"]),
            row["format_version"],
            row.get("command"),
            json.loads(row.get("options") or "null"),
        )
        for row in named
    }


def settings_of(session: Session, step: str) -> dict[str, Any] | None:
    """How the stored results of a step were made, or None if there are none."""
    found = recorded(session).get(step)
    return found.settings if found else None


def require(session: Session, step: str) -> dict[str, Any]:
    """Like `settings_of`, for a step that has to have run."""
    settings = settings_of(session, step)
    if settings is None:
        raise StorageError(
            f"The log {session.log!r} has no results of `{step}` yet. "
            f"Run `infixdb {step}` or `log.{step}()` first."
        )
    return settings


def record(
    session: Session,
    step: str,
    settings: Mapping[str, Any],
    command: str | None = None,
    options: Mapping[str, Any] | None = None,
) -> None:
    forget(session, step)
    session.run(
        Sql("INSERT INTO runs VALUES ($step, $settings, now(), $release, $format, $name, $given)"),
        step=step,
        settings=json.dumps(settings, default=str),
        release=__version__,
        format=FORMAT_VERSION,
        name=command,
        given=None if options is None else json.dumps(options, default=str),
    )


def forget(session: Session, step: str) -> None:
    session.run(Sql("DELETE FROM runs WHERE step = $step"), step=step)


def format_of(session: Session) -> int:
    (version,) = session.column(Sql("SELECT max(format_version) FROM runs"))
    return int(version or FORMAT_VERSION)

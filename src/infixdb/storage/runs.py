"""The table `runs`: which results a log holds, and the recipes that make them again."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from infixdb.errors import StorageError
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.version import __version__

FORMAT_VERSION = 3

_RECORDS = Sql("SELECT step, settings, command, options, stale_reason FROM runs ORDER BY run_at")
_RECORD = Sql("""
    DELETE FROM runs WHERE step = $step;
    INSERT INTO runs VALUES ($step, $settings, now(), $release, $format, $command, $options, $stale)
""")


@dataclass(frozen=True)
class Record:
    step: str
    # The options, and what the step settled on.
    settings: dict[str, Any]
    # The recipe, which a load and its variants lack.
    command: str | None = None
    options: dict[str, Any] | None = None
    stale_reason: str | None = None


def records(session: Session) -> list[Record]:
    return [
        Record(step, json.loads(settings), command, json.loads(options or "null"), reason)
        for step, settings, command, options, reason in session.rows(_RECORDS)
    ]


def recorded(session: Session) -> dict[str, Record]:
    """The steps whose results are stored."""
    return {it.step: it for it in records(session) if it.stale_reason is None}


def settings_of(session: Session, step: str) -> dict[str, Any] | None:
    """How the stored results of a step were made, or None if there are none."""
    found = recorded(session).get(step)
    return found.settings if found else None


def require(session: Session, step: str) -> dict[str, Any]:
    """Like `settings_of`, for a step that has to have run."""
    found = next((it for it in records(session) if it.step == step), None)
    if found is None:
        raise StorageError(
            f"The log {session.log!r} has no results of `{step}` yet. "
            f"Run `infixdb {step}` or `log.{step}()` first."
        )
    if found.stale_reason is not None:
        raise StorageError(
            f"The results of `{step}` in the log {session.log!r} are stale. "
            "Run `infixdb refresh` or `log.refresh()` first."
        )
    return found.settings


def record(
    session: Session,
    step: str,
    settings: Mapping[str, Any],
    command: str | None = None,
    options: Mapping[str, Any] | None = None,
    stale_reason: str | None = None,
) -> None:
    session.run(
        _RECORD,
        step=step,
        settings=json.dumps(settings, default=str),
        release=__version__,
        format=FORMAT_VERSION,
        command=command,
        options=None if options is None else json.dumps(options, default=str),
        stale=stale_reason,
    )


def amend(session: Session, step: str, values: Mapping[str, Any], column: str = "settings") -> None:
    """Change the settings or the options of a step that has not run again."""
    update = Sql(f"UPDATE runs SET {column} = $values WHERE step = $step")
    session.run(update, step=step, values=json.dumps(values, default=str))


def rename(session: Session, step: str, new: str) -> None:
    session.run(Sql("UPDATE runs SET step = $new WHERE step = $step"), step=step, new=new)


def forget(session: Session, step: str) -> None:
    session.run(Sql("DELETE FROM runs WHERE step = $step"), step=step)

"""Time and peak memory of a job in a process of its own."""

import multiprocessing
import resource
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from time import perf_counter
from typing import Any, TypeAlias

from benchmarks.settings import BenchmarkError
from infixdb.errors import InfixError

# What a job found: seconds and peak_bytes, and whatever else it adds.
Figures: TypeAlias = dict[str, Any]

# A process inherits the peak memory of its parent, so jobs are forked from a small, idle server.
_PROCESSES = multiprocessing.get_context("forkserver")


class UnfinishedError(BenchmarkError):
    def __init__(self, outcome: str, detail: str = "") -> None:
        super().__init__(outcome, detail)
        self.outcome, self.detail = outcome, detail

    def __str__(self) -> str:
        return f"{self.outcome}: {self.detail}" if self.detail else self.outcome


class TimeCapError(UnfinishedError):
    pass


@contextmanager
def measured() -> Iterator[Figures]:
    """The seconds that the block takes, and the peak memory of the process up to its end."""
    figures: Figures = {}
    started = perf_counter()
    yield figures
    figures["seconds"] = perf_counter() - started
    unit = 1 if sys.platform == "darwin" else 1024
    figures["peak_bytes"] = unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def alone(
    job: Callable[..., Any], *arguments: object, cap: float | None = None, forked: bool = False
) -> Any:
    """What the job returns when run in a new process, which is ended after `cap` seconds.

    A `forked` one has this one's imports, with which no query may have run yet.
    """
    receiver, sender = _PROCESSES.Pipe(duplex=False)
    start = multiprocessing.get_context("fork").Process if forked else _PROCESSES.Process
    process = start(target=_work, args=(sender, job, arguments))
    process.start()
    sender.close()
    try:
        if not receiver.poll(cap):
            raise TimeCapError(f"over {cap:g} s")
        with suppress(EOFError):
            outcome, result = receiver.recv()
            if outcome == "done":
                return result
            raise UnfinishedError(outcome, result)
        process.join()
        raise UnfinishedError("crashed", f"exit status {process.exitcode}")
    finally:
        process.kill()
        process.join()
        receiver.close()


def median_run(job: Callable[..., Figures], *arguments: object, runs: int = 7) -> Figures:
    found = sorted((alone(job, *arguments) for _ in range(runs)), key=lambda run: run["seconds"])
    return found[runs // 2]


def _work(sender: Connection, job: Callable[..., Any], arguments: tuple[object, ...]) -> None:
    try:
        sender.send(("done", job(*arguments)))
    except Exception as error:
        # The command line wraps a refusal in an error of click's, and SQL in one of DuckDB's.
        is_refusal = isinstance(error, InfixError) or isinstance(error.__cause__, InfixError)
        _, in_sql, message = str(error).rpartition("LimitError: ")
        sender.send(("refused", message) if is_refusal or in_sql else ("failed", repr(error)))

"""Work that may take long. It runs beside the requests, says how far it is, and can be cancelled.

The engines log each stage that they reach. That is the progress, and where a cancelled job ends.
"""

import logging
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from itertools import count
from threading import Event, RLock, Thread, current_thread
from time import monotonic
from typing import Any

from infixdb.errors import InfixError, LimitError, OptionError

# So many results of each kind stay, and so many of one kind can be under way.
KEPT = 4
_numbers = count(1)


class CancelledError(InfixError):
    def __init__(self) -> None:
        super().__init__("Cancelled.")


class Job(Thread):
    def __init__(self, stage: str, work: Callable[[], Any]) -> None:
        super().__init__(daemon=True)
        self.number, self.stage, self._work = next(_numbers), stage, work
        self.is_cancelled, self.has_answer = False, Event()
        self.outcome: Future[Any] = Future()
        # What its result needs for as long as it is kept.
        self.held = ExitStack()
        self._began = monotonic()

    @property
    def progress(self) -> str:
        seconds = int(monotonic() - self._began)
        return f"{self.stage} … {seconds} s" if seconds else f"{self.stage} …"

    def run(self) -> None:
        try:
            self.outcome.set_result(self._work())
        except BaseException as error:
            self.is_cancelled |= isinstance(error, CancelledError)
            self.outcome.set_exception(error)
        self.has_answer.set()

    def cancel(self) -> None:
        self.is_cancelled = True
        self.has_answer.set()

    def discard(self) -> None:
        self.cancel()
        self.outcome.add_done_callback(lambda _: self.held.close())


class PendingError(Exception):
    """A page needs the result of a job that is still running."""

    def __init__(self, job: Job) -> None:
        self.job = job


class Jobs:
    def __init__(self) -> None:
        self._kept: dict[Hashable, dict[Hashable, Job]] = {}
        self._started: list[Job] = []
        self._lock = RLock()

    def result(self, kind: Hashable, key: Hashable, stage: str, work: Callable[[], Any]) -> Any:
        """Another job waits for it, and a request gets a `PendingError`."""
        with self._lock:
            kept = self._kept.setdefault(kind, {})
            job = kept.pop(key, None)
            if job and job.is_cancelled:
                job.discard()
            job = kept[key] = job if job and not job.is_cancelled else self._start(stage, work)
            if len(kept) > KEPT:
                kept.pop(next(iter(kept))).discard()
        if not job.has_answer.wait(None if current_job() else 0):
            raise PendingError(job)
        try:
            if job.is_cancelled:
                raise CancelledError
            return job.outcome.result()
        except Exception as error:
            # A refusal would only come again. Anything else is worth another try.
            if not isinstance(error, OptionError | LimitError):
                with self._lock:
                    kept.pop(key, job).discard()
            raise

    def numbered(self, number: int) -> Job | None:
        return next((job for job in self._started if job.number == number), None)

    def discard(self, kinds: Callable[[Any], bool]) -> None:
        with self._lock:
            for kind in list(filter(kinds, self._kept)):
                # Discarding chosen cases discards their own jobs.
                for job in self._kept.pop(kind, {}).values():
                    job.discard()

    def close(self) -> None:
        self.discard(lambda _: True)
        for job in self._started:
            job.join()

    def _start(self, stage: str, work: Callable[[], Any]) -> Job:
        job = Job(stage, work)
        job.start()
        self._started = [*filter(Job.is_alive, self._started), job]
        return job


def current_job() -> Job | None:
    thread = current_thread()
    return thread if isinstance(thread, Job) else None


class _Stages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (job := current_job()) and record.levelno == logging.INFO:
            if job.is_cancelled:
                raise CancelledError
            job.stage = record.getMessage()


@contextmanager
def following_stages() -> Iterator[None]:
    logger, stages = logging.getLogger("infixdb"), _Stages()
    level = logger.level
    logger.setLevel(min(logger.getEffectiveLevel(), logging.INFO))
    logger.addHandler(stages)
    try:
        yield
    finally:
        logger.removeHandler(stages)
        logger.setLevel(level)

"""Progress and notes on standard error.

The engine logs a stage at INFO and a note at WARNING. A note is always shown, and a stage only
once it has lasted a while, so that quick work is quiet.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

PATIENCE_SECONDS = 1.0


class Reporter(logging.Handler):
    def __init__(self, stream: TextIO, spelled: Callable[[str], str]) -> None:
        super().__init__()
        self.stream, self.spelled = stream, spelled
        self.stage: str | None = None
        self.finished = threading.Event()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.INFO:
            self.stage = record.getMessage()
        elif record.levelno == logging.DEBUG:
            print(record.getMessage(), file=self.stream)
        else:
            print(self.spelled(record.getMessage()), file=self.stream)

    def watch(self) -> None:
        while not self.finished.wait(PATIENCE_SECONDS):
            stage, self.stage = self.stage, None
            if stage:
                print(f"{stage} ...", file=self.stream, flush=True)


@contextmanager
def reporting(stream: TextIO, spelled: Callable[[str], str], *, trace: bool) -> Iterator[None]:
    logger, reporter = logging.getLogger("infixdb"), Reporter(stream, spelled)
    level = logger.level
    logger.setLevel(logging.DEBUG if trace else logging.INFO)
    logger.addHandler(reporter)
    threading.Thread(target=reporter.watch, daemon=True).start()
    try:
        yield
    finally:
        reporter.finished.set()
        logger.removeHandler(reporter)
        logger.setLevel(level)

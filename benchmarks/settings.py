"""What a run of the suite was asked to do, and where its files are."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT / "datasets" / "loans.xes.gz"
SIZES = ("tiny", "usual", "full")


class BenchmarkError(Exception):
    """A part cannot be run, or its results disagree."""


@dataclass(frozen=True)
class Settings:
    reference: Path | None
    cortado: str | None
    scratch: Path
    keep: Path
    reuse: bool
    size: str
    cap: float | None
    only: list[str]
    page: Path | None
    runs: int = 1

    @property
    def is_tiny(self) -> bool:
        return self.size == "tiny"

    def public_logs(self) -> Path:
        if self.reference is None or not (self.reference / "logs").is_dir():
            raise BenchmarkError(
                "Name the folder of public logs: --reference or INFIXDB_REFERENCE."
            )
        return self.reference.absolute()

    def public_log(self, name: str, suffix: str = ".xes.gz") -> Path:
        """In a tiny run, the sample stands in for every public log."""
        return SAMPLE if self.is_tiny else self.public_logs() / "logs" / f"{name}{suffix}"

    def peer_result(self, name: str, measure: Callable[[], Any]) -> Any:
        """A peer's raw result, which is saved, and measured again unless told to reuse it."""
        path = self.keep / f"{'tiny-' if self.is_tiny else ''}{name}.json"
        if not (self.reuse and path.exists()):
            progress(name)
            path.write_text(json.dumps(measure()))
        return json.loads(path.read_text())


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)

"""Synthetic logs as files, which are made once per folder."""

from pathlib import Path

from benchmarks.measure import alone
from benchmarks.settings import Settings, progress


def generated(
    settings: Settings, shape: str, suffix: str, max_bytes: int | None = None, **sizes: int
) -> Path:
    words = [shape, *(f"{name}{size}" for name, size in sizes.items()), max_bytes]
    path = settings.keep / ("-".join(str(word) for word in words if word) + suffix)
    if not path.exists():
        progress(f"Generating {path.name}")
        draft = settings.scratch / f"draft{suffix}"
        alone(_write, shape, sizes, draft, max_bytes)
        draft.replace(path)
    return path


def _write(shape: str, sizes: dict[str, int], path: Path, max_bytes: int | None) -> None:
    from datasets import synthetic, writers

    writers.write(getattr(synthetic, shape)(**sizes), path, max_bytes)

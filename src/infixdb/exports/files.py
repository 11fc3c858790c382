"""Writing an output file: all at once or not at all, and never over someone else's."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from infixdb.errors import StorageError

MARK_WITHIN_BYTES = 4096


@contextmanager
def replacing(path: str | PathLike[str], mark: str | Callable[[Path], bool]) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` if the block ends well.

    A file that is there already must carry the mark: a text that the caller writes near the start
    of every such file (inside the compression, for .gz), or a test that the file passes.
    """
    with file_faults(path):
        target = Path(path).resolve()
        if target.exists() and not _is_marked(target, mark):
            raise StorageError(
                f"{path} is not a file that infixdb wrote for this purpose, so it will not be "
                "replaced. Move it, or choose another name."
            )
        with drafts_in(target.parent) as drafts:
            yield drafts / target.name
            put_in_place(drafts / target.name, target)


@contextmanager
def drafts_in(folder: Path) -> Iterator[Path]:
    """A temporary folder on the same file system, from which a rename is atomic."""
    with TemporaryDirectory(prefix=".infixdb-", dir=folder) as drafts:
        yield Path(drafts)


def put_in_place(draft: Path, target: Path) -> None:
    # Whoever could not read the old file must not be able to read the new one.
    if target.exists():
        draft.chmod(target.stat().st_mode)
    draft.replace(target)


@contextmanager
def file_faults(path: str | PathLike[str]) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise StorageError(f"{path} cannot be written: its folder does not exist.") from error
    except (OSError, duckdb.IOException) as error:
        cause = getattr(error, "strerror", None) or error
        raise StorageError(f"{path} cannot be written: {cause}.") from error


def _is_marked(path: Path, mark: str | Callable[[Path], bool]) -> bool:
    if not path.is_file():
        return False
    if callable(mark):
        return mark(path)
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            return mark.encode() in file.read(MARK_WITHIN_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False

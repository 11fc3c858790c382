"""Writing an output file: all at once or not at all, and never over someone else's."""

import gzip
import os
import re
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from os import PathLike
from pathlib import Path
from tempfile import mkdtemp

import duckdb

from infixdb.errors import StorageError

MARK_WITHIN_BYTES = 4096
_DRAFTS = ".infixdb-"
_SEAL = b"Written by infixdb, which replaces this file only while it is unchanged: "


@contextmanager
def replacing(
    path: str | PathLike[str], mark: str | Callable[[Path], bool], database: Path | None
) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` if the block ends well.

    A file that is there already must carry the mark: a text that the caller writes near the start
    of every such file, or a test that the file passes. It gets no reader that `database` lacks.
    """

    def require_mark() -> None:
        if target.exists() and not (
            target.is_file() and (mark(target) if callable(mark) else mark in head_of(target))
        ):
            raise StorageError(
                f"{path} is not a file that infixdb wrote for this purpose, so it will not be "
                "replaced. Move it, or choose another name."
            )

    with file_faults(path):
        target = Path(path).resolve()
        require_mark()
        with drafts_in(target.parent) as drafts:
            yield drafts / target.name
            require_mark()  # Writing may have taken minutes.
            put_in_place(drafts / target.name, target, database)


def write_sealed(path: str | PathLike[str], before: str, after: str, database: Path | None) -> None:
    """Write a file that users may edit. Between its two parts goes a hash, which shows an edit."""
    require_unchanged(path)
    with replacing(path, _is_unchanged, database) as draft:
        draft.write_bytes(_sealed(before.encode(), after.encode()))
        if database is None:  # Nothing says who else may read it.
            draft.chmod(0o600)


def require_unchanged(path: str | PathLike[str]) -> None:
    with file_faults(path):
        if Path(path).is_file() and not _is_unchanged(Path(path)):
            raise StorageError(
                f"{path} holds work of your own, so it will not be replaced. Choose another name."
            )


def _sealed(before: bytes, after: bytes) -> bytes:
    return before + _SEAL + sha256(before + after).hexdigest()[:16].encode() + after


def _is_unchanged(path: Path) -> bool:
    content = path.read_bytes()
    before, _, rest = content.partition(_SEAL)
    return content == _sealed(before, rest[16:])


def head_of(path: Path) -> str:
    """The first text of a file, which for .gz is inside the compression."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            return file.read(MARK_WITHIN_BYTES).decode(errors="replace")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return ""


def put_in_place(draft: Path, target: Path, database: Path | None) -> None:
    """Whoever could not read the old file, or the database, cannot read the new one."""
    draft.chmod((target if target.exists() else draft).stat().st_mode)
    restrict(draft, database)
    draft.replace(target)


def restrict(path: Path, database: Path | None) -> None:
    """Take from a file or folder the rights that others lack on the database."""
    if database is None:
        return
    written, source = path.stat(), database.stat()
    others = source.st_mode & 0o006
    group = source.st_mode & 0o060 if written.st_gid == source.st_gid else others << 3
    may_enter = ((group | others) & 0o044) >> 2
    path.chmod(written.st_mode & (0o7700 | group | others | may_enter))


@contextmanager
def drafts_in(folder: Path) -> Iterator[Path]:
    """A private folder on the same file system, from which a rename is atomic.

    It is locked while in use. The lock ends with its process, which tells what a killed one left.
    """
    for left in folder.glob(f"{_DRAFTS}*"):
        with suppress(OSError):
            if _is_drafts(left):
                with _locked(left):
                    shutil.rmtree(left)
    with ExitStack() as held:
        drafts = None
        # Another writer may clear a new folder before it is locked.
        while drafts is None or not drafts.exists():
            drafts = Path(mkdtemp(prefix=_DRAFTS, dir=folder))
            with suppress(OSError):  # Where nothing can be locked, nothing is cleared.
                held.enter_context(_locked(drafts, waits=True))
        held.callback(shutil.rmtree, drafts, ignore_errors=True)
        yield drafts


def _is_drafts(path: Path) -> bool:
    is_private_folder = path.lstat().st_mode & 0o170777 == 0o040700
    return is_private_folder and bool(re.fullmatch(r"[a-z\d_]{8}", path.name.removeprefix(_DRAFTS)))


@contextmanager
def _locked(folder: Path, *, waits: bool = False) -> Iterator[None]:
    if sys.platform == "win32":
        raise OSError("Windows cannot lock a folder.")
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)


@contextmanager
def file_faults(path: str | PathLike[str]) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise StorageError(f"{path} cannot be written: its folder does not exist.") from error
    except (OSError, duckdb.IOException) as error:
        cause = getattr(error, "strerror", None) or error
        raise StorageError(f"{path} cannot be written: {cause}.") from error

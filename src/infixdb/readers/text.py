"""The text of a file, plain or gzipped, a chunk at a time."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from zlib_ng import gzip_ng, zlib_ng

from infixdb.errors import LimitError, SourceError

CHUNK_SIZE = 1 << 22
# Of a row, a line of JSON, or an XML tag or comment.
MAX_RECORD_SIZE = 1 << 24
# Real logs expand less than 100 times, and gzip's own bound is about 1,030.
MAX_EXPANSION = 500
EXPANSION_ALWAYS_ALLOWED = 1 << 26
ARCHIVE_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            yield gzip_ng.open(file) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except (EOFError, zlib_ng.error, gzip_ng.BadGzipFile) as error:
        raise SourceError(
            f"{path} is a damaged or incomplete gzip file ({error}). Get a whole copy."
        ) from error
    except OSError as error:
        raise SourceError(f"{path} cannot be read: {error.strerror}.") from error


def first_bytes(path: Path) -> bytes:
    with _opened(path) as stream:
        return stream.read(1024)


def text_chunks(path: Path, encoding: str, divisor: int = 1) -> Iterator[str]:
    """Chunks that are cut anywhere, without a byte-order mark, and with every line end as \\n.

    All but the first are `divisor` times smaller than usual.
    """
    with _opened(path) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding)
            chunk = text.read(CHUNK_SIZE).lstrip("\ufeff")
            while chunk:
                if "\0" in chunk:
                    raise UnicodeError("it holds NUL characters")
                check_expansion(path, stream.tell())
                yield chunk
                chunk = text.read(-(-CHUNK_SIZE // divisor))
        except (UnicodeError, LookupError) as error:
            detail = str(error)
            if isinstance(error, UnicodeDecodeError):
                detail = f"near {error.object[max(error.start - 15, 0) : error.end + 15]!r}"
            raise SourceError(
                f"{path} is not {encoding} text ({detail}). Name its encoding with --encoding: "
                "Windows programs often write cp1252 or utf-16."
            ) from error


def check_expansion(path: Path, expanded_size: int) -> None:
    if expanded_size > max(EXPANSION_ALWAYS_ALLOWED, MAX_EXPANSION * path.stat().st_size):
        raise LimitError(
            f"{path} expands to more than {MAX_EXPANSION} times its size, which is the limit. "
            "If you trust it, unpack it first."
        )


def check_record_size(path: Path, unfinished: str, what: str) -> None:
    if len(unfinished) > MAX_RECORD_SIZE:
        raise LimitError(
            f"{path} has {what} of more than {MAX_RECORD_SIZE:,} characters, which is the limit. "
            "Check that it is the right file, and whole."
        )

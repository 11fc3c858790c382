"""The folder that a load on a cluster writes, where the coordinator and all workers see it."""

import glob
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from infixdb.errors import StorageError
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql, literal, quote

# The tables that stay in the folder. All else is scratch, and goes when the load ends.
KEPT = ("events", "infixdb_instances")


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def scratch(self) -> Path:
        return self.path / "scratch"

    def file(self, table: str, part: int) -> Path:
        return (self.path if table in KEPT else self.scratch) / f"{table}-{part}.parquet"

    def scan(self, table: str, parts: Iterable[int]) -> Sql:
        return scan_of(self.file(table, part) for part in parts)

    def write(self, session: Session, table: str, part: int, rows: Sql | None = None) -> None:
        """Write a query's rows, or else the table's. The file appears whole or not at all."""
        draft = self.scratch / uuid4().hex
        rows = rows or Sql(f"FROM {table}")
        session.run(Sql(f"COPY ({rows.text}) TO {literal(str(draft)).text} (FORMAT parquet)"))
        draft.replace(self.file(table, part))

    def remove(self, partitions: int) -> None:
        """Remove what a finished load left. Any other file stays, and with it the folder."""
        if re.fullmatch("infixdb-[0-9a-f]{32}", self.path.name):
            with suppress(OSError):
                for file in self.path.iterdir():
                    ours = re.fullmatch(
                        r"(?:events|cases|[a-z]+_instances)-(\d+)\.parquet", file.name
                    )
                    if ours and int(ours[1]) < partitions:
                        file.unlink()
                self.path.rmdir()


def scan_of(files: Iterable[Path]) -> Sql:
    patterns = quote([literal(glob.escape(str(file))) for file in files])
    return Sql(f"read_parquet([{patterns}], hive_partitioning = false)")


@contextmanager
def new_folder(parent: Path) -> Iterator[Folder]:
    """A folder that no other load has used. A failure removes it."""
    folder = Folder(parent / f"infixdb-{uuid4().hex}")
    try:
        folder.scratch.mkdir(parents=True)
    except OSError as error:
        raise StorageError(f"The folder {parent} cannot be written: {error.strerror}.") from error
    try:
        yield folder
    except BaseException:
        _discard(folder.path)
        raise
    _discard(folder.scratch)


def _discard(path: Path) -> None:
    # Moved first, so that a task that is still running can add nothing to it.
    with suppress(OSError):
        shutil.rmtree(path.rename(path.with_suffix(".discarded")))

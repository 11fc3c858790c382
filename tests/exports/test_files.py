import errno
import gzip
import io
import subprocess
import sys

import duckdb
import polars as pl
import pytest

from infixdb.errors import StorageError
from infixdb.exports.csv import write_csv
from infixdb.storage.files import replacing


def write(path, text, failure=None):
    with replacing(path, "ours", None) as draft:
        draft.write_text(text)
        if failure:
            raise failure


def test_only_a_marked_file_is_replaced_and_it_keeps_its_permissions(tmp_path):
    path = tmp_path / "page.html"
    write(path, "ours 1")
    path.chmod(0o600)
    write(path, "theirs")
    assert path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(StorageError, match="will not be replaced"):
        write(path, "ours 2")
    assert path.read_text() == "theirs"


def test_the_mark_is_found_inside_gzip(tmp_path):
    path = tmp_path / "log.gz"
    path.write_bytes(gzip.compress(b"ours"))
    write(path, "ours, but not gzip")
    with pytest.raises(StorageError, match="will not be replaced"):
        write(path, "ours")


def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "page.html"
    write(path, "ours 1")
    with pytest.raises(StorageError, match=r"page\.html cannot be written: No space\.$"):
        write(path, "ours 2", OSError(errno.ENOSPC, "No space"))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["ours 1"]
    with pytest.raises(StorageError, match="folder does not exist"):
        write(tmp_path / "missing" / "page.html", "ours")


WRITER = """
import pathlib, sys
from infixdb.storage.files import drafts_in
with drafts_in(pathlib.Path(sys.argv[1])) as drafts:
    (drafts / "half").touch()
    print(drafts, flush=True)
    input()
"""


def test_the_drafts_of_a_killed_process_are_cleared_and_no_others(tmp_path):
    (tmp_path / ".infixdb-settings").mkdir(0o755)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", WRITER, tmp_path], **pipes) as writer:
        drafts = tmp_path / writer.stdout.readline().strip()
        write(tmp_path / "page.html", "ours")
        assert (drafts / "half").exists()
        writer.kill()
    with replacing(tmp_path / "other.html", "ours", None) as live:
        live.touch()
        write(tmp_path / "page.html", "ours")
    left = {path.name for path in tmp_path.iterdir()}
    assert left == {"page.html", "other.html", ".infixdb-settings"}


def csv_of(rows, **options):
    file = io.BytesIO()
    write_csv(rows, file, **options)
    return file.getvalue().decode()


def test_text_stays_text_and_numbers_stay_numbers():
    frame = pl.DataFrame({"=h": ["=1+1", "+1", "-1", "@a", "\t=a", "a=b", "", None], "-n": -1.5})
    cells = ["'=1+1", "'+1", "'-1", "'@a", "'\t=a", "a=b", '""', ""]
    assert csv_of(frame) == "\ufeff'=h,'-n\n" + "".join(f"{cell},-1.5\n" for cell in cells)


def test_columns_are_flat_and_may_share_a_name():
    with duckdb.connect() as connection:
        rows = connection.sql("""
            SET TimeZone = 'UTC';
            SELECT ['a,b'] AS x, {'k': 1} AS x, '2024-01-01 12:00+02'::TIMESTAMPTZ AS t,
                '=e'::ENUM('=e') AS e, -0.10 AS d""")
        assert csv_of(rows, bom=False).splitlines() == [
            "x,x,t,e,d",
            '"[""a,b""]","{""k"":1}",2024-01-01 10:00:00,\'=e,-0.10',
        ]
        assert csv_of(connection.sql("SELECT 1 AS n WHERE false"), bom=False) == "n\n"

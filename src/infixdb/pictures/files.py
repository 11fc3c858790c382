"""Saving pictures, under the mark that lets infixdb replace them later."""

from os import PathLike
from pathlib import Path

from infixdb.storage.files import replacing

# A comment of this text is the first line of an SVG or DOT file.
MARK = "Drawn by infixdb"


def save_text(path: str | PathLike[str], text: str, database: Path | None = None) -> None:
    """Without a `database` to say who may see the picture, a new file is its owner's alone."""
    with replacing(path, MARK, database) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
        if database is None:
            draft.chmod(0o600)

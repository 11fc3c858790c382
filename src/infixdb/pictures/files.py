"""Saving pictures, under the mark that lets infixdb replace them later."""

from os import PathLike

from infixdb.exports.files import replacing

# A comment of this text is the first line of an SVG or DOT file.
MARK = "Drawn by infixdb"


def save_text(path: str | PathLike[str], text: str) -> None:
    with replacing(path, MARK) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")

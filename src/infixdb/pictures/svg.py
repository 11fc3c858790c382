"""SVG elements, in which text stays text, and the pictures made of them."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path

from markupsafe import Markup, escape

from infixdb.pictures.colours import INK
from infixdb.storage.files import replacing

# A comment of this text is the first line of an SVG or DOT file, so that it may be replaced.
MARK = "Drawn by infixdb"
# These fonts have the same widths, so text can be measured without opening any.
FONT = "Helvetica,Arial,Liberation Sans,sans-serif"
FONT_SIZE = 12
_EMS = {
    character: ems
    for ems, characters in {
        0.23: "ijl'|",
        0.28: " !,./:;I[\\]ft",
        0.35: '()-r"{}*',
        0.50: "Jcksvxyz",
        0.57: "0123456789#$?L_abdeghnopqu+<=>~",
        0.67: "&ABEFKPSTVXYZ",
        0.84: "GMOQm",
        1.00: "%@W…",
    }.items()
    for character in characters
}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, repr=False)
class Picture:
    """An SVG image, which draws itself in a notebook."""

    width: float
    height: float
    body: Markup

    @property
    def svg(self) -> str:
        """The text of an SVG file, on white."""
        paper = element("rect", width="100%", height="100%", fill="#fff")
        root = self._root(paper, self.body, xmlns="http://www.w3.org/2000/svg")
        return f"<!-- {MARK} -->\n{root}\n"

    def save(self, path: str | PathLike[str]) -> None:
        """Write an SVG file. Only a file that infixdb made is ever replaced."""
        save_text(path, self.svg)

    def at(self, x: float, y: float) -> Markup:
        """The body, moved to a place in a larger picture."""
        return element("g", self.body, transform=f"translate({points((x, y))})")

    def __html__(self) -> Markup:
        return self._root(self.body)

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture of {self.width:.0f} by {self.height:.0f} pixels>"

    def _root(self, *children: Markup, **attributes: object) -> Markup:
        width, height = round(self.width), round(self.height)
        return element(
            "svg",
            *children,
            **attributes,
            width=width,
            height=height,
            viewBox=f"0 0 {width} {height}",
            font_family=FONT,
            font_size=FONT_SIZE,
            fill=INK,
        )


class Drawn(ABC):
    """A result that has a picture, and shows it in a notebook."""

    @cached_property
    @abstractmethod
    def picture(self) -> Picture: ...

    @property
    def svg(self) -> str:
        return self.picture.svg

    def save(self, path: str | PathLike[str]) -> None:
        """Write an SVG file. Only a file that infixdb made is ever replaced."""
        self.picture.save(path)

    def _repr_svg_(self) -> str:
        return self.svg


def save_text(path: str | PathLike[str], text: str, database: Path | None = None) -> None:
    """Without a `database` to say who may see the picture, a new file is its owner's alone."""
    with replacing(path, MARK, database) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
        if database is None:
            draft.chmod(0o600)


def element(tag: str, *children: str, **attributes: object) -> Markup:
    """Children that are not `Markup` are text. An attribute that is None is left out."""
    written = "".join(
        f' {name.strip("_").replace("_", "-")}="{_value(value)}"'
        for name, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{tag}{written}>{joined(children)}</{tag}>")


def joined(parts: Iterable[str]) -> Markup:
    return Markup("".join(part if isinstance(part, Markup) else as_text(part) for part in parts))


def as_text(words: str) -> Markup:
    return escape(NOT_IN_XML.sub("\ufffd", words))


def text(words: str, x: float, y: float, anchor: str | None = None, **style: object) -> Markup:
    """One line, whose middle is at the height `y`."""
    return element("text", words, x=x, y=y + 4, text_anchor=anchor, **style)


def tooltip(words: str) -> Markup:
    return element("title", words[:500])


def points(*corners: tuple[float, float]) -> str:
    return " ".join(f"{_value(x)},{_value(y)}" for x, y in corners)


@lru_cache(maxsize=4096)
def text_width(words: str, size: float = FONT_SIZE) -> float:
    def ems(character: str) -> float:
        return _EMS.get(character) or (
            1 if unicodedata.east_asian_width(character) in "WF" else 0.73
        )

    return size * sum(map(ems, words))


def shortened(name: str, length: int = 80) -> str:
    """Cut in the middle, since long names tend to differ at their ends."""
    half = length // 2
    return name if len(name) <= length else f"{name[:half]}…{name[1 - half :]}"


def _value(value: object) -> str:
    return f"{value:.1f}".removesuffix(".0") if isinstance(value, float) else as_text(str(value))

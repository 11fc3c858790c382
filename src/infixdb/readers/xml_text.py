"""An XML file as plain chunks, in which every `<` starts a tag."""

import codecs
import html
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from xml.parsers import expat

from infixdb.errors import LimitError, SourceError
from infixdb.readers.text import check_record_size, first_bytes, text_chunks

MAX_ENTITIES = 100
MAX_ENTITY_SIZE = 100

_PREDEFINED = {"&lt;": "<", "&gt;": ">", "&amp;": "&", "&quot;": '"', "&apos;": "'"}
# A comment, an instruction or a CDATA section, or else the start of one that the chunk cuts off.
_ASIDE = re.compile(
    r"<(?:!--(?P<comment>.*?)-->|\?.*?\?>|!\[CDATA\[(?P<data>.*?)]]>"
    r"|(?P<cut>(?:!--|\?|!\[CDATA\[).*|![^<]{0,6}\Z))",
    re.S,
)
# What is left of one: its line breaks between two NULs, which XML cannot hold.
ASIDE_MARK = r"\x00\n*\x00"


class XmlText:
    def __init__(self, path: Path, kind: str, root: str, encoding: str | None) -> None:
        self.path, self.kind, self.root = path, kind, root
        self.entities = dict(_PREDEFINED)
        # A chunk is passed over several times, so it should stay in the processor's cache.
        chunks = text_chunks(path, encoding or self._declared_encoding(), divisor=4)
        head = next(chunks, "")
        start = self._root_offset(head)
        self.root_line = 1 + head.count("\n", 0, start)
        self._chunks = chain([head[start:]], chunks)

    def __iter__(self) -> Iterator[str]:
        """Chunks of whole tags, from the root on, with every line in place."""
        rest = ""
        for chunk in self._chunks:
            whole, rest = _cut(rest + chunk)
            check_record_size(self.path, rest, "a tag, text or comment")
            if whole:
                yield whole
        if not re.fullmatch(r"[^>]*>[ \t\n\0]*", rest):
            raise self.malformed(f"it does not end with </{self.root}>")
        yield rest

    def _declared_encoding(self) -> str:
        start = first_bytes(self.path)
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return "utf-16"
        declared = re.match(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""", start)
        return declared[1].decode() if declared else "utf-8"

    def _root_offset(self, head: str) -> int:
        """Read what comes before the root element, before anything there can be expanded."""
        parser, data = expat.ParserCreate("utf-8"), head.encode()

        def at_root(name: str, _: object) -> None:
            raise _RootFoundError(name, parser.CurrentByteIndex)

        parser.EntityDeclHandler = self._declare_entity
        parser.StartElementHandler = at_root
        try:
            parser.Parse(data, True)
        except expat.ExpatError as error:
            raise self.malformed(str(error)) from error
        except _RootFoundError as found:
            name, offset = found.args
        if name.rpartition(":")[2] != self.root:
            raise SourceError(
                f"{self.path} is not an {self.kind} log: it starts with <{name}>, "
                f"not <{self.root}>."
            )
        return len(data[:offset].decode())

    def _declare_entity(self, name: str, is_parameter: bool, text: str | None, *_: object) -> None:
        is_plain = text is not None and len(text) <= MAX_ENTITY_SIZE and not re.search("[<&]", text)
        if is_parameter or not is_plain or len(self.entities) >= len(_PREDEFINED) + MAX_ENTITIES:
            raise LimitError(
                f"{self.path} declares the XML entity {name!r}, which is past the limit: at most "
                f"{MAX_ENTITIES} entities, each of at most {MAX_ENTITY_SIZE} characters of plain "
                "text. Write their text in place."
            )
        self.entities.setdefault(f"&{name};", str(text))

    def malformed(self, reason: str) -> SourceError:
        return SourceError(
            f"{self.path} is not a whole, well-formed {self.kind} file: {reason}. "
            "If it was cut off, get a whole copy."
        )


def _cut(text: str) -> tuple[str, str]:
    """The whole tags without the asides between them, and the rest, which may be incomplete."""
    cut_off = ""

    def plain(aside: re.Match[str]) -> str:
        nonlocal cut_off
        if aside["cut"] is not None:
            cut_off = aside[0]
            return ""
        if aside["data"] is not None:
            return "\0\0" + html.escape(aside["data"])
        if "--" in (aside["comment"] or ""):
            return aside[0]  # It may have lost its end, and is refused as a tag.
        return "\0" + "\n" * aside[0].count("\n") + "\0"

    if "!" in text or "?" in text:
        text = _ASIDE.sub(plain, text)
    # The last tag waits for the next chunk, which may have more of it or of the text after it.
    last = max(text.rfind("<", 0, len(text) - text.endswith("<")), 0)
    return text[:last], text[last:] + cut_off


class _RootFoundError(Exception):
    pass

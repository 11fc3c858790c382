"""From the text of a variant, pattern or search to trees."""

import re
from dataclasses import dataclass, field
from typing import NoReturn

from infixdb.errors import OptionError
from infixdb.trees.tree import END, GAP, MAX_DEPTH, START, Leaf, Node, Operator, Tree

# No possessive repeats: Python gets those of groups wrong before 3.11.5.
_TOKEN = re.compile(
    r""" [ \t\r\n]* (?:
        (?P<sign> -> | \|\| | \.\.\.(?!\.) | [(){},] )
      | (?P<marker> \[start\] | \[end\] )
      | " (?P<quoted> (?> (?: [^"] | "" )* ) ) " (?P<plus> [ ]* \+ )?
      | (?P<bare> (?: [^-.(){}\[\],"|>\x00-\x1f\x7f-\x9f]+ | -(?!>) | \.(?!\.\.) )+ )
      | (?P<stray> . )
      | $
    )""",
    re.VERBOSE | re.DOTALL,
)
_OPERATORS = {"->": Operator.SEQUENCE, "||": Operator.CONCURRENT, ",": Operator.FALL_THROUGH}
_CLOSERS = {"(": ")", "{": "}"}
_QUOTING = "If it is part of a name, put the name in double quotes."


class PatternError(OptionError):
    """A pattern's text cannot be read. The message points at `position`."""

    def __init__(self, problem: str, text: str, position: int) -> None:
        begin = max(position - 60, 0)
        excerpt = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text[begin : position + 30])
        pointer = " " * (position - begin) + "^"
        super().__init__(f"At character {position + 1}: {problem}\n  {excerpt}\n  {pointer}")
        self.position = position


def parse(text: str) -> Tree:
    """One tree, in normal form."""
    (tree,) = _Parser(text, allows_gaps=False).trees()
    return tree


def parse_search(text: str) -> list[Tree]:
    """The trees of `p ... q ... r`."""
    return _Parser(text, allows_gaps=True).trees()


def parse_pattern(text: str) -> Tree:
    """One tree. If there are gaps, it is a sequence with the leaf GAP for each."""
    parts = parse_search(text)
    children: list[Tree] = []
    for part in parts:
        is_sequence = isinstance(part, Node) and part.operator is Operator.SEQUENCE
        children += [GAP, *(part.children if isinstance(part, Node) and is_sequence else [part])]
    return Node(Operator.SEQUENCE, tuple(children[1:])) if len(parts) > 1 else parts[0]


@dataclass
class _Group:
    """What has been read of the whole text, or since an opening bracket."""

    bracket: str
    position: int
    operator: Operator | None = None
    children: list[Tree] = field(default_factory=list)


class _Parser:
    def __init__(self, text: str, *, allows_gaps: bool) -> None:
        self.text = text
        self.allows_gaps = allows_gaps
        self.groups = [_Group("", 0)]
        self.finished: list[Tree] = []
        self.position = 0

    def trees(self) -> list[Tree]:
        expects_operand = True
        for token in _TOKEN.finditer(self.text):
            self.position = token.end() - len(token[0].lstrip(" \t\r\n"))
            if token["stray"] == '"':
                self.fail("this quote is never closed.")
            if token["stray"]:
                self.fail(
                    f"{token['stray']!r} means nothing here. Use ->, || or {{a, b}}. {_QUOTING}"
                )
            expects_operand = self.operand(token) if expects_operand else self.operator(token)
            if not token.lastgroup:
                break
        return self.finished

    def operand(self, token: re.Match[str]) -> bool:
        """Take a name or an opening bracket, and say whether an operand must follow."""
        if token["sign"] in _CLOSERS:
            if len(self.groups) > MAX_DEPTH:
                self.fail(f"brackets may be nested {MAX_DEPTH} deep at most.")
            self.groups.append(_Group(token["sign"], self.position))
            return True
        if token["marker"]:
            leaf = START if token["marker"] == START.activity else END
        elif token["quoted"] is not None:
            leaf = Leaf(token["quoted"].replace('""', '"'), is_loop=bool(token["plus"]))
        else:
            name = (token["bare"] or "").rstrip(" ")
            leaf = Leaf(name.removesuffix("+").rstrip(" "), is_loop=name.endswith("+"))
            if not leaf.activity:
                self.fail("expected an activity.")
        self.groups[-1].children.append(leaf)
        return False

    def operator(self, token: re.Match[str]) -> bool:
        """Take what follows an operand, and say whether an operand must follow."""
        group, sign = self.groups[-1], token["sign"]
        if sign in _OPERATORS:
            if (sign == ",") != (group.bracket == "{"):
                self.fail(f"commas belong in {{a, b}}, and no other operator does. {_QUOTING}")
            if group.operator not in (None, _OPERATORS[sign]):
                self.fail("use parentheses to say whether -> or || binds first.")
            group.operator = _OPERATORS[sign]
            return True
        if sign and sign == _CLOSERS.get(group.bracket):
            tree = self.close()
            self.groups[-1].children.append(tree)
            return False
        if sign == "..." and (group.bracket or not self.allows_gaps):
            self.fail("a gap can only stand between whole patterns of a search.")
        if sign != "..." and token.lastgroup:
            self.fail(f"expected -> or || before this. {_QUOTING}")
        if group.bracket:
            self.fail(f"this {group.bracket} is never closed.", group.position)
        self.finished.append(self.close())
        self.groups.append(_Group("", token.end()))
        return True

    def close(self) -> Tree:
        group = self.groups.pop()
        if group.operator is None:
            return group.children[0]
        children: list[Tree] = []
        for child in group.children:
            if isinstance(child, Node) and group.operator is Operator.FALL_THROUGH:
                self.fail("a fall-through holds activities only.", group.position)
            same = isinstance(child, Node) and child.operator is group.operator
            children += child.children if isinstance(child, Node) and same else [child]
        if group.operator is not Operator.SEQUENCE:
            inner = [child for child in children if isinstance(child, Node)]
            if len(inner) > 1:
                self.fail(
                    "two sequences or fall-throughs cannot be concurrent: in time, one of them "
                    "would be cut. Keep one, or name single activities.",
                    group.position,
                )
            children = [*sorted(child for child in children if isinstance(child, Leaf)), *inner]
        return Node(group.operator, tuple(children))

    def fail(self, problem: str, position: int | None = None) -> NoReturn:
        raise PatternError(problem, self.text, self.position if position is None else position)

"""A variant or pattern as chevrons: sequence runs left to right, and concurrency is stacked."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from markupsafe import Markup

from infixdb.pictures import svg
from infixdb.pictures.colours import INK, LINE, MUTED, PANEL, activity_colour
from infixdb.pictures.svg import Picture, element
from infixdb.trees.parser import parse_pattern
from infixdb.trees.tree import END, GAP, START, Leaf, Node, Operator, Tree, leaves, preorder

MAX_NODES = 2_000
PAGE_WIDTH = 1_000

_HEIGHT, _POINT, _GAP, _MARGIN = 26, 8, 3, 12
# Each chevron's point reaches into the notch of the next.
_OVERLAP = _POINT - _GAP
_INSET = _POINT + 4
# In a very long chevron, a name in the middle could be out of sight.
_FARTHEST_LABEL = 280
_CAPTION, _CAPTION_HEIGHT = "partly ordered", 14


@dataclass
class _Box:
    tree: Tree
    is_faded: bool
    children: list["_Box"] = field(default_factory=list)
    width: float = 0
    height: float = _HEIGHT


def chevrons(
    text: str, *, is_pattern: bool, matched: Collection[int] = (), max_nodes: int = MAX_NODES
) -> list[Picture]:
    """The steps of a tree, each as a picture, so that a line can break between any two.

    A pattern has dots on each side where the case may go on. If some nodes are `matched`, by
    `node_id`, the other leaves fade.
    """
    tree = parse_pattern(text)
    boxes = _measured(tree, matched, max_nodes)
    steps = [_drawn(box) for box in (boxes[0].children if _is_sequence(tree) else boxes[:1])]
    named = leaves(tree)
    if left_out := len(named) - sum(isinstance(box.tree, Leaf) for box in boxes):
        steps.append(_remark(f"and {left_out:,} more"))
    if is_pattern and named[0] != START:
        steps[0] = _beside(_DOTS, steps[0])
    if is_pattern and named[-1] != END:
        steps[-1] = _beside(steps[-1], _DOTS)
    return steps


def sheet(rows: Iterable[tuple[str, Sequence[Picture]]], footnote: str = "") -> Picture:
    """Trees one below another, each after its caption, in lines that fit a page."""
    rows = list(rows)
    captions = max((svg.text_width(caption) for caption, _ in rows), default=0)
    left = _MARGIN + (captions + _MARGIN if captions else 0)
    parts, width, y = [], _MARGIN + svg.text_width(footnote), float(_MARGIN)
    for caption, steps in rows:
        for number, line in enumerate(_lines(steps, PAGE_WIDTH - left)):
            x, height = left + (2 * _MARGIN if number else 0), max(step.height for step in line)
            if caption and not number:
                parts.append(svg.text(caption, left - _MARGIN, y + height / 2, "end", fill=MUTED))
            for step in line:
                parts.append(step.at(x, y + (height - step.height) / 2))
                x += step.width - _OVERLAP
            width, y = max(width, x + _OVERLAP), y + height + _GAP
        y += _MARGIN - _GAP
    if footnote:
        parts.append(svg.text(footnote, _MARGIN, y + 6, fill=MUTED))
        y += 2 * _MARGIN
    return Picture(width + _MARGIN, y, svg.joined(parts))


def _lines(steps: Sequence[Picture], room: float) -> list[list[Picture]]:
    lines: list[list[Picture]] = [[]]
    used = 0.0
    for step in steps:
        if used + step.width > room and lines[-1]:
            lines.append([])
            used = 2 * _MARGIN
        lines[-1].append(step)
        used += step.width - _OVERLAP
    return lines


def _measured(tree: Tree, matched: Collection[int], max_nodes: int) -> list[_Box]:
    """The first nodes, in preorder. Trees can be too deep for recursion."""
    boxes: list[_Box] = []
    path: list[_Box] = []
    nodes = list(islice(preorder(tree), max_nodes))
    while len(nodes) > 1 and isinstance(nodes[-1][1], Node):
        nodes.pop()
    for node_id, (depth, node) in enumerate(nodes, 1):
        box = _Box(node, is_faded=bool(matched) and node_id not in matched)
        if depth:
            path[depth - 1].children.append(box)
        path[depth:] = [box]
        boxes.append(box)
    for box in reversed(boxes):
        widths = [child.width for child in box.children]
        heights = [child.height for child in box.children]
        if box.tree == GAP:
            box.width = _SKIP.width
        elif isinstance(box.tree, Leaf):
            box.width = round(svg.text_width(_label(box.tree))) + 2 * _POINT + 10
        elif _is_sequence(box.tree):
            box.width, box.height = sum(widths) - _OVERLAP * (len(widths) - 1), max(heights)
        else:
            box.width, box.height = (
                max(widths) + 2 * _INSET,
                sum(heights) + _GAP * (len(widths) + 1),
            )
            if box.tree.operator is Operator.FALL_THROUGH:
                box.width = max(box.width, round(svg.text_width(_CAPTION)) + 2 * _INSET)
                box.height += _CAPTION_HEIGHT
    return boxes


def _drawn(step: _Box) -> Picture:
    parts = []
    stack = [(step, 0.5, 1.0, step.width, 0)]
    while stack:
        box, x, y, width, nesting = stack.pop()
        placed = []
        if box.tree == GAP:
            parts.append(_SKIP.at(x, y))
        elif isinstance(box.tree, Leaf):
            parts.append(_leaf(box.tree, x, y, width, is_faded=box.is_faded))
        elif _is_sequence(box.tree):
            spare = (width - box.width) / len(box.children)
            for child in box.children:
                top = y + (box.height - child.height) / 2
                placed.append((child, x, top, child.width + spare, nesting))
                x += child.width + spare - _OVERLAP
        else:
            outline = _outline(x, y, width, box.height)
            if box.tree.operator is Operator.FALL_THROUGH:
                dashed = {"stroke": MUTED, "stroke_dasharray": "4 3"}
                parts.append(element("polygon", points=outline, fill="#fff", **dashed))
                parts.append(svg.text(_CAPTION, x + width / 2, y + 8, "middle"))
                y += _CAPTION_HEIGHT
            else:
                fill = "#fff" if nesting % 2 else PANEL
                parts.append(element("polygon", points=outline, fill=fill, stroke=LINE))
            for child in box.children:
                placed.append((child, x + _INSET, y + _GAP, width - 2 * _INSET, nesting + 1))
                y += child.height + _GAP
        stack += reversed(placed)
    return Picture(step.width, step.height + 2, svg.joined(parts))


@lru_cache(maxsize=4096)
def _leaf(leaf: Leaf, x: float, y: float, width: float, *, is_faded: bool) -> Markup:
    fill, ink = (INK, "#fff") if leaf.is_artificial else (activity_colour(leaf.activity), None)
    label, outline = _label(leaf), _outline(x, y, width, _HEIGHT)
    if is_faded:
        ink = MUTED
    shape = svg.joined(
        [
            element("polygon", points=outline, fill=fill, opacity=".25" if is_faded else None),
            svg.text(
                label, x + min(width / 2, _FARTHEST_LABEL) + 1, y + _HEIGHT / 2, "middle", fill=ink
            ),
        ]
    )
    if label == leaf.activity or leaf.is_artificial:
        return shape
    return element("g", svg.tooltip(leaf.activity + ", repeated" * leaf.is_loop), shape)


def _label(leaf: Leaf) -> str:
    if leaf.is_artificial:
        return leaf.activity.strip("[]")
    return svg.shortened(leaf.activity) + " ↻" * leaf.is_loop


def _outline(x: float, y: float, width: float, height: float) -> str:
    """The point and the notch have one size at any height, so that all chevrons fit each other."""
    right, middle, bottom = x + width - _POINT, y + height / 2, y + height
    above, below = middle - _HEIGHT / 2, middle + _HEIGHT / 2
    point = [(right, y), (right, above), (right + _POINT, middle), (right, below), (right, bottom)]
    notch = [(x, bottom), (x, below), (x + _POINT, middle), (x, above), (x, y)]
    return svg.points(*dict.fromkeys(point + notch))


def _beside(left: Picture, right: Picture) -> Picture:
    height, x = max(left.height, right.height), left.width - _OVERLAP
    body = left.at(0, (height - left.height) / 2) + right.at(x, (height - right.height) / 2)
    return Picture(x + right.width, height, body)


def _remark(words: str) -> Picture:
    body = svg.text(words, _INSET, _HEIGHT / 2, fill=MUTED)
    return Picture(svg.text_width(words) + 2 * _INSET, _HEIGHT, body)


def _is_sequence(tree: Tree) -> bool:
    return isinstance(tree, Node) and tree.operator is Operator.SEQUENCE


_DOTS = Picture(
    22, _HEIGHT, svg.joined(element("circle", cx=x, cy=13, r=1.5, fill=MUTED) for x in (8, 13, 18))
)
_SKIP = Picture(38, _HEIGHT, element("g", svg.tooltip("some time later"), _DOTS.at(7, 0)))

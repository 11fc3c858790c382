"""What pictures of graphs share: the layout that Graphviz gives them, lines, marks and labels.

Graphviz gets empty boxes of given sizes, so that no name and no font can affect it.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from math import atan2, degrees, dist
from threading import Lock

from markupsafe import Markup

from infixdb.errors import LimitError
from infixdb.pictures import svg
from infixdb.pictures.svg import Picture, element

Point = tuple[float, float]

EMPTY_BOXES = 'node [shape=box fixedsize=true label=""] edge [dir=none]'
ARROW = "M0,0L7,-3L7,3Z"
# Laying out more takes minutes.
MAX_ARCS = 1500
_MARGIN, _POINTS_PER_INCH = 16, 72
# Graphviz keeps its state in globals.
_GRAPHVIZ = Lock()


@dataclass(frozen=True)
class Layout:
    """In pixels from the top left."""

    width: float
    height: float
    centres: list[Point]  # by node
    curves: list[list[Point]]  # by line: the control points of a chain of Béziers, tail first
    labels: list[Point | None]  # by line


def box(size: Point) -> str:
    return f"width={size[0] / _POINTS_PER_INCH:.3f} height={size[1] / _POINTS_PER_INCH:.3f}"


def room(words: str, font_size: int) -> str:
    """For the label of a line."""
    size = f'fixedsize="true" width="{svg.text_width(words, font_size) + 8:.0f}" height="14"'
    return f"label=<<table {size}><tr><td></td></tr></table>>" if words else ""


def arranged(source: str, node_count: int) -> Layout:
    """Of a graph whose nodes are n0, n1 and so on, and whose lines have their numbers as ids."""
    import pygraphviz

    with _GRAPHVIZ, pygraphviz.AGraph(string=source) as drawing:
        drawing.layout("dot")
        *_, width, height = map(float, drawing.graph_attr["bb"].split(","))

        def point(text: str) -> Point:
            x, y = map(float, text.split(","))
            return x, height - y

        edges = sorted((edge.attr for edge in drawing.edges()), key=lambda edge: int(edge["id"]))
        return Layout(
            width,
            height,
            [point(drawing.get_node(f"n{number}").attr["pos"]) for number in range(node_count)],
            [list(map(point, edge["pos"].split())) for edge in edges],
            [point(edge["lp"]) if edge["lp"] else None for edge in edges],
        )


def flow_layout(
    settings: str, nodes: list[str], arcs: list[tuple[int, int]], starts: Sequence[int] = ()
) -> Layout:
    """Of a model, given the attributes of its graph and of each node."""
    if len(arcs) > MAX_ARCS:
        raise LimitError(f"The model has {len(arcs):,} arcs, and at most {MAX_ARCS:,} are drawn.")
    statements = [
        f"graph [{settings} nslimit=8] {EMPTY_BOXES}",
        # Graphviz begins with the first nodes, and so turns the right arc of a loop backwards.
        *(f"n{number}" for number in starts),
        *(f"n{number} [{attributes}]" for number, attributes in enumerate(nodes)),
        *(f"n{tail} -> n{head} [id={number}]" for number, (tail, head) in enumerate(arcs)),
    ]
    return arranged("digraph {\n" + "\n".join(statements) + "\n}", len(nodes))


def rectangle(size: Point, **style: object) -> Markup:
    """Around the origin."""
    width, height = size
    return element("rect", x=-width / 2, y=-height / 2, width=width, height=height, **style)


def name_lines(name: str, length: int) -> list[str]:
    name = svg.shortened(name)
    lines = textwrap.wrap(name, length, break_long_words=False, break_on_hyphens=False)
    return lines if len(lines) > 1 else [name]


def stroke(curve: list[Point], **style: object) -> Markup:
    course = f"M{svg.points(curve[0])}C{svg.points(*curve[1:])}"
    return element("path", d=course, fill="none", **style)


def grip(curve: list[Point]) -> Markup:
    """An unseen band along a line, which is easier to point at."""
    return stroke(curve, stroke_width=14, pointer_events="stroke", class_="grip")


def along(curve: list[Point], distance: float) -> Point:
    """From its start, in the direction in which it sets out."""
    (x, y), (to_x, to_y) = curve[0], _heading(curve)
    step = distance / (dist((x, y), (to_x, to_y)) or 1)
    return x + (to_x - x) * step, y + (to_y - y) * step


def middle(curve: list[Point]) -> Point:
    """A point of the curve, halfway through its Béziers."""
    first, is_inside = divmod(len(curve) // 3, 2)
    weights = (1 / 8, 3 / 8, 3 / 8, 1 / 8) if is_inside else (1,)
    weighted = list(zip(weights, curve[3 * first :], strict=False))
    return sum(w * x for w, (x, _) in weighted), sum(w * y for w, (_, y) in weighted)


def stopping_short(curve: list[Point], distance: float) -> list[Point]:
    """So that a thick line does not blunt its arrow."""
    return [*curve[:-1], along(curve[::-1], distance)]


def mark(shape: str, curve: list[Point], colour: str) -> Markup:
    """A shape that lies along the x axis, put at the start of a curve."""
    (x, y), (to_x, to_y) = curve[0], _heading(curve)
    turn = f"translate({svg.points(curve[0])}) rotate({degrees(atan2(to_y - y, to_x - x)):.0f})"
    return element("path", d=shape, fill=colour, transform=turn)


def label(words: str, x: float, y: float, font_size: int, colour: str) -> Markup:
    halo = {"stroke": "#fff", "stroke_width": 3, "paint_order": "stroke"}
    return svg.text(words, x, y, "middle", font_size=font_size, fill=colour, **halo)


def with_legend(drawing: Picture, legend: Picture) -> Picture:
    width, top = max(drawing.width, legend.width), drawing.height + 3 * _MARGIN
    body = drawing.at(_MARGIN + (width - drawing.width) / 2, _MARGIN) + legend.at(_MARGIN, top)
    return Picture(width + 2 * _MARGIN, top + legend.height + _MARGIN, body)


def _heading(curve: list[Point]) -> Point:
    return next((point for point in curve if dist(point, curve[0]) > 6), curve[-1])

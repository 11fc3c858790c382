"""Drawing a log skeleton graph, with its legend."""

import textwrap

from markupsafe import Markup

from infixdb.pictures import graphs, svg
from infixdb.pictures.colours import LINE, MUTED, activity_colour
from infixdb.pictures.graphs import Point
from infixdb.pictures.svg import Picture, element
from infixdb.skeleton.dot import DASHES, laid_out
from infixdb.skeleton.graph import COLOURS, Activity, Graph, RuleLine
from infixdb.skeleton.sentences import END, START

_NODE_HEIGHT, _SMALL, _LEGEND_WIDTH, _LEGEND_ROW = 44, 11, 430, 19
_NAME_LENGTH, _NAME_ROW = 32, 14
_HIGHLIGHT = "#ffc933"
_PATTERNS = {"dashed": "5 3", "dotted": "1.5 3"}

# Each mark starts at its node, and lies along the x axis.
_OUTGOING, _INCOMING, _TEE = "M2,-4L11,0L2,4Z", "M0,0L9,-4L9,4Z", "M{},-5.5h2v11h-2Z"
_MARKS = {
    "response": (_OUTGOING, "A is always followed by B"),
    "precedence": (_INCOMING, "A is always preceded by B"),
    "not_response": (_OUTGOING + _TEE.format(11), "A is never followed by B"),
    "not_precedence": (_INCOMING + _TEE.format(11), "A is never preceded by B"),
    "not_coexistence": (_TEE.format(5), "A and B never occur together"),
}


def skeleton_picture(graph: Graph) -> Picture:
    widths = list(map(_width, graph.activities))
    layout = laid_out(graph, list(zip(widths, map(_height, graph.activities), strict=True)))
    parts = list(map(_line, graph.lines, layout.curves))
    parts += map(_node, graph.activities, layout.centres, widths)
    for relation, (x, y) in zip(graph.junctions, layout.centres[len(widths) :], strict=True):
        parts.append(element("circle", cx=x, cy=y, r=3.5, fill=COLOURS[relation]))
    parts += (
        graphs.label(line.label, *at, _SMALL, COLOURS[line.relation])
        for line, at in zip(graph.lines, layout.labels, strict=True)
        if at
    )
    drawing = Picture(layout.width, layout.height, svg.joined(parts))
    return graphs.with_legend(drawing, _legend(graph))


def _figures(activity: Activity) -> tuple[str, str, str]:
    """The representative is named only where it is another activity."""
    representative, total, span = activity.figures
    return (
        "" if representative == activity.name else f"≡ {svg.shortened(representative, 22)}",
        total,
        span,
    )


def _width(activity: Activity) -> float:
    figures = sum(svg.text_width(figure, _SMALL) + 10 for figure in _figures(activity) if figure)
    name = max(map(svg.text_width, _name_lines(activity)))
    return round(max(name * 1.08 + 34, figures + 14, 76))


def _height(activity: Activity) -> float:
    return _NODE_HEIGHT + _NAME_ROW * (len(_name_lines(activity)) - 1)


def _name_lines(activity: Activity) -> list[str]:
    return graphs.name_lines(activity.name, _NAME_LENGTH)


def _node(activity: Activity, centre: Point, width: float) -> Markup:
    (x, y), name = centre, activity.name
    height, is_artificial = _height(activity), name in (START, END)
    left, top, middle = x - width / 2, y - height / 2, x + 6 * (not is_artificial)
    representative, total, span = activity.figures
    figures = " · ".join(filter(None, _figures(activity)))
    return element(
        "g",
        svg.tooltip(f"{name}: {total} in all, {span} per case, in the class of {representative}"),
        element(
            "rect",
            x=left,
            y=top,
            width=width,
            height=height,
            rx=_NODE_HEIGHT / 2 if is_artificial else 6,
            fill=activity.fill,
            stroke=MUTED if activity.is_neighbour else LINE,
            stroke_dasharray="3 3" if activity.is_neighbour else None,
        ),
        "" if is_artificial else _swatch(name, left + 11, top + 14),
        *(
            svg.text(line, middle, top + 14 + row * _NAME_ROW, "middle", font_weight=600)
            for row, line in enumerate(_name_lines(activity))
        ),
        svg.text(figures, x, top + height - 13, "middle", font_size=_SMALL, fill=MUTED),
        class_="activity",
        data_activity=None if is_artificial else name,
    )


def _swatch(name: str, x: float, y: float) -> Markup:
    rim = activity_colour(name, darker=True)
    return element("circle", cx=x, cy=y, r=4, fill=activity_colour(name), stroke=rim)


def _line(line: RuleLine, curve: list[Point]) -> Markup:
    marks = [
        _halo(points) * mark.is_highlighted + _mark(mark.relation, points)
        for mark, points in ((line.tail_mark, curve), (line.head_mark, curve[::-1]))
        if mark
    ]
    tip = svg.tooltip("\n".join(line.sentences))
    return element(
        "g",
        tip,
        _stroke(line.relation, curve),
        *marks,
        graphs.grip(curve),
        class_="rule",
        opacity=".4" if line.is_faint else None,
    )


def _stroke(relation: str, curve: list[Point]) -> Markup:
    return graphs.stroke(
        curve,
        stroke=COLOURS[relation],
        stroke_width=1.2,
        stroke_opacity=".75",
        stroke_dasharray=_PATTERNS.get(DASHES.get(relation, "")),
    )


def _halo(curve: list[Point]) -> Markup:
    """Around one mark, since the rule at the line's other end may not differ."""
    x, y = graphs.along(curve, 6)
    return element("circle", cx=x, cy=y, r=10, fill=_HIGHLIGHT, opacity=".7", class_="highlight")


def _mark(relation: str, curve: list[Point]) -> Markup:
    return graphs.mark(_MARKS[relation][0], curve, COLOURS[relation])


def _legend(graph: Graph) -> Picture:
    parts, y = [], 6.0
    subject, _, counts = graph.title.rpartition(": ")
    for words in [*textwrap.wrap(subject, 64, max_lines=6), counts]:
        parts.append(svg.text(words, 0, y, font_weight=600))
        y += _LEGEND_ROW
    marks = {mark for line in graph.lines for mark in (line.tail_mark, line.head_mark) if mark}
    for relation in filter({mark.relation for mark in marks}.__contains__, _MARKS):
        curve = [(14.0, y), (34.0, y), (44.0, y), (64.0, y)]
        parts += [svg.text("A", 0, y), _stroke(relation, curve), _mark(relation, curve)]
        parts += [_mark(relation, curve[::-1])] * (relation == "not_coexistence")
        parts += [svg.text("B", 69, y), svg.text(_MARKS[relation][1], 92, y, fill=MUTED)]
        y += _LEGEND_ROW
    remarks = {
        "Under a name: ≡ its representative · its total · its count per case.": True,
        "Boxes of one colour occur equally often.": any(_figures(a)[0] for a in graph.activities),
        "A dot ties each activity on one side to each on the other.": bool(graph.junctions),
        "A share is a rule's confidence; of two, the earlier activity's is first.": any(
            line.label for line in graph.lines
        ),
        "A mark on yellow is a rule that the other skeleton lacks.": any(
            mark.is_highlighted for mark in marks
        ),
        "A dashed box is a neighbour.": any(a.is_neighbour for a in graph.activities),
    }
    for words in [*filter(remarks.__getitem__, remarks), *graph.notes]:
        parts.append(svg.text(words, 0, y, fill=MUTED))
        y += _LEGEND_ROW
    return Picture(_LEGEND_WIDTH, y - 10, svg.joined(parts))

"""A skeleton graph in Graphviz's language, and the layout that Graphviz gives it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Lock

from infixdb.pictures import svg
from infixdb.skeleton.graph import COLOURS, Activity, Graph, Line, Mark
from infixdb.skeleton.rules import END, START

Point = tuple[float, float]

DASHES = {"not_response": "dashed", "not_precedence": "dashed", "not_coexistence": "dotted"}
_ARROWS = {
    "response": "inv",
    "precedence": "normal",
    "not_response": "invtee",
    "not_precedence": "normaltee",
    "not_coexistence": "nonetee",
}
_POINTS_PER_INCH = 72
# A graph that is wider than this, and flat, is turned to run from left to right.
_WIDE_PAGE = 1_800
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


def to_dot(graph: Graph) -> str:
    """For other tools to draw."""
    caption = "<br/>".join(map(_label_text, [graph.title, *graph.notes]))
    nodes = [f"label=<{_table(activity)}>" for activity in graph.activities]
    lines = list(map(_marked, graph.lines))
    style = (
        f"graph [fontname=Helvetica label=<{caption}>]\n"
        "  node [fontname=Helvetica fontsize=12 shape=plain]\n"
        "  edge [fontname=Helvetica fontsize=10]"
    )
    return f"// {svg.MARK}\n{_source(graph, style, nodes, lines)}"


def laid_out(graph: Graph, sizes: Sequence[Point]) -> Layout:
    """Graphviz gets empty boxes of given sizes, so that no name and no font can affect it."""
    ordering = replace(graph, lines=[line for line in graph.lines if not line.excludes])
    layout = _layout(ordering, sizes, "TB")
    is_flat = layout.width > max(_WIDE_PAGE, 3 * layout.height)
    if is_flat:
        layout = _layout(ordering, sizes, "LR")
    if ordering == graph:
        return layout
    # Graphviz routes a line well only with the flow, so exclusions follow the layout so far.
    places = [(x, y) if is_flat else (y, x) for x, y in layout.centres]
    lines = []
    for line in graph.lines:
        first, second = sorted((line.tail, line.head), key=places.__getitem__)
        lines.append(replace(line, tail=first, head=second) if line.excludes else line)
    return _layout(replace(graph, lines=lines), sizes, "LR" if is_flat else "TB")


def _layout(graph: Graph, sizes: Sequence[Point], direction: str) -> Layout:
    import pygraphviz

    nodes = [
        f"width={width / _POINTS_PER_INCH:.3f} height={height / _POINTS_PER_INCH:.3f}"
        for width, height in sizes
    ]
    lines = [
        f"id={number} {_pull(line)} {_room_for(line)}" for number, line in enumerate(graph.lines)
    ]
    style = (
        f"graph [rankdir={direction} nodesep=0.4 ranksep=0.55 nslimit=8 mclimit=2]\n"
        '  node [shape=box fixedsize=true label=""]\n  edge [dir=none]'
    )
    with _GRAPHVIZ, pygraphviz.AGraph(string=_source(graph, style, nodes, lines)) as drawing:
        drawing.layout("dot")
        *_, width, height = map(float, drawing.graph_attr["bb"].split(","))

        def point(text: str) -> Point:
            x, y = map(float, text.split(","))
            return x, height - y

        count = len(nodes) + len(graph.junctions)
        edges = sorted((edge.attr for edge in drawing.edges()), key=lambda edge: int(edge["id"]))
        return Layout(
            width,
            height,
            [point(drawing.get_node(f"n{number}").attr["pos"]) for number in range(count)],
            [list(map(point, edge["pos"].split())) for edge in edges],
            [point(edge["lp"]) if edge["lp"] else None for edge in edges],
        )


def _source(graph: Graph, style: str, nodes: list[str], lines: list[str]) -> str:
    junctions = [f'shape=point width=0.09 color="{COLOURS[name]}"' for name in graph.junctions]
    statements = [
        style,
        # Graphviz breaks cycles where a search from the first node closes them.
        *(f"n{number}" for number, node in enumerate(graph.activities) if node.name == START),
        *(f"n{number} [{node}]" for number, node in enumerate(nodes + junctions)),
        *(
            f"n{line.tail} -> n{line.head} [{attributes}]"
            for line, attributes in zip(graph.lines, lines, strict=True)
        ),
    ]
    for number, activity in enumerate(graph.activities):
        # Not source and sink: with those, labels and level lines together crash Graphviz.
        if rank := {START: "min", END: "max"}.get(activity.name):
            statements.append(f"{{rank={rank} n{number}}}")
    return "digraph skeleton {\n" + "".join(f"  {statement}\n" for statement in statements) + "}\n"


def _marked(line: Line) -> str:
    ends = f"dir=both arrowtail={_arrow(line.tail_mark)} arrowhead={_arrow(line.head_mark)}"
    stroke = f'color="{COLOURS[line.relation]}" style={DASHES.get(line.relation, "solid")}'
    label = f' label="{line.label}"' if line.label else ""
    return f"{ends} {stroke}{label}" + (" constraint=false" if line.excludes else "")


def _pull(line: Line) -> str:
    if line.excludes:
        # Alternatives may stand side by side, unless a label has to fit between them.
        return "" if line.label else "minlen=0"
    return "" if line.is_faint else "weight=4"


def _room_for(line: Line) -> str:
    size = f'fixedsize="true" width="{svg.text_width(line.label, 10) + 8:.0f}" height="14"'
    return f"label=<<table {size}><tr><td></td></tr></table>>" if line.label else ""


def _table(activity: Activity) -> str:
    style = f'border="0" cellborder="1" cellspacing="0" cellpadding="4" bgcolor="{activity.fill}"'
    name = f'<td colspan="3">{_label_text(activity.name)}</td>'
    figures = "".join(f"<td>{_label_text(figure)}</td>" for figure in activity.figures)
    return f"<table {style}><tr>{name}</tr><tr>{figures}</tr></table>"


def _label_text(words: str) -> str:
    # Graphviz expands \N and the like, even in a table.
    return str(svg.as_text(words)).replace("\\", "\\\\")


def _arrow(mark: Mark | None) -> str:
    return _ARROWS[mark.relation] if mark else "none"

"""A skeleton graph in Graphviz's language, and the layout that Graphviz gives it."""

from collections.abc import Sequence
from dataclasses import replace

from infixdb.pictures import graphs, svg
from infixdb.pictures.graphs import Layout, Point
from infixdb.skeleton.graph import COLOURS, Activity, Graph, Mark, RuleLine
from infixdb.skeleton.sentences import END, START

DASHES = {"not_response": "dashed", "not_precedence": "dashed", "not_coexistence": "dotted"}
_ARROWS = {
    "response": "inv",
    "precedence": "normal",
    "not_response": "invtee",
    "not_precedence": "normaltee",
    "not_coexistence": "nonetee",
}
# A graph that is wider than this, and flat, is turned to run from left to right.
_WIDE_PAGE = 1_800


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
    lines = [
        f"id={number} {_pull(line)} {graphs.room(line.label, 11)}"
        for number, line in enumerate(graph.lines)
    ]
    style = f"graph [rankdir={direction} nodesep=0.4 ranksep=0.55 nslimit=8 mclimit=2]"
    source = _source(graph, f"{style} {graphs.EMPTY_BOXES}", list(map(graphs.box, sizes)), lines)
    return graphs.arranged(source, len(sizes) + len(graph.junctions))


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


def _marked(line: RuleLine) -> str:
    ends = f"dir=both arrowtail={_arrow(line.tail_mark)} arrowhead={_arrow(line.head_mark)}"
    stroke = f'color="{COLOURS[line.relation]}" style={DASHES.get(line.relation, "solid")}'
    label = f' label="{line.label}"' if line.label else ""
    return f"{ends} {stroke}{label}" + (" constraint=false" if line.excludes else "")


def _pull(line: RuleLine) -> str:
    if line.excludes:
        # Alternatives may stand side by side, unless a label has to fit between them.
        return "" if line.label else "minlen=0"
    return "" if line.is_faint else "weight=4"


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

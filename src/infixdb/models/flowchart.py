"""A model as BPMN draws it: tasks, gateways and flows, each with its place on the page."""

from enum import Enum
from typing import NamedTuple, TypeAlias

from markupsafe import Markup

from infixdb.models.process_tree import SILENT, Block, BlockOperator, ProcessTree
from infixdb.pictures import graphs, svg
from infixdb.pictures.colours import INK, MUTED, activity_colour
from infixdb.pictures.graphs import Point
from infixdb.pictures.svg import Picture, element

_GAP, _BETWEEN_ROWS = 30, 20
_TASK_WIDTH, _TASK_HEIGHT, _GATEWAY, _EVENT, _ROW = 100, 60, 40, 32, 14


class Kind(Enum):
    """The values are BPMN's tags."""

    START = "startEvent"
    END = "endEvent"
    TASK = "task"
    EXCLUSIVE = "exclusiveGateway"
    PARALLEL = "parallelGateway"
    INCLUSIVE = "inclusiveGateway"


_GATEWAYS = {
    BlockOperator.CHOICE: Kind.EXCLUSIVE,
    BlockOperator.LOOP: Kind.EXCLUSIVE,
    BlockOperator.PARALLEL: Kind.PARALLEL,
    BlockOperator.OR: Kind.INCLUSIVE,
}
_SIGNS = {
    Kind.EXCLUSIVE: "M-6,-6L6,6M-6,6L6,-6",
    Kind.PARALLEL: "M-9,0H9M0,-9V9",
    Kind.INCLUSIVE: "M-8,0a8,8 0 1 0 16,0a8,8 0 1 0 -16,0",
}


class FlowNode(NamedTuple):
    kind: Kind
    name: str = ""
    centre: Point = (0, 0)

    @property
    def lines(self) -> list[str]:
        """Few enough for the height of a task."""
        return graphs.name_lines(self.name, max(14, len(svg.shortened(self.name)) // 2))

    @property
    def size(self) -> Point:
        if self.kind is Kind.TASK:
            widest = max(map(svg.text_width, self.lines))
            return max(_TASK_WIDTH, 10 * round(widest / 10) + 20), _TASK_HEIGHT
        return (_GATEWAY, _GATEWAY) if self.kind in _SIGNS else (_EVENT, _EVENT)


class Flow(NamedTuple):
    source: int
    target: int
    corners: list[Point]


class Flowchart(NamedTuple):
    shapes: list[FlowNode]
    flows: list[Flow]


_LooseEnd: TypeAlias = tuple[int, list[Point]]  # a flow so far: its source and its corners


def has_flowchart(tree: ProcessTree) -> bool:
    """No gateway stands for interleaving."""
    return not isinstance(tree, Block) or (
        tree.operator is not BlockOperator.INTERLEAVING and all(map(has_flowchart, tree.children))
    )


def flowchart_of_tree(tree: ProcessTree) -> Flowchart:
    """A block's first branch stays on its line. The others hang below, and a loop's lead back."""
    shapes: list[FlowNode] = []
    flows: list[Flow] = []

    def connect(end: _LooseEnd, target: int, *corners: Point) -> None:
        flows.append(Flow(end[0], target, [*end[1], *corners]))

    def put(shape: FlowNode, end: _LooseEnd | None, x: float, y: float, way: int) -> _LooseEnd:
        width = way * shape.size[0]
        shapes.append(shape._replace(centre=(x + width / 2, y)))
        if end:
            connect(end, len(shapes) - 1, (x, y))
        return len(shapes) - 1, [(x + width, y)]

    def draw(node: ProcessTree, end: _LooseEnd, x: float, y: float, way: int) -> _LooseEnd:
        """From `x` on the line at `y`: rightwards if `way` is 1, and leftwards if it is -1."""
        if not isinstance(node, Block):
            return end if node is SILENT else put(FlowNode(Kind.TASK, node), end, x, y, way)
        if _is_row(node):
            for child in node.children:
                end = draw(child, end, x, y, way)
                x += way * _extent(child).width
            return end
        gateway, span = FlowNode(_GATEWAYS[node.operator]), _extent(node).width - _GAP
        middle, foot = x + way * span / 2, y + _GATEWAY / 2
        first, *others = _branches(node)
        opening = put(gateway, end, x, y, way)
        extent = _extent(first)
        end = draw(first, opening, middle - way * (extent.width - _GAP) / 2, y, way)
        closing = put(gateway, end, x + way * (span - _GATEWAY), y, way)
        source, target = opening[0], closing[0]
        if node.operator is BlockOperator.LOOP:
            source, target, way = target, source, -way
        source_x, target_x = shapes[source].centre[0], shapes[target].centre[0]
        y += max(extent.below, _GATEWAY / 2)
        for branch in others:
            extent = _extent(branch)
            y += _BETWEEN_ROWS + extent.above
            end = source, [(source_x, foot), (source_x, y)]
            end = draw(branch, end, middle - way * (extent.width - _GAP) / 2, y, way)
            connect(end, target, (target_x, y), (target_x, foot))
            y += extent.below
        return closing

    line, x = _GAP + _TASK_HEIGHT / 2, 2 * _GAP + _EVENT
    end = draw(tree, put(FlowNode(Kind.START), None, _GAP, line, 1), x, line, 1)
    put(FlowNode(Kind.END), end, x + _extent(tree).width, line, 1)
    return Flowchart(shapes, flows)


class _Extent(NamedTuple):
    width: float  # with the gap that follows
    above: float
    below: float


def _extent(tree: ProcessTree) -> _Extent:
    if tree is SILENT:
        return _Extent(0, 0, 0)
    if not isinstance(tree, Block):
        return _Extent(FlowNode(Kind.TASK, tree).size[0] + _GAP, _TASK_HEIGHT / 2, _TASK_HEIGHT / 2)
    if _is_row(tree):
        widths, above, below = zip(*map(_extent, tree.children), strict=True)
        return _Extent(sum(widths), max(above), max(below))
    first, *others = parts = list(map(_extent, _branches(tree)))
    return _Extent(
        max(part.width for part in parts) + 2 * (_GATEWAY + _GAP),
        max(first.above, _GATEWAY / 2),
        max(first.below, _GATEWAY / 2) + sum(_BETWEEN_ROWS + it.above + it.below for it in others),
    )


def _is_row(block: Block) -> bool:
    return block.operator is BlockOperator.SEQUENCE or len(block.children) == 1


def _branches(block: Block) -> list[ProcessTree]:
    """A skip goes around the activities."""
    is_loop = block.operator is BlockOperator.LOOP
    return sorted(block.children, key=lambda child: child is SILENT and not is_loop)


def flowchart_picture(chart: Flowchart) -> Picture:
    parts: list[Markup] = []
    for *_, corners in chart.flows:
        parts.append(element("polyline", points=svg.points(*corners), fill="none", stroke=MUTED))
        parts.append(graphs.mark(graphs.ARROW, corners[::-1], MUTED))
    parts += (Picture(*it.size, _drawn(it)).at(*it.centre) for it in chart.shapes)
    reaches = [
        (it.centre[0] + it.size[0] / 2, it.centre[1] + it.size[1] / 2) for it in chart.shapes
    ]
    reaches += (corner for flow in chart.flows for corner in flow.corners)
    width, height = map(max, zip(*reaches, strict=True))
    return Picture(width + _GAP, height + _GAP, svg.joined(parts))


def _drawn(shape: FlowNode) -> Markup:
    """Around its centre."""
    half = shape.size[0] / 2
    if shape.kind is Kind.TASK:
        top = -_ROW * (len(shape.lines) - 1) / 2
        return element(
            "g",
            graphs.rectangle(shape.size, rx=8, fill=activity_colour(shape.name), stroke=MUTED),
            *(svg.text(it, 0, top + _ROW * n, "middle") for n, it in enumerate(shape.lines)),
            svg.tooltip(shape.name),
        )
    if shape.kind in _SIGNS:
        corners = svg.points((-half, 0), (0, -half), (half, 0), (0, half))
        sign = element("path", d=_SIGNS[shape.kind], fill="none", stroke=INK, stroke_width=2.5)
        return element("polygon", points=corners, fill="#fff", stroke=MUTED) + sign
    rim = 3.5 if shape.kind is Kind.END else 1.2
    return element("circle", r=half, fill="#fff", stroke=INK, stroke_width=rim)

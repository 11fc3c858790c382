"""A Petri net, drawn from the top down. Each box is drawn around its centre."""

from collections import Counter
from collections.abc import Callable, Iterable

from markupsafe import Markup

from infixdb.models.net import Net
from infixdb.pictures import graphs, svg
from infixdb.pictures.colours import INK, MUTED, activity_colour
from infixdb.pictures.svg import Picture, element

KEY = "A run leads from the dot to the bold circle. A bar is a silent step."

_SMALL, _ROW, _NAME_LENGTH = 11, 14, 20
_BOLD = 1.08  # how much wider bold text is
_PLACE, _SILENT = (14.0, 14.0), (22.0, 6.0)


def net_picture(net: Net) -> Picture:
    legend = Picture(svg.text_width(KEY), _ROW, svg.text(KEY, 0, 6, fill=MUTED))
    return graphs.with_legend(net_drawing(net, activity_box), legend)


def net_drawing(net: Net, box_of: Callable[[str], Picture]) -> Picture:
    places = {place: n for n, place in enumerate(net.places, len(net.transitions))}
    arcs: Counter[tuple[int, int]] = Counter()
    for number, transition in enumerate(net.transitions):
        arcs.update((places[place], number) for place in transition.takes)
        arcs.update((number, places[place]) for place in transition.gives)
    silent = Picture(*_SILENT, graphs.rectangle(_SILENT, fill=MUTED))
    boxes = [box_of(t.label.activity) if t.label else silent for t in net.transitions]
    boxes += (_place(net.initial.count(place), place in net.final) for place in places)
    layout = graphs.flow_layout(
        "nodesep=0.2 ranksep=0.22",
        [graphs.box((it.width, it.height)) for it in boxes],
        list(arcs),
        starts=[places[place] for place in net.initial],
    )
    parts: list[Markup] = []
    for weight, curve in zip(arcs.values(), layout.curves, strict=True):
        parts += graphs.stroke(curve, stroke=MUTED), graphs.mark(graphs.ARROW, curve[::-1], MUTED)
        if weight > 1:
            parts.append(graphs.label(str(weight), *graphs.middle(curve), _SMALL, INK))
    parts += (box.at(*centre) for box, centre in zip(boxes, layout.centres, strict=True))
    return Picture(layout.width, layout.height, svg.joined(parts))


def activity_box(name: str, notes: Iterable[tuple[str, str]] = (), **style: object) -> Picture:
    """Below the name come the notes, each with its colour."""
    rows = [(line, INK, 600) for line in graphs.name_lines(name, _NAME_LENGTH)]
    rows += ((note, colour, 400) for note, colour in notes)
    size = max(svg.text_width(row) for row, *_ in rows) * _BOLD + 18, _ROW * len(rows) + 10
    texts = (
        svg.text(row, 0, 12 - size[1] / 2 + _ROW * n, "middle", fill=colour, font_weight=weight)
        for n, (row, colour, weight) in enumerate(rows)
    )
    box = graphs.rectangle(size, rx=5, **{"fill": activity_colour(name), "stroke": MUTED, **style})
    parts = box, *texts, svg.tooltip(name)
    return Picture(*size, element("g", *parts, class_="activity", data_activity=name))


def _place(tokens: int, is_final: bool) -> Picture:
    parts = [element("circle", r=7, fill="#fff", stroke=INK, stroke_width=3 if is_final else 1)]
    if tokens:
        many = svg.text(str(tokens), 0, 0, "middle", font_size=_SMALL)
        parts.append(many if tokens > 1 else element("circle", r=3))
    return Picture(*_PLACE, svg.joined(parts))

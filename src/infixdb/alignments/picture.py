"""A model as a Petri net, with how often each activity is in step, skipped and extra."""

from collections import Counter, defaultdict
from math import sqrt

import polars as pl
from markupsafe import Markup

from infixdb.errors import LimitError
from infixdb.models.net import Net
from infixdb.pictures import graphs, svg
from infixdb.pictures.colours import DEVIATION, INK, MUTED
from infixdb.pictures.graphs import Point
from infixdb.pictures.svg import Picture, element

# Laying out more takes minutes.
MAX_ARCS = 1500

_SMALL, _ROW, _NAME_LENGTH, _LEGEND_WIDTH, _MOST_UNMODELLED = 11, 14, 20, 620, 10
_PLACE, _SILENT = (14.0, 14.0), (22.0, 6.0)
_WORDS = {"sync": "in step", "model": "skipped", "log": "extra"}
_ARROW = "M0,0L7,-3L7,3Z"


def model_picture(net: Net, moves: pl.DataFrame, title: str) -> Picture:
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for kind, activity, count in moves.select("kind", "activity", "move_count").rows():
        counts[activity][kind] = count
    names = [t.label.activity if t.label else None for t in net.transitions]
    copies = Counter(filter(None, names))
    sides = (net.initial, net.final, *(t.takes + t.gives for t in net.transitions))
    places = {place: n for n, place in enumerate(sorted(set().union(*sides)), len(names))}
    arcs: Counter[tuple[int, int]] = Counter()
    for number, transition in enumerate(net.transitions):
        arcs.update((places[place], number) for place in transition.takes)
        arcs.update((number, places[place]) for place in transition.gives)
    if len(arcs) > MAX_ARCS:
        raise LimitError(f"The model has {len(arcs):,} arcs, and at most {MAX_ARCS:,} are drawn.")
    boxes = [_activity(name, counts[name], copies[name]) if name else _silent() for name in names]
    boxes += (_place(net.initial.count(place), place in net.final) for place in places)
    layout = _laid_out(boxes, list(arcs), [places[place] for place in net.initial])
    parts: list[Markup] = []
    for weight, curve in zip(arcs.values(), layout.curves, strict=True):
        parts += graphs.stroke(curve, stroke=MUTED), graphs.mark(_ARROW, curve[::-1], MUTED)
        if weight > 1:
            parts.append(graphs.label(str(weight), *graphs.middle(curve), _SMALL, INK))
    parts += (box.at(*centre) for box, centre in zip(boxes, layout.centres, strict=True))
    unmodelled = {name: it["log"] for name, it in counts.items() if name not in copies}
    drawing = Picture(layout.width, layout.height, svg.joined(parts))
    return graphs.with_legend(drawing, _legend(title, unmodelled))


def _laid_out(
    boxes: list[Picture], arcs: list[tuple[int, int]], starts: list[int]
) -> graphs.Layout:
    statements = [
        f"graph [nodesep=0.2 ranksep=0.22 nslimit=8] {graphs.EMPTY_BOXES}",
        # Graphviz takes the first nodes for the top, and so turns the right arc of a loop upwards.
        *(f"n{number}" for number in starts),
        *(f"n{number} [{graphs.box((it.width, it.height))}]" for number, it in enumerate(boxes)),
        *(f"n{tail} -> n{head} [id={number}]" for number, (tail, head) in enumerate(arcs)),
    ]
    return graphs.arranged("digraph {\n" + "\n".join(statements) + "\n}", len(boxes))


def _activity(name: str, counts: dict[str, int], copies: int) -> Picture:
    """Like the other boxes, it is drawn around its centre."""
    rows = [(line, INK, 600) for line in graphs.name_lines(name, _NAME_LENGTH)]
    rows += (
        (f"{counts[kind]:,} {words}", MUTED if kind == "sync" else DEVIATION, 400)
        for kind, words in _WORDS.items()
        if kind in counts
    )
    if counts and copies > 1:
        rows.append((f"over its {copies} boxes", MUTED, 400))
    size = max(svg.text_width(row) for row, *_ in rows) * 1.08 + 18, _ROW * len(rows) + 10
    deviating = 1 - counts.get("sync", 0) / sum(counts.values()) if counts else 0
    rim, top = DEVIATION if deviating else MUTED, 12 - size[1] / 2
    body = element(
        "g",
        _rectangle(
            size, rx=5, fill=DEVIATION, fill_opacity=f"{sqrt(deviating) / 4:.2f}", stroke=rim
        ),
        *(
            svg.text(words, 0, top + number * _ROW, "middle", fill=colour, font_weight=weight)
            for number, (words, colour, weight) in enumerate(rows)
        ),
        class_="activity",
        data_activity=name,
    )
    return Picture(*size, body)


def _silent() -> Picture:
    return Picture(*_SILENT, _rectangle(_SILENT, fill=MUTED))


def _place(tokens: int, is_final: bool) -> Picture:
    parts = [element("circle", r=7, fill="#fff", stroke=INK, stroke_width=3 if is_final else 1)]
    if tokens:
        many = svg.text(str(tokens), 0, 0, "middle", font_size=_SMALL)
        parts.append(many if tokens > 1 else element("circle", r=3))
    return Picture(*_PLACE, svg.joined(parts))


def _rectangle(size: Point, **style: object) -> Markup:
    width, height = size
    return element("rect", x=-width / 2, y=-height / 2, width=width, height=height, **style)


def _legend(title: str, unmodelled: dict[str, int]) -> Picture:
    lines = [
        ("Skipped: the model demands it, and the case lacks it there. Extra: the reverse.", MUTED),
        ("A run leads from the dot to the bold circle. A bar is a silent step.", MUTED),
        *(
            (f"Not in the model: {svg.shortened(name, 60)}, {count:,} extra", DEVIATION)
            for name, count in Counter(unmodelled).most_common(_MOST_UNMODELLED)
        ),
    ]
    if len(unmodelled) > _MOST_UNMODELLED:
        lines.append((f"and {len(unmodelled) - _MOST_UNMODELLED:,} more", DEVIATION))
    rows = [svg.text(title, 0, 6, font_weight=600)]
    rows += (svg.text(it, 0, 6 + 19 * n, fill=colour) for n, (it, colour) in enumerate(lines, 1))
    return Picture(_LEGEND_WIDTH, 19 * len(rows) - 4, svg.joined(rows))

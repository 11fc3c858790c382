"""Drawing a process map, with its legend."""

from math import sqrt

from markupsafe import Markup

from infixdb.phrases import counted, duration, percent
from infixdb.pictures import graphs, svg
from infixdb.pictures.colours import LINE, MUTED, PANEL, activity_colour
from infixdb.pictures.graphs import Layout, Point
from infixdb.pictures.svg import Picture, element
from infixdb.timing.figures import Figures
from infixdb.timing.options import Clock, MapOptions, Show
from infixdb.timing.thinning import Line

_SMALL, _ROW, _NAME_LENGTH, _LEGEND_WIDTH = 11, 14, 20, 560
_TERMINAL = (56.0, 24.0)
_COLOURS = {"frequency": "#35598f", "waiting": "#b5432a"}
# Less of a share than this is an error of rounding.
_NOTHING = 1e-9
_OVERLAP = "#1b8a72"
_LABELS = {
    "frequency": "Figures say how often an activity, path or overlap occurs.",
    "waiting": "On a path: its total waiting, and the median length of its waits.",
}


def map_picture(figures: Figures, lines: list[Line], options: MapOptions) -> Picture:
    activities, show, clock = figures.activities.rows(), options.show, options.clock
    own = {one: count for one, other, count, *_ in figures.overlaps.rows() if one == other}
    captions = [
        f"{instances:,}" + (f" · {counted(own[name], 'overlap')}" if name in own else "")
        for name, instances, _ in activities
    ]
    names = [name for name, *_ in activities]
    terminals = ("start", "end") if options.of == "activities" else ()
    sizes = [*(_TERMINAL for _ in terminals), *map(_size, names, captions)]
    labels = [_label(line, show, clock) for line in lines]
    layout = _laid_out(names, sizes, lines, labels)
    heaviest = max((line.weight(show) for line in lines), default=0) or 1
    parts = [
        _line(line, curve, _colour(line, show), sqrt(line.weight(show) / heaviest), clock)
        for line, curve in zip(lines, layout.curves, strict=True)
    ]
    parts += map(_terminal, terminals, layout.centres)
    parts += map(
        _activity, activities, captions, layout.centres[len(terminals) :], sizes[len(terminals) :]
    )
    parts += (
        element(
            "g",
            graphs.label(words, *(at or graphs.middle(curve)), _SMALL, _colour(line, show)),
            data_label_of=number,
        )
        for number, (line, words, at, curve) in enumerate(
            zip(lines, labels, layout.labels, layout.curves, strict=True)
        )
        if words
    )
    drawing = Picture(layout.width, layout.height, svg.joined(parts))
    return graphs.with_legend(drawing, _legend(figures, lines, options))


def _laid_out(names: list[str], sizes: list[Point], lines: list[Line], labels: list[str]) -> Layout:
    terminals = len(sizes) - len(names)
    numbers: dict[str | None, int] = {name: number for number, name in enumerate(names, terminals)}
    most = max((line.pair_count for line in lines), default=1)
    statements = [
        f"graph [nodesep=0.22 ranksep=0.25 nslimit=8 mclimit=2] {graphs.EMPTY_BOXES}",
        *(f"n{number} [{graphs.box(size)}]" for number, size in enumerate(sizes)),
        # Many people do one step, and they fit better in a column than in a row.
        "{rank=min n0} {rank=max n1}" if terminals else "graph [rankdir=LR]",
    ]
    for number, (line, words) in enumerate(zip(lines, labels, strict=True)):
        tail, head = numbers.get(line.source, 0), numbers.get(line.target, 1)
        pull = f"weight={1 + 20 * line.pair_count // most} {graphs.room(words, _SMALL)}"
        # Graphviz misplaces the label of a level line, so an overlap's is put on the line itself.
        style = "constraint=false" if line.is_overlap else pull
        statements.append(f"n{tail} -> n{head} [id={number} {style}]")
    return graphs.arranged("digraph {\n" + "\n".join(statements) + "\n}", len(sizes))


def _size(name: str, caption: str) -> Point:
    rows = graphs.name_lines(name, _NAME_LENGTH)
    width = max(svg.text_width(row) for row in (*rows, caption))
    return round(max(width * 1.08 + 18, 64)), _ROW * (len(rows) + 1) + 10


def _box(centre: Point, size: Point, **style: object) -> Markup:
    (x, y), (width, height) = centre, size
    return element("rect", x=x - width / 2, y=y - height / 2, width=width, height=height, **style)


def _terminal(name: str, centre: Point) -> Markup:
    box = _box(centre, _TERMINAL, rx=12, fill=PANEL, stroke=LINE)
    return element("g", box, svg.text(name, *centre, "middle"), data_terminal=name)


def _activity(activity: tuple[str, int, int], caption: str, centre: Point, size: Point) -> Markup:
    (name, instances, cases), (x, y) = activity, centre
    rows, top = graphs.name_lines(name, _NAME_LENGTH), y - size[1] / 2 + 12
    rim = activity_colour(name, darker=True)
    return element(
        "g",
        svg.tooltip(f"{name}: {counted(instances, 'time')} in {counted(cases, 'case')}"),
        _box(centre, size, rx=6, fill=activity_colour(name), stroke=rim),
        *(
            svg.text(row, x, top + n * _ROW, "middle", font_weight=600)
            for n, row in enumerate(rows)
        ),
        svg.text(caption, x, top + len(rows) * _ROW, "middle", font_size=_SMALL),
        class_="activity",
        data_activity=name,
    )


def _colour(line: Line, show: Show) -> str:
    if line.is_overlap:
        return _OVERLAP
    return MUTED if line.source is None or line.target is None else _COLOURS[show]


def _label(line: Line, show: Show, clock: Clock) -> str:
    if show == "frequency":
        return f"{line.pair_count:,}"
    parts = (line.weight(show) or None, line.median_waiting_seconds)
    return " · ".join(duration(seconds, clock) for seconds in parts if seconds)


def _line(line: Line, curve: list[Point], colour: str, strength: float, clock: Clock) -> Markup:
    width, head = 1 + 3.5 * strength, 7 + 4 * strength
    arrow = f"M0,0L{svg.points((head, -head / 2), (head, head / 2))}Z"
    return element(
        "g",
        svg.tooltip("\n".join(_sentence(it, clock) for it in (line, *line.absorbed))),
        graphs.stroke(
            curve if line.is_overlap else graphs.stopping_short(curve, head - 2),
            stroke=colour,
            stroke_width=width,
            stroke_opacity=0.5 + 0.4 * strength,
            stroke_dasharray="5 4" if line.is_overlap else None,
        ),
        "" if line.is_overlap else graphs.mark(arrow, curve[::-1], colour),
        graphs.grip(curve),
        class_="overlap" if line.is_overlap else "path",
        data_source=line.source,
        data_target=line.target,
    )


def _sentence(line: Line, clock: Clock) -> str:
    link = "overlaps" if line.is_overlap else "->"
    said = (
        f"{line.source or '[start]'} {link} {line.target or '[end]'}: "
        f"{counted(line.pair_count, 'time')} in {counted(line.case_count, 'case')}"
    )
    if not line.wait_count:
        return said
    total, median = line.total_waiting_seconds, line.median_waiting_seconds
    return (
        f"{said}; {counted(line.wait_count, 'wait')} of {duration(total, clock)} "
        f"in all, with a median of {duration(median, clock)}"
    )


def _legend(figures: Figures, lines: list[Line], options: MapOptions) -> Picture:
    show = options.show
    shown, paths = len(figures.activities), sum(not line.is_overlap for line in lines)
    box = "activity" if options.of == "activities" else "resource"
    title = (
        f"{counted(figures.case_count, 'case')}, {shown:,} of "
        f"{counted(figures.activity_count, box, options.of)}, "
        f"{paths:,} of {counted(len(figures.paths), 'path')}"
    )
    drawn = sum(line.weight(show) for line in lines)
    unseen = 1 - drawn / (figures.total_waiting_seconds or 1) if show == "waiting" and drawn else 0
    remarks = {
        "A path is a handover: the work of one directly follows that of the other.": box
        == "resource",
        _LABELS[show]: box == "activity" or show == "waiting",
        "Figures count each one's activity instances, and the handovers.": box == "resource"
        and show == "frequency",
        "Waiting is in working time.": options.clock == "working",
        "A dashed line joins activities that overlap. It also stands for either order.": (
            paths < len(lines)
        ),
        "Paths pass over the activities that are left out.": box == "activity"
        and shown < figures.activity_count,
        f"{percent(unseen)} of all waiting is on paths that are not drawn.": unseen > _NOTHING,
    }
    rows = [svg.text(title, 0, 6, font_weight=600)]
    for number, words in enumerate(filter(remarks.__getitem__, remarks), 1):
        rows.append(svg.text(words, 0, 6 + 19 * number, fill=MUTED))
    return Picture(_LEGEND_WIDTH, 19 * len(rows) - 4, svg.joined(rows))

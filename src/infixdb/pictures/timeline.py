"""One case as an interval plot: a row per activity, and a bar or a dot per instance."""

from collections.abc import Collection, Iterator, Sequence
from math import ceil
from typing import NamedTuple

import polars as pl
from markupsafe import Markup

from infixdb.errors import OptionError
from infixdb.phrases import counted, duration
from infixdb.pictures import svg
from infixdb.pictures.colours import DEVIATION, INK, MUTED, PANEL, activity_colour
from infixdb.pictures.svg import Picture, element
from infixdb.storage import runs
from infixdb.storage.session import Session

MAX_INSTANCES = 2_000

_PLOT_WIDTH, _ROW, _BAR, _MARGIN, _AXIS = 760, 26, 14, 16, 34
_MOST_TICKS = 8
_ALIGNED = ("It fits the model", "Against the model, a cross is extra and a diamond was skipped")
_CROSS, _DIAMOND = "m-6,-6l12,12m0,-12l-12,12", "m0,-7l7,7l-7,7l-7,-7z"
_TICKS = {"s": (1, (1, 5, 15)), "min": (60, (1, 5, 15)), "h": (3600, (1, 3, 6, 12))}


class Move(NamedTuple):
    kind: str
    activity: str
    instance_position: int | None


def case_moves(session: Session, case_id: str) -> list[Move]:
    """The case's alignment, if the log has one."""
    if runs.settings_of(session, "align") is None:
        return []
    return [Move(*row) for row in session.rows("pictures/case_moves", case_id=case_id)]


def case_instances(session: Session, case_id: str) -> pl.DataFrame:
    instances: pl.DataFrame = session.query("pictures/case_instances", case_id=case_id).pl()
    if instances.is_empty():
        raise OptionError(f"The log has no case {case_id!r} with activities to draw.")
    return instances


def timeline(
    instances: pl.DataFrame,
    *,
    matched: Collection[int] = (),
    by_order: bool = False,
    moves: Sequence[Move] = (),
    first: int = 0,
) -> Picture:
    """Instances that are `matched`, by `node_id`, are outlined, and the others fade.

    `by_order` gives each step the same room, as it must be in a log without times. Of an
    alignment's `moves`, the deviations are marked. A long case is drawn from its `first` on.
    """
    shown = instances.slice(first, MAX_INSTANCES)
    origin = shown.select(pl.col("start_time").min()).item()
    by_order = by_order or origin is None
    if by_order:
        spans = _steps(shown)
        caption = "In order, whatever the time between the steps"
    else:
        since = (pl.col("start_time", "end_time") - origin).dt.total_microseconds() / 1e6
        spans = shown.select(since).select(start="start_time", end="end_time")
        caption = f"Time since {origin:%Y-%m-%d %H:%M} UTC"
    if len(shown) < len(instances):
        part = f"{first + 1:,} to {first + len(shown):,}" if first else f"The first {len(shown):,}"
        caption += f". {part} of {counted(len(instances), 'instance')}"

    if moves:
        caption += ". " + _ALIGNED[any(move.kind != "sync" for move in moves)]
    moves = list(_within(moves, first, len(shown)))
    names = dict.fromkeys([*(move.activity for move in moves), *shown["activity"]])
    rows = {name: row for row, name in enumerate(names)}
    left = 2 * _MARGIN + max(svg.text_width(svg.shortened(name)) for name in rows)
    length = spans.select(pl.col("end").max()).item() or 1
    scale, bottom = _PLOT_WIDTH / length, _AXIS + len(rows) * _ROW

    parts = [svg.text(caption, left, bottom + _MARGIN, fill=MUTED)]
    for moment, label in [] if by_order else _ticks(length):
        x = left + moment * scale
        parts.append(element("line", x1=x, x2=x, y1=_AXIS - 4, y2=bottom, stroke=PANEL))
        parts.append(svg.text(label, x, _AXIS - 16, "middle", fill=MUTED))
    middles = {name: _AXIS + (row + 0.5) * _ROW for name, row in rows.items()}
    for name, y in middles.items():
        parts.append(element("line", x1=left, x2=left + _PLOT_WIDTH, y1=y, y2=y, stroke=PANEL))
        parts.append(svg.text(svg.shortened(name), left - _MARGIN, y, "end"))
    # The match comes last, so that nothing covers it.
    bars = shown.hstack(spans).with_columns(is_match=pl.col("node_id").is_in(list(matched)))
    bars = bars.sort("is_match", maintain_order=True)
    for name, start, end, is_match in bars.select("activity", "start", "end", "is_match").rows():
        tip = name if by_order else f"{name}: after {duration(start)}, for {duration(end - start)}"
        emphasis = is_match if matched else None
        x, width = left + start * scale, (end - start) * scale
        parts.append(_bar(name, x, middles[name], width, tip, emphasis))
    extents = [(left + start * scale, left + end * scale) for start, end in spans.rows()]
    parts += _deviations(moves, extents, middles)
    return Picture(left + _PLOT_WIDTH + 2 * _MARGIN, bottom + 2 * _MARGIN, svg.joined(parts))


def _within(moves: Sequence[Move], first: int, count: int) -> Iterator[Move]:
    """The moves on these instances and between them, with positions counted from there."""
    is_inside = not first
    for move in moves:
        if move.instance_position is not None:
            move = move._replace(instance_position=(position := move.instance_position - first))
            is_inside = 0 < position <= count
        if is_inside:
            yield move


def _deviations(
    moves: Sequence[Move], extents: list[tuple[float, float]], middles: dict[str, float]
) -> Iterator[Markup]:
    """What was skipped has no time, so it is spread between the instances on its two sides."""

    def mark(move: Move, x: float) -> Markup:
        shape, word = (_CROSS, "extra") if move.kind == "log" else (_DIAMOND, "skipped")
        course = f"M{svg.points((x, middles[move.activity]))}{shape}"
        style = {"fill": "none", "stroke": DEVIATION, "stroke_width": 2}
        return element(
            "path", svg.tooltip(f"{move.activity}: {word}"), d=course, **style, class_=word
        )

    skipped: list[Move] = []
    before = min(start for start, _ in extents) - _MARGIN
    for move in moves:
        if move.instance_position is None:
            skipped.append(move)
            continue
        start, end = extents[move.instance_position - 1]
        room = (start - before) / (len(skipped) + 1)
        yield from (mark(it, before + room * number) for number, it in enumerate(skipped, 1))
        if move.kind == "log":
            yield mark(move, (start + end) / 2)
        skipped, before = [], max(before, end)
    yield from (mark(it, before + _MARGIN) for it in skipped)


def _steps(instances: pl.DataFrame) -> pl.DataFrame:
    """A step lasts until something starts after something else has ended."""
    ends = instances["end_rank"].sort()
    ended_before = ends.search_sorted(instances["start_rank"])
    step = ended_before.rank("dense") - 1
    first_ranks = instances["start_rank"].filter(step.is_first_distinct()).sort()
    last_step = first_ranks.search_sorted(instances["end_rank"], "right") - 1
    return pl.DataFrame({"start": step, "end": last_step + 0.8})


def _bar(
    activity: str, x: float, y: float, width: float, tip: str, emphasis: bool | None
) -> Markup:
    is_instant = width == 0
    width, height = (10, 10) if is_instant else (max(width, 4), _BAR)
    return element(
        "rect",
        svg.tooltip(tip),
        x=x - 5 * is_instant,
        y=y - height / 2,
        width=width,
        height=height,
        rx=5 if is_instant else 2,
        fill=activity_colour(activity),
        stroke=INK if emphasis else activity_colour(activity, darker=True),
        stroke_width=2 if emphasis else None,
        opacity=".5" if emphasis is False else None,
        class_="match" if emphasis else None,
    )


def _ticks(seconds: float) -> list[tuple[int, str]]:
    steps = [(count, unit, size) for unit, (size, counts) in _TICKS.items() for count in counts]
    steps.append((ceil(seconds / 86400 / _MOST_TICKS), "d", 86400))
    count, unit, size = next(step for step in steps if step[0] * step[2] * _MOST_TICKS >= seconds)
    return [(at * size, f"{at:,} {unit}") for at in range(0, int(seconds / size) + 1, count)]

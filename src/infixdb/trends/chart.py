"""The periods as three plots above each other, with the largest changes marked."""

from collections.abc import Iterator
from datetime import datetime

import polars as pl
from markupsafe import Markup

from infixdb.phrases import duration
from infixdb.pictures import svg
from infixdb.pictures.colours import DEVIATION, INK, LINE, MUTED, PANEL
from infixdb.pictures.svg import Picture, element

MARKED_CHANGES = 5
_LEFT, _WIDTH, _TOP, _PLOT, _GAP = 72, 820, 30, 110, 38
_MOST_TICKS = 9


def chart(periods: pl.DataFrame, changes: pl.DataFrame, every: str) -> Picture:
    """The times of both are in the log's zone."""
    starts = periods["period_start"]
    last = starts.tail(1).dt.offset_by("1mo" if every == "month" else f"1{every[0]}").item()
    days, bottom = starts.dt.date().cast(str), _TOP + 3 * (_PLOT + _GAP)

    def place(time: datetime) -> float:
        return float(_LEFT + _WIDTH * ((time - starts[0]) / (last - starts[0])))

    edges = [*map(place, starts), place(last)]
    plots = {
        f"Cases that started in a {every} (bars), and that ended (line)": ("started", "ended"),
        "Cases that were active": ("active",),
        "Median duration of the cases that started": ("median_duration_seconds",),
    }
    parts: list[Markup] = []
    titles = []
    for number, (title, columns) in enumerate(plots.items(), 1):
        base = _TOP + number * (_PLOT + _GAP)
        titles.append(svg.text(title, _LEFT + 6, base - _PLOT - 14, font_weight="bold"))
        parts += _plot(periods.select(days, "is_recent", *columns), edges, base)
    for at in range(0, len(days), len(days) // _MOST_TICKS + 1):
        parts.append(element("path", d=f"M{svg.points((edges[at], bottom))}v5", stroke=MUTED))
        parts.append(svg.text(days[at], edges[at], bottom + 14, "middle", fill=MUTED))
    leads = changes.filter(pl.col("position") == 1).head(MARKED_CHANGES)
    for number, begin, end in leads.select("change_id", "change_time", "until_time").rows():
        x, y = place(begin), 2 + 4 * number
        course = f"M{svg.points((place(end), y + 8))}H{x:.1f}V{bottom}"
        parts.append(element("path", d=course, fill="none", stroke=DEVIATION, stroke_dasharray=3))
        parts.append(svg.text(str(number), x - 3, y + 4, "end", fill=DEVIATION, font_weight="bold"))
    parts.append(element("g", *titles, stroke="#fff", stroke_width=6, paint_order="stroke"))
    notes = ["Dashed lines are the largest changes."] * bool(len(leads))
    notes += ["Pale bars are recent: their slow cases may be missing."] * periods["is_recent"].any()
    parts.append(svg.text(" ".join(notes), _LEFT, bottom + 36, fill=MUTED))
    return Picture(_LEFT + _WIDTH + 40, bottom + 52, svg.joined(parts))


def _plot(rows: pl.DataFrame, edges: list[float], base: float) -> Iterator[Markup]:
    """Of a day and whether it is recent, the value of its bar, and any of a line."""
    spell = duration if rows.dtypes[2].is_float() else "{:,}".format
    most = max((value or 0 for row in rows.rows() for value in row[2:]), default=0)
    # A median is of the cases that started.
    figure = "active" if "active" in rows else "started"
    scale, line = _PLOT / (most or 1), []
    for value in (0, most):
        y = base - value * scale
        yield element("path", d=f"M{svg.points((_LEFT, y))}h{_WIDTH}", stroke=PANEL)
        yield svg.text(spell(value) if value else "0", _LEFT - 8, y, "end", fill=MUTED)
    for (day, is_recent, *values), left, right in zip(rows.rows(), edges, edges[1:], strict=False):
        if values[0] is not None:
            tip = svg.tooltip(f"{day}: {' and '.join(map(spell, values))}")
            height, width = values[0] * scale, 0.9 * (right - left)
            box = {"x": left, "y": base - height, "width": max(width, 0.1), "height": height}
            style = {"fill": PANEL if is_recent else LINE, "stroke": LINE}
            yield element("rect", tip, **box, **style, data_day=day, data_figure=figure)
            line += [(left + width / 2, base - it * scale) for it in values[1:]]
    yield element("polyline", points=svg.points(*line), fill="none", stroke=INK, stroke_width=1.5)

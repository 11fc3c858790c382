"""A model as a Petri net, with how often each activity is in step, skipped and extra."""

from collections import Counter, defaultdict
from math import sqrt

import polars as pl

from infixdb.models.net import Net
from infixdb.models.net_picture import KEY, activity_box, net_drawing
from infixdb.pictures import graphs, svg
from infixdb.pictures.colours import DEVIATION, MUTED
from infixdb.pictures.svg import Picture

_LEGEND_WIDTH, _MOST_UNMODELLED = 620, 10
WORDS = {"sync": "in step", "model": "skipped", "log": "extra"}


def deviation_picture(net: Net, moves: pl.DataFrame, title: str) -> Picture:
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for kind, activity, count in moves.select("kind", "activity", "move_count").rows():
        counts[activity][kind] = count
    copies = Counter(t.label.activity for t in net.transitions if t.label)
    drawing = net_drawing(net, lambda name: _activity(name, counts[name], copies[name]))
    unmodelled = {name: it["log"] for name, it in counts.items() if name not in copies}
    return graphs.with_legend(drawing, _legend(title, unmodelled))


def _activity(name: str, counts: dict[str, int], copies: int) -> Picture:
    notes = [
        (f"{counts[kind]:,} {words}", MUTED if kind == "sync" else DEVIATION)
        for kind, words in WORDS.items()
        if kind in counts
    ]
    if counts and copies > 1:
        notes.append((f"over its {copies} boxes", MUTED))
    deviating = 1 - counts.get("sync", 0) / sum(counts.values()) if counts else 0
    rim, tint = DEVIATION if deviating else MUTED, f"{sqrt(deviating) / 4:.2f}"
    return activity_box(name, notes, fill=DEVIATION, fill_opacity=tint, stroke=rim)


def _legend(title: str, unmodelled: dict[str, int]) -> Picture:
    lines = [
        ("Skipped: the model demands it, and the case lacks it there. Extra: the reverse.", MUTED),
        (KEY, MUTED),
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

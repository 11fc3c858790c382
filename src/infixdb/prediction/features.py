"""What is known of a case at a moment, as numbers and in words."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from infixdb.mining.search import Finder
from infixdb.phrases import counted, duration
from infixdb.prediction.attributes import ATTRIBUTES, MARK
from infixdb.prediction.history import History, activity
from infixdb.trees.ranges import Array

# So many of the commonest activities and patterns get features of their own.
_MOST_FOLLOWED = 20
# Trees tell apart so many values of one feature, and only those that several cases have.
_MOST_VALUES, _LEAST_HOLDERS = 60, 5
_DAY = 86400
# The places of two features.
SILENCE, AGE = 0, 1


class Feature(NamedTuple):
    values: Array
    # A value in words: these, and then what it is `spelt` as.
    words: str
    spelt: Callable[[Any], str] = lambda _: ""
    absent: str = ""
    is_category: bool = False

    def said(self, row: int) -> str:
        return self.absent if np.isnan(it := self.values[row]) else self.words + self.spelt(it)


class Vocabulary:
    """The activities, patterns and values that are common in the history that is learnt from."""

    def __init__(self, history: History) -> None:
        self.history, points, stretch = history, history.points, pl.col("stretch")
        self.activities = commonest(points, activity)
        is_pattern = stretch.str.contains_any([" -> ", " || "])
        patterns = commonest(points, pl.when(is_pattern).then(stretch))[:_MOST_FOLLOWED]
        self._holders: dict[str, list[str]] = {it: [] for it in patterns}
        self._searched: set[str] = set()
        texts = points.select(ATTRIBUTES & pl.selectors.string()).columns
        self.values = {name: commonest(points, pl.col(name)) for name in texts}

    def features(
        self, cases: History, moments: pl.DataFrame, peers: History | None = None
    ) -> list[Feature]:
        """At moments of some cases. Queues are among the `peers`, by default those learnt from."""
        found = [*self._of_course(cases.points, moments), _queue(moments, peers or self.history)]
        for name in self.history.points.select(ATTRIBUTES).columns:
            label, held, values = name.removeprefix(MARK), moments[name], self.values.get(name)
            if values is None:
                found.append(Feature(held.to_numpy(), f"{label} = ", "{:g}".format, f"no {label}"))
            else:
                found.append(_category(_coded(held, values), values, f"{label} = "))
        return found

    def _of_course(self, points: pl.DataFrame, moments: pl.DataFrame) -> Iterator[Feature]:
        point, first, moment = (moments[it].to_numpy() for it in ("point", "first", "moment"))
        names, is_done = self.activities, points["step"].to_numpy() < 1
        times, codes = points["time"].to_numpy(), _coded(points["activity"], names)

        def past(happens: Array) -> Array:
            """How often something has happened in the case and how long ago, or else NaN."""
            rows = np.flatnonzero(happens)
            reached = np.searchsorted(rows, point, "right")
            count = reached - np.searchsorted(rows, first)
            return np.where(count > 0, [count, moment - np.append(0, times[rows])[reached]], np.nan)

        yield Feature(moment - times[point], "silent for ", duration)
        yield Feature(moment - times[first], "open for ", duration)
        yield _category(codes[point], names, "at ")
        # An instance's own start is not where the case came from.
        is_own = (points["step"].to_numpy()[point] < 0) & (codes[point - 1] == codes[point])
        before = point - 1 - is_own
        yield _category(np.where(before >= first, codes[before], np.nan), names, "came from ")
        yield Feature(moments["running"].to_numpy(), "work running: ", str)
        yield Feature(past(is_done)[0], "", lambda it: f"{counted(int(it), 'step')} so far")
        yield Feature(moment % (7 * _DAY), "the day of the week")
        yield Feature(moment % _DAY, "the time of day")
        for code, name in enumerate(names[:_MOST_FOLLOWED]):
            (count, ago), absent = past(is_done & (codes == code)), f"no {name} yet"
            yield Feature(count, f"{name} done ", lambda it: counted(int(it), "time"), absent)
            yield Feature(ago, f"{name} was ", lambda it: f"{duration(it)} ago", absent)
        self._search(points["stretch"])
        for pattern, holders in self._holders.items():
            count, _ = past(points["stretch"].is_in(holders).fill_null(False).to_numpy())
            yield Feature(np.sign(count), f"has had {pattern}", absent=f"has not had {pattern}")

    def _search(self, stretches: pl.Series) -> None:
        """Notes which of them hold each pattern. Most have been searched before."""
        if new := list(set(stretches.drop_nulls().unique()) - self._searched):
            finder = Finder(new)
            self._searched.update(new)
            for pattern, holders in self._holders.items():
                holders += [new[it] for it in finder.containing(pattern)]


def commonest(points: pl.DataFrame, value: pl.Expr) -> list[str]:
    counts = points.select("first", value=value).drop_nulls().unique().group_by("value").len()
    ranked = counts.sort("len", "value", descending=[True, False]).head(_MOST_VALUES)
    return ranked.filter(pl.col("len") >= _LEAST_HOLDERS)["value"].to_list()


def _queue(moments: pl.DataFrame, peers: History) -> Feature:
    """The cases that came to the activity earlier, less those that have left it by now."""
    ahead, asked = np.zeros(len(moments)), moments["activity", "time", "moment"].with_row_index()
    stays = peers.points["activity", "time", "lapses"].partition_by("activity", as_dict=True)
    for name, own in asked.group_by("activity"):
        if name in stays:
            came, left = (np.sort(stays[name][it]) for it in ("time", "lapses"))
            ahead[own["index"]] = came.searchsorted(own["time"]) - left.searchsorted(own["moment"])
    return Feature(ahead, "", _place_in_queue)


def _place_in_queue(ahead: float) -> str:
    if ahead < 0:
        return "overtaken by later cases"
    return f"{counted(int(ahead), 'case')} ahead of it at this step"


def _coded(values: pl.Series, known: list[str]) -> Array:
    """The place of each among the known ones, or else NaN."""
    return values.cast(pl.Enum(known), strict=False).to_physical().cast(pl.Float64).to_numpy()


def _category(codes: Array, names: list[str], words: str) -> Feature:
    return Feature(codes, words, lambda code: names[int(code)], is_category=True)

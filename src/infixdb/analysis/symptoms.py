"""The activities that come to a case because it is late already, such as a reminder.

A visit is the time from one moment of a case, its stage, to the next. An activity that only marks
long visits leaves the case as it was: the regular steps still follow, they are as likely just after
it as just before, and cases that have waited as long take as long to end. A step that is slow in
itself comes when the others have long gone on, or sets its cases back behind those that still wait.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from infixdb.analysis.outcomes import Outcomes
from infixdb.analysis.statistics import ratio
from infixdb.analysis.strata import rank_score
from infixdb.storage.session import Session
from infixdb.storage.templates import render
from infixdb.trees.ranges import Array
from infixdb.variants.stored import activities_of, coded

SYMPTOMS = pl.Schema({"activity": pl.String(), "case_count": pl.Int64()})
# An even sample of about so many instances shows whatever could be a finding.
_SAMPLED_INSTANCES = 300_000
_LEAST_VISITS = 5
# Chance makes an activity's cases look so much later once in two thousand tries.
_DEVIATIONS = 3.3
# "Just before" and "just after" reach this share of the time waited.
_WINDOW = 0.25
# Chances within this factor are alike, and an excess of less than its inverse has faded.
_ALIKE = 2
# Chances at the same time of waiting have less reason to differ.
_SAME = 1.5
# Below this share, waiting cases hardly ever go on, or there are hardly any to compare with.
_HARDLY = 0.02
# A timer has taken over if this many times more cases go on just before it than ever after.
_CUT_OFF = 10
# Two short waits in a row look like one that is interrupted. A symptom marks this share of a case.
_LATE = 0.1
# What nearly always follows a symptom, and nearly never comes without, is part of it.
_NEARLY_ALWAYS = 0.95

activity, weight = pl.col("activity"), pl.col("weight")


class Signs(NamedTuple):
    """What an activity's visits show at a stage, or at all stages, weighted by their lateness."""

    lateness: float  # the seconds by which the rest of its cases is longer
    sameness: float  # the share of the steps after it that are also taken without it
    before: float  # the chance of such a step just before it
    after: float  # and just after it
    meanwhile: float  # and then, for the cases that have waited as long without it
    others: float  # of the cases that have waited as long, the share that go on without it
    excess: float  # the seconds by which its cases outlast all that have waited as long
    timed: float  # the share that comes by a timer which cuts off the regular waits

    def show_symptom(self, mean_duration: float) -> bool:
        is_no_worse = self.before < _ALIKE * self.after
        if self.others > _HARDLY:
            is_no_worse = self.excess / self.others < self.lateness / _ALIKE
        could_go_on = self.before >= max(_HARDLY, self.after / _ALIKE) and self.sameness > 1 / 2
        # A regular step of its own is followed sooner than a wait ends by itself.
        could_go_on &= self.others < 1 / 2 or self.after < _SAME * self.meanwhile
        is_late = self.lateness > _LATE * mean_duration
        return self.timed > 1 / 2 or (is_late and could_go_on and is_no_worse)


def symptoms_of(session: Session, outcomes: Outcomes, paths: pl.DataFrame) -> pl.DataFrame:
    """The rows of `symptoms`. The `paths` are those of `dated_paths`."""
    names = activities_of(session)
    weights = outcomes.cases.group_by("order_id").len("weight")
    held = outcomes.footprints.join(weights, "order_id")
    step = held.select(weight.dot("occurrences")).item() // _SAMPLED_INSTANCES + 1
    visits = _visits(session, outcomes.cases.gather_every(step), names, outcomes.sequels)
    timers = set(paths.filter("has_timer").select("source", "target").rows())
    stages = visits.sort("waited").partition_by("stage", as_dict=True)
    found, mean_duration = [], outcomes.cases.select(pl.mean("duration_seconds")).item()
    for (code,), late in _late_steps(visits, len(names)).group_by("step"):
        signs = [
            _signs(stages[stage,], code, (names[source], names[code]) in timers)
            for stage, source in late["stage", "code"].rows()
        ]
        counts, lateness = late["visits"].to_numpy(), late["lateness"].to_numpy()
        means = np.average(np.column_stack([lateness, signs]), axis=0, weights=counts * lateness)
        if Signs(*means).show_symptom(mean_duration) and names[code] not in outcomes.endings:
            found.append(names[code])
    rows = held.filter(activity.is_in(found + _companions(held, found))).group_by("activity")
    counted = rows.agg(case_count=weight.sum()).cast(SYMPTOMS)
    return counted.sort("case_count", "activity", descending=[True, False])


def _visits(
    session: Session, cases: pl.DataFrame, names: Sequence[str], skipped: list[str]
) -> pl.DataFrame:
    """`step` ends a visit after it has `waited`, and the next other comes `resumed` seconds on."""
    session.register(sampled_cases=cases.select("case_id").with_row_index("place"))
    moments = session.query(render("analysis/moments", code=coded(names)), skipped=skipped).pl()
    outcomes = cases["outcome"].rank("dense").fill_null(0).cast(pl.Int64)
    seconds, code, place = pl.col("seconds"), pl.col("code"), pl.col("place")
    is_last = (place != place.shift(-1)).fill_null(True)
    step = pl.when(pl.col("is_end")).then(code + len(names)).otherwise(code)
    is_left = code != code.shift(-1)
    other = pl.when(is_last).then(np.inf).when(is_left).then(seconds.shift(-1))
    visits: pl.DataFrame = moments.select(
        "code",
        stage=pl.lit(outcomes).gather(place) * 2 * len(names) + step,
        step=step.shift(-1),
        next_step=pl.when(is_last)
        .then(-1)
        .when(is_left)
        .then(step.shift(-1))
        .backward_fill()
        .shift(-1),
        waited=pl.when(~is_last).then(seconds.shift(-1) - seconds),
        resumed=(other.backward_fill() - seconds).shift(-1),
        rest=pl.when(is_last).then(seconds).backward_fill() - seconds,
    )
    return visits.drop_nulls("waited")


def _late_steps(visits: pl.DataFrame, activities: int) -> pl.DataFrame:
    """The starts after which cases take clearly longer, at each stage with the `lateness` there."""
    own, total, seconds = pl.col("visits"), pl.sum("visits").over("stage"), pl.col("rest")
    steps = (
        visits.with_columns(score=rank_score(seconds).over("stage") - 0.5)
        .group_by("stage", "step")
        .agg(pl.first("code"), pl.sum("score", "rest"), visits=pl.len().cast(pl.Float64))
        .with_columns(
            lateness=seconds / own - (seconds.sum().over("stage") - seconds) / (total - own),
            variance=own * (total - own) / total / 12,
        )
        .filter(pl.col("step") < activities, own >= _LEAST_VISITS, total - own >= _LEAST_VISITS)
    )
    is_clear = pl.sum("score") > _DEVIATIONS * pl.sum("variance").sqrt()
    return steps.filter(is_clear.over("step"), pl.col("lateness") > 0).sort("stage")


def _signs(stage: pl.DataFrame, step: int, has_timer: bool) -> Array:
    """The `Signs` after the first at one stage, whose visits are sorted by their length."""
    waited, resumed, rest = (stage[it].to_numpy() for it in ("waited", "resumed", "rest"))
    steps, next_steps = stage["step"].to_numpy(), stage["next_step"].to_numpy()
    is_own, count = steps == step, max(steps.max(), next_steps.max()) + 2
    ways = [
        np.bincount(it + 1, minlength=count) / len(it)
        for it in (steps[~is_own], next_steps[is_own])
    ]
    times = waited[is_own]
    since = np.searchsorted(waited, (1 - _WINDOW) * times, "right")
    at, past = (np.searchsorted(waited, times, side) for side in ("left", "right"))
    others, rests = (np.append(it[::-1].cumsum()[::-1], 0) for it in (~is_own, rest))
    until = np.searchsorted(waited, (1 + _WINDOW) * times, "right")
    just_after = others[past] - others[until]
    just_before, waiting = others[since] - others[past], len(stage) - at
    before = np.mean(just_before / np.maximum(len(stage) - since, 1))
    has_taken_over = has_timer and just_before.mean() > _CUT_OFF * others[past].mean()
    return np.array(
        [
            np.minimum(*ways).sum(),
            before,
            np.mean(resumed[is_own] <= _WINDOW * times),
            np.mean(ratio(just_after, just_after + len(stage) - until)),
            np.mean(others[at] / waiting),
            np.mean(rest[is_own] - rests[at] / waiting),
            has_taken_over and just_before.mean() >= _LEAST_VISITS and before >= _HARDLY / 2,
        ]
    )


def _companions(held: pl.DataFrame, symptoms: list[str]) -> list[str]:
    cases = pl.sum("weight").over("activity")
    held = held.select("order_id", "activity", "first_start", "weight", cases=cases)
    pairs = held.join(held.filter(activity.is_in(symptoms)), "order_id", suffix="_of_symptom")
    follow = pairs.filter(pl.col("first_start") >= pl.col("first_start_of_symptom"))
    most = pl.max_horizontal("cases", "cases_of_symptom").first()
    shares = follow.group_by("activity", "activity_of_symptom").agg(share=weight.sum() / most)
    return shares.filter(pl.col("share") >= _NEARLY_ALWAYS)["activity"].to_list()

"""What a contrast compares: the cases, which of them are alike, and what may set them apart."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl

from infixdb.analysis import candidates
from infixdb.analysis.attributes import attributes
from infixdb.analysis.candidates import Candidates
from infixdb.analysis.findings import DURATION
from infixdb.analysis.incidence import read_incidence, read_patterns
from infixdb.analysis.likeness import periods, progress
from infixdb.analysis.measures import measured
from infixdb.analysis.options import ContrastOptions
from infixdb.analysis.outcomes import Outcomes
from infixdb.analysis.projection import projected_patterns
from infixdb.analysis.strata import Sides, rank_scores
from infixdb.analysis.symptoms import SYMPTOMS, symptoms_of
from infixdb.arguments import nearest, require_known
from infixdb.errors import LimitError, OptionError
from infixdb.storage.session import Session
from infixdb.timing.causes import DATED_PATHS, dated_paths
from infixdb.timing.waiting import has_times, require_times
from infixdb.trees.ranges import Array
from infixdb.variants.stored import activities_of


@dataclass(frozen=True)
class Study:
    measure: str | None
    cases: pl.DataFrame  # by rising `value`
    outcomes: Outcomes
    footprints: pl.DataFrame  # of the part of each case that is asked about
    items: Candidates  # the stored patterns first, and attributes and resources last
    symptoms: pl.DataFrame
    planned: pl.DataFrame  # the paths whose waits are left out of a duration

    @classmethod
    def of(cls, session: Session, options: ContrastOptions, outcomes: Outcomes) -> "Study":
        """It leaves the instances of each order that are asked about in `stretch`."""
        _check(session, options)
        paths, symptoms = DATED_PATHS.to_frame(), SYMPTOMS.to_frame()
        if has_times(session) and len(outcomes.cases):
            with suppress(LimitError):
                paths = dated_paths(session)
            symptoms = symptoms_of(session, outcomes, paths)
        starts, ends = ([] if it is None else [it] for it in (options.start_at, options.end_at))
        stretch = session.query("analysis/stretch", starts=starts, ends=ends).pl()
        session.register(stretch=stretch)
        planned = paths.filter("is_planned").select("source", "target")
        measure, cases = measured(session, outcomes, options, planned)

        footprints, stored = outcomes.footprints, read_patterns(session)
        kept = stretch.join(symptoms, "activity", "anti").join(cases, "order_id", "semi")
        if len(kept) and (options.has_stretch or len(symptoms)):
            session.register(kept_instances=kept)
            footprints = session.query("analysis/kept_footprints").pl()
            patterns = projected_patterns(session, stored, cases)
        else:
            variants = cases["variant_id"].to_numpy()
            patterns = candidates.patterns(stored, read_incidence(session), variants)
        orders, is_ignored = cases["order_id"].to_numpy(), partial(_is_ignored, options, measure)
        families = [
            patterns,
            candidates.activities(footprints, orders),
            candidates.repeats(footprints, orders),
            attributes(session, cases, is_ignored, set(footprints["activity"].unique())),
        ]
        return cls(measure, cases, outcomes, footprints, Candidates(families), symptoms, planned)

    @cached_property
    def values(self) -> Array:
        return self.cases["value"].to_numpy()

    @cached_property
    def is_rate(self) -> bool:
        return self.measure != DURATION and bool(np.isin(self.values, (0, 1)).all())

    @cached_property
    def is_settled(self) -> bool:
        """Whether the outcome settles the measure, so that the question is what leads to it."""
        return 1 < self.cases["outcome"].n_unique() == self.cases.n_unique(["outcome", "value"])

    @cached_property
    def strata(self) -> Array:
        """A number for each case, which those that are alike share."""
        cases, alike = self.cases, np.zeros(len(self.cases), int)
        if not self.is_settled and cases["outcome"].n_unique() > 1:
            steps = progress(cases, self.footprints, self.outcomes.endings)
            alike = _numbered(cases["outcome"].rank("dense").fill_null(0).to_numpy(), steps)
        when = periods(cases["started"].to_numpy(), rank_scores(self.values, alike))
        if self.is_rate:
            rates = np.bincount(when, self.values) / np.bincount(when)
            # If the period decides it, the condition asks what is special about a period.
            when *= bool(rates[when].var() < self.values.var() / 2)
        return _numbered(alike, when)

    @cached_property
    def stratum_outcomes(self) -> pl.Series:
        """NULL if outcomes play no part."""
        names = self.cases["outcome"].gather(np.unique(self.strata, return_index=True)[1])
        return names.clear(len(names)) if self.is_settled or names.n_unique() == 1 else names

    @cached_property
    def sides(self) -> Sides:
        return Sides(self.items, self.values, rank_scores(self.values, self.strata), self.strata)


def _numbered(outer: Array, inner: Array) -> Array:
    return np.unique(outer.astype(int) * (int(inner.max()) + 1) + inner, return_inverse=True)[1]


def _check(session: Session, options: ContrastOptions) -> None:
    columns = {it for name in ("cases", "events") for it in session.cursor.table(name).columns}
    for name in (it for it in options.ignore if it not in columns):
        raise OptionError(f"ignore: there is no column {name!r}. {nearest(name, columns)}")
    for option, end in {"start_at": options.start_at, "end_at": options.end_at}.items():
        if end is not None:
            require_known(option, [end], activities_of(session))
    if options.clock != "elapsed":
        require_times(session, "contrast", options.clock)


def _is_ignored(options: ContrastOptions, measure: str | None, column: str) -> bool:
    """What the question is made of would only restate it."""
    is_named = re.search(rf"(?<!\w){re.escape(column)}(?!\w)", options.where or "", re.IGNORECASE)
    return bool(is_named) or column in (measure, *options.ignore)

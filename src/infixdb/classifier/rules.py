"""The three families of rules.

Every rule says: where its source and its target meet in a certain way, one of its witnesses is
there too. A rule without witnesses forbids the meeting.

- `between`: whenever the source precedes the target, a witness lies wholly between them.
- `together`: a case with the source and the target has a witness.
- `count`: the source occurs no more often than some witness. Its target is END.
"""

from dataclasses import dataclass

import numpy as np

from infixdb.classifier.cases import END, FIRST, START, Cases, Flags, Floats, Ints

# An activity stands for duplicate tasks if this share of the cases has it some number of times,
_COMMON_SHARE = 0.03
# and few of those have it once more. A loop's counts tail off slowly instead.
_SHARPEST_TAIL = 0.1
_MOST_DUPLICATES = 4


@dataclass(frozen=True)
class WitnessRule:
    family: str
    source: int
    target: int
    witnesses: tuple[int, ...]
    certainty: float  # The probability that the process obeys it.

    @property
    def is_mendable(self) -> bool:
        """Whether a witness that comes after all else in a case would serve."""
        return bool(self.witnesses) and (self.family != "between" or self.target == END)


@dataclass(frozen=True)
class Places:
    """The places that the rules of one family and target look at, one column each.

    A rule is broken where its source's `demand` exceeds the `supply` of each of its witnesses.
    """

    case: Ints
    demand: Ints  # [term, place]
    supply: Ints  # [term, place]

    def broken(self, sources: Ints, witnesses: Ints) -> Flags:
        """[rule, place], for rules whose witnesses are padded with NOTHING."""
        broken: Flags = self.demand[sources] > self.supply[witnesses].max(axis=1, initial=0)
        return broken


@dataclass(frozen=True)
class Terms:
    """What rules can name: an activity, and how often it occurs at least.

    Term a is activity a, once. Terms for repeats come after those; only `together` uses them.
    """

    activity: Ints
    times: Ints

    @classmethod
    def of(cls, cases: Cases) -> "Terms":
        terms = [(activity, 1) for activity in range(cases.width)]
        times = np.arange(1, _MOST_DUPLICATES + 2)
        for activity, shares in enumerate((cases.counts[..., None] >= times).mean(axis=1)):
            usual = np.count_nonzero(shares[:-1] > _COMMON_SHARE)
            if usual > 1 and shares[usual] < _SHARPEST_TAIL * shares[usual - 1]:
                terms += [(activity, count) for count in range(2, usual + 2)]
        return cls(*np.array(terms).T)

    def present(self, counts: Ints) -> Flags:
        return counts[self.activity] >= self.times[:, None].astype(np.uint8)


@dataclass(frozen=True)
class LearntRules:
    terms: Terms
    rules: list[WitnessRule]


def targets(cases: Cases, terms: Terms) -> list[tuple[str, int]]:
    """Every family, with every target that it can have."""
    ranges = {"between": cases.width, "together": len(terms.times), "count": FIRST}
    return [(family, at) for family, stop in ranges.items() for at in (END, *range(FIRST, stop))]


def places_of(cases: Cases, terms: Terms, family: str, target: int) -> Places:
    if family == "between":
        rows = np.flatnonzero(cases.activity == target)
        latest_start, latest_end = cases.latest_before(rows)
        # A witness must start after the source's end: an equal rank is an overlap.
        return Places(cases.case[rows], latest_end, np.maximum(latest_start, 1) - 1)
    if family == "together":
        holding = np.flatnonzero(cases.counts[terms.activity[target]] >= terms.times[target])
        present = terms.present(cases.counts.take(holding, axis=1)).view(np.uint8)
        return Places(holding, present, present)
    return Places(np.arange(len(cases)), cases.counts, cases.counts)


def sources(family: str, target: int, places: Places) -> Ints:
    """`together` is symmetric, so its source is the lower of the two terms."""
    stop = target if family == "together" else len(places.demand)
    return np.array([START, *range(FIRST, stop)])


def chance_meetings(family: str, real: Cases, terms: Terms, places: Ints) -> Floats:
    """Per source: how often it could have met the target, whose places are in these cases."""
    if family == "between":
        meetings: Floats = np.count_nonzero(real.counts[:, places], axis=1).astype(float)
    else:
        meetings = terms.present(real.counts).mean(axis=1) * len(places)
    return meetings

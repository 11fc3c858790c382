"""The log skeleton, straight from its definition. A case is a list of (activity, start, end)."""

from fractions import Fraction
from itertools import permutations
from math import inf
from typing import NamedTuple

from tests.naive.variants import precedes


class Instance(NamedTuple):
    activity: str
    start: float
    end: float
    is_boundary: bool = False


def prepared(case, required=(), forbidden=(), split=(), boundary=()):
    """The case as the skeleton sees it, or None if the filter excludes it."""
    activities = {activity for activity, _, _ in case}
    if not activities >= set(required) or activities & set(forbidden):
        return None
    instances = [Instance(*instance, instance[0] in boundary) for instance in case]
    for activity, over in split:
        instances = [
            x._replace(activity=f"{activity}.{int(any(precedes(y, x) for y in overs))}")
            if x.activity == activity
            else x
            for overs in [of(instances, over)]
            for x in instances
        ]
    instances = [x._replace(is_boundary=x.is_boundary or x.activity in boundary) for x in instances]
    return [Instance("[start]", -inf, -inf), *instances, Instance("[end]", inf, inf)]


def of(case, activity):
    return [x for x in case if x.activity == activity]


def sees(case, x, y):
    return precedes(x, y) and not any(
        z.is_boundary and precedes(x, z) and precedes(z, y) for z in case
    )


def obedience(case, relation, a, b):
    """Whether it is obeyed, for each instance or case that the rule's confidence counts."""
    sources, targets = of(case, a), of(case, b)
    if relation == "equivalence":
        return [len(sources) == len(targets)] if sources or targets else []
    if relation == "not_coexistence":
        return [not targets] if sources else []
    if relation.endswith("response"):
        seen = [any(sees(case, x, y) for y in targets) for x in sources]
    else:
        seen = [any(sees(case, y, x) for y in targets) for x in sources]
    if relation.startswith("not_"):
        return [not is_seen for is_seen in seen] if targets else []
    return seen


RELATIONS = [
    "equivalence",
    "response",
    "precedence",
    "not_response",
    "not_precedence",
    "not_coexistence",
]


class Skeleton:
    def __init__(self, cases, noise=0, **options):
        self.options = options
        self.noise = Fraction(str(noise))
        self.cases = [case for case in (prepared(case, **options) for case in cases) if case]
        self.names = sorted({x.activity for case in self.cases for x in case})
        confidences = {
            (relation, a, b): self.confidence(relation, a, b)
            for relation in RELATIONS
            for a, b in permutations(self.names, 2)
        }
        self.rules = {rule: share for rule, share in confidences.items() if share >= 1 - self.noise}

    def confidence(self, relation, a, b):
        if relation == "not_coexistence":
            a, b = sorted((a, b), key=lambda name: sum(map(bool, self.counts(name))))
        votes = [vote for case in self.cases for vote in obedience(case, relation, a, b)]
        return Fraction(sum(votes), len(votes)) if votes else 1

    def counts(self, activity):
        return sorted(len(of(case, activity)) for case in self.cases)

    def bounds(self, activity):
        counts = self.counts(activity)
        holding = [count for count in counts if count]
        highest = holding[-1 - int(self.noise * len(holding))]
        return min(counts[int(self.noise * len(counts))], highest), highest

    def representative(self, activity):
        members = {activity}
        for _ in self.names:
            members |= {b for kind, a, b in self.rules if kind == "equivalence" and a in members}
        return min(members)

    def activity_rows(self):
        return [
            (
                *(name, sum(counts), sum(map(bool, counts)), counts[0], counts[-1]),
                *(*self.bounds(name), self.representative(name)),
            )
            for name in self.names
            for counts in [self.counts(name)]
        ]

    def violations(self, case):
        """The (relation, source, target) that a case breaks, or None if it is excluded."""
        case = prepared(case, **self.options)
        if case is None:
            return None
        broken = {rule for rule in self.rules if not all(obedience(case, *rule))}
        for name in self.names:
            lowest, highest = self.bounds(name)
            if len(of(case, name)) < lowest:
                broken.add(("min_count", name, None))
            if len(of(case, name)) > highest:
                broken.add(("max_count", name, None))
        unknown = {x.activity for x in case} - set(self.names)
        return broken | {("unknown_activity", name, None) for name in unknown}

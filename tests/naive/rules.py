"""Rules of the user's own, by brute force.

An instance is (activity, start, end, resource), in minutes. One with a bare date ends at None.
"""

from functools import cache, partial
from itertools import pairwise, permutations

from tests.naive import gaps, variants
from tests.naive.mining import rewritten

DAY = 24 * 60
NO_VALUES = ("NONE", "?", "-", "N/A", "NULL")
precedes = partial(variants.precedes, back_to_back="concurrent")


def state(rule, case, is_open, now=None, boundary=()):
    """kept, broken, due or unjudged, or None if the rule does not apply."""
    states = {state_in_order(rule, it, is_open, now, boundary) for it in orders(tuple(case))}
    return states.pop() if len(states) == 1 else "unjudged"


@cache
def orders(case):
    """The case as it stands, and with each instant at any time that it may have had."""

    def spread(x):
        if x[2] is None:
            return x[0], x[1] - 0.4, x[1] + DAY - 0.45, *x[3:]
        margin = 0.2 if x[1] == x[2] else -0.3
        return x[0], x[1] - margin, x[2] + margin, *x[3:]

    found = [[spread(x) for x in case if x[2] not in (None, x[1])]]
    instants = sorted((spread(x) for x in case if x[2] in (None, x[1])), key=lambda x: x[2] - x[1])
    for activity, low, high, *rest in instants:
        found = [
            [*placed, (activity, sum(gap) / 2, sum(gap) / 2, *rest)]
            for placed in found
            for gap in pairwise(
                sorted({low, high, *(t for x in placed for t in x[1:3] if low < t < high)})
            )
        ]
    return [[*map(spread, case)], *found]


def state_in_order(rule, case, is_open, now, boundary):
    relation, unmet = rule["relation"], "due" if is_open else "broken"
    if relation in ("always", "never"):
        tree = rewritten(variants.tree_of([x[:3] for x in case], precedes), start_end=True)
        is_found = bool(gaps.ends_of(rule["parts"], tree))
        return "kept" if is_found == (relation == "always") else "broken" if is_found else unmet
    # By place, since two instances can be equal.
    case = [(*x[:3], n, *x[3:]) for n, x in enumerate(case)]
    sources, targets = (
        [x for x in case if x[0] in rule.get(it, ())] for it in ("source", "target")
    )
    if relation == "count":
        if len(sources) > rule.get("max", len(case)):
            return "broken"
        return unmet if len(sources) < rule.get("min", 0) else "kept"
    if relation in ("separation", "binding"):
        pairs = [(x[4], y[4]) for x, y in permutations(case, 2) if x in sources and y in targets]
        known = [pair for pair in pairs if not any(str(it).upper() in NO_VALUES for it in pair)]
        if any((x == y) == (relation == "separation") for x, y in known):
            return "broken"
        return ("kept" if known == pairs else "unjudged") if pairs else None
    if not (sources or (targets and relation in ("equivalence", "not_coexistence"))):
        return None
    if relation == "deadline":
        within, states = int(rule["within"].removesuffix(" min")), {"kept"}
        for x in sources:
            starts = [y[1] for y in targets if y != x and not precedes(y, x)]
            is_late = round(min(starts, default=now)) - round(x[2]) > within
            states.add("broken" if is_late else "kept" if starts else unmet)
        return min(states)
    if relation == "not_coexistence":
        return "broken" if sources and targets else "kept"
    if relation in ("equivalence", "responded_existence"):
        holds = len(sources) == len(targets) if relation == "equivalence" else targets
        return "kept" if holds else unmet

    kind = relation.partition("_")[0]
    in_the_way = {"chain": case, "alternate": sources}.get(
        kind, [x for x in case if x[0] in boundary]
    )
    before = precedes if relation.endswith("response") else lambda x, y: precedes(y, x)

    def sees(x, y):
        return before(x, y) and not any(before(x, z) and before(z, y) for z in in_the_way)

    offenders = [x for x in sources if any(sees(x, y) for y in targets) == (kind == "not")]
    still_to_come = (None, 10**9, 10**9)
    may_mend = kind != "not" and all(sees(x, still_to_come) for x in offenders)
    return "kept" if not offenders else unmet if may_mend else "broken"

"""Rules of the user's own, by brute force. An instance is (activity, start, end, resource)."""

from itertools import permutations

from tests.naive.timing import times_between
from tests.naive.variants import precedes


def state(rule, case, is_open, now):
    """kept, broken, due or unjudged, or None if the rule does not apply. Times are in minutes."""
    relation, unmet = rule["relation"], "due" if is_open else "broken"
    sources, targets = ([x for x in case if x[0] == rule.get(it)] for it in ("source", "target"))
    if relation == "count":
        if len(sources) > rule.get("max", len(case)):
            return "broken"
        return unmet if len(sources) < rule.get("min", 0) else "kept"
    if relation in ("separation", "binding"):
        pairs = [(x[3], y[3]) for x, y in permutations(case, 2) if x in sources and y in targets]
        if any(x and y and (x == y) == (relation == "separation") for x, y in pairs):
            return "broken"
        return ("kept" if all(map(all, pairs)) else "unjudged") if pairs else None
    if not (sources or (targets and relation in ("equivalence", "not_coexistence"))):
        return None
    if relation == "deadline":
        within = int(rule["within"].removesuffix(" min"))
        times = list(times_between([x[:3] for x in case], rule["source"], rule["target"], True))
        if any((now - start if took is None else took) > within for start, took in times):
            return "broken"
        return unmet if any(took is None for _, took in times) else "kept"
    after = [any(precedes(x[:3], y[:3]) for y in targets) for x in sources]
    before = [any(precedes(y[:3], x[:3]) for y in targets) for x in sources]
    holds = {
        "response": all(after),
        "precedence": all(before),
        "not_response": not any(after),
        "not_precedence": not any(before),
        "not_coexistence": not (sources and targets),
        "equivalence": len(sources) == len(targets),
    }[relation]
    return "kept" if holds else unmet if relation in ("response", "equivalence") else "broken"

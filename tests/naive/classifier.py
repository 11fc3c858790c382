"""The classifier's rules, applied one instance at a time.

A case is a list of (activity, start, end), and a term is (activity, times).
"""

from functools import partial
from itertools import product

from tests.naive import variants

START, END = "[start]", "[end]"
# Starts and ends are ranks here, of which equal ones overlap.
precedes = partial(variants.precedes, back_to_back="concurrent")


def framed(case):
    last = max((end for _, _, end in case), default=0)
    return [(START, -1, -1), *case, (END, last + 1, last + 1)]


def breaks(case, family, source, target, witnesses):
    case = framed(case)

    def instances(term):
        return [instance for instance in case if instance[0] == term[0]]

    def holds(term):
        return len(instances(term)) >= term[1]

    if family == "together":
        return holds(source) and holds(target) and not any(map(holds, witnesses))
    if family == "count":
        counts = [len(instances(witness)) for witness in witnesses]
        return len(instances(source)) > max(counts, default=0)
    between = [z for witness in witnesses for z in instances(witness)]
    return any(
        precedes(x, y) and not any(precedes(x, z) and precedes(z, y) for z in between)
        for x, y in product(instances(source), instances(target))
    )

"""Costs by brute force, on a process tree as in `models`, with two children per operator."""

from functools import cache
from itertools import permutations, product


def orderings(case):
    """Of instances (activity, start, end), as strings."""
    return {
        "".join(activity for activity, _, _ in ordering)
        for ordering in permutations(case)
        if not any(y[2] < x[1] for at, x in enumerate(ordering) for y in ordering[at + 1 :])
    }


def cost(tree, case, is_open=False):
    return min(word_cost(tree, word, is_open) for word in orderings(case))


@cache
def word_cost(tree, word, is_open):
    """The fewest letters to drop and add, to get a trace of the tree or, if open, a prefix."""
    if not isinstance(tree, tuple):
        if tree and tree in word:
            return len(word) - 1
        return len(word) + bool(tree and not is_open)
    operator, first, second = tree
    either = min(word_cost(child, word, is_open) for child in (first, second))
    if operator == "X":
        return either
    if operator in "+O":
        both = min(
            word_cost(first, _picked(word, sides, 0), is_open)
            + word_cost(second, _picked(word, sides, 1), is_open)
            for sides in product((0, 1), repeat=len(word))
        )
        return both if operator == "+" else min(both, either)
    cuts = range(len(word) + 1)
    found = [word_cost(first, word, is_open)] if is_open or operator == "*" else []
    if is_open or operator == "->":
        found += (
            word_cost(first, word[:n], False) + word_cost(second, word[n:], is_open) for n in cuts
        )
    if operator == "*":
        one_round = ("->", first, second)
        found += (
            word_cost(one_round, word[:n], False) + word_cost(tree, word[n:], is_open)
            for n in cuts[1:]
        )
    return min(found)


def precision(runs, language):
    """Of a list of traces, against all those of a model. Each ends in $."""

    def choices(traces, prefix):
        return len({trace[len(prefix)] for trace in traces if trace.startswith(prefix)})

    points = [run[:n] for run in runs for n in range(len(run))]
    return sum(choices(runs, it) for it in points) / sum(choices(language, it) for it in points)


def _picked(word, sides, side):
    return "".join(letter for letter, its_side in zip(word, sides, strict=True) if its_side == side)

"""Fitting by play-out. A process tree is an activity, None (silent), or (operator, *children)."""

from functools import reduce
from itertools import product

from infixdb.trees.tree import Leaf, Operator


def shuffles(first, second):
    if not first or not second:
        return {first + second}
    return {first[:1] + rest for rest in shuffles(first[1:], second)} | {
        second[:1] + rest for rest in shuffles(first, second[1:])
    }


def joined(firsts, seconds):
    return {first + second for first, second in product(firsts, seconds)}


def shuffled(firsts, seconds):
    return {word for pair in product(firsts, seconds) for word in shuffles(*pair)}


def traces(tree, rounds):
    """Every trace, as a string, in which no loop goes back more than `rounds` times."""
    if not isinstance(tree, tuple):
        return {tree or ""}
    operator, *children = tree
    parts = [traces(child, rounds) for child in children]
    if operator == "*":
        body, back = parts
        found = body
        for _ in range(rounds):
            found = found | joined(joined(found, back), body)
        return found
    if operator == "O":
        return parts[0] | parts[1] | shuffled(*parts)
    return reduce({"->": joined, "+": shuffled, "X": set.union}[operator], parts)


def orderings(pattern, longest_run=4):
    """Strings in which [start] is ^ and [end] is $."""
    if isinstance(pattern, Leaf):
        letter = {"[start]": "^", "[end]": "$"}.get(pattern.activity, pattern.activity)
        return {letter * n for n in range(2, longest_run + 1)} if pattern.is_loop else {letter}
    parts = [orderings(child, longest_run) for child in pattern.children]
    return reduce(joined if pattern.operator is Operator.SEQUENCE else shuffled, parts)


def fits(pattern, played):
    runs = " ".join(f"^{trace}$" for trace in played)
    return all(ordering in runs for ordering in orderings(pattern))

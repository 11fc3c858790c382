"""Patterns with gaps, by brute force. A pattern is a tuple of parts, and a place is a path."""

from collections import Counter
from functools import cache

from tests.naive import mining
from tests.naive.mining import is_leaf
from tests.naive.variants import SEQUENCE, text_of


def located(tree, path=()):
    """Each node, with the operator and the child taken at each of its ancestors."""
    yield path, tree
    for index, child in enumerate(() if is_leaf(tree) else tree[1]):
        yield from located(child, (*path, (tree[0], index)))


def precedes(path, other):
    """Below different children of one sequence."""
    forks = [(a, b) for a, b in zip(path, other, strict=False) if a != b]
    return bool(forks) and forks[0][0][0] == SEQUENCE and forks[0][0] < forks[0][1]


@cache
def spans(part, tree):
    """For each occurrence: the paths of its first and last node, its root and its start."""
    found, nodes = [], dict(located(tree))
    for path, node in nodes.items():
        for start in mining.starts(part, node):
            ends = [path, path]
            if not is_leaf(part) and part[0] == SEQUENCE:
                ends = [(*path, (SEQUENCE, start + n)) for n in (0, len(part[1]) - 1)]
            elif is_leaf(part) and path and path[-1][0] != SEQUENCE:
                ends = [path[:-1]] * 2
            if not any(ends[0] == other[0] for other in found):
                found.append((*ends, path, start))
    return found


def ends_after(ends, part, tree):
    found = spans(part, tree)
    return {s[1] for s in found if ends is None or any(precedes(end, s[0]) for end in ends)}


@cache
def ends_of(pattern, tree):
    before = ends_of(pattern[:-1], tree) if len(pattern) > 1 else None
    return ends_after(before, pattern[-1], tree)


def matches_in(pattern, other):
    return bool(ends_of(pattern, (SEQUENCE, tuple(("part", (part,)) for part in other))))


def occurrences(pattern, tree):
    """The leaves of each part. Each part but the first takes the occurrence that ends first."""
    nodes = dict(located(tree))
    for first in spans(pattern[0], tree):
        chosen = [first]
        for part in pattern[1:]:
            later = [s for s in spans(part, tree) if precedes(chosen[-1][1], s[0])]
            if not later:
                break
            chosen.append(min(later, key=lambda s: (last_leaf(s[1], nodes), s[0])))
        else:
            yield [mining.taken(p, nodes[s[2]], s[3]) for p, s in zip(pattern, chosen, strict=True)]


def last_leaf(path, nodes):
    return max(other for other in nodes if other[: len(path)] == path)


def text(pattern):
    return " ... ".join(map(text_of, pattern))


def size(pattern):
    return sum(map(mining.size, pattern))


def supports_in(variants, max_gaps, max_size):
    """Of every pattern that matches in one of some (tree, weight)."""
    supports = Counter()
    for tree, weight in variants:
        leaves = {str(node) for _, node in located(tree) if is_leaf(node)}
        parts = mining.patterns_in([tree]) | leaves - {"[start]", "[end]"}
        level = [()]
        while level and (max_gaps == "any" or len(level[0]) <= max_gaps):
            longer = ((*pattern, part) for pattern in level for part in parts)
            level = [p for p in longer if size(p) <= (max_size or size(p)) and ends_of(p, tree)]
            supports.update({pattern: weight for pattern in level if size(pattern) > 1})
    return supports


def mine(trees, max_gaps, min_count=None, top=None, weight="cases", keep="closed", max_size=None,
         **rewriting):  # fmt: skip
    variants = [
        (mining.rewritten(tree, **rewriting), cases if weight == "cases" else 1)
        for tree, cases in Counter(trees).items()
    ]
    supports = supports_in(variants, max_gaps, max_size)
    return mining.chosen(supports, matches_in, text, min_count, top, keep)

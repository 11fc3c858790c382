"""Sections 1 to 4 of the definitions, word for word. A tree is a name or (operator, children)."""

import re
from itertools import pairwise

SEQUENCE, CONCURRENT, FALL_THROUGH = "sequence", "concurrent", "fall_through"


def precedes(x, y, back_to_back="sequential"):
    (_, x_start, x_end, *_), (_, y_start, y_end, *_) = x, y
    touches = x_end == y_start and x_start != y_end
    return x_end < y_start or (touches and back_to_back == "sequential")


def tree_of(instances, before=precedes, leaf=lambda instance: instance[0]):
    if len(instances) == 1:
        return leaf(instances[0])
    ordered = sorted(instances, key=lambda y: sum(before(x, y) for x in instances))
    cuts = [
        cut
        for cut in range(1, len(ordered))
        if all(before(x, y) for x in ordered[:cut] for y in ordered[cut:])
    ]
    if cuts:
        parts = [ordered[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
        return SEQUENCE, tuple(tree_of(part, before, leaf) for part in parts)
    free = [x for x in instances if not any(before(x, y) or before(y, x) for y in instances)]
    rest = [x for x in instances if x not in free]
    if not free:
        return FALL_THROUGH, tuple(map(leaf, sorted(instances)))
    inner = [tree_of(rest, before, leaf)] if rest else []
    return CONCURRENT, (*map(leaf, sorted(free)), *inner)


def spelled(name):
    odd = re.search(r'^ |[ +]\Z|\.\.\.|[\x00-\x1f\x7f-\x9f(){}\[\],"|>]', name)
    return '"' + name.replace('"', '""') + '"' if odd else name


def text_of(tree, spell=str, is_root=True):
    if isinstance(tree, str):
        return spell(tree)
    operator, children = tree
    parts = [text_of(child, spell, False) for child in children]
    if operator == FALL_THROUGH:
        return "{" + ", ".join(parts) + "}"
    text = (" -> " if operator == SEQUENCE else " || ").join(parts)
    return text if is_root else f"({text})"


def nodes_of(tree):
    yield tree
    if not isinstance(tree, str):
        for child in tree[1]:
            yield from nodes_of(child)


def rows_of(tree, parent_id=None, position=1, rows=None):
    """(node_id, parent_id, position, operator, activity) in preorder."""
    rows = [] if rows is None else rows
    node_id = len(rows) + 1
    is_leaf = isinstance(tree, str)
    rows.append((node_id, parent_id, position, *((None, tree) if is_leaf else (tree[0], None))))
    for place, child in enumerate(() if is_leaf else tree[1], 1):
        rows_of(child, node_id, place, rows)
    return rows


def paired(events):
    """Instances from (case, activity, instance id, lifecycle, time), with the two flags last."""
    turns = {"start": 0, "started": 0, "complete": 1, "end": 1, "finish": 1, "": 1, "ate_abort": 2}
    open_starts, instances = {}, []
    for case, activity, run, word, time in sorted(
        events, key=lambda e: (e[4], turns.get(e[3].lower(), 3))
    ):
        waiting, turn = open_starts.setdefault((case, activity, run), []), turns.get(word.lower())
        if turn == 0:
            waiting.append(time)
        elif turn and waiting:
            instances.append((case, activity, waiting.pop(0), time, False, turn == 2))
        elif word not in ("ate_abort", "schedule", "withdraw", "suspend", "resume"):
            instances.append((case, activity, time, time, False, False))
    unfinished = [
        (*key[:2], time, time, True, False) for key, times in open_starts.items() for time in times
    ]
    return instances + unfinished


def waits(case, before=precedes):
    """(source, target, start, end, length) for each share of each gap."""
    times = sorted({time for _, start, end, *_ in case for time in (start, end)})
    for begin, end in pairwise(times):
        if not any(x[1] <= begin and end <= x[2] for x in case):
            ending = [x for x in case if x[2] == begin]
            starting = [y for y in case if y[1] == end]
            pairs = [
                (x[0], y[0])
                for x in ending
                for y in starting
                if not any(before(x, z) and before(z, y) for z in case)
            ]
            yield from ((*pair, begin, end, (end - begin) / len(pairs)) for pair in pairs)

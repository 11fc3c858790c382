"""The runs of nets and of process trees, by their definitions."""

from collections import Counter
from itertools import permutations, product

from infixdb.models.process_tree import Block, BlockOperator


def played(steps, initial, final, length):
    """The complete runs of steps (label, takes, gives, empty, clears), up to a length."""
    seen = {(tuple(sorted(initial)), "")}
    waiting = list(seen)
    steps = [(label, Counter(takes), *rest) for label, takes, *rest in steps]
    while waiting:
        marking, word = waiting.pop()
        tokens = Counter(marking)
        for label, takes, gives, empty, clears in steps:
            if any(tokens[place] < n for place, n in takes.items()):
                continue
            rest = list((tokens - takes).elements())
            after = tuple(sorted([place for place in rest if place not in clears] + list(gives)))
            state = after, word + (label.activity if label else "")
            if not set(rest) & set(empty) and len(state[1]) <= length and state not in seen:
                seen.add(state)
                waiting.append(state)
    return {word for marking, word in seen if marking == final}


def runs(net, length=5):
    return played([(*t, (), ()) for t in net.transitions], net.initial, net.final, length)


def shuffles(left, right):
    if not left or not right:
        return {left + right}
    return {left[0] + it for it in shuffles(left[1:], right)} | {
        right[0] + it for it in shuffles(left, right[1:])
    }


def words(tree, length=4):
    def joined(parts, join=lambda left, right: {left + right}):
        found = {""}
        for part in parts:
            pairs = (pair for pair in product(found, part) if len("".join(pair)) <= length)
            found = {word for pair in pairs for word in join(*pair)}
        return found

    if not isinstance(tree, Block):
        return {tree or ""}
    parts = [words(child) for child in tree.children]
    if tree.operator is BlockOperator.LOOP:
        found = parts[0]
        for _ in range(length):
            found = found | joined([found, set().union(*parts[1:]), parts[0]])
        return found
    options = {
        BlockOperator.SEQUENCE: lambda: [joined(parts)],
        BlockOperator.CHOICE: lambda: parts,
        BlockOperator.PARALLEL: lambda: [joined(parts, shuffles)],
        BlockOperator.INTERLEAVING: lambda: map(joined, permutations(parts)),
        BlockOperator.OR: lambda: (
            joined(some[:size], shuffles) for some in permutations(parts) for size in (1, 2, 3)
        ),
    }
    return set().union(*options[tree.operator]())


def random_tree(rng, operators, depth=2):
    if depth == 0 or rng.random() < 0.25:
        return rng.choice([None, *"abcd"])
    children = (random_tree(rng, operators, depth - 1) for _ in range(rng.choice([2, 2, 2, 3])))
    return Block(rng.choice(operators), tuple(children))

"""A net as tasks and gateways, where these keep its behaviour.

A gateway sends a token on its way without regard to other tokens, whereas a transition waits until
it has them all. The runs stay the same, but a token may be sent where it waits for ever.
"""

from collections import defaultdict
from itertools import pairwise

from infixdb.errors import LimitError, OptionError
from infixdb.models.flowchart import GAP, Flow, Flowchart, Kind, Shape
from infixdb.models.net import Net, Places, Transition
from infixdb.models.runs import Runs
from infixdb.pictures import graphs

MAX_STATES = 200_000

_REMEDY = "Save it as .pnml, or draw it as .svg."
_OUTLINES = {Kind.TASK: "box", Kind.START: "circle", Kind.END: "circle"}


def flowchart_of_net(net: Net) -> Flowchart:
    """Transitions that take the same tokens share one join, and the choice comes after it."""
    done = (max(net.places, default=0) + 1,)
    ending = [Transition(None, net.final, done)] if net.final else []
    choices: dict[Places, list[Transition]] = defaultdict(list)
    for transition in (*net.transitions, *ending):
        choices[transition.takes].append(transition)
    _require_way_to_end(choices, net.initial, done if ending else ())

    shapes = [Shape(Kind.START)]
    arcs: list[tuple[int, int]] = []

    def row(*added: Shape) -> tuple[int, int]:
        numbers = range(len(shapes), len(shapes) + len(added))
        shapes.extend(added)
        arcs.extend(pairwise(numbers))
        return numbers[0], numbers[-1]

    exclusive, parallel = Shape(Kind.EXCLUSIVE), Shape(Kind.PARALLEL)
    places = {place: row(exclusive, exclusive) for place in net.places}

    def perform(source: int, tasks: list[Shape], gives: Places) -> None:
        is_last = gives in (done, ())
        first, last = row(*tasks, Shape(Kind.END) if is_last else parallel)
        arcs.append((source, first))
        arcs.extend((last, places[place][0]) for place in gives if not is_last)

    perform(0, [], net.initial)
    for takes, transitions in choices.items():
        join, choice = row(parallel, exclusive)
        arcs.extend((places[place][1], join) for place in takes)
        for label, _, gives in transitions:
            perform(choice, [Shape(Kind.TASK, label.activity)] if label else [], gives)
    return _laid_out(*_without_idle_gateways(shapes, arcs))


def _require_way_to_end(
    choices: dict[Places, list[Transition]], initial: Places, final: Places
) -> None:
    """From every state of the net in which each token picks its join beforehand."""
    transitions = [transition for choice in choices.values() for transition in choice]
    given = set(initial).union(*(transition.gives for transition in transitions))
    if not all(takes and len(given.intersection(takes)) == len(takes) for takes in choices):
        raise OptionError(
            "BPMN has no gateway for a transition that takes no token, several from one place, or "
            f"one that never comes. {_REMEDY}"
        )
    joins = defaultdict(list)
    for takes in choices:
        for place in takes:
            joins[place].append(takes)
    steps, picked = [], max(given, default=0)
    for takes, choice in choices.items():
        waiting = []
        for place in takes:
            if len(takes) > 1 and len(joins[place]) > 1:
                steps.append(Transition(None, (place,), (picked := picked + 1,)))
                waiting.append(picked)
            else:
                waiting.append(place)
        steps += (transition._replace(takes=tuple(sorted(waiting))) for transition in choice)
    runs = Runs(Net(tuple(steps), initial, final), MAX_STATES)
    if not runs.is_complete:
        raise LimitError(
            f"The net has over {MAX_STATES:,} states, too many to check that BPMN keeps its "
            f"behaviour. {_REMEDY}"
        )
    reached = (targets for edges in runs.edges.values() for targets in edges.values())
    if not all(map(runs.states.issuperset, reached)):
        raise OptionError(
            "As BPMN this net could get stuck, since a gateway chooses without regard to other "
            f"branches and earlier choices. {_REMEDY}"
        )


def _without_idle_gateways(
    shapes: list[Shape], arcs: list[tuple[int, int]]
) -> tuple[list[Shape], list[tuple[int, int]]]:
    """A gateway with one flow in and one out decides nothing."""
    sources, targets = defaultdict(list), defaultdict(list)
    for source, target in arcs:
        sources[target].append(source)
        targets[source].append(target)
    kept = [
        n
        for n, shape in enumerate(shapes)
        if shape.kind is Kind.TASK or not len(sources[n]) == len(targets[n]) == 1
    ]
    numbers = {old: new for new, old in enumerate(kept)}

    def onward(shape: int) -> int:
        while shape not in numbers:
            (shape,) = targets[shape]
        return numbers[shape]

    return [shapes[n] for n in kept], [(numbers[n], onward(to)) for n in kept for to in targets[n]]


def _laid_out(shapes: list[Shape], arcs: list[tuple[int, int]]) -> Flowchart:
    nodes = [f"{graphs.box(it.size)} shape={_OUTLINES.get(it.kind, 'diamond')}" for it in shapes]
    layout = graphs.flow_layout("rankdir=LR splines=polyline nodesep=0.35 ranksep=0.5", nodes, arcs)
    centres, *curves = (
        [(x + GAP, y + GAP) for x, y in points] for points in (layout.centres, *layout.curves)
    )
    return Flowchart(
        [shape._replace(centre=centre) for shape, centre in zip(shapes, centres, strict=True)],
        [Flow(*arc, curve[::3]) for arc, curve in zip(arcs, curves, strict=True)],
    )

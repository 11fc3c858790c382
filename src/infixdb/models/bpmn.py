"""The token game of a BPMN diagram, as a net with a place per sequence flow.

pm4py's own conversion drops intermediate events, and allows only one end event per run.
"""

from collections.abc import Collection
from typing import Any

from infixdb.errors import SourceError
from infixdb.models.extra import import_pm4py
from infixdb.models.net import Net, Places, Transition
from infixdb.trees.tree import Leaf

# Elements whose meaning the diagram alone does not fix, or that pm4py does not keep when it reads.
_INEXACT = {
    "adHocSubProcess",
    "boundaryEvent",
    "callActivity",
    "complexGateway",
    "inclusiveGateway",
    "linkEventDefinition",
    "messageFlow",
    "multiInstanceLoopCharacteristics",
    "standardLoopCharacteristics",
    "subProcess",
    "terminateEventDefinition",
    "transaction",
}
_REMEDY = "Redraw it with tasks, events and exclusive or parallel gateways, or give it as PNML."


def refuse_inexact(elements: Collection[str]) -> None:
    if found := sorted(_INEXACT.intersection(elements)):
        raise SourceError(f"The BPMN model uses {', '.join(found)}, which fit lacks. {_REMEDY}")


def net_of_bpmn(diagram: Any) -> Net:
    """A run begins at any one start event, and is complete when no token is left."""
    bpmn = import_pm4py().BPMN
    nodes = sorted(diagram.get_nodes(), key=lambda node: str(node.get_id()))
    kinds = {kind.__name__ for node in nodes for kind in type(node).__mro__}
    refuse_inexact({kind[0].lower() + kind[1:] for kind in kinds})
    starts = [node for node in nodes if isinstance(node, bpmn.StartEvent)]
    if len({node.get_process() for node in starts}) != 1:
        raise SourceError("The BPMN model must hold exactly one process with a start event.")
    flows = sorted(
        (str(flow.get_source().get_id()), str(flow.get_target().get_id()))
        for flow in diagram.get_flows()
        if isinstance(flow, bpmn.SequenceFlow)
    )
    source = len(flows)
    transitions = []
    for node in nodes:
        incoming, outgoing = (
            tuple(place for place, flow in enumerate(flows) if flow[side] == str(node.get_id()))
            for side in (1, 0)
        )
        if len(outgoing) > 1 and not isinstance(node, bpmn.Gateway):
            raise SourceError(f"The BPMN model splits at {node.get_name()!r}. Add a gateway there.")
        entries: list[Places] = [(place,) for place in ([source] if node in starts else incoming)]
        exits: list[Places] = [(place,) for place in outgoing] or [()]
        if isinstance(node, bpmn.ParallelGateway) and incoming:
            entries, exits = [incoming], [outgoing]
        label = Leaf(node.get_name()) if isinstance(node, bpmn.Task) and node.get_name() else None
        transitions += [Transition(label, takes, gives) for takes in entries for gives in exits]
    return Net(tuple(transitions), (source,), ())

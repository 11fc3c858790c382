"""pm4py's process trees, nets and BPMN models, as nets, and the way back."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from infixdb.errors import LimitError, OptionError, SourceError
from infixdb.models.bpmn import net_of_bpmn
from infixdb.models.extra import import_pm4py
from infixdb.models.net import Net, Places, Transition, refuse_special_arcs, tokens
from infixdb.models.process_tree import (
    SILENT,
    Block,
    BlockOperator,
    ProcessTree,
    net_of_tree,
    with_binary_loop,
)
from infixdb.trees.tree import Leaf


def net_of_pm4py(model: Any) -> Net:
    first = model[0] if isinstance(model, tuple) and len(model) == 3 else model
    if any(kind.__module__.startswith("pm4py.") for kind in type(first).__mro__):
        pm4py = import_pm4py()
        if isinstance(model, pm4py.BPMN):
            return net_of_bpmn(_definitions(model))
        if isinstance(model, pm4py.ProcessTree):
            return net_of_tree(_tree(model))
        if first is not model and isinstance(first, pm4py.PetriNet):
            return _net(*model)
    raise OptionError(
        "A model is the path of a PNML, PTML or BPMN file, or pm4py's process tree, BPMN model "
        f"or (net, initial marking, final marking), not a {type(model).__name__}."
    )


def pm4py_tree(tree: ProcessTree, parent: Any = None) -> Any:
    node = import_pm4py().ProcessTree(parent=parent)
    if isinstance(tree, Block):
        from pm4py.objects.process_tree import obj

        operator, children = with_binary_loop(tree)
        node.operator = obj.Operator[operator.name.replace("CHOICE", "XOR")]
        node.children.extend(map(pm4py_tree, children, repeat(node)))
    else:
        node.label = tree
    return node


def pm4py_net(tree: ProcessTree) -> Any:
    """Its (net, initial marking, final marking)."""
    try:
        return import_pm4py().convert_to_petri_net(pm4py_tree(tree))
    except RecursionError:
        raise LimitError("The tree is nested too deeply for pm4py to convert.") from None


def _tree(node: Any) -> ProcessTree:
    if not node.children:
        return node.label or SILENT
    name = node.operator.name.replace("XOR", "CHOICE")
    if name not in BlockOperator.__members__:
        raise SourceError(f"The process tree has the operator {name}. Give it as a Petri net.")
    children = tuple(map(_tree, node.children))
    if name == "LOOP" and len(children) == 1:
        children += (SILENT,)
    return Block(BlockOperator[name], children)


def _net(net: Any, initial: Any, final: Any) -> Net:
    if not initial or not final:
        lacking = "final" if initial else "initial"
        raise SourceError(f"The model has no {lacking} marking. Add one to the net.")
    refuse_special_arcs(arc.properties.get("arctype") for arc in net.arcs)
    numbers = {place: n for n, place in enumerate(sorted(net.places, key=lambda p: str(p.name)))}

    def placed(counts: Iterable[tuple[Any, int]]) -> Places:
        return tokens((numbers[place], count) for place, count in counts)

    transitions = (
        Transition(
            Leaf(transition.label) if transition.label else None,
            placed((arc.source, arc.weight) for arc in transition.in_arcs),
            placed((arc.target, arc.weight) for arc in transition.out_arcs),
        )
        for transition in net.transitions
    )
    return Net(tuple(sorted(transitions, key=repr)), placed(initial.items()), placed(final.items()))


def _definitions(model: Any) -> Element:
    """The model as the XML of one process. pm4py keeps too little of anything beyond that."""
    bpmn = import_pm4py().BPMN
    nodes = sorted(model.get_nodes(), key=lambda node: str(node.get_id()))
    pools = {node.get_process() for node in nodes if isinstance(node, bpmn.StartEvent)}
    if len(pools) > 1 or any(isinstance(n, bpmn.BoundaryEvent | bpmn.SubProcess) for n in nodes):
        raise SourceError(
            "pm4py does not keep all that pools, sub-processes and boundary events mean. "
            "Give the path of the BPMN file."
        )
    definitions = Element("definitions")
    process = SubElement(definitions, "process", id="process")
    for node in nodes:
        kinds = [kind.__name__[0].lower() + kind.__name__[1:] for kind in type(node).__mro__]
        # The class just below Event, Gateway or Activity has the name of the XML element.
        base = next((n for n, it in enumerate(kinds) if it in ("event", "gateway", "activity")), 0)
        if base:
            name = node.get_name() or ""
            element = SubElement(process, kinds[base - 1], id=str(node.get_id()), name=name)
            if kinds[0] in ("terminateEndEvent", "errorEndEvent"):
                SubElement(element, kinds[0].replace("EndEvent", "EventDefinition"))
    flows = (flow for flow in model.get_flows() if isinstance(flow, bpmn.SequenceFlow))
    for ends in sorted(
        (str(it.get_source().get_id()), str(it.get_target().get_id())) for it in flows
    ):
        SubElement(process, "sequenceFlow", sourceRef=ends[0], targetRef=ends[1])
    return definitions

"""From a process tree to the XML of PNML, PTML and BPMN."""

from itertools import count
from uuid import UUID
from xml.etree.ElementTree import Element, SubElement

from infixdb.errors import OptionError
from infixdb.models.flowchart import Kind, flowchart_of_tree, has_flowchart
from infixdb.models.process_tree import (
    SILENT,
    Block,
    BlockOperator,
    ProcessTree,
    net_of_tree,
    with_binary_loop,
)
from infixdb.version import __version__

_PTML_TAGS = {
    BlockOperator.SEQUENCE: "sequence",
    BlockOperator.CHOICE: "xor",
    BlockOperator.PARALLEL: "and",
    BlockOperator.LOOP: "xorLoop",
    BlockOperator.OR: "or",
    BlockOperator.INTERLEAVING: "interleaved",
}
_BPMN_HEAD = {
    "xmlns": "http://www.omg.org/spec/BPMN/20100524/MODEL",
    "xmlns:bpmndi": "http://www.omg.org/spec/BPMN/20100524/DI",
    "xmlns:dc": "http://www.omg.org/spec/DD/20100524/DC",
    "xmlns:di": "http://www.omg.org/spec/DD/20100524/DI",
    "id": "definitions",
    "targetNamespace": "urn:infixdb",
    "exporter": "infixdb",
    "exporterVersion": __version__,
}


def pnml_of(tree: ProcessTree, name: str) -> Element:
    """With silent transitions and the final marking as ProM 6 and pm4py write them."""
    net, root = net_of_tree(tree), Element("pnml")
    body = _add(
        root, "net", id="net", type="http://www.pnml.org/version-2009/grammar/pnmlcoremodel"
    )
    _add_text(body, "name", name)
    _add(body, "toolspecific", tool="infixdb", version=__version__)
    page = _add(body, "page", id="page")
    for place in net.places:
        element = _add(page, "place", id=f"p{place}")
        if place in net.initial:
            _add_text(element, "initialMarking", 1)
    arcs: list[tuple[str, str]] = []
    for number, (label, takes, gives) in enumerate(net.transitions):
        element = _add(page, "transition", id=f"t{number}")
        _add_text(element, "name", label.activity if label else "tau")
        if not label:
            silent = {"activity": "$invisible$", "localNodeID": UUID(int=number)}
            _add(element, "toolspecific", tool="ProM", version="6.4", **silent)
        arcs += ((f"p{place}", f"t{number}") for place in takes)
        arcs += ((f"t{number}", f"p{place}") for place in gives)
    for number, (source, target) in enumerate(arcs):
        _add(page, "arc", id=f"a{number}", source=source, target=target)
    marking = _add(_add(body, "finalmarkings"), "marking")
    for place in net.final:
        _add_text(marking, "place", 1, idref=f"p{place}")
    return root


def ptml_of(tree: ProcessTree, name: str) -> Element:
    root, ids = Element("ptml"), (UUID(int=number) for number in count())
    body = _add(root, "processTree", id=next(ids), name=name)
    edges = []

    def add(node: ProcessTree) -> UUID:
        key = next(ids)
        if not isinstance(node, Block):
            _add(body, "automaticTask" if node is SILENT else "manualTask", id=key, name=node or "")
            return key
        operator, children = with_binary_loop(node)
        _add(body, _PTML_TAGS[operator], id=key, name="")
        # A loop's third child is its exit.
        for child in (*children, SILENT) if operator is BlockOperator.LOOP else children:
            edges.append((key, add(child)))
        return key

    body.set("root", str(add(tree)))
    for parent, child in edges:
        _add(body, "parentsNode", id=next(ids), sourceId=parent, targetId=child)
    return root


def bpmn_of(tree: ProcessTree, name: str) -> Element:
    if not has_flowchart(tree):
        raise OptionError("BPMN has no gateway for interleaving. Save the model as .pnml or .ptml.")
    chart, root = flowchart_of_tree(tree), Element("definitions", _BPMN_HEAD)
    process = _add(root, "process", id="process", name=name, isExecutable="false")
    diagram = _add(root, "bpmndi:BPMNDiagram", id="diagram")
    plane = _add(diagram, "bpmndi:BPMNPlane", id="plane", bpmnElement="process")
    nodes = []
    for number, shape in enumerate(chart.shapes):
        key, (x, y), (width, height) = f"node{number}", shape.centre, shape.size
        nodes.append(_add(process, shape.kind.value, id=key, name=shape.name))
        drawn = _add(plane, "bpmndi:BPMNShape", id=f"{key}_shape", bpmnElement=key)
        if shape.kind is Kind.EXCLUSIVE:
            drawn.set("isMarkerVisible", "true")
        left, top = round(x - width / 2), round(y - height / 2)
        _add(drawn, "dc:Bounds", x=left, y=top, width=width, height=height)
    for number, (source, target, corners) in enumerate(chart.flows):
        key = f"flow{number}"
        _add(process, "sequenceFlow", id=key, sourceRef=f"node{source}", targetRef=f"node{target}")
        _add(nodes[source], "outgoing").text = _add(nodes[target], "incoming").text = key
        drawn = _add(plane, "bpmndi:BPMNEdge", id=f"{key}_edge", bpmnElement=key)
        for x, y in corners:
            _add(drawn, "di:waypoint", x=round(x), y=round(y))
    for node in nodes:
        node[:] = sorted(node, key=lambda flow: flow.tag)  # The schema wants incoming ones first.
        if node.tag.endswith("Gateway"):
            is_split = len(node.findall("outgoing")) > 1
            node.set("gatewayDirection", "Diverging" if is_split else "Converging")
    return root


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {key: str(value) for key, value in attributes.items()})


def _add_text(parent: Element, tag: str, value: object, **attributes: object) -> None:
    _add(_add(parent, tag, **attributes), "text").text = str(value)

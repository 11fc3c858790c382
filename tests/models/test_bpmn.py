import random
import re
from itertools import count, pairwise
from xml.etree.ElementTree import Element, SubElement, tostring

import pytest

from infixdb.errors import SourceError
from infixdb.models.process_tree import Block, BlockOperator
from tests.models.runs import random_tree, runs, words


def drawn(tree, rng):
    """As BPMN, with some blocks in sub-processes, whose branches may end without a join."""
    ids = map(str, count())
    gateways = {BlockOperator.PARALLEL: "parallelGateway", BlockOperator.OR: "inclusiveGateway"}

    def node(parent, tag, name=None):
        return SubElement(parent, tag, id=next(ids), name=name or "")

    def flow(parent, source, target):
        SubElement(parent, "sequenceFlow", sourceRef=source.get("id"), targetRef=target.get("id"))

    def draw(parent, tree, is_last=False):
        if not isinstance(tree, Block):
            return (node(parent, "task", tree),) * 2
        if rng.random() < 0.3:
            inner = node(parent, "subProcess")
            flow(inner, node(inner, "startEvent"), draw(inner, tree, is_last=True)[0])
            return inner, inner
        parts = [draw(parent, child) for child in tree.children]
        if tree.operator is BlockOperator.SEQUENCE:
            for (_, source), (target, _) in pairwise(parts):
                flow(parent, source, target)
            return parts[0][0], parts[-1][1]
        tag = gateways.get(tree.operator, "exclusiveGateway")
        is_loop = tree.operator is BlockOperator.LOOP
        split, join = (
            node(parent, tag),
            node(parent, "endEvent" if is_last and not is_loop else tag),
        )
        for n, (first, last) in enumerate(parts):
            before, after = (join, split) if is_loop and n else (split, join)
            flow(parent, before, first)
            flow(parent, last, after)
        if not is_loop:
            return split, join
        flow(parent, join, exit_ := node(parent, "task"))
        return split, exit_

    definitions = Element("definitions")
    process = node(definitions, "process")
    flow(process, node(process, "startEvent"), draw(process, tree)[0])
    return tostring(definitions, encoding="unicode")


def test_a_tree_drawn_as_bpmn_keeps_its_runs(read):
    rng = random.Random(2)
    for _ in range(80):
        tree = random_tree(
            rng, [it for it in BlockOperator if it is not BlockOperator.INTERLEAVING]
        )
        assert runs(read(drawn(tree, rng)), 4) == words(tree), tree


def process(paths, *elements, tag="process", key="p", extra=""):
    """Paths such as "S-a-X1-b X1-c". A name that no element has gets its kind from its initial."""
    kinds = {"S": "startEvent", "E": "endEvent", "X": "exclusiveGateway"}
    kinds |= {"P": "parallelGateway", "O": "inclusiveGateway"}
    text = "".join(elements)
    for name in dict.fromkeys(re.findall(r"\w+", paths)):
        if f' id="{name}"' not in text:
            text += f'<{kinds.get(name[0], "task")} id="{name}" name="{name}"/>'
    for path in paths.split():
        for source, target in pairwise(path.split("-")):
            ends = f'sourceRef="{source.strip("?")}" targetRef="{target.strip("?")}"'
            condition = "<conditionExpression/>" * target.startswith("?")
            text += f'<sequenceFlow id="{source}{target}" {ends}>{condition}</sequenceFlow>'
    return f'<{tag} id="{key}" {extra}>{text}</{tag}>'


def sub(paths, *elements, tag="subProcess", key="U", extra=""):
    return process(paths, *elements, tag=tag, key=key, extra=extra)


def handler(paths, kind, extra=""):
    start = event("start", "S9", kind, extra)
    return sub(paths, start, key="H", extra='triggeredByEvent="true"')


def event(tag, key, kind, extra="", inside=""):
    definition = f"<{kind}EventDefinition {inside}/>"
    return f'<{tag}Event id="{key}" {extra}>{definition}</{tag}Event>'


def boundary(key, host, kind, extra="", inside=""):
    return event("boundary", key, kind, f'attachedToRef="{host}" {extra}', inside)


def undoing(host, by):
    link = f'<association sourceRef="B{host}" targetRef="{by}"/><task id="{by}" name="{by}"/>'
    return boundary(f"B{host}", host, "compensate") + link


def messages(pairs):
    flows = (
        f'<messageFlow sourceRef="{a}" targetRef="{b}"/>'
        for a, b in re.findall(r"(\w+)-(\w+)", pairs)
    )
    return f"<collaboration>{''.join(flows)}</collaboration>"


def repeated(marker):
    return process("S-a-b", f'<task id="a" name="a">{marker}</task>')


def instances(inside):
    return repeated(
        f"<multiInstanceLoopCharacteristics>{inside}</multiInstanceLoopCharacteristics>"
    )


def receiving(name, extra='instantiate="true"'):
    return f'<receiveTask id="{name}" name="{name}" {extra}/>'


def deciding(extra=""):
    gateway = f'<eventBasedGateway id="G" instantiate="true" {extra}/>'
    return gateway + receiving("x", "") + receiving("y", "")


GOES_ON = 'cancelActivity="false"'
CALL = '<callActivity id="C" name="c" calledElement="tns:q"/>'
DIAGRAMS = {
    "default flow": (
        process("S-a-?b a-?c a-d", '<task id="a" name="a" default="ad"/>'),
        "ab ac abc acb ad",
    ),
    "a branch leaves an inclusive block": (
        process("S-O1-a-X-O2-c O1-b-O2 X-d"),
        "ac ad bc abc bac abdc badc adbc abcd bacd",
    ),
    "call": (
        process("S-a-C-C2", CALL, CALL.replace('"C"', '"C2"')) + process("S2-b", key="q"),
        "abb",
    ),
    "terminate ends only its sub-process": (
        process("S-U-c", sub("S1-P-a-T P-b", event("end", "T", "terminate"))),
        "ac abc bac",
    ),
    "a timer interrupts a sub-process": (
        process("S-U-c B-d", sub("S1-a-b"), boundary("B", "U", "timer")),
        "d ad abd abc",
    ),
    "an error passes a catch of another code": (
        '<error id="e1"/><error id="e2"/>'
        + process(
            "S-U-b B1-c",
            sub(
                "S1-V B2-d",
                sub("S2-a-T", event("end", "T", "error", inside='errorRef="e1"'), key="V"),
                boundary("B2", "V", "error", inside='errorRef="e2"'),
            ),
            boundary("B1", "U", "error", inside='errorRef="e1"'),
        ),
        "ac db adb",
    ),
    "escalation": (
        process(
            "S-U B-c",
            sub("S1-a-T-b", event("intermediateThrow", "T", "escalation")),
            boundary("B", "U", "escalation", GOES_ON),
        ),
        "abc acb",
    ),
    "reminders": (
        process("S-a-b B-c", boundary("B", "b", "message", GOES_ON)),
        "ab abc acb abcc acbc accb",
    ),
    "a boundary event written inside its activity": (
        process("S-a B-b", f'<task id="a" name="a"/>{sub("", boundary("B", "a", "timer"))}'),
        "a b",
    ),
    "interrupting event sub-process": (
        process("S-a-b", handler("S9-c", "message")),
        "c ac abc ab",
    ),
    "event sub-process beside the flow": (
        process("S-U-b", sub("S1-a", handler("S9-c", "message", 'isInterrupting="false"'))),
        "ab acb cab accb cacb ccab",
    ),
    "compensation": (
        process(
            "S-a-X-b-T X-T",
            event("end", "T", "compensate"),
            undoing("a", "x"),
            undoing("b", "y"),
        ),
        "ax abyx",
    ),
    "cancelled transaction": (
        process(
            "S-U-b B-c",
            sub("S1-a-X-T X-E", event("end", "T", "cancel"), undoing("a", "x"), tag="transaction"),
            boundary("B", "U", "cancel"),
        ),
        "ab axc",
    ),
    "request and reply": (
        messages("b-S2 c-b") + process("S-a-b-d") + process("S2-c", key="q"),
        "acbd",
    ),
    "a pool runs only when it is asked": (
        messages("a-S2") + process("S-X-a X-b") + process("S2-c", key="q"),
        "ac b",
    ),
    "a signal starts a pool": (
        process("S-a-T", event("end", "T", "signal", inside='signalRef="s"'))
        + process("S2-b", event("start", "S2", "signal", inside='signalRef="s"'), key="q"),
        "ab",
    ),
    "test before": (
        repeated('<standardLoopCharacteristics testBefore="true" loopMaximum="2"/>'),
        "b ab aab",
    ),
    "a maximum of 0 is no limit": (
        repeated('<standardLoopCharacteristics loopMaximum="0"/>'),
        "ab aab aaab",
    ),
    "cardinality": (instances("<loopCardinality>2</loopCardinality>"), "aab"),
    "cardinality 0": (instances("<loopCardinality>0</loopCardinality>"), "b"),
    "a collection can be empty": (instances(""), "b ab aab aaab"),
    "an expression can be 0": (instances("<loopCardinality>n</loopCardinality>"), "b ab aab aaab"),
    "a completion condition is tested after an instance": (
        instances(
            "<loopCardinality>2</loopCardinality><completionCondition>x</completionCondition>"
        ),
        "ab aab",
    ),
    "receive tasks start instances": (process("a-c b-c", receiving("a"), receiving("b")), "ac bc"),
    "a receive task with a flow to it starts none": (process("S-a-b", receiving("b")), "ab"),
    "a gateway starts instances": (process("G-x-c G-y-c S-b-c", deciding()), "xc yc bc"),
    "each message to a receive task starts its pool": (
        messages("a-x b-x") + process("S-X-a-b X-c") + process("x", receiving("x"), key="q"),
        "c abxx axbx",
    ),
    "a message to a gateway's branch starts its pool": (
        messages("a-x b-y") + process("S-X-a X-b X-c") + process("G-x G-y", deciding(), key="q"),
        "ax by c",
    ),
    "a parallel gateway starts one instance for all its messages": (
        messages("a-x b-y")
        + process("S-X-a-b X-c")
        + process("G-x G-y", deciding('eventGatewayType="Parallel"'), key="q"),
        "c axby abxy abyx",
    ),
    "start quantity": (
        process("S-P-a-c P-b-c", '<task id="c" name="c" startQuantity="2"/>'),
        "abc bac",
    ),
    "completion quantity": (
        process("S-a-b", '<task id="a" name="a" startQuantity="0" completionQuantity="3"/>'),
        "abbb",
    ),
    "ad hoc": (
        process("S-a-U-d", sub("b c", tag="adHocSubProcess")),
        "ad abd acd abbd abcd acbd accd",
    ),
}


@pytest.mark.parametrize("name", DIAGRAMS)
def test_bpmn_elements(read, name):
    text, expected = DIAGRAMS[name]
    assert runs(read(f"<definitions>{text}</definitions>"), 4) == set(expected.split())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no process"),
        (process("S-a") + process("S2-b", key="q"), "process 'p', process 'q'"),
        (process("S-C-a", CALL, key="q"), "part of itself"),
        (process("S-T", event("intermediateThrow", "T", "link")), "Event 'T' needs one catching"),
        (process("S-a B-b", boundary("B", "z", "timer")), "'B' is on no activity"),
        (process("S-a", sub("S1-a")), "crosses the border"),
        (process("S-X-P-X P-a-T", event("end", "T", "terminate")), "pile up"),
        (process(" ".join(f"S-?{name}" for name in "abcdefghijk")), "over 10 optional"),
        (process("S-a", '<task id="a" completionQuantity="101"/>'), "over 100 passes or tokens"),
    ],
)
def test_bpmn_refusals(read, text, message):
    with pytest.raises(SourceError, match=message):
        read(f"<definitions>{text}</definitions>")


def test_warnings(read, caplog):
    marker = "<multiInstanceLoopCharacteristics/>"
    read(f"<definitions>{process('S-U-X-a-P X-b-P', sub('S1-c-d', marker))}</definitions>")
    assert "subProcess 'U' are read as one after another" in caplog.text
    assert "wait for ever at the parallelGateway 'P'" in caplog.text

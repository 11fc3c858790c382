"""What a BPMN file draws: its nodes, and what connects them."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

from infixdb.errors import SourceError
from infixdb.models.net import reached

logger = logging.getLogger(__name__)

SUB_PROCESSES = ("subProcess", "adHocSubProcess", "transaction")


class Connection(NamedTuple):
    source: Element
    target: Element
    element: Element


Message: TypeAlias = tuple[Element, Element]  # its sender and its receiver


def is_activity(element: Element) -> bool:
    return element.tag in (*SUB_PROCESSES, "task", "callActivity") or (
        element.tag.endswith("Task") and not element.tag.startswith(("global", "{"))
    )


def is_node(element: Element) -> bool:
    is_standard = not element.tag.startswith("{")
    return is_activity(element) or (is_standard and element.tag.endswith(("Event", "Gateway")))


def nodes_of(container: Element) -> list[Element]:
    return list(filter(is_node, container))


def flag(element: Element, attribute: str, default: bool = False) -> bool:
    return element.get(attribute, str(default)).strip().lower() in ("true", "1")


def name_of(element: Element) -> str:
    """Editors break a long name into lines."""
    return " ".join(element.get("name", "").split())


def described(element: Element) -> str:
    return f"{element.tag} {name_of(element) or element.get('id', '')!r}"


class Diagram:
    def __init__(self, definitions: Element) -> None:
        self._definitions = definitions
        self._by_id = {it.attrib["id"]: it for it in definitions.iter() if "id" in it.attrib}
        self.parent = {child: parent for parent in definitions.iter() for child in parent}
        self.nodes = [it for process in definitions.iter("process") for it in _within(process)]
        self._by_id |= {it.attrib["id"]: it for it in self.nodes if "id" in it.attrib}
        self.host: dict[Element, Element] = {}
        self.boundaries: dict[Element, list[Element]] = defaultdict(list)
        for event in self.nodes:
            if event.tag == "boundaryEvent":
                self._attach(event)
        self.outgoing: dict[Element, list[Connection]] = defaultdict(list)
        self.incoming: dict[Element, list[Connection]] = defaultdict(list)
        for flow in [*self._connections("sequenceFlow"), *self._links()]:
            if self.parent[flow.source] is not self.parent[flow.target]:
                raise SourceError(
                    f"The flow from the {described(flow.source)} to the {described(flow.target)} "
                    "crosses the border of a pool or sub-process. End it at the border."
                )
            self.outgoing[flow.source].append(flow)
            self.incoming[flow.target].append(flow)
        self.compensators = self._compensators()
        between_nodes = [(it.source, it.target) for it in self._connections("messageFlow")]
        self.messages: list[Message] = list(dict.fromkeys(between_nodes + self._signals()))
        # A pool whose inside is not drawn can send at any time.
        self.fed_from_outside = {
            self.referred(flow, "targetRef")
            for flow in definitions.iter("messageFlow")
            if (source := self.referred(flow, "sourceRef")) is not None and not is_node(source)
        }

    def referred(self, element: Element, attribute: str) -> Element | None:
        return self._find(element.get(attribute, ""))

    def definition(self, event: Element, kind: str) -> Element | None:
        """What makes it an event of a kind, such as "error" or "timer"."""
        shared = (self._find(it.text or "") for it in event.findall("eventDefinitionRef"))
        found = (it for it in (*event, *shared) if it is not None)
        return next((it for it in found if it.tag == f"{kind}EventDefinition"), None)

    def has(self, event: Element, kind: str) -> bool:
        return self.definition(event, kind) is not None

    def pools(self) -> list[Element]:
        """The processes that run without being called. They must belong together."""
        drawn = [it for it in self._definitions.iter("process") if nodes_of(it)]
        if not drawn:
            raise SourceError("The BPMN file holds no process with tasks or events.")
        home = {node: process for process in drawn for node in _within(process)}
        calls = [(home[it], body) for it in self.nodes if (body := self.body(it)) in drawn]
        talks = [(home.get(sender), home.get(receiver)) for sender, receiver in self.messages]
        together = [
            [self.referred(it, "processRef") for it in group.iter("participant") if name_of(it)]
            for group in self._definitions.iter("collaboration")
        ]
        ties = [set(drawn).intersection(tie) for tie in (*calls, *talks, *together)]
        groups = {
            frozenset(reached([process], lambda p: (q for tie in ties if p in tie for q in tie)))
            for process in drawn
        }
        # Beside drawn pools, an editor may leave the processes of calls that it has not kept.
        main = [it for it in groups if not it.isdisjoint(chain(*talks, *together))] or list(groups)
        called = {body for _, body in calls}
        roots = [it for it in drawn if it not in called] or drawn
        if len(main) > 1:
            names = ", ".join(described(it) for it in roots if any(it in group for group in main))
            raise SourceError(
                f"The BPMN file holds processes that nothing connects: {names}. "
                "Save the one that the log follows in a file of its own."
            )
        for process in roots:
            if process not in main[0]:
                logger.warning("The %s is left out: nothing leads to it.", described(process))
        return [process for process in roots if process in main[0]]

    def body(self, activity: Element) -> Element | None:
        """The sub-process or called process that stands in its place, if that does anything."""
        body = (
            self.referred(activity, "calledElement") if activity.tag == "callActivity" else activity
        )
        if body is None or body.tag not in (*SUB_PROCESSES, "process"):
            return None
        is_drawn = any(
            is_activity(it) or any(self.has(it, kind) for kind in ("error", "escalation", "cancel"))
            for it in nodes_of(body)
        )
        return body if is_drawn or flag(body, "triggeredByEvent") else None

    def activity_count(self, nodes: Iterable[Element]) -> int:
        bodies = map(self.body, filter(is_activity, nodes))
        return sum(1 if body is None else self.activity_count(body) for body in bodies)

    def successors(self, node: Element) -> list[Element]:
        return [flow.target for flow in self.outgoing[node]] + self.boundaries[node]

    def predecessors(self, node: Element) -> list[Element]:
        hosts = [self.host[node]] if node in self.host else []
        return [flow.source for flow in self.incoming[node]] + hosts

    def is_start(self, node: Element) -> bool:
        """Whether it starts an instance of its own, as some receive tasks and gateways do too."""
        return node.tag == "startEvent" or (flag(node, "instantiate") and not self.incoming[node])

    def starts_unprompted(self, node: Element) -> bool:
        """Whether it gets a token when its process starts, because nothing leads to it."""
        return not (
            self.incoming[node]
            or self.is_start(node)
            or node.tag in ("endEvent", "boundaryEvent")
            or self.has(node, "link")
            or flag(node, "triggeredByEvent")
            or flag(node, "isForCompensation")
            or node in self.compensators.values()
        )

    def awaits_reply(self, node: Element) -> bool:
        """Whether a message to it can follow from one that it sends itself."""
        home = self.parent[node]

        def onward(sender: Element) -> list[Element]:
            if sender is not node and self.parent[sender] is home:
                return []
            receivers = [to for source, to in self.messages if source is sender]
            if sender is node:
                return receivers
            around = [self.parent[sender]] if is_node(self.parent[sender]) else []
            return receivers + self.successors(sender) + nodes_of(sender) + around

        senders = {sender for sender, receiver in self.messages if receiver is node}
        return bool(senders) and not senders.isdisjoint(reached([node], onward))

    def _attach(self, event: Element) -> None:
        host = self.referred(event, "attachedToRef")
        if host is None or not is_activity(host):
            raise SourceError(f"The {described(event)} is on no activity. Attach it to one.")
        self.host[event] = host
        self.boundaries[host].append(event)
        # Some editors write it inside its activity, or in another process.
        self.parent[event].remove(event)
        self.parent[event] = self.parent[host]
        self.parent[event].append(event)

    def _find(self, reference: str) -> Element | None:
        key = reference.strip()
        return self._by_id.get(key, self._by_id.get(key.partition(":")[2]))

    def _connections(self, tag: str) -> list[Connection]:
        """A line with a loose end connects nothing."""
        found = []
        for element in self._definitions.iter(tag):
            source, target = (self.referred(element, end) for end in ("sourceRef", "targetRef"))
            if source is not None and target is not None and is_node(source) and is_node(target):
                found.append(Connection(source, target, element))
        return found

    def _links(self) -> list[Connection]:
        links = {n: it for n in self.nodes if (it := self.definition(n, "link")) is not None}
        catches = [node for node in links if node.tag == "intermediateCatchEvent"]
        found = []
        for throw in (node for node in links if node not in catches):
            link, near = links[throw], [c for c in catches if self.parent[c] is self.parent[throw]]
            targets = (
                [c for c in near if links[c] is self._find(link.findtext("target", ""))]
                or [c for c in near if name_of(links[c]) == name_of(link) != ""]
                or [c for c in near if name_of(c) == name_of(throw)]
                or [c for c in near if name_of(links[c]) == name_of(link)]
            )
            if len(targets) != 1:
                raise SourceError(
                    f"The link at the {described(throw)} needs one catching link event of the "
                    f"same name, and has {len(targets)}."
                )
            found.append(Connection(throw, targets[0], link))
        return found

    def _signals(self) -> list[Message]:
        """A signal that one process throws starts the other processes that wait for it."""
        signals = {
            node: reference
            for node in self.nodes
            if (signal := self.definition(node, "signal")) is not None
            and (reference := signal.get("signalRef"))
        }
        return [
            (throw, start)
            for throw in signals
            if throw.tag in ("intermediateThrowEvent", "endEvent")
            for start in signals
            if start.tag == "startEvent"
            and signals[start] == signals[throw]
            and self.parent[start].tag == "process"
            and throw not in _within(self.parent[start])
        ]

    def _compensators(self) -> dict[Element, Element]:
        """By activity, the one that undoes it."""
        found = {
            self.parent[self.parent[node]]: self.parent[node]
            for node in self.nodes
            if node.tag == "startEvent" and self.has(node, "compensate")
            if flag(self.parent[node], "triggeredByEvent")
        }
        for source, target, _ in self._connections("association"):
            event, handler = (source, target) if source in self.host else (target, source)
            if event in self.host and self.has(event, "compensate") and is_activity(handler):
                if self.boundaries[handler]:
                    raise SourceError(
                        f"The {described(handler)} compensates, so it cannot have boundary events."
                    )
                found[self.host[event]] = handler
        return found


def _within(container: Element) -> list[Element]:
    return [it for node in nodes_of(container) for it in (node, *_within(node))]

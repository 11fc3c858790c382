"""The places on which a BPMN diagram's token game is played, scope by scope."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeAlias
from xml.etree.ElementTree import Element

from infixdb.errors import SourceError
from infixdb.models.bpmn_diagram import Connection, Diagram, described, flag, nodes_of
from infixdb.models.guarded_net import GuardedNet, Region

MAX_COUNT = 100  # of passes or tokens

Regions: TypeAlias = tuple[Region, ...]


@dataclass
class FlowScope:
    """A process, or one use of a sub-process."""

    container: Element
    outer: "FlowScope | None"
    host: Element | None  # the activity of the outer scope for which it stands
    around: Regions  # the regions that it lies in
    places: Region = field(default_factory=set)
    places_of: dict[Element, Region] = field(default_factory=lambda: defaultdict(set))
    # By activity, the places of a running instance, which an interruption clears.
    running: dict[Element, Region] = field(default_factory=lambda: defaultdict(set))
    entries: dict[Element | Connection, int] = field(default_factory=dict)
    # The catching events that an event inside throws to. They fire in no other way.
    thrown_to: set[Element] = field(default_factory=set)

    def regions(self, node: Element) -> Regions:
        return (*self.around, self.places, self.places_of[node])

    def places_at(self, nodes: Iterable[Element]) -> Region:
        return {place for node in nodes for place in self.places_of[node]}


class Board:
    def __init__(self, diagram: Diagram) -> None:
        self.diagram, self.net = diagram, GuardedNet()
        self.step = self.net.step
        self.mailboxes = {message: self.place(message[1], ()) for message in diagram.messages}
        self.kept_messages: dict[Element, list[int]] = defaultdict(list)
        self.completed = {it: self.place(it, ()) for it in diagram.compensators}
        self.one_at_a_time: dict[str, None] = {}

    def place(self, owner: Element, regions: Regions) -> int:
        return self.net.place(described(owner), regions)

    def entry(self, scope: FlowScope, way_in: Element | Connection) -> int:
        """Where a token waits before a node. A join has a place for each flow."""
        node = way_in.target if isinstance(way_in, Connection) else way_in
        key = way_in if self.is_join(node) else node
        if key not in scope.entries:
            scope.entries[key] = self.place(node, scope.regions(node))
        return scope.entries[key]

    def is_join(self, node: Element) -> bool:
        is_waiting = node.tag in ("parallelGateway", "inclusiveGateway")
        return is_waiting and len(self.diagram.incoming[node]) > 1

    def receptions(self, node: Element) -> list[list[int]]:
        """The ways to get the message that it waits for. Any one will do."""
        ways = [[place] for (_, receiver), place in self.mailboxes.items() if receiver is node]
        if not ways or node in self.diagram.fed_from_outside:
            return [[]]
        return ways + [[place] for place in self.kept_messages[node]]

    def sent(self, node: Element) -> list[int]:
        return [place for (sender, _), place in self.mailboxes.items() if sender is node]

    def is_in_play(self, node: Element) -> bool:
        """What compensates is built where it is called for, unless a flow leads to it as well."""
        return bool(self.diagram.incoming[node]) or node not in self.diagram.compensators.values()

    def passes(self, activity: Element) -> tuple[int, int | None]:
        """How often it is performed, at least and at most."""
        body = self.diagram.body(activity)
        content = [] if body is None else nodes_of(body)
        if activity.tag == "adHocSubProcess" and content:
            if any(
                self.diagram.incoming[n] or self.diagram.activity_count([n]) > 1 for n in content
            ):
                self.one_at_a_time[described(activity)] = None
            return 0, None
        if (loop := activity.find("standardLoopCharacteristics")) is not None:
            # Editors write a maximum of 0 in place of no limit.
            most = number_in(loop.get("loopMaximum"), activity) or None
            return 0 if flag(loop, "testBefore") else 1, most
        if (loop := activity.find("multiInstanceLoopCharacteristics")) is None:
            return 1, 1
        if not flag(loop, "isSequential") and self.diagram.activity_count(content) > 1:
            self.one_at_a_time[described(activity)] = None
        if not (most := number_in(loop.findtext("loopCardinality"), activity)):
            return 0, most  # A collection can be empty, and an expression can be 0.
        may_stop_early = loop.findtext("completionCondition", "").strip()
        return 1 if may_stop_early else most, most


def number_in(text: str | None, activity: Element) -> int | None:
    """None for an expression."""
    if not (digits := (text or "").strip()).isdecimal():
        return None
    if float(digits) > MAX_COUNT:
        raise SourceError(
            f"The {described(activity)} counts over {MAX_COUNT} passes or tokens. "
            "Remove the number."
        )
    return int(digits)

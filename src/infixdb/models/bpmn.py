"""The token game of a BPMN diagram, as a net. A run is complete when no token is left."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import TypeAlias, TypeVar
from xml.etree.ElementTree import Element

from infixdb.errors import SourceError
from infixdb.models.bpmn_diagram import (
    Diagram,
    Flow,
    described,
    flag,
    is_activity,
    name_of,
    nodes_of,
    reached,
)
from infixdb.models.guarded_net import GuardedNet, Region
from infixdb.models.net import Net
from infixdb.trees.tree import Leaf

logger = logging.getLogger(__name__)

MAX_INCLUSIVE_FLOWS = 10
MAX_COUNTED_PASSES = 100

_Regions: TypeAlias = tuple[Region, ...]
_Item = TypeVar("_Item")


def net_of_bpmn(definitions: Element) -> Net:
    return _Game(Diagram(definitions)).net_of_pools()


@dataclass
class _Scope:
    """A process, or one use of a sub-process."""

    container: Element
    outer: "_Scope | None"
    host: Element | None  # the activity of the outer scope for which it stands
    around: _Regions  # the regions that it lies in
    places: Region = field(default_factory=set)
    places_of: dict[Element, Region] = field(default_factory=lambda: defaultdict(set))
    # By activity, the places of a running instance, which an interruption clears.
    running: dict[Element, Region] = field(default_factory=lambda: defaultdict(set))
    entries: dict[Element | Flow, int] = field(default_factory=dict)
    # The catching events that an event inside throws to. They fire in no other way.
    thrown_to: set[Element] = field(default_factory=set)

    def regions(self, node: Element) -> _Regions:
        return (*self.around, self.places, self.places_of[node])

    def places_at(self, nodes: Iterable[Element]) -> Region:
        return {place for node in nodes for place in self.places_of[node]}


class _Game:
    def __init__(self, diagram: Diagram) -> None:
        self.diagram, self.net = diagram, GuardedNet()
        self.step = self.net.step
        self.mailboxes = {message: self._place(message[1], ()) for message in diagram.messages}
        self.completed = {it: self._place(it, ()) for it in diagram.compensators}
        self.one_at_a_time: dict[str, None] = {}

    def net_of_pools(self) -> Net:
        """Pools run side by side. One that only other pools can start runs when they say so."""
        initial, binding = [], set[int]()
        for pool in self.diagram.pools():
            starts = [it for it in nodes_of(pool) if it.tag == "startEvent"]
            calls = [option for start in starts for option in self._receptions(start)]
            if starts and all(calls):
                binding.update(*calls)
                self._scope(_Scope(pool, None, None, ()), [])
            else:
                initial.append(self._place(pool, ()))
                self._scope(_Scope(pool, None, None, ()), initial[-1:])
        if not initial:
            raise SourceError("Each pool waits for a message from another, so none can start.")
        for mailbox in sorted(set(self.mailboxes.values()) - binding):
            self.step([mailbox], [])
        if records := set(self.completed.values()):
            others = set(range(len(self.net.owners))) - records
            initial.append(self.net.place("end of the model"))
            self.step(initial[-1:], [], empty=[others], clears=[records])
        net = self.net.plain(initial)
        for element in self.one_at_a_time:
            logger.warning("The rounds of the %s are read as one after another.", element)
        if stuck := ", ".join(self.net.stuck_at):
            logger.warning("No run of the model can end. Tokens wait for ever at the %s.", stuck)
        return net

    def _place(self, owner: Element, regions: _Regions) -> int:
        return self.net.place(described(owner), regions)

    def _entry(self, scope: _Scope, way_in: Element | Flow) -> int:
        """Where a token waits before a node. A join has a place for each flow."""
        node = way_in.target if isinstance(way_in, Flow) else way_in
        key = way_in if self._is_join(node) else node
        if key not in scope.entries:
            scope.entries[key] = self._place(node, scope.regions(node))
        return scope.entries[key]

    def _is_join(self, node: Element) -> bool:
        is_waiting = node.tag in ("parallelGateway", "inclusiveGateway")
        return is_waiting and len(self.diagram.incoming[node]) > 1

    def _receptions(self, node: Element) -> list[list[int]]:
        """The ways to get the message that it waits for. Any one will do."""
        ways = [[place] for (_, receiver), place in self.mailboxes.items() if receiver is node]
        return ways if ways and node not in self.diagram.fed_from_outside else [[]]

    def _sent(self, node: Element) -> list[int]:
        return [place for (sender, _), place in self.mailboxes.items() if sender is node]

    def _scope(self, scope: _Scope, ready: list[int]) -> None:
        """It starts by taking `ready`, and has ended when its places are empty."""
        diagram, nodes = self.diagram, nodes_of(scope.container)
        for node in nodes:
            if self._is_in_play(node):
                self._node(scope, node)
        for node in nodes:
            if node.tag == "inclusiveGateway" and self._is_join(node):
                self._inclusive_join(scope, node)
        listening = self._listen(scope)
        heads = [self._entry(scope, node) for node in nodes if diagram.starts_unprompted(node)]
        starts = [node for node in nodes if node.tag == "startEvent"]
        if scope.container.tag == "adHocSubProcess":
            heads += [self._entry(scope, start) for start in starts]
            for head in heads:
                self.step(ready, [head, *listening])
            return
        if not starts and not heads:
            raise SourceError(f"The {described(scope.container)} needs a start event.")
        is_triggered = flag(scope.container, "triggeredByEvent")
        for start in starts:
            for message in [[]] if is_triggered else self._receptions(start):
                self.step([*ready, *message], [self._entry(scope, start), *heads, *listening])
        if not starts:
            self.step(ready, [*heads, *listening])

    def _is_in_play(self, node: Element) -> bool:
        """What compensates is built where it is called for, unless a flow leads to it as well."""
        return bool(self.diagram.incoming[node]) or node not in self.diagram.compensators.values()

    def _node(self, scope: _Scope, node: Element) -> None:
        if node.tag == "complexGateway":
            raise SourceError(
                f"The {described(node)} has a rule that the diagram does not show. "
                "Redraw it with exclusive, parallel or inclusive gateways."
            )
        regions, entry = scope.regions(node), self._entry(scope, node)
        done = self._place(node, regions)
        for flows in self._exits(node):
            self.step([done], [self._entry(scope, flow) for flow in flows])
        if is_activity(node):
            self._activity(scope, node, regions, entry, done)
            return
        if node.tag == "parallelGateway" and self._is_join(node):
            self.step([self._entry(scope, flow) for flow in self.diagram.incoming[node]], [entry])
        occurred = self._place(node, regions)
        has_received = node.tag in ("startEvent", "boundaryEvent")
        for message in [[]] if has_received else self._receptions(node):
            self.step([entry, *message], [occurred, *self._sent(node)])
        self._effect(scope, node, occurred, done)

    def _exits(self, node: Element) -> Sequence[Sequence[Flow]]:
        """The sets of flows that can get a token together. Any condition can be true or false."""
        flows = self.diagram.outgoing[node]
        if len(flows) < 2 or node.tag == "parallelGateway":
            return [flows]
        if node.tag in ("exclusiveGateway", "eventBasedGateway"):
            is_parallel = node.get("eventGatewayType") == "Parallel"
            return [flows] if is_parallel else [[flow] for flow in flows]
        default = [flow for flow in flows if flow.element is self.diagram.referred(node, "default")]
        others = [flow for flow in flows if flow not in default]
        optional = [flow for flow in others if flow.element.find("conditionExpression") is not None]
        if node.tag == "inclusiveGateway" or (default and not optional):
            optional = others
        always = [flow for flow in others if flow not in optional]
        exits = [[*always, *chosen] for chosen in _some(optional, node)]
        return [*exits, always + default] if always or default else exits

    def _inclusive_join(self, scope: _Scope, join: Element) -> None:
        """It waits for each token that can reach an empty flow, unless it can reach a full one."""

        def before(node: Element) -> list[Element]:
            return [] if node is join else self.diagram.predecessors(node)

        flows = self.diagram.incoming[join]
        upstream = {
            flow: scope.places_at(reached(flow.source, before) - {join})
            | {self._entry(scope, flow)}
            for flow in flows
        }
        for full in _some(flows, join):
            awaited = (
                set[int]().union(*upstream.values()).difference(*map(upstream.__getitem__, full))
            )
            takes = [self._entry(scope, flow) for flow in full]
            self.step(takes, [self._entry(scope, join)], empty=[awaited])

    def _activity(
        self, scope: _Scope, node: Element, regions: _Regions, entry: int, done: int
    ) -> None:
        """A task shows in a run when it completes, so one that is interrupted does not."""
        diagram, body = self.diagram, self.diagram.body(node)
        inside = (*regions, scope.running[node])
        active = self._place(node, inside)
        early = self._sent(node) if diagram.awaits_reply(node) else []
        late = [] if early else self._sent(node)
        label, starting, content = None, early, set[int]()
        if body is None:
            called = diagram.referred(node, "calledElement")
            name = name_of(node) or ("" if called is None else name_of(called))
            label = Leaf(name) if name else None
        else:
            inner = _Scope(body, scope, node, inside)
            ready = self._place(node, (*inside, inner.places))
            self._scope(inner, [ready])
            starting, content = [*early, ready], inner.places

        least, most = self._passes(node)
        counter = [self._place(node, inside)] if most and most > 1 else []
        credit = counter * (most - 1) if most else []
        armed = [
            place
            for event in diagram.boundaries[node]
            for place in self._boundary(scope, event, active, inside)
        ]
        is_alone = body is not None or armed or counter
        self.step(
            [entry],
            [active, *starting, *armed, *credit],
            empty=[scope.running[node]] if is_alone else [],
        )
        if least == 0:
            self.step([entry], [done])
        record = [self.completed[node]] if node in self.completed else []
        for message in self._receptions(node):
            self.step(
                [active, *message],
                [done, *late, *record],
                label,
                empty=[content, set(counter if least == most else [])],
                clears=[{*armed, *counter, *record}],
            )
            if most != 1:
                again = [active, *late, *starting]
                self.step([active, *message, *counter], again, label, empty=[content])

    def _passes(self, activity: Element) -> tuple[int, int | None]:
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
            return 0 if flag(loop, "testBefore") else 1, _count(loop.get("loopMaximum"), activity)
        if (loop := activity.find("multiInstanceLoopCharacteristics")) is None:
            return 1, 1
        if not flag(loop, "isSequential") and self.diagram.activity_count(content) > 1:
            self.one_at_a_time[described(activity)] = None
        most = _count(loop.findtext("loopCardinality"), activity)
        may_stop_early = loop.findtext("completionCondition", "").strip()
        return most if most and not may_stop_early else 1, most

    def _boundary(self, scope: _Scope, event: Element, active: int, inside: _Regions) -> list[int]:
        """Let it fire while its activity is `active`. Returns the tokens that it needs for that."""
        diagram, entry = self.diagram, self._entry(scope, event)
        is_compensation = diagram.has(event, "compensate") and not diagram.outgoing[event]
        if is_compensation or event in scope.thrown_to:
            return []
        messages, host = self._receptions(event), diagram.host[event]
        if self._interrupts(event):
            running = [scope.running[host]]
            is_simple = diagram.body(host) is None and self._passes(host)[1] in (1, None)
            is_simple &= all(map(self._interrupts, diagram.boundaries[host]))
            for message in messages:
                self.step([active, *message], [entry], clears=[] if is_simple else running)
            return []
        if all(messages):
            for message in messages:
                self.step([active, *message], [active, entry])
            return []
        # Rounds of the handler that overlap would make the net unbounded.
        downstream = reached(event, diagram.successors)

        def before(node: Element) -> list[Element]:
            return [] if node is event else diagram.predecessors(node)

        handler = [node for node in downstream if reached(node, before) <= downstream - {host}]
        armed, again = self._place(event, inside), []
        if self._recurs(event):
            busy = [scope.places_of[node] for node in downstream]
            again = [self._place(event, scope.regions(event))]
            self.step(again, [*again, entry], empty=busy)
            self.step(again, [])
            if diagram.activity_count(downstream) > 1:
                self.one_at_a_time[described(event)] = None
        busy = [scope.places_of[node] for node in handler]
        self.step([active, armed], [active, entry, *again], empty=busy)
        return [armed]

    def _listen(self, scope: _Scope) -> list[int]:
        """Let events start its event sub-processes. Returns the tokens that they need for that."""
        starts = [it for it in self._handler_starts(scope) if it not in scope.thrown_to]
        if not starts:
            return []
        work, regions = set(scope.places), (*scope.around, scope.places)
        listening = self._place(scope.container, regions)
        armed: list[int] = []
        for start in starts:
            handler = self.diagram.parent[start]
            entry = self._entry(scope, handler)
            for message in self._receptions(start):
                if self._interrupts(start):
                    self.step([listening, *message], [entry], clears=[scope.places])
                    continue
                once = [] if self._recurs(start) else [self._place(start, regions)]
                armed += once
                if not once and self.diagram.activity_count(handler) > 1:
                    self.one_at_a_time[described(handler)] = None
                busy = [scope.places_of[handler]]
                self.step([listening, *message, *once], [listening, entry], empty=busy)
        self.step([listening], [], empty=[work], clears=[set(armed)])
        return [listening, *armed]

    def _handler_starts(self, scope: _Scope) -> list[Element]:
        return [
            start
            for node in nodes_of(scope.container)
            if flag(node, "triggeredByEvent") and self._is_in_play(node)
            for start in node.findall("startEvent")
        ]

    def _interrupts(self, event: Element) -> bool:
        attribute = "isInterrupting" if event.tag == "startEvent" else "cancelActivity"
        return flag(event, attribute, default=True) or self.diagram.has(event, "error")

    def _recurs(self, event: Element) -> bool:
        timer = self.diagram.definition(event, "timer")
        return timer is None or not (timer.findtext("timeDuration") or timer.findtext("timeDate"))

    def _effect(self, scope: _Scope, event: Element, before: int, after: int) -> None:
        """What an event does, beyond passing its token on."""
        diagram = self.diagram
        is_throw = event.tag in ("endEvent", "intermediateThrowEvent")
        kind = next((it for it in ("error", "escalation", "cancel") if diagram.has(event, it)), "")
        if is_throw and kind:
            self._throw(scope, event, kind, before, after)
        elif is_throw and diagram.has(event, "terminate"):
            # In an event sub-process it ends the scope that the event belongs to.
            is_handler = flag(scope.container, "triggeredByEvent")
            ended = scope.outer if is_handler and scope.outer else scope
            self.step([before], [], clears=[ended.places])
        elif is_throw and (compensation := diagram.definition(event, "compensate")) is not None:
            container = scope.container
            if flag(container, "triggeredByEvent"):
                container = diagram.parent[container]
            only = diagram.referred(compensation, "activityRef")
            activities = nodes_of(container) if only is None else [only]
            self._compensate(scope, event, activities, before, after)
        elif kind == "cancel" and event in diagram.host:
            self._compensate(scope, event, nodes_of(diagram.host[event]), before, after)
        else:
            self.step([before], [after])

    def _throw(self, scope: _Scope, event: Element, kind: str, before: int, after: int) -> None:
        """To the nearest event that catches it. An error that none catches ends its pool."""
        catching = scope
        within: Element | None = None
        while True:
            boundaries = [] if within is None else self.diagram.boundaries[within]
            is_in_handler = within is not None and flag(within, "triggeredByEvent")
            starts = [] if is_in_handler else self._handler_starts(catching)
            catcher = self._catcher(event, kind, boundaries, starts)
            if catcher is not None or catching.outer is None:
                break
            catching, within = catching.outer, catching.host
        if catcher is None:
            if kind == "escalation":
                self.step([before], [after])
            else:
                self.step([before], [], clears=[catching.places])
            return
        catching.thrown_to.add(catcher)
        if catcher in self.diagram.host:
            entry, ended = (
                self._entry(catching, catcher),
                catching.running[self.diagram.host[catcher]],
            )
        else:
            entry, ended = self._entry(catching, self.diagram.parent[catcher]), catching.places
        if self._interrupts(catcher):
            self.step([before], [entry], clears=[ended])
        else:
            self.step([before], [entry, after])

    def _catcher(self, throw: Element, kind: str, *candidates: list[Element]) -> Element | None:
        """In the first list with a match, an event of the same code, or else one for any code."""

        def code(event: Element) -> str | None:
            definition = self.diagram.definition(event, kind)
            named = None if definition is None else self.diagram.referred(definition, f"{kind}Ref")
            return None if named is None else named.get(f"{kind}Code") or named.get("id")

        for events in candidates:
            of_kind = [event for event in events if self.diagram.has(event, kind)]
            matches = [event for event in of_kind if code(event) == code(throw)] or [
                event for event in of_kind if None in (code(event), code(throw))
            ]
            named_alike = [event for event in matches if name_of(event) == name_of(throw)]
            if len(matches := named_alike or matches) > 1:
                raise SourceError(
                    f"Several events could catch the {described(throw)}. "
                    "Give it the name or the code of one of them."
                )
            if matches:
                return matches[0]
        return None

    def _compensate(
        self, scope: _Scope, event: Element, activities: list[Element], before: int, after: int
    ) -> None:
        """Undo those of the activities that have completed, against the order of the flows."""
        diagram, regions = self.diagram, scope.regions(event)
        targets = [it for it in activities if is_activity(it) and not flag(it, "triggeredByEvent")]
        targets = [it for it in targets if it in self.completed or diagram.body(it) is not None]
        later = {target: reached(target, diagram.successors) for target in targets}
        turns = {
            (first, second): self._place(event, regions)
            for first in targets
            for second in targets
            if first in later[second] and second not in later[first]
        }
        called, finished = ([self._place(event, regions) for _ in targets] for _ in range(2))
        self.step([before], called or [after])
        if targets:
            self.step(finished, [after])
        for target, call, finish in zip(targets, called, finished, strict=True):
            start, entry, end = (self._place(event, regions) for _ in range(3))
            self.step([call, *(p for (_, second), p in turns.items() if second is target)], [start])
            self.step([end], [finish, *(p for (first, _), p in turns.items() if first is target)])
            if target in self.completed:
                self.step([start, self.completed[target]], [entry])
                self.step([start], [end], empty=[{self.completed[target]}])
                self._activity(scope, diagram.compensators[target], regions, entry, end)
            elif (body := diagram.body(target)) is not None:
                self._compensate(scope, event, nodes_of(body), start, end)


def _some(items: Sequence[_Item], node: Element) -> list[tuple[_Item, ...]]:
    """Each choice of one or more."""
    if len(items) > MAX_INCLUSIVE_FLOWS:
        raise SourceError(
            f"The {described(node)} has over {MAX_INCLUSIVE_FLOWS} optional flows. "
            "Spread them over nested gateways."
        )
    return [chosen for size in range(len(items)) for chosen in combinations(items, size + 1)]


def _count(text: str | None, activity: Element) -> int | None:
    """None for an expression, and for the 0 that editors write in place of no limit."""
    digits = (text or "").strip()
    if digits.isdecimal() and float(digits) > MAX_COUNTED_PASSES:
        raise SourceError(
            f"The {described(activity)} counts over {MAX_COUNTED_PASSES} passes. Remove the number."
        )
    return int(digits) or None if digits.isdecimal() else None

"""The token game of a BPMN diagram, as a net. A run is complete when no token is left."""

import logging
from collections.abc import Sequence
from itertools import combinations
from typing import TypeVar
from xml.etree.ElementTree import Element

from infixdb.errors import SourceError
from infixdb.models.bpmn_board import FlowScope, Regions, number_in
from infixdb.models.bpmn_diagram import (
    Connection,
    Diagram,
    described,
    flag,
    is_activity,
    name_of,
    nodes_of,
)
from infixdb.models.bpmn_events import Events
from infixdb.models.net import Net, reached
from infixdb.trees.tree import Leaf

logger = logging.getLogger(__name__)

# Each subset of the flows is a transition.
MAX_INCLUSIVE_FLOWS = 10

_Item = TypeVar("_Item")


def net_of_bpmn(definitions: Element) -> Net:
    return _TokenGame(Diagram(definitions)).net_of_pools()


class _TokenGame(Events):
    def net_of_pools(self) -> Net:
        """Pools run side by side. One that only other pools can start runs when they say so."""
        initial, binding = [], set[int]()
        for pool in self.diagram.pools():
            starts = filter(self.diagram.is_start, nodes_of(pool))
            receivers = [it for start in starts for it in self._first_receivers(start)]
            calls = [message for it in receivers for message in self.receptions(it)]
            if calls and all(calls):
                binding.update(*calls)
                self._scope(FlowScope(pool, None, None, ()), [])
            else:
                initial.append(self.place(pool, ()))
                self._scope(FlowScope(pool, None, None, ()), initial[-1:])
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

    def _scope(self, scope: FlowScope, ready: list[int]) -> None:
        """It starts by taking `ready`, and has ended when its places are empty."""
        diagram, nodes = self.diagram, nodes_of(scope.container)
        starts = {it: self._triggers(scope, it) for it in nodes if diagram.is_start(it)}
        for node in nodes:
            if self.is_in_play(node):
                self._node(scope, node)
        for node in nodes:
            if node.tag == "inclusiveGateway" and self.is_join(node):
                self._inclusive_join(scope, node)
        listening = self.listen(scope)
        heads = [self.entry(scope, node) for node in nodes if diagram.starts_unprompted(node)]
        if scope.container.tag == "adHocSubProcess":
            heads += [self.entry(scope, start) for start in starts]
            for head in heads:
                self.step(ready, [head, *listening])
            return
        if not starts and not heads:
            raise SourceError(f"The {described(scope.container)} needs a start event.")
        for start, triggers in starts.items():
            for takes, gives in triggers:
                self.step([*ready, *takes], [self.entry(scope, start), *gives, *heads, *listening])
        if not starts:
            self.step(ready, [*heads, *listening])

    def _first_receivers(self, start: Element) -> list[Element]:
        """The nodes whose message makes it start."""
        return self.diagram.successors(start) if start.tag == "eventBasedGateway" else [start]

    def _triggers(self, scope: FlowScope, start: Element) -> list[tuple[list[int], list[int]]]:
        """Each way to start there: the message that it takes, and where it leaves that."""
        if flag(scope.container, "triggeredByEvent"):
            return [([], [])]
        if start.tag == "startEvent":
            return [(message, []) for message in self.receptions(start)]
        triggers: list[tuple[list[int], list[int]]] = []
        for receiver in self._first_receivers(start):
            messages = self.receptions(receiver)
            # The receiver has yet to take the message, so the new instance keeps it for that.
            kept = [self.place(receiver, scope.regions(receiver))] if all(messages) else []
            self.kept_messages[receiver] = kept
            triggers += ((message, kept) for message in messages)
        return triggers

    def _node(self, scope: FlowScope, node: Element) -> None:
        if node.tag == "complexGateway":
            raise SourceError(
                f"The {described(node)} has a rule that the diagram does not show. "
                "Redraw it with exclusive, parallel or inclusive gateways."
            )
        regions, entry = scope.regions(node), self.entry(scope, node)
        done = self.place(node, regions)
        needed, produced = (
            number_in(node.get(it), node) or 1 for it in ("startQuantity", "completionQuantity")
        )
        for flows in self._exits(node):
            self.step([done], [self.entry(scope, flow) for flow in flows] * produced)
        if is_activity(node):
            self._activity(scope, node, regions, [entry] * needed, done)
            return
        if node.tag == "parallelGateway" and self.is_join(node):
            self.step([self.entry(scope, flow) for flow in self.diagram.incoming[node]], [entry])
        occurred = self.place(node, regions)
        has_received = node.tag in ("startEvent", "boundaryEvent")
        for message in [[]] if has_received else self.receptions(node):
            self.step([entry, *message], [occurred, *self.sent(node)])
        self._effect(scope, node, occurred, done)

    def _exits(self, node: Element) -> Sequence[Sequence[Connection]]:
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

    def _inclusive_join(self, scope: FlowScope, join: Element) -> None:
        """It waits for each token that can reach an empty flow, unless it can reach a full one."""

        def before(node: Element) -> list[Element]:
            return [] if node is join else self.diagram.predecessors(node)

        flows = self.diagram.incoming[join]
        upstream = {
            flow: scope.places_at(reached([flow.source], before) - {join})
            | {self.entry(scope, flow)}
            for flow in flows
        }
        for full in _some(flows, join):
            awaited = (
                set[int]().union(*upstream.values()).difference(*map(upstream.__getitem__, full))
            )
            takes = [self.entry(scope, flow) for flow in full]
            self.step(takes, [self.entry(scope, join)], empty=[awaited])

    def _activity(
        self, scope: FlowScope, node: Element, regions: Regions, entry: list[int], done: int
    ) -> None:
        """A task shows in a run when it completes, so one that is interrupted does not."""
        least, most = self.passes(node)
        if least == 0:
            self.step(entry, [done])
        if most == 0:
            return
        diagram, body = self.diagram, self.diagram.body(node)
        inside = (*regions, scope.running[node])
        active = self.place(node, inside)
        early = self.sent(node) if diagram.awaits_reply(node) else []
        late = [] if early else self.sent(node)
        label, starting, content = None, early, set[int]()
        if body is None:
            called = diagram.referred(node, "calledElement")
            name = name_of(node) or ("" if called is None else name_of(called))
            label = Leaf(name) if name else None
        else:
            inner = FlowScope(body, scope, node, inside)
            ready = self.place(node, (*inside, inner.places))
            self._scope(inner, [ready])
            starting, content = [*early, ready], inner.places

        counter = [self.place(node, inside)] if most and most > 1 else []
        credit = counter * (most - 1) if most else []
        armed = [
            place
            for event in diagram.boundaries[node]
            for place in self.boundary(scope, event, active, inside)
        ]
        is_alone = body is not None or armed or counter
        self.step(
            entry,
            [active, *starting, *armed, *credit],
            empty=[scope.running[node]] if is_alone else [],
        )
        record = [self.completed[node]] if node in self.completed else []
        for message in self.receptions(node):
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

    def _effect(self, scope: FlowScope, event: Element, before: int, after: int) -> None:
        """What an event does, beyond passing its token on."""
        diagram = self.diagram
        is_throw = event.tag in ("endEvent", "intermediateThrowEvent")
        kind = next((it for it in ("error", "escalation", "cancel") if diagram.has(event, it)), "")
        if is_throw and kind:
            self.throw(scope, event, kind, before, after)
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

    def _compensate(
        self, scope: FlowScope, event: Element, activities: list[Element], before: int, after: int
    ) -> None:
        """Undo those of the activities that have completed, against the order of the flows."""
        diagram, regions = self.diagram, scope.regions(event)
        targets = [it for it in activities if is_activity(it) and not flag(it, "triggeredByEvent")]
        targets = [it for it in targets if it in self.completed or diagram.body(it) is not None]
        later = {target: reached([target], diagram.successors) for target in targets}
        turns = {
            (first, second): self.place(event, regions)
            for first in targets
            for second in targets
            if first in later[second] and second not in later[first]
        }
        called, finished = ([self.place(event, regions) for _ in targets] for _ in range(2))
        self.step([before], called or [after])
        if targets:
            self.step(finished, [after])
        for target, call, finish in zip(targets, called, finished, strict=True):
            start, entry, end = (self.place(event, regions) for _ in range(3))
            self.step([call, *(p for (_, second), p in turns.items() if second is target)], [start])
            self.step([end], [finish, *(p for (first, _), p in turns.items() if first is target)])
            if target in self.completed:
                self.step([start, self.completed[target]], [entry])
                self.step([start], [end], empty=[{self.completed[target]}])
                self._activity(scope, diagram.compensators[target], regions, [entry], end)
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

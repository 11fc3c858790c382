"""Events that catch, on a boundary or at the start of an event sub-process, and throws to them."""

from xml.etree.ElementTree import Element

from infixdb.errors import SourceError
from infixdb.models.bpmn_board import Board, FlowScope, Regions
from infixdb.models.bpmn_diagram import described, flag, name_of, nodes_of
from infixdb.models.net import reached


class Events(Board):
    def boundary(self, scope: FlowScope, event: Element, active: int, inside: Regions) -> list[int]:
        """Let it fire while its activity is `active`. Returns the tokens that it needs for that."""
        diagram, entry = self.diagram, self.entry(scope, event)
        is_compensation = diagram.has(event, "compensate") and not diagram.outgoing[event]
        if is_compensation or event in scope.thrown_to:
            return []
        messages, host = self.receptions(event), diagram.host[event]
        if self._interrupts(event):
            running = [scope.running[host]]
            is_simple = diagram.body(host) is None and self.passes(host)[1] in (1, None)
            is_simple &= all(map(self._interrupts, diagram.boundaries[host]))
            for message in messages:
                self.step([active, *message], [entry], clears=[] if is_simple else running)
            return []
        if all(messages):
            for message in messages:
                self.step([active, *message], [active, entry])
            return []
        # Rounds of the handler that overlap would make the net unbounded.
        downstream = reached([event], diagram.successors)

        def before(node: Element) -> list[Element]:
            return [] if node is event else diagram.predecessors(node)

        handler = [node for node in downstream if reached([node], before) <= downstream - {host}]
        armed, again = self.place(event, inside), []
        if self._recurs(event):
            busy = [scope.places_of[node] for node in downstream]
            again = [self.place(event, scope.regions(event))]
            self.step(again, [*again, entry], empty=busy)
            self.step(again, [])
            if diagram.activity_count(downstream) > 1:
                self.one_at_a_time[described(event)] = None
        busy = [scope.places_of[node] for node in handler]
        self.step([active, armed], [active, entry, *again], empty=busy)
        return [armed]

    def listen(self, scope: FlowScope) -> list[int]:
        """Let events start its event sub-processes. Returns the tokens that they need for that."""
        starts = [it for it in self._handler_starts(scope) if it not in scope.thrown_to]
        if not starts:
            return []
        work, regions = set(scope.places), (*scope.around, scope.places)
        listening = self.place(scope.container, regions)
        armed: list[int] = []
        for start in starts:
            handler = self.diagram.parent[start]
            entry = self.entry(scope, handler)
            for message in self.receptions(start):
                if self._interrupts(start):
                    self.step([listening, *message], [entry], clears=[scope.places])
                    continue
                once = [] if self._recurs(start) else [self.place(start, regions)]
                armed += once
                if not once and self.diagram.activity_count(handler) > 1:
                    self.one_at_a_time[described(handler)] = None
                busy = [scope.places_of[handler]]
                self.step([listening, *message, *once], [listening, entry], empty=busy)
        self.step([listening], [], empty=[work], clears=[set(armed)])
        return [listening, *armed]

    def _handler_starts(self, scope: FlowScope) -> list[Element]:
        return [
            start
            for node in nodes_of(scope.container)
            if flag(node, "triggeredByEvent") and self.is_in_play(node)
            for start in node.findall("startEvent")
        ]

    def _interrupts(self, event: Element) -> bool:
        attribute = "isInterrupting" if event.tag == "startEvent" else "cancelActivity"
        return flag(event, attribute, default=True) or self.diagram.has(event, "error")

    def _recurs(self, event: Element) -> bool:
        timer = self.diagram.definition(event, "timer")
        return timer is None or not (timer.findtext("timeDuration") or timer.findtext("timeDate"))

    def throw(self, scope: FlowScope, event: Element, kind: str, before: int, after: int) -> None:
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
                self.entry(catching, catcher),
                catching.running[self.diagram.host[catcher]],
            )
        else:
            entry, ended = self.entry(catching, self.diagram.parent[catcher]), catching.places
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

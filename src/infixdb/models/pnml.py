"""PNML, as ProM 5 and 6, pm4py and WoPeD write it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import TypeAlias
from xml.etree.ElementTree import Element

from infixdb.errors import SourceError
from infixdb.models.net import Net, Places, Transition, refuse_special_arcs, tokens
from infixdb.trees.tree import Leaf

_Arcs: TypeAlias = dict[str, Counter[int]]  # by transition, the tokens of each place

# ProM joins an activity and its lifecycle step with a plus, or with a backslash and an n.
_WITH_LIFECYCLE = re.compile(
    r"(.+?)(?:\+|\\+n)(complete|start|schedule|assign|reassign|suspend|resume|withdraw"
    r"|ate_abort|pi_abort|autoskip|manualskip|unknown)(?:\\+n)?",
    re.IGNORECASE | re.DOTALL,
)


def net_of_pnml(root: Element, activities: Collection[str]) -> Net:
    """A label that is one of the log's `activities` is not searched for a lifecycle step."""
    if len(root.findall("net")) != 1:
        raise SourceError("The PNML file must hold exactly one net.")
    # The page of a WoPeD sub-process repeats the places around it. The outer ones count.
    repeated = set(root.iterfind("net//page/net/place"))
    places: dict[str, Element] = {}
    for place in sorted(root.iterfind(".//place[@id]"), key=repeated.__contains__):
        places.setdefault(place.attrib["id"], place)
    numbers = {key: number for number, key in enumerate(places)}
    elements = {it.attrib["id"]: it for it in root.iterfind(".//transition[@id]")}
    takes, gives = _arcs(root, numbers, elements)
    for page in root.iterfind(".//page[@id]"):
        if page.find("net/transition") is not None:
            for by_transition in (elements, takes, gives):
                by_transition.pop(page.attrib["id"], None)

    if root.find("net/toolspecific[@tool='infixdb']") is not None:
        activities = {_text(it, "name/") for it in elements.values()}  # We write names whole.
    labels = _labels(elements, activities)
    # WoPeD saves a join that also splits as two rounds of transitions, around a place of its own.
    centres = {numbers[key] for key, it in places.items() if it.find("*/operator") is not None}
    transitions = [
        Transition(
            label if centres.isdisjoint(takes[key]) else None,
            tokens(takes[key].items()),
            tokens(gives[key].items()),
        )
        for key, label in labels.items()
    ]

    def marked(part: str) -> Places:
        return tokens((numbers[key], _count(it, f"{part}/", 0)) for key, it in places.items())

    def number_of(reference: Element) -> int:
        if (key := reference.get("idref", "")) not in numbers:
            raise SourceError(f"The final marking names the place {key!r}, which the net lacks.")
        return numbers[key]

    taken, given = set[int]().union(*takes.values()), set[int]().union(*gives.values())
    initial = marked("initialMarking")
    if not initial and len(initial := tuple(taken - given)) != 1:
        raise SourceError("The model has no initial marking. Add one to the net.")
    markings = (
        tokens((number_of(it), _count(it, "", 0)) for it in marking.iter("place"))
        for marking in root.iterfind(".//finalmarkings/marking")
    )
    finals = list(filter(None, markings)) or list(filter(None, [marked("finalMarking")]))
    sinks = sorted(given.union(initial) - taken)
    if len(finals) == 1 or (not finals and len(sinks) == 1):
        return Net(tuple(transitions), initial, finals[0] if finals else tuple(sinks))
    if finals:
        done = (len(places),)
        return Net((*transitions, *(Transition(None, it, done) for it in finals)), initial, done)
    if not sinks:
        raise SourceError("The model has no final marking. Add one to the net.")
    return Net((*transitions, *(Transition(None, (sink,), ()) for sink in sinks)), initial, ())


def _arcs(
    root: Element, numbers: dict[str, int], transitions: Collection[str]
) -> tuple[_Arcs, _Arcs]:
    """What each transition takes, and what it gives."""
    takes: _Arcs = defaultdict(Counter)
    gives: _Arcs = defaultdict(Counter)
    stands_for = {it.get("id"): it.attrib["ref"] for it in root.iterfind(".//*[@ref]")}

    def node(key: str) -> str:
        return node(stands_for[key]) if key in stands_for else key

    for arc in root.iter("arc"):
        kinds = [it.get("value") or it.findtext("text") for it in arc.findall("type")]
        refuse_special_arcs([_text(arc, "arctype/").strip(), arc.get("type"), *kinds])
        source, target = node(arc.get("source", "")), node(arc.get("target", ""))
        weight = _count(arc, "inscription/", 1)
        if source in numbers and target in transitions:
            takes[target][numbers[source]] += weight
        elif source in transitions and target in numbers:
            gives[source][numbers[target]] += weight
        else:
            raise SourceError(
                f"The arc from {source!r} to {target!r} does not join a place and a transition."
            )
    return takes, gives


def _labels(transitions: dict[str, Element], activities: Collection[str]) -> dict[str, Leaf | None]:
    """Of the lifecycle steps of an activity, one stands for it: `complete`, if the net has that."""
    has_names = any(_text(it, "name/") for it in transitions.values())
    has_log_events = any(it.find("*/logevent") is not None for it in transitions.values())
    events = {}
    for key, transition in transitions.items():
        name, step = _text(transition, "name/") if has_names else key, ""
        if has_log_events:
            name = transition.findtext("*/logevent/name", "")
            step = transition.findtext("*/logevent/type", "")
        elif name not in activities and (joined := _WITH_LIFECYCLE.fullmatch(name.strip())):
            name, step = joined.groups()
        if name.strip() and not _is_invisible(transition):
            events[key] = name, step.strip().lower() or "complete"
    visible: dict[str, str] = {}
    for name, step in sorted(events.values(), key=lambda e: (e[1] != "complete", e[1] != "start")):
        visible.setdefault(name, step)
    labels = {key: Leaf(name) for key, (name, step) in events.items() if visible[name] == step}
    return {key: labels.get(key) for key in transitions}


def _is_invisible(transition: Element) -> bool:
    flags = transition.get("invisible"), transition.findtext("*/property[@key='invisible']")
    return "true" in flags or any(
        "$invisible$" in it.get("activity", "") for it in transition.findall("toolspecific")
    )


def _text(node: Element, path: str) -> str:
    return node.findtext(f"{path}text") or node.findtext(f"{path}value") or ""


def _count(node: Element, path: str, default: int) -> int:
    text = _text(node, path).strip().removeprefix("Default,") or str(default)
    if not text.isdecimal():
        key = node.get("id") or node.get("idref")
        raise SourceError(f"The {node.tag} {key!r} has {text!r} in place of a number of tokens.")
    return int(text)

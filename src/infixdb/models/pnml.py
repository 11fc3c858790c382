"""PNML, as ProM, pm4py and WoPeD write it.

pm4py's own reader keeps only one page, and merges final markings that are alternatives.
"""

from collections import Counter, defaultdict
from xml.etree.ElementTree import Element

from infixdb.errors import SourceError
from infixdb.models.net import Net, Transition, refuse_special_arcs, tokens
from infixdb.trees.tree import Leaf


def net_of_pnml(root: Element) -> Net:
    if len(root.findall("{*}net")) != 1:
        raise SourceError("The PNML file must hold exactly one net.")
    places = [place for place in root.iterfind(".//{*}place") if "id" in place.attrib]
    numbers = {place.attrib["id"]: number for number, place in enumerate(places)}
    initial = tokens(
        (n, int(_text(place, "initialMarking") or 0)) for n, place in enumerate(places)
    )
    if not initial:
        raise SourceError("The model has no initial marking. Add one to the net.")

    takes, gives = _arcs(root, numbers)
    labels = {it.attrib["id"]: _label(it) for it in root.iterfind(".//{*}transition")}
    if not any(_text(it, "name") for it in root.iterfind(".//{*}transition")):
        labels = {name: Leaf(name) for name in labels}
    transitions = [
        Transition(label, tokens(takes[name].items()), tokens(gives[name].items()))
        for name, label in labels.items()
    ]

    markings = (
        tokens((numbers[it.attrib["idref"]], int(it.findtext("{*}text") or 0)) for it in marking)
        for marking in root.iterfind(".//{*}finalmarkings/{*}marking")
    )
    finals = [marking for marking in markings if marking]
    sinks = sorted(set(numbers.values()).difference(*takes.values()))
    if len(finals) == 1 or (not finals and len(sinks) == 1):
        return Net(tuple(transitions), initial, finals[0] if finals else tuple(sinks))
    if finals:
        done = (len(places),)
        return Net((*transitions, *(Transition(None, it, done) for it in finals)), initial, done)
    if not sinks:
        raise SourceError("The model has no final marking. Add one to the net.")
    return Net((*transitions, *(Transition(None, (sink,), ()) for sink in sinks)), initial, ())


def _arcs(
    root: Element, numbers: dict[str, int]
) -> tuple[dict[str, Counter[int]], dict[str, Counter[int]]]:
    """By transition, the tokens that it takes from each place, and those that it gives."""
    takes: dict[str, Counter[int]] = defaultdict(Counter)
    gives: dict[str, Counter[int]] = defaultdict(Counter)
    stands_for = {it.attrib["id"]: it.attrib["ref"] for it in root.iterfind(".//*[@ref]")}
    for arc in root.iterfind(".//{*}arc"):
        kinds = [_text(arc, "arctype"), *(it.get("value", "") for it in arc.findall("{*}type"))]
        refuse_special_arcs(kinds)
        ends = (arc.attrib[end] for end in ("source", "target"))
        source, target = (stands_for.get(end, end) for end in ends)
        weight = int(_text(arc, "inscription") or 1)
        if source in numbers:
            takes[target][numbers[source]] += weight
        else:
            gives[source][numbers[target]] += weight
    return takes, gives


def _label(transition: Element) -> Leaf | None:
    is_invisible = transition.find("{*}toolspecific[@activity='$invisible$']") is not None or (
        transition.findtext("{*}toolspecific/{*}property[@key='invisible']") == "true"
    )
    name = _text(transition, "name")
    return Leaf(name) if name and not is_invisible else None


def _text(node: Element, part: str) -> str:
    return node.findtext(f"{{*}}{part}/{{*}}text") or ""

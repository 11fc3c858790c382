"""From a PNML, PTML or BPMN file, or one of pm4py's models, to a net."""

import re
import warnings
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from infixdb.errors import InfixError, OptionError, SourceError
from infixdb.models.bpmn import net_of_bpmn, refuse_inexact
from infixdb.models.extra import import_pm4py
from infixdb.models.net import Net, Places, Transition, refuse_special_arcs, tokens
from infixdb.models.pnml import net_of_pnml
from infixdb.trees.tree import Leaf


def read_net(model: object) -> Net:
    if isinstance(model, str | PathLike):
        return _read_file(Path(model))
    pm4py = import_pm4py()
    if isinstance(model, pm4py.BPMN):
        return net_of_bpmn(model)
    if isinstance(model, pm4py.ProcessTree):
        model = pm4py.convert_to_petri_net(model)
    if isinstance(model, tuple) and len(model) == 3 and isinstance(model[0], pm4py.PetriNet):
        return _net(*model)
    raise OptionError(
        "A model is the path of a PNML, PTML or BPMN file, or pm4py's process tree, BPMN model "
        f"or (net, initial marking, final marking), not a {type(model).__name__}."
    )


def _read_file(path: Path) -> Net:
    try:
        root = ElementTree.parse(path).getroot()
        tags = [element.tag.rpartition("}")[2] for element in root.iter()]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if tags[0] == "pnml":
                return net_of_pnml(root)
            if tags[0] == "ptml":
                return read_net(_process_tree(root))
            if tags[0] == "definitions":
                refuse_inexact(tags)
                return net_of_bpmn(_diagram(root))
        raise SourceError(f"{path} is not a PNML, PTML or BPMN model.")
    except InfixError:
        raise
    except OSError as error:
        raise SourceError(f"Cannot read the model {path}: {error.strerror}.") from error
    except Exception as error:  # pm4py has no error class of its own
        raise SourceError(f"{path} is not a valid PNML, PTML or BPMN model: {error!r}") from error


def _diagram(definitions: ElementTree.Element) -> Any:
    """Editors break a long name into lines, which pm4py would join without a space."""
    import_pm4py()
    from pm4py.objects.bpmn.importer.variants.lxml import import_from_string

    for element in definitions.iterfind(".//*[@name]"):
        element.set("name", re.sub(r"\s*[\r\n]\s*", " ", element.attrib["name"]).strip())
    return import_from_string(ElementTree.tostring(definitions))


def _process_tree(ptml: ElementTree.Element) -> Any:
    """pm4py drops or misplaces a loop's third child, the exit, so that goes into a sequence."""
    import_pm4py()
    from pm4py.objects.process_tree.importer.variants.ptml import import_tree_from_xml_object

    for tree in ptml:
        for loop in tree.findall("xorLoop"):
            outer, inner = loop.attrib["id"], f"{loop.attrib['id']} without its exit"
            edges = [edge for edge in tree if edge.get("sourceId") == outer]
            if len(edges) == 3:
                loop.tag = "sequence"
                tree.insert(0, ElementTree.Element("xorLoop", id=inner, name=""))
                link = ElementTree.Element("parentsNode", sourceId=outer, targetId=inner)
                tree.insert(list(tree).index(edges[2]), link)
                for edge in edges[:2]:
                    edge.set("sourceId", inner)
    return import_tree_from_xml_object(ptml)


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

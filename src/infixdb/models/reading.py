"""From a PNML, PTML or BPMN file, or one of pm4py's models, to a net."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path
from xml.etree import ElementTree

from infixdb.errors import SourceError
from infixdb.models.bpmn import net_of_bpmn
from infixdb.models.names import respelled
from infixdb.models.net import Net
from infixdb.models.pm4py_models import net_of_pm4py
from infixdb.models.pnml import net_of_pnml
from infixdb.models.process_tree import ProcessTree, net_of_tree
from infixdb.models.ptml import tree_of_ptml
from infixdb.models.simplification import simplified

_TOO_DEEP = "The model is nested too deeply, or is a part of itself."


def read_net(model: object, activities: Collection[str] = ()) -> Net:
    """Given the `activities` of a log, the net spells its names as the log does."""
    try:
        if isinstance(model, str | PathLike):
            net = _read_file(Path(model), activities)
        else:
            net = net_of_pm4py(model)
    except RecursionError:
        raise SourceError(_TOO_DEEP) from None
    return respelled(simplified(net), activities)


def read_tree(path: Path) -> ProcessTree:
    if (root := _root(path)).tag != "ptml":
        raise SourceError(f"{path} is no PTML file, and only a process tree can be grown.")
    try:
        return tree_of_ptml(root)
    except RecursionError:
        raise SourceError(_TOO_DEEP) from None


def _root(path: Path) -> ElementTree.Element:
    try:
        root = ElementTree.parse(path).getroot()
    except OSError as error:
        raise SourceError(f"Cannot read the model {path}: {error.strerror}.") from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise SourceError(f"{path} is not a valid PNML, PTML or BPMN model: {error}.") from error
    # Elements of other namespaces are an editor's own, and keep a tag that nothing looks for.
    namespace = root.tag[: root.tag.find("}") + 1]
    for element in root.iter():
        element.tag = element.tag.removeprefix(namespace)
    return root


def _read_file(path: Path, activities: Collection[str]) -> Net:
    root = _root(path)
    if root.tag == "pnml":
        return net_of_pnml(root, activities)
    if root.tag == "ptml":
        return net_of_tree(tree_of_ptml(root))
    if root.tag == "definitions":
        return net_of_bpmn(root)
    raise SourceError(f"{path} is not a PNML, PTML or BPMN model.")

"""A model as a picture, and as a file whose suffix names its format.

The `tree` has the runs of the `net`, and is None for a model that is a net alone.
"""

from os import PathLike
from pathlib import Path
from xml.etree import ElementTree

from infixdb.errors import OptionError
from infixdb.models.flowchart import flowchart_of_tree, flowchart_picture, has_flowchart
from infixdb.models.net import Net
from infixdb.models.net_flowchart import flowchart_of_net
from infixdb.models.net_picture import net_picture
from infixdb.models.process_tree import ProcessTree
from infixdb.models.writing import bpmn_of, pnml_of, ptml_of
from infixdb.pictures.svg import NOT_IN_XML, Picture
from infixdb.storage.files import require_unchanged, write_sealed

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def model_picture(net: Net, tree: ProcessTree) -> Picture:
    if tree is not None and has_flowchart(tree):
        return flowchart_picture(flowchart_of_tree(tree))
    return net_picture(net)


def checked_suffix(path: str | PathLike[str]) -> str:
    """Refuses what can be refused before there is a model."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".bpmn", ".pnml", ".ptml", ".svg"):
        raise OptionError(f"To save a model, end {path} in .bpmn, .pnml, .ptml or .svg.")
    require_unchanged(path)
    return suffix


def save_model(
    name: str, net: Net, tree: ProcessTree, path: str | PathLike[str], database: Path | None
) -> None:
    suffix = checked_suffix(path)
    text = model_picture(net, tree).svg if suffix == ".svg" else _xml(name, net, tree, suffix)
    write_sealed(path, f"{_DECLARATION}<!-- ", f" -->\n{text}", database)


def _xml(name: str, net: Net, tree: ProcessTree, suffix: str) -> str:
    _require_writable_names(net, suffix)
    name = NOT_IN_XML.sub(" ", name)
    if suffix == ".pnml":
        root = pnml_of(net, name)
    elif suffix == ".bpmn":
        is_tree = tree is not None and has_flowchart(tree)
        root = bpmn_of(flowchart_of_tree(tree) if is_tree else flowchart_of_net(net), name)
    elif tree is None:
        raise OptionError("PTML holds process trees, and this model is a net. Save it as .pnml.")
    else:
        root = ptml_of(tree, name)
    ElementTree.indent(root)
    # A parser would read a bare carriage return as a line feed.
    return ElementTree.tostring(root, "unicode").replace("\r", "&#13;") + "\n"


def _require_writable_names(net: Net, suffix: str) -> None:
    """A name that read back as another would change the runs."""
    spellings: dict[tuple[str, ...], str] = {}
    for activity in sorted({t.label.activity for t in net.transitions if t.label}):
        if NOT_IN_XML.search(activity) or not activity.strip():
            raise OptionError(
                f"A model file cannot hold the name {activity!r}. Rename it with `filter`."
            )
        other = spellings.setdefault(tuple(activity.split()), activity)
        if other != activity and suffix == ".bpmn":
            raise OptionError(
                f"BPMN does not tell {other!r} from {activity!r}. Rename one with `filter`, or "
                "save the model as .pnml."
            )

"""A process tree as a picture, and as a file whose suffix names its format."""

from os import PathLike
from pathlib import Path
from xml.etree import ElementTree

from infixdb.errors import OptionError
from infixdb.models.flowchart import flowchart_of_tree, flowchart_picture, has_flowchart
from infixdb.models.net_picture import net_picture
from infixdb.models.process_tree import Block, net_of_tree
from infixdb.models.writing import bpmn_of, pnml_of, ptml_of
from infixdb.pictures.svg import NOT_IN_XML, Picture
from infixdb.storage.files import require_unchanged, write_sealed

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def model_picture(tree: Block) -> Picture:
    if has_flowchart(tree):
        return flowchart_picture(flowchart_of_tree(tree))
    return net_picture(net_of_tree(tree))


def checked_suffix(path: str | PathLike[str]) -> str:
    """Refuses what can be refused before there is a model."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".bpmn", ".pnml", ".ptml", ".svg"):
        raise OptionError(f"To save a model, end {path} in .bpmn, .pnml, .ptml or .svg.")
    require_unchanged(path)
    return suffix


def save_model(name: str, tree: Block, path: str | PathLike[str], database: Path | None) -> None:
    suffix = checked_suffix(path)
    text = model_picture(tree).svg if suffix == ".svg" else _xml(name, tree, suffix)
    write_sealed(path, f"{_DECLARATION}<!-- ", f" -->\n{text}", database)


def _xml(name: str, tree: Block, suffix: str) -> str:
    _require_writable_names(tree, suffix)
    write = {".bpmn": bpmn_of, ".pnml": pnml_of, ".ptml": ptml_of}[suffix]
    root = write(tree, NOT_IN_XML.sub(" ", name))
    ElementTree.indent(root)
    # A parser would read a bare carriage return as a line feed.
    return ElementTree.tostring(root, "unicode").replace("\r", "&#13;") + "\n"


def _require_writable_names(tree: Block, suffix: str) -> None:
    """A name that read back as another would change the runs."""
    spellings: dict[tuple[str, ...], str] = {}
    for activity in sorted(net_of_tree(tree).activities):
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

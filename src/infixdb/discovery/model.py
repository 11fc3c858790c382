"""What `discover` and `grow` return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any

from infixdb.models.net import Net
from infixdb.models.pm4py_models import pm4py_net, pm4py_tree
from infixdb.models.process_tree import Block, net_of_tree
from infixdb.models.saving import model_picture, save_model
from infixdb.phrases import figure, percent
from infixdb.pictures.graphs import with_legend
from infixdb.pictures.svg import Picture, text, text_width


@dataclass(frozen=True, repr=False)
class Model:
    """A process model. It draws itself in a notebook."""

    name: str
    tree: Block
    method: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    grown_by: tuple[str, ...] = ()
    # As `align` gives them, on the log as it was when the model last changed.
    fitness: float | None = None
    precision: float | None = None
    fitting_share: float | None = None

    @cached_property
    def net(self) -> Net:
        return net_of_tree(self.tree)

    @cached_property
    def picture(self) -> Picture:
        return model_picture(self.tree)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .bpmn, .pnml, .ptml or .svg file. One that you have edited is never replaced."""
        save_model(self.name, self.tree, path, None)

    def to_pm4py(self, *, as_tree: bool = False) -> Any:
        """pm4py's (net, initial marking, final marking), or its process tree."""
        return pm4py_tree(self.tree) if as_tree else pm4py_net(self.tree)

    def _repr_svg_(self) -> str:
        caption = Picture(text_width(str(self)), 14, text(str(self), 0, 6))
        return with_legend(self.picture, caption).svg

    def __repr__(self) -> str:
        fitting = (
            "" if self.fitting_share is None else f" {percent(self.fitting_share)} of cases fit."
        )
        return (
            f"Model {self.name!r}: fitness {figure(self.fitness)}, "
            f"precision {figure(self.precision)}.{fitting}"
        )

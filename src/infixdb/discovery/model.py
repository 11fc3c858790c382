"""What `discover` and `grow` return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from infixdb.alignments.picture import model_picture
from infixdb.models.net import Net
from infixdb.models.process_tree import Block
from infixdb.phrases import figure, percent
from infixdb.pictures.svg import Picture


@dataclass(frozen=True, repr=False)
class Model:
    """A process model. It draws itself in a notebook."""

    name: str
    net: Net
    # None for a model that is only a net.
    tree: Block | None
    method: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    grown_by: tuple[str, ...] = ()
    # As `align` gives them, on the log as it was when the model last changed.
    fitness: float | None = None
    precision: float | None = None
    fitting_share: float | None = None

    @cached_property
    def picture(self) -> Picture:
        no_moves = pl.DataFrame(schema=["kind", "activity", "move_count"])
        return model_picture(self.net, no_moves, str(self))

    def _repr_svg_(self) -> str:
        return self.picture.svg

    def __repr__(self) -> str:
        fitting = (
            "" if self.fitting_share is None else f" {percent(self.fitting_share)} of cases fit."
        )
        return (
            f"Model {self.name!r}: fitness {figure(self.fitness)}, "
            f"precision {figure(self.precision)}.{fitting}"
        )

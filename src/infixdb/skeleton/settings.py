"""The options of a skeleton (noise, filters, splitters and boundaries), and of what it shows."""

from dataclasses import dataclass
from typing import Annotated

from infixdb.arguments import share
from infixdb.errors import OptionError
from infixdb.options import Names, Option, Options, Pairs, Share


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    noise: Annotated[
        Share, Option("The share of exceptions that a rule may have, as 0.05 or 5%.", "SHARE")
    ] = 0
    required: Annotated[Names, Option("Learn only from cases in which A occurs.", "A")] = ()
    forbidden: Annotated[Names, Option("Learn only from cases without A.", "A")] = ()
    split: Annotated[Pairs, Option("Rename A to A.1 after a B, and to A.0 elsewhere.", "A B")] = ()
    boundary: Annotated[
        Names, Option("Order rules do not look past A, which restarts a loop.", "A")
    ] = ()
    closed_only: Annotated[bool, Option("Count only the cases that are not open.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        noise = share(self.noise)
        if noise is None or noise == 1:
            raise OptionError(
                f"noise must be at least 0 and below 1, as 0.05 or 5%, not {self.noise!r}."
            )
        object.__setattr__(self, "noise", float(noise))

    def __str__(self) -> str:
        """Those that are not the default, as in "noise 5%; required a, b"."""
        parts = {
            "noise": f"{float(self.noise) * 100:g}%" if self.noise else "",
            "required": ", ".join(self.required),
            "forbidden": ", ".join(self.forbidden),
            "split": ", ".join(f"{activity} over {over}" for activity, over in self.split),
            "boundary": ", ".join(self.boundary),
            "closed": "cases only" if self.closed_only else "",
        }
        return "; ".join(f"{option} {value}" for option, value in parts.items() if value)


@dataclass(frozen=True, kw_only=True)
class ViewOptions(Options):
    activities: Annotated[Names | None, Option("Show the rules among these.", "A", "all")] = None
    relations: Annotated[Names | None, Option("Show R, such as response.", "R", "all")] = None
    neighbours: Annotated[bool, Option("Add what the activities are directly tied to.")] = False


@dataclass(frozen=True, kw_only=True)
class GraphOptions(ViewOptions):
    relations: Annotated[Names | None, Option("Draw R, such as response.", "R", "usual")] = None
    hyper_arcs: Annotated[bool, Option("Bundle like rules.")] = True

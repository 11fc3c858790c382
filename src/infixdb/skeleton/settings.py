"""The options of a skeleton: noise, filters, splitters and boundaries."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from infixdb.arguments import names, share
from infixdb.errors import OptionError


@dataclass(frozen=True)
class Settings:
    noise: float = 0
    required: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()
    split: tuple[tuple[str, str], ...] = ()
    boundary: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        noise: float | str = 0,
        required: Sequence[str] = (),
        forbidden: Sequence[str] = (),
        split: Sequence[Sequence[str]] = (),
        boundary: Sequence[str] = (),
    ) -> "Settings":
        """From what a user typed, or from what `runs` holds."""
        splitters = tuple(map(_splitter, split))
        return cls(_noise(noise), names(required), names(forbidden), splitters, names(boundary))

    def values(self) -> dict[str, Any]:
        """As SQL and JSON take them."""
        return {
            "noise": self.noise,
            "required": list(self.required),
            "forbidden": list(self.forbidden),
            "split": list(map(list, self.split)),
            "boundary": list(self.boundary),
        }

    def __str__(self) -> str:
        """Those that are not the default, as in "noise 5%; required a, b"."""
        parts = {
            "noise": f"{self.noise * 100:g}%" if self.noise else "",
            "required": ", ".join(self.required),
            "forbidden": ", ".join(self.forbidden),
            "split": ", ".join(f"{activity} over {over}" for activity, over in self.split),
            "boundary": ", ".join(self.boundary),
        }
        return "; ".join(f"{option} {value}" for option, value in parts.items() if value)


def _splitter(given: Sequence[str]) -> tuple[str, str]:
    match given:
        case (activity, over):
            return str(activity), str(over)
    raise OptionError(f"split takes pairs of activities, as in [('a', 'b')], not {given!r}.")


def _noise(given: float | str) -> float:
    noise = share(given)
    if noise is None or noise == 1:
        raise OptionError(f"noise must be at least 0 and below 1, as 0.05 or 5%, not {given!r}.")
    return float(noise)

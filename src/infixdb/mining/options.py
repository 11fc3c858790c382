"""The mining options, checked."""

from dataclasses import dataclass, fields
from fractions import Fraction
from math import ceil
from numbers import Integral
from typing import Any

from infixdb.arguments import require_choice, share
from infixdb.choices import COUNTS, KEEPS, WEIGHTS
from infixdb.errors import OptionError

DEFAULT_SUPPORT = Fraction(5, 100)
DEFAULT_MAX_PATTERNS = 1_000_000


@dataclass(frozen=True)
class MiningOptions:
    min_support: float | str | None = None
    min_count: int | None = None
    top: int | None = None
    weight: str = "cases"
    count: str = "transaction"
    keep: str = "closed"
    max_size: int | None = None
    max_patterns: int = DEFAULT_MAX_PATTERNS
    start_end: bool = False
    fold_loops: bool = False

    @classmethod
    def of(cls, **options: Any) -> "MiningOptions":
        """From keywords, of which None means the default."""
        known = [field.name for field in fields(cls)]
        for name in options.keys() - known:
            raise OptionError(f"{name} is not a mining option. They are: {', '.join(known)}.")
        return cls(**{name: value for name, value in options.items() if value is not None})

    def __post_init__(self) -> None:
        require_choice("weight", self.weight, WEIGHTS)
        require_choice("count", self.count, COUNTS)
        require_choice("keep", self.keep, KEEPS)
        for name, least in {"min_count": 1, "top": 1, "max_size": 3, "max_patterns": 1}.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= least):
                raise OptionError(f"{name} must be a whole number from {least} up, not {value!r}.")
        for name in ("start_end", "fold_loops"):
            if getattr(self, name) not in (True, False):
                raise OptionError(f"{name} must be true or false, not {getattr(self, name)!r}.")
        if len(self.thresholds) > 1:
            raise OptionError(f"Give only one of {' and '.join(self.thresholds)}.")
        self.share()

    @property
    def thresholds(self) -> list[str]:
        """The names of the thresholds that were given."""
        names = ("min_support", "min_count", "top")
        return [name for name in names if getattr(self, name) is not None]

    def share(self) -> Fraction:
        if self.min_support is None:
            return DEFAULT_SUPPORT
        found = share(self.min_support)
        if found is None:
            raise OptionError(
                f"min_support is a share such as 0.05 or 5%, not {self.min_support}. "
                "For a number of cases or variants, use min_count."
            )
        return found

    def threshold(self, total: int) -> int:
        return int(self.min_count or max(ceil(self.share() * total), 1))

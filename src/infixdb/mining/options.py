"""The options of mining."""

from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from typing import Annotated, Literal

from infixdb.arguments import share
from infixdb.errors import OptionError
from infixdb.options import Bound, Names, Option, Options, Share

DEFAULT_SUPPORT = Fraction(5, 100)
DEFAULT_MAX_PATTERNS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class MiningOptions(Options):
    min_support: Annotated[
        Share | None, Option("The threshold as a share, such as 0.05 or 5%.", "SHARE", "5%")
    ] = None
    min_count: Annotated[int | None, Option("The threshold in cases or variants.")] = None
    top: Annotated[
        int | None, Option("Use the highest threshold that gives at least N patterns.")
    ] = None
    readable: Annotated[
        bool,
        Option("Given no threshold, find settings that give a readable number of patterns."),
    ] = False
    weight: Annotated[
        Literal["cases", "variants"], Option("Whether a variant counts once per case, or once.")
    ] = "cases"
    count: Annotated[
        Literal["transaction", "root"],
        Option("Whether a match counts once per variant, or once per root node."),
    ] = "transaction"
    keep: Annotated[
        Literal["closed", "maximal", "all"], Option("Which of the frequent patterns to store.")
    ] = "closed"
    max_gaps: Annotated[
        Bound,
        Option(
            "The most gaps in a pattern, as in a ... b. A number, or any.", "N|any", "0", least=0
        ),
    ] = 0
    skip_activity: Annotated[
        Names, Option("Leave A out of the patterns, but not of the cases.", "A")
    ] = ()
    include: Annotated[
        Names, Option("Also keep this pattern, whatever its support.", "PATTERN")
    ] = ()
    max_size: Annotated[
        int | None, Option("The most nodes in a pattern, operators included.", least=3)
    ] = None
    max_patterns: Annotated[int, Option("Stop, storing nothing, past N patterns.")] = (
        DEFAULT_MAX_PATTERNS
    )
    start_end: Annotated[bool, Option("Find prefixes and suffixes too.")] = False
    fold_loops: Annotated[bool, Option("Read a -> a -> a as a+.")] = False
    closed_only: Annotated[bool, Option("Count only the cases that are not open.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.thresholds) > 1:
            raise OptionError("Give only one of --min-support, --min-count and --top.")
        if self.max_gaps and self.count == "root":
            raise OptionError(
                "A pattern with gaps has no one root to count. Leave out --count or --max-gaps."
            )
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
                f"--min-support is a share such as 0.05 or 5%, not {self.min_support}. "
                "For a number of cases or variants, use --min-count."
            )
        return found

    def threshold(self, total: int) -> int:
        return int(self.min_count or max(ceil(self.share() * total), 1))

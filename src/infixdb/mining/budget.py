"""The bounds that stop a search which would not end, or not fit in memory."""

from typing import NoReturn

from infixdb.errors import LimitError
from infixdb.mining.options import DEFAULT_MAX_PATTERNS

# The search forms patterns that it does not keep, so a small max_patterns leaves it more room.
CANDIDATES_PER_PATTERN = 20
LEAST_CANDIDATES = 20_000
# Positions in variants that the search may hold: so many per pattern, and per unit of the log.
MATCHES_PER_PATTERN = 40
MATCHES_PER_UNIT = 40
# It may try this many times more than it may hold.
TRIES_PER_MATCH = 8
# Not all the walks that are formed are kept.
FORMED_PER_KEPT = 8
MAX_STEPS = 2_000


class Budget:
    def __init__(self, max_patterns: int, units: int, *, has_gaps: bool) -> None:
        self.max_patterns, self.has_gaps = max_patterns, has_gaps
        room = min(CANDIDATES_PER_PATTERN * max_patterns, DEFAULT_MAX_PATTERNS)
        self.candidates = max(max_patterns, room, LEAST_CANDIDATES)
        self.matches = (
            MATCHES_PER_PATTERN * max(max_patterns, DEFAULT_MAX_PATTERNS) + MATCHES_PER_UNIT * units
        )
        self.held = 0
        self.tries = TRIES_PER_MATCH * self.matches

    def check_kept(self, count: int) -> None:
        if count > self.max_patterns:
            self.refuse(f"There are more than {self.max_patterns:,} patterns.")

    def check_candidates(self, count: int) -> None:
        if count > self.candidates:
            self.refuse(f"There are more than {self.candidates:,} patterns to consider.")

    def check_formed(self, count: int) -> None:
        self.check_candidates(count // FORMED_PER_KEPT)

    def check_matches(self, count: int) -> None:
        if self.held + count > self.matches:
            self.refuse(f"The patterns match in more than {self.matches:,} places.")

    def hold(self, *, matches: int = 0, walks: int = 0) -> None:
        self.held += matches

    def spend_tries(self, count: int) -> None:
        self.tries -= count
        if self.tries < 0:
            self.refuse("There are too many ways to extend the patterns.")

    def check_steps(self, count: int) -> None:
        if count > MAX_STEPS:
            raise LimitError(
                f"A frequent pattern is longer than the limit of {MAX_STEPS:,} steps. Nothing was "
                "stored. Raise min_support or min_count, or set max_size or fold_loops."
            )

    def refuse(self, cause: str) -> NoReturn:
        memory = ", if there is memory for it" if self.max_patterns >= DEFAULT_MAX_PATTERNS else ""
        gaps = "lower max_gaps, " if self.has_gaps else ""
        raise LimitError(
            f"{cause} Mining stopped, and nothing was stored. Raise min_support or min_count, ask "
            f"for the top N, {gaps}set max_size or fold_loops, do not keep all, or raise "
            f"max_patterns{memory}."
        )

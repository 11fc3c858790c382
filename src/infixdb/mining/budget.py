"""The bounds that stop a search which would not end, or not fit in memory."""

from typing import NoReturn

from infixdb.errors import LimitError
from infixdb.mining.options import DEFAULT_MAX_PATTERNS
from infixdb.storage.memory import LEAST_ROOM, LIBRARY_BYTES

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

# What a thing takes at the peak, with the arrays that are made from it on the way.
BYTES_PER_NODE = 250
BYTES_PER_MATCH = 12
BYTES_PER_WALK = 130
BYTES_PER_CANDIDATE = 350


def room_beside(nodes: int, memory_limit: float) -> float:
    """The bytes that are left for patterns, beside variants with so many nodes."""
    room = max(memory_limit - LIBRARY_BYTES, LEAST_ROOM) - BYTES_PER_NODE * nodes
    if room < 0:
        raise LimitError(
            f"The variants have {nodes:,} nodes, too many to mine within the memory limit. Raise "
            f"memory_limit to over {(LIBRARY_BYTES + BYTES_PER_NODE * nodes) / 1e6:.0f}MB."
        )
    return room


class Budget:
    def __init__(self, max_patterns: int, units: int, room: float, *, has_gaps: bool) -> None:
        self.max_patterns, self.has_gaps = max_patterns, has_gaps
        spare = min(CANDIDATES_PER_PATTERN * max_patterns, DEFAULT_MAX_PATTERNS)
        self.candidates = max(max_patterns, spare, LEAST_CANDIDATES)
        self.matches = (
            MATCHES_PER_PATTERN * max(max_patterns, DEFAULT_MAX_PATTERNS) + MATCHES_PER_UNIT * units
        )
        self.held = 0
        self.tries = TRIES_PER_MATCH * self.matches
        self.room = room

    def check_kept(self, count: int) -> None:
        if count > self.max_patterns:
            self.refuse(f"There are more than {self.max_patterns:,} patterns.")

    def check_candidates(self, count: int) -> None:
        if count > self.candidates:
            self.refuse(f"There are more than {self.candidates:,} patterns to consider.")

    def check_formed(self, count: int) -> None:
        self.check_candidates(count // FORMED_PER_KEPT)
        self.check_bytes(BYTES_PER_CANDIDATE * count)

    def check_matches(self, count: int) -> None:
        if self.held + count > self.matches:
            self.refuse(f"The patterns match in more than {self.matches:,} places.")
        self.check_bytes(BYTES_PER_MATCH * count)

    def check_bytes(self, count: float) -> None:
        if count > self.room:
            self.refuse("The patterns do not fit in the memory limit.", "memory_limit")

    def hold(self, *, matches: int = 0, walks: int = 0) -> None:
        self.held += matches
        self.room -= BYTES_PER_MATCH * matches + BYTES_PER_WALK * walks
        self.check_bytes(0)

    def spend_tries(self, count: int) -> None:
        self.tries -= count
        if self.tries < 0:
            self.refuse("There are too many ways to extend the patterns.")

    @staticmethod
    def check_steps(count: int) -> None:
        if count > MAX_STEPS:
            raise LimitError(
                f"A frequent pattern is longer than the limit of {MAX_STEPS:,} steps. Nothing was "
                "stored. Raise min_support or min_count, or set max_size or fold_loops."
            )

    def refuse(self, cause: str, limit: str = "max_patterns") -> NoReturn:
        is_high = limit == "max_patterns" and self.max_patterns >= DEFAULT_MAX_PATTERNS
        memory = ", if there is memory for it" if is_high else ""
        gaps = "lower max_gaps, " if self.has_gaps else ""
        raise LimitError(
            f"{cause} Mining stopped, and nothing was stored. Raise min_support or min_count, ask "
            f"for the top N, {gaps}set max_size or fold_loops, do not keep all, or raise "
            f"{limit}{memory}."
        )

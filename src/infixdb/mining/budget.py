"""The bounds that stop a search which would not end, or not fit in memory."""

from typing import NoReturn

from infixdb.errors import LimitError
from infixdb.mining.options import DEFAULT_MAX_PATTERNS
from infixdb.storage.memory import LEAST_ROOM, LIBRARY_BYTES

# The search forms patterns that it does not keep, so a small max_patterns leaves it more room.
CANDIDATES_PER_PATTERN = 20
LEAST_CANDIDATES = 20_000
# The matches that the search may hold grow with the patterns asked for, and with the log.
MATCHES_PER_PATTERN = 40
MATCHES_PER_UNIT = 40
# Most of what is tried turns out to be infrequent or not closed, and is dropped at once.
TRIES_PER_MATCH = 8
FORMED_PER_KEPT = 8
# The matches of a loop grow with the square of its length, and nobody reads a longer pattern.
MAX_STEPS = 2_000
# So many rows make the cost of a call negligible, and take only some tens of megabytes.
BATCH = 2**20
# A label's set of forms takes memory too: so many of its bits weigh as much as a match.
BITS_PER_MATCH = 128
# With gaps, so many bytes of ends weigh as much as a match, and so many comparisons as a try.
END_BYTES_PER_MATCH = 8
ENDS_PER_TRY = 24
# An enlargement takes more time than a try does, and less memory than a walk.
TRIES_PER_ENLARGEMENT = 2
ENLARGEMENTS_PER_WALK = 4
# Enough to find the next end of some hundred parts at once in a log of usual size.
CACHED_POSITIONS = 2**26

# What a thing takes at the peak, with all that is made from it on the way, as measured.
BYTES_PER_NODE = 250  # of a variant
BYTES_PER_FIT = 64  # of a label to a form
BYTES_PER_MATCH = 20
BYTES_PER_WALK = 130
BYTES_PER_CANDIDATE = 350
BYTES_PER_STEP = 200  # of a walk that is listed step by step
BYTES_PER_CUT_STEP = 80  # of what is left of it after a cut
BYTES_PER_SPAN = 130  # of one part in another
BYTES_PER_STORED_PATTERN = 250
BYTES_PER_STORED_NODE = 10
BYTES_PER_STORED_MATCH = 20
# Texts and bit sets are in Polars, in Arrow and in DuckDB at once.
COPIES_WHEN_STORED = 3


def room_beside(nodes: int, memory_limit: float) -> float:
    """The bytes that are left for patterns, beside variants with so many nodes."""
    room = max(memory_limit - LIBRARY_BYTES, LEAST_ROOM) - BYTES_PER_NODE * nodes
    if room < 0:
        raise LimitError(
            f"The variants have {nodes:,} nodes, too many to mine within the memory limit. Raise "
            f"--memory-limit to over {(LIBRARY_BYTES + BYTES_PER_NODE * nodes) / 1e6:.0f}MB."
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
            self.refuse("The patterns do not fit in the memory limit.", "--memory-limit")

    def hold(self, *, matches: int = 0, walks: int = 0) -> None:
        self.held += matches
        self.hold_bytes(BYTES_PER_MATCH * matches + BYTES_PER_WALK * walks)

    def hold_bytes(self, count: float) -> None:
        self.room -= count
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
                "stored. Raise --min-support or --min-count, or set --max-size or --fold-loops."
            )

    def refuse(self, cause: str, limit: str = "--max-patterns") -> NoReturn:
        is_high = limit == "--max-patterns" and self.max_patterns >= DEFAULT_MAX_PATTERNS
        memory = ", if there is memory for it" if is_high else ""
        gaps = "lower --max-gaps, " if self.has_gaps else ""
        raise LimitError(
            f"{cause} Mining stopped, and nothing was stored. Raise --min-support or --min-count, "
            f"ask for the --top N, {gaps}set --max-size or --fold-loops, do not --keep all, or "
            f"raise {limit}{memory}."
        )

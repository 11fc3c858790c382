"""A model from log skeletons, by divide and conquer (Verbeek, section 4).

Where the skeleton of a sublog falls apart into a choice, a sequence or concurrent parts, and no
rule ties those together, each part is a sublog of its own. Elsewhere a splitter or a filter makes
sublogs, and an activity that is in several becomes duplicate tasks. The parts are merged as
blocks, so the net is sound, and it allows each trace that it was built from.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from infixdb.alignments.orders import Order
from infixdb.classifier.classify import Classifier
from infixdb.discovery.blocks import block, choice, parallel, rooted, sequence
from infixdb.discovery.inductive import mined
from infixdb.discovery.sublog import (
    MOST_DUPLICATES,
    Sublog,
    Trace,
    closure,
    components,
    information,
    numbered,
)
from infixdb.discovery.variants import Units
from infixdb.errors import LimitError
from infixdb.models.process_tree import SILENT, Block, BlockOperator, ProcessTree
from infixdb.storage.session import Session
from infixdb.trees.ranges import Array
from infixdb.variants.stored import activities_of

# Each division compares all pairs of activities.
MAX_ACTIVITIES = 100
# Each filter copies activities, so without a bound a noisy log would be listed trace by trace.
MAX_FILTERS = 100
# A filter is worth its duplicates if its two sublogs share at most so much of the activities.
_MOST_SHARED = 0.6
# Concurrent activities can miss one of their orders by chance, but then they are seldom adjacent.
_ADJACENT_BY_CHANCE = (1, 2, 4)
# As a last resort, an order is dropped however often it is seen, the rarest first.
_ADJACENT_AT_ALL = tuple(2**power for power in range(12))


def from_skeletons(session: Session) -> Block:
    """The model of the cases that `classify` does not take for noise."""
    if (count := len(activities_of(session))) > MAX_ACTIVITIES:
        raise LimitError(
            f"The log has {count:,} activities, and the skeleton method takes up to "
            f"{MAX_ACTIVITIES}. Merge some, or use `--method inductive`."
        )
    return tree_of(Classifier.learnt_from(session).proper)


def tree_of(orders: Iterable[Order]) -> Block:
    log = Sublog((trace, it.case_count) for it in orders for trace in _traces(it))
    return rooted(_Builder().tree(log))


def _traces(order: Order) -> list[Trace]:
    """One for a total order, and otherwise two."""
    return sorted(set(order.opposite_orderings()))


class _Builder:
    """Each way to divide a sublog gives None where it does not apply."""

    def __init__(self) -> None:
        # Finished parts, which stand in traces as activities.
        self._finished: dict[str, ProcessTree] = {}
        self._filters_left = MAX_FILTERS

    def tree(self, log: Sublog) -> ProcessTree:
        if len(log.traces) <= 1:
            return sequence(*map(self._expanded, next(iter(log.traces), ())))
        if () in log.traces:
            return choice(SILENT, self.tree(log.without_empty()))
        most = log.counts.max(axis=0)
        is_looping = most > MOST_DUPLICATES
        found = (
            self._choice(log)
            or self._sequence(log)
            # A repeated activity looks concurrent with all that lies between its occurrences.
            or self._split(log, (most > 1) & ~is_looping)
            or self._parallel(log)
            or self._split(log, ~is_looping)
        )
        if not found and not is_looping.any():
            found = (
                # Filtering a sequence leaves it in order, so it gains however much is shared.
                self._filtered(log, 1 if len(_stages(log)) > 1 else _MOST_SHARED)
                or self._parallel(log, drops_rules=True)
                or self._filtered(log, 1)
            )
        if found:
            return found
        # Skeletons say nothing of loops.
        return self._expanded(mined(Counter[Units](dict(log.traces.items()))))

    def _expanded(self, tree: ProcessTree) -> ProcessTree:
        if isinstance(tree, Block):
            return block(tree.operator, map(self._expanded, tree.children))
        return tree and self._finished.get(tree, tree)

    def _choice(self, log: Sublog) -> ProcessTree:
        """By not-coexistence."""
        parts = components(log.precedes)
        if len(parts) == 1:
            return None
        return choice(*(self.tree(log.where(log.having(part))) for part in parts))

    def _sequence(self, log: Sublog) -> ProcessTree:
        """By not-response."""
        stages = _stages(log)
        tied = _tied(log, stages)
        if cuts := [at for at in range(1, len(stages)) if not tied[:at, at:].any()]:
            parts = (stages[slice(*span)] for span in pairwise([0, *cuts, None]))
            return sequence(*(self.tree(log.only(log.names(part))) for part in parts))
        # A filter is due. A stage that depends on no other is first learnt from all the traces.
        (free,) = np.nonzero(~tied.any(axis=0) & (stages.sum(axis=1) > 1))
        if len(stages) == 1 or not len(free):
            return None
        finished = self.tree(log.only(log.names(stages[free[0]])))
        self._finished[name := f"\0{len(self._finished)}"] = finished
        before = set(log.names(stages[: free[0]]))
        after = set(log.names(stages[free[0] + 1 :]))

        def shortened(trace: Trace) -> Trace:
            return (*filter(before.__contains__, trace), name, *filter(after.__contains__, trace))

        return self.tree(log.mapped(shortened))

    def _parallel(self, log: Sublog, drops_rules: bool = False) -> ProcessTree:
        """By the lack of rules. As a last resort it drops those that are least often shown."""
        parts = next(_concurrent_parts(log, drops_rules), None)
        if parts is None:
            return None
        logs = [log.only(log.names(part)) for part in parts]
        required = [self.tree(it) for it in logs if () not in it.traces]
        optional = [it for it in logs if () in it.traces]
        all_optional = log.only({name for it in optional for name in it.activities})
        if len(optional) > 1 and () not in all_optional.traces:
            branches = (self.tree(it.without_empty()) for it in optional)
            return parallel(*required, block(BlockOperator.OR, branches))
        return parallel(*required, *map(self.tree, optional))

    def _split(self, log: Sublog, may_split: Array) -> ProcessTree:
        """Split activities over one that every trace has, with as few duplicates as will do."""
        if not may_split.any():
            return None
        trace, position, _ = log.events
        first, last = (it.T[log.counts.all(axis=0)] for it in log.spans)
        best, fewest = None, len(log.activities) + 1
        for at in np.stack([first, first + 1, last, last + 1], axis=1).reshape(-1, len(log.traces)):
            before = log.counts_among(position < at[trace])
            after = log.counts - before
            shared = before.any(axis=0) & after.any(axis=0)
            if not (before.any() and after.any()) or shared.sum() >= fewest:
                continue
            if not may_split[shared].all():
                continue
            sides = (np.column_stack([numbered(it)[0], it.any(axis=1)]) for it in (before, after))
            if not log.ruled(*sides).any():
                best, fewest = at, shared.sum()
        if best is None:
            return None
        cut = dict(zip(log.traces, best.tolist(), strict=True))
        halves = log.mapped(lambda it: it[: cut[it]]), log.mapped(lambda it: it[cut[it] :])
        return sequence(*map(self.tree, halves))

    def _filtered(self, log: Sublog, most_shared: float) -> ProcessTree:
        """Require, and then forbid, the activity that tells most about the others."""
        flags, _ = numbered(log.counts)
        cells = log.tables(flags, flags)
        shared = ((cells[0] > 0) & (cells[2] > 0)).mean(axis=1)
        is_candidate = ~flags.all(axis=0) & (shared <= most_shared)
        if not self._filters_left or not is_candidate.any():
            return None
        self._filters_left -= 1
        has = flags[:, np.where(is_candidate, information(cells).sum(axis=1), -np.inf).argmax()]
        return choice(self.tree(log.where(has)), self.tree(log.where(~has)))


def _stages(log: Sublog) -> Array:
    """[stage, activity]: no activity is ever followed by one of an earlier stage."""
    reach = closure(log.precedes)
    parts = components(reach == reach.T)
    return parts[np.argsort([-reach[part].any(axis=0).sum() for part in parts], kind="stable")]


def _tied(log: Sublog, parts: Array, cells: slice = slice(None)) -> Array:
    """[part, part]: whether what occurs in one depends, by a rule, on what occurs in the other."""
    flags, activity = numbered(log.counts)
    flags = np.column_stack([flags, *map(log.having, parts)])
    owner = np.append(parts.argmax(axis=0)[activity], np.arange(len(parts)))
    one, other = np.nonzero(log.ruled(flags, flags)[cells].any(axis=0))
    found = np.zeros((len(parts), len(parts)), bool)
    found[owner[one], owner[other]] = True
    np.fill_diagonal(found, False)
    return found


def _concurrent_parts(log: Sublog, drops_rules: bool) -> Iterator[list[Array]]:
    """Divisions into two parts or more, from that which trusts the most rules of order."""
    either, both = log.precedes | log.precedes.T, log.precedes & log.precedes.T
    # That one of two activities always occurs is no tie: an inclusive choice says it.
    ties = slice(3)
    tied = _tied(log, np.eye(len(both), dtype=bool), ties) & ~(both & drops_rules)
    for least in (0, *(_ADJACENT_AT_ALL if drops_rules else _ADJACENT_BY_CHANCE)):
        parts = components(tied | (log.adjacent >= least) & ~both)
        if len(parts) > 1 and not drops_rules:
            parts = np.array([parts[it].any(axis=0) for it in components(_tied(log, parts, ties))])
        # A rare activity has few rules too, but is not seen in both orders with most others.
        free = [it for it in parts if 2 * both[it][:, ~it].sum() > either[it][:, ~it].sum()]
        if free:
            yield [part for part in (*free, ~np.any(free, axis=0)) if part.any()]

"""Proposing the rules of one family and target. A set of places is a row of bits here."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from infixdb.classifier.cases import FIRST, NOTHING, Flags, Floats, Ints
from infixdb.classifier.evidence import MOST_WITNESSES, Evidence
from infixdb.classifier.rules import Places
from infixdb.classifier.slips import Trial

# No noise breaks a rule in a larger share of the places where it applies.
_MOST_BROKEN = 0.3
# A list of witnesses starts from one that serves in this share of those places.
_LEAST_SERVED = 0.1
# Unrelated witnesses would all be absent at least this often, or their list says nothing.
_LEAST_CHANCE = 3
# A rule that falls short by less may yet pay, once other rules have set noisy cases aside.
_LEAST_WORTH = -1.5
_FLAGS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Proposals:
    source: Ints
    witnesses: Ints  # [rule, MOST_WITNESSES], padded with NOTHING.
    chance: Floats  # How often each would be broken if its parts had nothing to do with each other.

    @classmethod
    def joined(cls, parts: list["Proposals"]) -> "Proposals":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __getitem__(self, rules: Ints | Flags) -> "Proposals":
        return Proposals(self.source[rules], self.witnesses[rules], self.chance[rules])

    @property
    def size(self) -> Ints:
        size: Ints = np.count_nonzero(self.witnesses, axis=1)
        return size


def shortlist(
    places: Places, sources: Ints, meetings: Floats, most: int, trial: Trial, evidence: Evidence
) -> Proposals:
    """Of the rules with at most so many witnesses, those that are the best to catch some slip."""
    kind = trial.kind[places.case]
    kinds = _packed(kind == np.arange(len(trial.copies))[:, None])
    sources = sources[places.demand[sources].any(axis=1)]
    # [source, witness, word]: where the witness fails the source. NOTHING always does.
    supply = places.supply if most else places.supply[:1]
    parts = np.array_split(sources, 1 + len(sources) * supply.size // _FLAGS_AT_ONCE)
    fails = np.concatenate([_packed(places.demand[part, None] > supply) for part in parts])
    real_words = np.count_nonzero(kinds[0])
    real_fails = fails[..., :real_words] & kinds[0, :real_words]

    # Here a rule's source is its place in `sources`.
    forbidding = Proposals(np.arange(len(sources)), _padded(len(sources)), meetings[sources])
    found = Proposals.joined([forbidding, *_with_witnesses(real_fails, most)])
    broken = np.bitwise_and.reduce(fails[found.source[:, None], found.witnesses[:, : most or 1]], 1)
    tally = _count(broken[:, None] & kinds)
    # A slip mostly breaks what its original breaks, which says nothing for the rule.
    tally[:, 1:] = np.maximum(tally[:, 1:] - tally[:, :1] * trial.copies[1:], 0)
    evidence.bound(tally)
    worth, _ = evidence.weigh(tally, found.chance, found.size, np.zeros(len(tally)))

    ranked = np.argsort(-worth, kind="stable")
    ranked = ranked[(worth[ranked] > _LEAST_WORTH) & tally[ranked, 1:].any(axis=1)]
    caught = _count(np.bitwise_or.accumulate(broken[ranked] & ~kinds[0]))
    best = found[ranked[np.diff(caught, prepend=0) > 0]]
    return Proposals(sources[best.source], best.witnesses, best.chance)


def _with_witnesses(fails: Ints, most: int) -> Iterator[Proposals]:
    """Rules that few real cases break: first with one witness, then with one more at a time."""
    if not most:
        return
    failures = _count(fails)
    applies = failures[:, NOTHING]
    served = applies[:, None] - failures
    served[:, :FIRST] = 0

    source, first = np.nonzero((served > 0) & (served >= _LEAST_SERVED * applies[:, None]))
    witnesses = _padded(len(source))
    witnesses[:, 0] = first
    broken = fails[source, first]
    left = failures[source, first]
    chance = applies[source].astype(float)
    yield Proposals(source, witnesses, chance)[left <= _MOST_BROKEN * chance + 1]

    chance = left.astype(float)
    for size in range(1, most):
        (rules,) = np.nonzero((left > 0) & (chance >= _LEAST_CHANCE))
        source, witnesses, broken = source[rules], witnesses[rules], broken[rules]
        # The branches of a choice exclude each other, so take the witness that mends the most
        # places and serves in the fewest others. One that always serves needs no list.
        mended = left[rules, None] - _count(broken[:, None] & fails[source])
        fit = mended**2 / np.maximum(served[source], 1) * (failures[source] > 0)
        fit[:, :FIRST] = 0
        added = witnesses[:, size] = fit.argmax(axis=1)
        witnesses[:, : size + 1].sort(axis=1)
        broken &= fails[source, added]
        chance = chance[rules] * failures[source, added] / applies[source] * (added != NOTHING)
        chance[_repeats(np.column_stack([source, witnesses]))] = 0
        left = _count(broken)
        is_telling = (chance >= _LEAST_CHANCE + 2 * left) & (left <= _MOST_BROKEN * applies[source])
        yield Proposals(source, witnesses, chance)[is_telling]


def _padded(count: int) -> Ints:
    return np.full((count, MOST_WITNESSES), NOTHING)


def _repeats(rows: Ints) -> Ints:
    """The rows that equal an earlier one."""
    order = np.lexsort(rows.T)
    repeats: Ints = order[1:][(np.diff(rows[order], axis=0) == 0).all(axis=1)]
    return repeats


def _packed(flags: Flags) -> Ints:
    words = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // 64)), np.uint64)
    octets = np.packbits(flags, axis=-1)
    words.view(np.uint8)[..., : octets.shape[-1]] = octets
    return words


def _count(words: Ints) -> Ints:
    # On short rows this is much faster than `sum`. A product is too, but BLAS can warn falsely.
    counts: Ints = np.einsum("...i->...", np.bitwise_count(words).astype(np.int32))
    return counts.astype(np.int64)

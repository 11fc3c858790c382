"""Choosing rules: the safest first, each on the cases that the earlier ones let pass."""

import numpy as np

from infixdb.classifier import rules
from infixdb.classifier.cases import Cases, Flags, Ints
from infixdb.classifier.evidence import MOST_WITNESSES, Evidence
from infixdb.classifier.proposals import Proposals, shortlist
from infixdb.classifier.rules import LearntRules, Terms, WitnessRule
from infixdb.classifier.slips import Trial

# Simple rules go first. They set most noisy cases aside before the intricate ones are sought.
_WITNESSES_BY_ROUND = (0, 1, MOST_WITNESSES)
# Rules are ranked by their worth per breach. Adding so many to each evens out luck.
_FEW_BREACHES = 3


def learn(real: Cases, sample_size: int) -> tuple[LearntRules, Flags]:
    """The rules, and whether each case obeys them all. The cases are some of a sample."""
    terms = Terms.of(real)
    trial = Trial.of(real, sample_size)
    evidence = Evidence(trial.copies)
    adopted, passes = [], np.ones(len(real), bool)
    for most in _WITNESSES_BY_ROUND:
        targets, found, breaks = _propose(trial, terms, most, evidence)
        # A rehearsal measures the noise, so that the first choices do not rest on suspicion.
        _choose(found, breaks, trial, terms, evidence)
        chosen, passing = _choose(found, breaks, trial, terms, evidence)
        for rule, certainty in chosen.items():
            family, target = targets[rule]
            witnesses = tuple(int(term) for term in found.witnesses[rule] if term)
            adopted.append(
                WitnessRule(family, int(found.source[rule]), target, witnesses, certainty)
            )
        passes[np.flatnonzero(passes)] = passing[: trial.real_count]
        trial = trial.only(passing)
    return LearntRules(terms, adopted), passes


def _propose(
    trial: Trial, terms: Terms, most: int, evidence: Evidence
) -> tuple[list[tuple[str, int]], Proposals, Flags]:
    """The shortlisted rules with their families and targets, and [case, rule]: who breaks what."""
    real = trial.cases.only(trial.kind == 0)
    targets: list[tuple[str, int]] = []
    parts, breaches = [], []
    for family, target in rules.targets(real, terms):
        places = rules.places_of(trial.cases, terms, family, target)
        meetings = rules.chance_meetings(family, real, terms, places.case[places.case < len(real)])
        sources = rules.sources(family, target, places)
        found = shortlist(places, sources, meetings, most, trial, evidence)
        rule, place = np.nonzero(places.broken(found.source, found.witnesses[:, :most]))
        breaches.append((places.case[place], rule + len(targets)))
        targets += [(family, target)] * len(found.source)
        parts.append(found)
    breaks = np.zeros((len(trial.kind), len(targets)), bool)
    for cells in breaches:
        breaks[cells] = True
    # A slip speaks for a rule only if its original obeys the rule.
    for kind in range(1, len(trial.copies)):
        slips = slice(*np.searchsorted(trial.kind, [kind, kind + 1]))
        breaks[slips] &= ~breaks[trial.original[slips]]
    return targets, Proposals.joined(parts), breaks


def _choose(
    found: Proposals, breaks: Flags, trial: Trial, terms: Terms, evidence: Evidence
) -> tuple[dict[int, float], Flags]:
    """The rules to adopt, with their certainty, and the cases that break none of them."""
    passing = np.ones(len(breaks), bool)
    tally = _tally(breaks, trial, passing)
    chosen: dict[int, float] = {}
    absent = ~terms.present(trial.cases.counts[:, : trial.real_count])
    while True:
        (useful,) = np.nonzero(tally[1:].any(axis=0))
        rules, real = found[useful], passing[: trial.real_count]
        # Where a sole witness is also absent from cases that obey the rule, it may be optional.
        lacking = np.count_nonzero(absent & real, axis=1)[rules.witnesses[:, 0]]
        is_optional = (rules.size == 1) & (lacking > tally[0, useful])
        skipped = is_optional * lacking / max(np.count_nonzero(real), 1)
        worth, certainty = evidence.weigh(tally.T[useful], rules.chance, rules.size, skipped)
        if not np.any(worth > 0):
            return chosen, passing
        # Were worth all that counts, "every case has the last step" would go first, claim all the
        # cut-off slips, and make its own breaches the measure of that noise.
        place = (worth / (tally[0, useful] + _FEW_BREACHES)).argmax()
        best = int(useful[place])
        chosen[best] = float(certainty[place])
        evidence.adopt(tally[:, best])
        failing = breaks[:, best].copy()
        failing = passing & (failing | failing[trial.original])
        tally -= _tally(breaks, trial, failing)
        passing &= ~failing


def _tally(breaks: Flags, trial: Trial, cases: Flags) -> Ints:
    """[kind, rule]: how many of these cases break each rule."""
    (rows,) = np.nonzero(cases)
    kinds = trial.kind[rows]
    tally = np.zeros((len(trial.copies), breaks.shape[1]), np.int32)
    for kind in np.flatnonzero(np.bincount(kinds)):
        breaks[rows[kinds == kind]].sum(axis=0, out=tally[kind])
    return tally

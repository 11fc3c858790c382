"""Choosing rules: the worthiest first, each on the cases that the earlier ones let pass."""

import numpy as np

from infixdb.classifier import rules
from infixdb.classifier.candidates import Candidates, shortlist
from infixdb.classifier.cases import Cases, Flags, Ints
from infixdb.classifier.evidence import MOST_WITNESSES, Evidence
from infixdb.classifier.rules import Model, Rule, Terms
from infixdb.classifier.slips import Trial

# Simple rules go first. They set most noisy cases aside before the intricate ones are sought.
_WITNESSES_BY_ROUND = (0, 1, MOST_WITNESSES)


def learn(real: Cases) -> Model:
    terms = Terms.of(real)
    trial = Trial.of(real)
    evidence = Evidence(trial.copies)
    adopted = []
    for most in _WITNESSES_BY_ROUND:
        targets, found, breaks = _propose(trial, terms, most, evidence)
        # A rehearsal measures the noise, so that the first choices do not rest on suspicion.
        _choose(found, breaks, trial, evidence)
        chosen, passing = _choose(found, breaks, trial, evidence)
        for rule, certainty in chosen.items():
            family, target = targets[rule]
            witnesses = tuple(int(term) for term in found.witnesses[rule] if term)
            adopted.append(Rule(family, int(found.source[rule]), target, witnesses, certainty))
        trial = trial.only(passing)
    return Model(terms, adopted, 1 - trial.real_count / len(real))


def _propose(
    trial: Trial, terms: Terms, most: int, evidence: Evidence
) -> tuple[list[tuple[str, int]], Candidates, Flags]:
    """The shortlisted rules with their families and targets, and [case, rule]: who breaks what."""
    real = trial.cases.only(trial.kind == 0)
    targets: list[tuple[str, int]] = []
    parts, breaches = [], []
    for family, target in rules.targets(real, terms):
        scope = rules.scope(trial.cases, terms, family, target)
        meetings = rules.chance_meetings(family, real, terms, scope.case[scope.case < len(real)])
        sources = rules.sources(family, target, scope)
        found = shortlist(scope, sources, meetings, most, trial, evidence)
        rule, place = np.nonzero(scope.broken(found.source, found.witnesses[:, :most]))
        breaches.append((scope.case[place], rule + len(targets)))
        targets += [(family, target)] * len(found.source)
        parts.append(found)
    breaks = np.zeros((len(trial.kind), len(targets)), bool)
    for cells in breaches:
        breaks[cells] = True
    # A slip speaks for a rule only if its original obeys the rule.
    for kind in range(1, len(trial.copies)):
        slips = slice(*np.searchsorted(trial.kind, [kind, kind + 1]))
        breaks[slips] &= ~breaks[trial.original[slips]]
    return targets, Candidates.joined(parts), breaks


def _choose(
    found: Candidates, breaks: Flags, trial: Trial, evidence: Evidence
) -> tuple[dict[int, float], Flags]:
    """The rules to adopt, with their certainty, and the cases that break none of them."""
    passing = np.ones(len(breaks), bool)
    tally, size = _tally(breaks, trial, passing), found.size
    chosen: dict[int, float] = {}
    while True:
        (useful,) = np.nonzero(tally[1:].any(axis=0))
        worth, certainty = evidence.weigh(tally.T[useful], found.chance[useful], size[useful])
        if not np.any(worth > 0):
            return chosen, passing
        best = int(useful[worth.argmax()])
        chosen[best] = float(certainty[worth.argmax()])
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

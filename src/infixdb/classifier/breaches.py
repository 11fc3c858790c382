"""Applying learnt rules to cases. Each case is judged by itself."""

from collections import defaultdict

import numpy as np

from infixdb.classifier.cases import END, FIRST, START, Cases, Ints
from infixdb.classifier.rules import Model, Rule, Terms, scope


def breaches(cases: Cases, model: Model) -> tuple[Ints, Ints, Ints]:
    """The case, the rule's number, and the offending instance's position in the case, or else 0."""
    by_scope = defaultdict(list)
    for number, rule in enumerate(model.rules):
        by_scope[rule.family, rule.target].append((number, rule))
    firsts = np.flatnonzero(cases.activity == START)
    found = [np.empty((3, 0), int)]
    for (family, target), rules in by_scope.items():
        places = scope(cases, model.terms, family, target)
        for number, rule in rules:
            (broken,) = places.broken(np.array([rule.source]), np.array([rule.witnesses], int))
            if broken.any():
                case = places.case[broken]
                if family == "between" and target != END:
                    position = np.flatnonzero(cases.activity == target)[broken] - firsts[case]
                else:
                    position = _last_positions(cases, model.terms, rule, firsts)[case]
                found.append(np.stack([case, np.full(len(case), number), position]))
    case, numbers, position = np.concatenate(found, axis=1)
    return case, numbers, position


def _last_positions(cases: Cases, terms: Terms, rule: Rule, firsts: Ints) -> Ints:
    """Per case: where the rule's source or target last ends, and 0 if both are artificial."""
    named = [terms.activity[term] for term in (rule.source, rule.target) if term >= FIRST]
    rows = np.flatnonzero(np.isin(cases.activity, named))
    rows = rows[np.argsort(cases.end[rows], kind="stable")]
    position = np.zeros(len(cases), int)
    position[cases.case[rows]] = rows - firsts[cases.case[rows]]
    return position

"""A rule in words. One that a skeleton could hold too gets the skeleton's name and sentence."""

from collections.abc import Sequence
from typing import NamedTuple

from infixdb.classifier.cases import END, FIRST, START
from infixdb.classifier.rules import Terms, WitnessRule
from infixdb.skeleton.sentences import sentence
from infixdb.skeleton.settings import Settings

_SETTINGS = Settings()


class Wording(NamedTuple):
    """The columns of `violations` that follow from the rule."""

    relation: str
    source: str | None
    target: str | None
    rule: str
    explanation: str
    weight: float


def wording(rule: WitnessRule, terms: Terms, activities: Sequence[str]) -> Wording:
    def name(term: int) -> str:
        return activities[int(terms.activity[term]) - FIRST]

    def phrase(term: int) -> str:
        return name(term) + (f" ({terms.times[term]} or more)" if terms.times[term] > 1 else "")

    parts = [term for term in (rule.source, rule.target) if term not in (START, END)]
    relation, text, breach = _say(rule, [*map(phrase, parts)], [*map(phrase, rule.witnesses)])
    # A single witness takes the place of an artificial source or target.
    named = [*parts, *rule.witnesses] if len(rule.witnesses) == 1 else parts
    source, target, *_ = *map(name, named), None, None
    return Wording(relation, source, target, text, f"{text}, but here {breach}.", rule.certainty)


def _say(rule: WitnessRule, parts: list[str], witnesses: list[str]) -> tuple[str, str, str]:
    """The relation, the rule, and what a case that breaks it does."""
    some = " or ".join(witnesses)

    def as_in_skeleton(relation: str, target: str, breach: str) -> tuple[str, str, str]:
        return relation, sentence(relation, parts[0], target, 1, _SETTINGS), breach

    if not parts:
        return "existence", f"Every case has {some}", "there is none"
    if not witnesses and len(parts) == 1:
        return "absence", f"{parts[0]} never occurs", "it does"
    if rule.family == "count":
        return "count", f"{parts[0]} occurs no more often than {some}", "it occurs more often"
    if rule.family == "together":
        if not witnesses:
            return as_in_skeleton("not_coexistence", parts[1], "they do")
        return "implication", f"A case with {' and '.join(parts)} has {some}", "there is none"
    if not witnesses:
        return as_in_skeleton("not_response", parts[1], "it is")
    if len(parts) == 1:
        return as_in_skeleton("response" if rule.target == END else "precedence", some, "it is not")
    return "between", f"Between {parts[0]} and a later {parts[1]} comes {some}", "none does"

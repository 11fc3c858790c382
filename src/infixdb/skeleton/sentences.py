"""Rules and their breaches in words, as forms that Python's and DuckDB's `format` both fill."""

import polars as pl

from infixdb.skeleton.settings import Settings

START, END = "[start]", "[end]"

# In a rule, {0} is the source, {1} the target and {3} a bound. In a breach, {0} and {1} say how
# often the source and the target occur. The most telling kinds of rule come first.
_FORMS = {
    "unknown_activity": ("{0} is not an activity of the skeleton", "it occurs {0}"),
    "min_count": ("{0} occurs at least {3}", "it occurs {0}"),
    "max_count": ("{0} occurs at most {3}", "it occurs {0}"),
    "not_coexistence": ("{0} and {1} <never> occur together", "they do"),
    "response": ("{0} is <always> followed by {1}<between>", "it is not"),
    "precedence": ("{0} is <always> preceded by {1}<between>", "it is not"),
    "not_response": ("{0} is <never> followed by {1}<between>", "it is"),
    "not_precedence": ("{0} is <never> preceded by {1}<between>", "it is"),
    "equivalence": ("{0} and {1} <always> occur equally often", "they occur {0} and {1}"),
}
BY_STRENGTH = list(_FORMS)
BINARY = tuple(relation for relation, (form, _) in _FORMS.items() if "{1}" in form)
ONLY_KNOWN = "Only the known activities occur"


def sentence(relation: str, source: str, target: str, confidence: float, settings: Settings) -> str:
    """A rule in words, without a full stop."""
    form = _rule_form(relation, confidence == 1, settings)
    return form.format(source, target, boundaries(settings))


def count_sentence(activity: str, least: int, most: int | None) -> str:
    def times(count: int) -> str:
        return {1: "once", 2: "twice"}.get(count, f"{count} times")

    if most is None:
        return f"{activity} occurs at least {times(least)}"
    if most == 0:
        return f"{activity} never occurs"
    span = "exactly" if least == most else f"{least} to" if least else "at most"
    return f"{activity} occurs {span} {f'{most} times' if 0 < least < most else times(most)}"


def wording(settings: Settings) -> pl.DataFrame:
    """The forms, for SQL to fill."""
    rows = [
        (relation, is_exact, _rule_form(relation, is_exact, settings), breach)
        for relation, (_, breach) in _FORMS.items()
        for is_exact in (True, False)
    ]
    return pl.DataFrame(rows, ["relation", "is_exact", "rule_form", "breach_form"], orient="row")


def boundaries(settings: Settings) -> str:
    """What {2} stands for in a rule."""
    return " or ".join(settings.boundary)


def _rule_form(relation: str, is_exact: bool, settings: Settings) -> str:
    form, _ = _FORMS[relation]
    return (
        form.replace("<always>", "always" if is_exact else "usually")
        .replace("<never>", "never" if is_exact else "rarely")
        .replace("<between>", " with no {2} between them" if settings.boundary else "")
    )

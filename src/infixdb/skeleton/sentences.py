"""Rules and their breaches in words, as forms that Python's and DuckDB's `format` both fill."""

from typing import TYPE_CHECKING

from infixdb.skeleton.settings import Settings

if TYPE_CHECKING:
    import polars as pl

START, END = "[start]", "[end]"

# In a rule, {0} is the source, {1} the target, {2} the boundaries and {3} a bound. In a breach, {0}
# and {1} say how often the source and the target occur. The most telling kinds of rule come first.
_FORMS = {
    "unknown_activity": ("{0} is not an activity of the skeleton", "it occurs {0}"),
    "min_count": ("{0} occurs at least {3}", "it occurs {1}"),
    "max_count": ("{0} occurs at most {3}", "it occurs {0}"),
    "not_coexistence": ("{0} and {1} <never> occur together", "they do"),
    "response": ("{0} is <always> followed by {1}<between>", "it is not"),
    "precedence": ("{0} is <always> preceded by {1}<between>", "it is not"),
    "not_response": ("{0} is <never> followed by {1}<between>", "it is"),
    "not_precedence": ("{0} is <never> preceded by {1}<between>", "it is"),
    "equivalence": ("{0} and {1} <always> occur equally often", "they occur {0} and {1}"),
}
BINARY = tuple(relation for relation, (form, _) in _FORMS.items() if "{1}" in form)
ONLY_KNOWN = "Only the known activities occur"


def sentence(relation: str, source: str, target: str, confidence: float, settings: Settings) -> str:
    """A rule in words, without a full stop."""
    form = _rule_form(relation, confidence == 1, bool(settings.boundary))
    return form.format(source, target, " or ".join(settings.boundary))


def breach_form(relation: str) -> str:
    return _FORMS[relation][1]


def count_sentence(activity: str, least: int, most: int | None) -> str:
    def times(count: int) -> str:
        return {1: "once", 2: "twice"}.get(count, f"{count} times")

    if most is None:
        return f"{activity} occurs at least {times(least)}"
    if most == 0:
        return f"{activity} never occurs"
    span = "exactly" if least == most else f"{least} to" if least else "at most"
    return f"{activity} occurs {span} {f'{most} times' if 0 < least < most else times(most)}"


def forms(*, has_boundary: bool) -> list[tuple[str, bool, str, str, int]]:
    """The rows of `wording`."""
    return [
        (relation, is_exact, _rule_form(relation, is_exact, has_boundary), breach, strength)
        for strength, (relation, (_, breach)) in enumerate(_FORMS.items())
        for is_exact in (True, False)
    ]


def wording(settings: Settings) -> "pl.DataFrame":
    """The forms, for SQL to fill."""
    import polars as pl

    columns = ["relation", "is_exact", "rule_form", "breach_form", "strength"]
    return pl.DataFrame(forms(has_boundary=bool(settings.boundary)), columns, orient="row")


def _rule_form(relation: str, is_exact: bool, has_boundary: bool) -> str:
    form, _ = _FORMS[relation]
    return (
        form.replace("<always>", "always" if is_exact else "usually")
        .replace("<never>", "never" if is_exact else "rarely")
        .replace("<between>", " with no {2} between them" if has_boundary else "")
    )

"""A contrast, and the words in which the terminal, the report and the explorer give it."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from infixdb.analysis.options import WITHHELD, ContrastOptions
from infixdb.analysis.outcomes import THEN
from infixdb.phrases import counted, duration, percent

DURATION = "duration_seconds"
_OF_CASE_DATA = ["attribute", "resource"]
_MOST_OUTCOMES = 8
_MOST_NAMED = 3
# A place that holds less of a difference is one among many.
_NOTABLE_SHARE = 0.25
_OTHERS = {"resource": "with someone else", "repeat": "with one round"}


@dataclass(frozen=True)
class Contrast:
    """`table` has the rows of `findings`, and `summary` those of `outcomes`.

    The waits for the `planned` activities are no part of a duration.
    """

    table: pl.DataFrame
    summary: pl.DataFrame
    symptoms: pl.DataFrame
    options: ContrastOptions
    is_rate: bool
    tested: int
    planned: list[str]
    withheld: int = 0

    @property
    def is_duration(self) -> bool:
        return self.options.measure == DURATION

    @property
    def rests_on_attribute(self) -> bool:
        has_own_outcomes = self.options.outcome is not None and len(self.summary) > 1
        return has_own_outcomes or self.options.measure not in (None, DURATION)

    def without_case_data(self) -> "Contrast":
        shown = self.table.filter(~pl.col("kind").is_in(_OF_CASE_DATA))
        where, among = self.options.where and WITHHELD, self.options.among and WITHHELD
        options = replace(self.options, where=where, among=among)
        return replace(self, table=shown, options=options, withheld=len(self.table) - len(shown))

    @property
    def title(self) -> str:
        measure, where, among, label = (
            getattr(self.options, name) for name in ("measure", "where", "among", "label")
        )
        cases = f"the cases where {where or f'{measure} is true'}"
        if label and where:
            cases, label = label, None
        title = (
            f"What sets apart {cases if self.is_rate else f'cases with a high or low {measure}'}"
        )
        if self.is_duration:
            title = "What sets slow and fast cases apart"
        ends = {"from": self.options.start_at, "up to": self.options.end_at}
        if self.options.has_stretch:
            title += ", " + " ".join(f"{word} {it}" for word, it in ends.items() if it)
        return f"{title}, among {label or f'those where {among}'}" if among else title

    @property
    def note(self) -> str:
        """To stand below the findings, or in their place."""
        said = [f"No difference is beyond chance, among {self.tested:,} that were tested."]
        if len(self.table) or self.withheld:
            ending = "end the same way and " * bool(self.table["outcomes"].count())
            said = [
                f"Cases are compared with others that {ending}started in the same period.",
                "Findings overlap, so their totals do not add up, and none is a proven cause.",
            ]
        if self.is_duration:
            is_inferred = not (self.options.outcome or self.options.has_stretch)
            if is_inferred and self.summary["outcome"].str.contains(THEN).any():
                said.append("The time after the usual end is left out.")
            if self.planned:
                said.append(f"Planned waits are left out: for {_some(self.planned)}.")
            if self.options.clock == "working":
                said.append("Times are working time.")
        if self.withheld:
            said.append(
                f"Left out: {counted(self.withheld, 'finding')} on attributes or resources, "
                "which `infixdb report --attributes` shows."
            )
        return " ".join([*self._symptoms(), *said])

    def _symptoms(self) -> list[str]:
        names = [f"{name} ({counted(cases, 'case')})" for name, cases in self.symptoms.rows()]
        marks, it = ("marks", "it") if len(names) == 1 else ("mark", "them")
        sentence = f"{_some(names)} {marks} cases that are already late, so no finding blames {it}."
        return [sentence] if names else []

    def outcomes(self) -> tuple[list[str], list[list[str]]]:
        """The heading and the rows of a table. It has no rows if all cases end alike."""
        columns = {
            "cases": [f"{count:,}" for count in self.summary["case_count"]],
            "share": list(map(percent, self.summary["share"])),
        }
        if self.summary["median_seconds"].count():
            columns["median"] = list(map(duration, self.summary["median_seconds"]))
        if not self.is_duration:
            columns[self.options.measure or "rate"] = list(map(self.spell, self.summary["value"]))
        rows = zip(*columns.values(), self.summary["outcome"], strict=True)
        shown = list(map(list, rows))[:_MOST_OUTCOMES] if len(self.summary) > 1 else []
        if len(rest := self.summary[_MOST_OUTCOMES:]):
            sizes = [f"{rest['case_count'].sum():,}", percent(float(rest["share"].sum()))]
            shown.append([*sizes, *[""] * (len(columns) - 2), f"... and {len(rest)} more"])
        return [*columns, "outcome"], shown

    def findings(self) -> list[dict[str, Any]]:
        """The rows as plain data, with the sentences `headline`, `spent` and `evidence`."""
        sentences = {"headline": self._headline, "spent": _spent, "evidence": self._evidence}
        return [
            row | {name: say(row) for name, say in sentences.items()}
            for row in self.table.to_dicts()
        ]

    def spell(self, value: float) -> str:
        """A `value_with` or `value_without`."""
        if self.is_rate:
            return f"{abs(value):.1%}"  # Weighting can leave a zero just below it.
        if self.is_duration:
            return duration(value, self.options.clock)
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"

    def _headline(self, row: dict[str, Any]) -> str:
        is_more, total = row["added"] > 0, abs(row["added_total"])
        amounts = [abs(row["added"]), *sorted([abs(row["added_low"]), abs(row["added_high"])])]
        if self.is_rate:
            each, low, high = (f"{100 * amount:.1f}" for amount in amounts)
            often, more = ("More", "more") if is_more else ("Less", "fewer")
            return (
                f"{often} often: by {each} points (likely {low} to {high}), "
                f"or {counted(round(total), 'case')} {more}."
            )
        each, low, high = map(self.spell, amounts)
        if self.is_duration:
            change = f"Slower: adds {each}" if is_more else f"Faster: saves {each}"
        else:
            change = f"{'Higher' if is_more else 'Lower'} {self.options.measure}: by {each}"
        said = f"{change} per case (likely {low} to {high}), {self.spell(total)} in all."
        if row["added_per_round"] is not None:
            said += f" That is {self.spell(abs(row['added_per_round']))} for each further round."
        return said

    def _evidence(self, row: dict[str, Any]) -> str:
        names = row["outcomes"].split("; ") if row["outcomes"] else []
        ending = f" with the outcome “{names[0]}”" if len(names) == 1 else ""
        others = _OTHERS.get(row["kind"], "without it")
        own, like = self.spell(row["value_with"]), self.spell(row["value_without"])
        # The second is weighted, so it is not the figure of any list of cases.
        return (
            f"Its {counted(row['cases_with'], 'case')}{ending} have a "
            f"{'rate' if self.is_rate else 'median'} of {own}. Going by like cases, they would "
            f"have {like} {others}."
        )


def _some(names: list[str]) -> str:
    more = [f"{len(names) - _MOST_NAMED} more"] * (len(names) > _MOST_NAMED)
    *first, last = [*names[:_MOST_NAMED], *more] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def _spent(row: dict[str, Any]) -> str:
    share = row["place_seconds"] / row["added"] if row["place"] else 0
    if share < _NOTABLE_SHARE:
        return ""
    part = "All of that" if share > 0.95 else f"{share:.0%} of that"
    return f"{part} {'arises' if row['added'] > 0 else 'is saved'} in {row['place']}."

"""A contrast, and the words in which the terminal, the report and the explorer give it."""

from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from infixdb.analysis.options import WITHHELD, ContrastOptions
from infixdb.analysis.outcomes import THEN
from infixdb.analysis.stories import SIGNIFICANCE
from infixdb.phrases import counted, duration, percent

DURATION = "duration_seconds"
_OF_CASE_DATA = ["attribute", "resource"]
_MOST_OUTCOMES = 8
_MOST_NAMED = 3


@dataclass(frozen=True)
class Contrast:
    """`table` has the rows of `findings`, and `summary` those of `outcomes`."""

    table: pl.DataFrame
    summary: pl.DataFrame
    options: ContrastOptions
    is_rate: bool
    tested: int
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
        return f"{title}, among {label or f'those where {among}'}" if among else title

    @property
    def note(self) -> str:
        """To stand below the findings, or in their place."""
        left_out = ""
        if self.withheld:
            left_out = (
                f" Left out: {counted(self.withheld, 'finding')} on attributes or resources, "
                "which `infixdb report --attributes` shows."
            )
        if len(self.table) or self.withheld:
            alike = "Cases are compared with others that end the same way. "
            has_sequels = (
                not self.options.outcome and self.summary["outcome"].str.contains(THEN).any()
            )
            if self.is_duration and has_sequels:
                alike += "The time after the usual end is left out. "
            return (
                f"{alike if self.table['outcomes'].count() else ''}These are associations, not "
                f"causes, and their totals overlap.{left_out}"
            )
        return f"No difference is beyond chance (q < {SIGNIFICANCE}; {self.tested:,} tested)."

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
        return [
            dict(row, headline=self._headline(row), spent=_spent(row), evidence=self._evidence(row))
            for row in self.table.to_dicts()
        ]

    def spell(self, value: float) -> str:
        """A `value_with` or `value_without`."""
        if self.is_rate:
            return f"{value:.1%}"
        if self.is_duration:
            return duration(value)
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"

    def _headline(self, row: dict[str, Any]) -> str:
        is_more, total = row["added"] > 0, abs(row["added_total"])
        amounts = [abs(row["added"]), *sorted([abs(row["added_low"]), abs(row["added_high"])])]
        if self.is_rate:
            each, low, high = (f"{100 * amount:.1f}" for amount in amounts)
            often, more = ("More", "more") if is_more else ("Less", "fewer")
            return (
                f"{often} often: by {each} points (95% interval {low} to {high}), "
                f"or {counted(round(total), 'case')} {more}."
            )
        each, low, high = map(self.spell, amounts)
        if self.is_duration:
            change = f"Slower: adds {each}" if is_more else f"Faster: saves {each}"
        else:
            change = f"{'Higher' if is_more else 'Lower'} {self.options.measure}: by {each}"
        return f"{change} per case (95% interval {low} to {high}), {self.spell(total)} in all."

    def _evidence(self, row: dict[str, Any]) -> str:
        names = row["outcomes"].split("; ") if row["outcomes"] else []
        is_some = 0 < len(names) <= min(_MOST_NAMED, len(self.summary) - 1)
        ending = f" that end in {' or '.join(names)}" if is_some else ""
        others = "done by others" if row["kind"] == "resource" else "without"
        others += ", at the same mix of outcomes" if len(names) > 1 else ""
        return (
            f"A {'rate' if self.is_rate else 'median'} of {self.spell(row['value_with'])} in "
            f"{counted(row['cases_with'], 'case')}{ending}, against "
            f"{self.spell(row['value_without'])} in {row['cases_without']:,} {others}; "
            f"{certainty(row['q_value'], row['similar_count'])}"
        )


def certainty(q_value: float, similar: int) -> str:
    chance = "q < 0.001" if q_value < 0.001 else f"q = {q_value:.3f}"
    return f"{chance}, {similar:,} similar." if similar else f"{chance}."


def _spent(row: dict[str, Any]) -> str:
    if not row["place"] or row["place_seconds"] * row["added"] <= 0:
        return ""
    more = "more" if row["added"] > 0 else "less"
    return f"Above all, {duration(abs(row['place_seconds']))} {more} goes into {row['place']}."

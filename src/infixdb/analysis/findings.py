"""A contrast, and the words in which the terminal, the report and the explorer give it."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from infixdb.analysis.stories import SIGNIFICANCE
from infixdb.phrases import counted, duration

DURATION = "duration_seconds"


@dataclass(frozen=True)
class Contrast:
    """`table` has the columns of `pattern_contrast`, and `pattern`. The findings come first."""

    table: pl.DataFrame
    measure: str | None
    where: str | None
    is_rate: bool

    @property
    def title(self) -> str:
        if self.measure == DURATION:
            return "What sets slow and fast cases apart"
        if self.is_rate:
            return f"What sets apart the cases where {self.where or f'{self.measure} is true'}"
        return f"What sets apart cases with a high or low {self.measure}"

    @property
    def note(self) -> str:
        """To stand below the findings, or in their place."""
        if self.table["finding"].count():
            return (
                "These are associations, not causes: a pattern can mark cases "
                "without being the reason why they differ."
            )
        tested = counted(self.table["q_value"].count(), "pattern")
        return f"No difference is beyond chance (q < {SIGNIFICANCE}; {tested} tested)."

    def findings(self) -> list[dict[str, Any]]:
        """The findings' rows as plain data, each with these too:

        `similar` counts the other patterns of its group. `headline` and `evidence` are sentences,
        and so is `inside`, which is empty in a log without times.
        """
        rows = self.table.with_columns(similar=pl.len().over("group_id") - 1).drop_nulls("finding")
        return [
            dict(
                row, headline=self._headline(row), inside=self._inside(row), evidence=_evidence(row)
            )
            for row in rows.to_dicts()
        ]

    def spell(self, value: float) -> str:
        """A `value_with` or `value_without`."""
        if self.is_rate:
            return f"{value:.1%}"
        if self.measure == DURATION:
            return duration(value)
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"

    def _headline(self, row: dict[str, Any]) -> str:
        higher, lower, figure = "Higher", "Lower", "a median of"
        if self.measure == DURATION:
            higher, lower = "Slower", "Faster"
        elif self.is_rate:
            higher, lower, figure = "More often", "Less often", "a rate of"
        return (
            f"{higher if row['effect'] > 0 else lower}: {figure} "
            f"{self.spell(row['value_with'])} in the {counted(row['cases_with'], 'case')} with it, "
            f"against {self.spell(row['value_without'])} in the {row['cases_without']:,} without."
        )

    def _inside(self, row: dict[str, Any]) -> str:
        if row["inside_seconds"] is None:
            return ""
        inside = f"The fragment itself typically takes {duration(row['inside_seconds'])}"
        gap = row["value_with"] - row["value_without"]
        if self.measure == DURATION and gap > 0:
            return f"{inside}, beside a difference of {duration(gap)}."
        return f"{inside}."


def _evidence(row: dict[str, Any]) -> str:
    q_value = "q < 0.001" if row["q_value"] < 0.001 else f"q = {row['q_value']:.3f}"
    similar = f"; {counted(row['similar'], 'similar pattern')}" if row["similar"] else ""
    return (
        f"Effect {row['effect']:+.2f} (95% interval {row['effect_low']:+.2f} to "
        f"{row['effect_high']:+.2f}), {q_value}{similar}."
    )

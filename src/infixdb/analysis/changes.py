"""The words in which the terminal gives the differences between two logs."""

from typing import Any

import polars as pl

from infixdb.analysis.stories import SIGNIFICANCE
from infixdb.phrases import counted, duration, percent


def described(
    differences: pl.DataFrame, log: str, settings: dict[str, Any]
) -> tuple[str, str, list[list[str]], str]:
    """The title, the totals, each finding's item and sentences, and a closing note."""
    own, other = settings["totals"]
    lead = f"{counted(own['cases'], 'closed case')}, against {other['cases']:,}."
    if own["median"] is not None and other["median"] is not None:
        lead += f" The median takes {duration(own['median'])}, against {duration(other['median'])}."
    rows = differences.with_columns(similar=pl.len().over("group_id") - 1).drop_nulls("finding")
    findings = [[row["item"], _headline(row), _evidence(row)] for row in rows.to_dicts()]
    note = "" if findings else f"No difference is beyond chance (q < {SIGNIFICANCE})."
    return f"How {log} differs from {settings['against']}", lead, findings, note


def _headline(row: dict[str, Any]) -> str:
    is_more, values = row["effect"] > 0, (row["value"], row["value_against"])
    cases = counted(row["cases"], "case")
    if row["kind"] in ("wait", "duration"):
        longer = "longer" if is_more else "shorter"
        change = f"The {'wait' if row['kind'] == 'wait' else 'activity'} is mostly {longer}"
        here, there = map(duration, values)
        return (
            f"{change}: a mean of {here} in {cases}, against {there} in {row['cases_against']:,}."
        )
    change = f"{'More' if is_more else 'Less'} often{' kept' if row['kind'] == 'rule' else ''}"
    here, there = map(percent, values)
    return f"{change}: in {here} of {cases}, against {there} of {row['cases_against']:,}."


def _evidence(row: dict[str, Any]) -> str:
    chance = "q < 0.001" if row["q_value"] < 0.001 else f"q = {row['q_value']:.3f}"
    similar = f", {row['similar']:,} similar" if row["similar"] else ""
    return (
        f"Effect {row['effect']:+.2f} (95% interval {row['effect_low']:+.2f} to "
        f"{row['effect_high']:+.2f}); {chance}{similar}."
    )

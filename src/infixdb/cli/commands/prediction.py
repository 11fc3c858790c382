"""The command that predicts, and lists the cases most at risk."""

from typing import TYPE_CHECKING

import infixdb
from infixdb.cli.options import limit_option, step_command
from infixdb.cli.output import paragraph, section
from infixdb.phrases import duration
from infixdb.steps import prediction
from infixdb.storage.templates import Sql

if TYPE_CHECKING:
    import polars as pl

_AT_RISK = Sql("""
    SELECT rule, case_id, miss_chance, seconds_left, current_activity, chance.reason
    FROM infixdb_miss_chances AS chance JOIN predictions USING (case_id)
    ORDER BY miss_chance DESC, case_id, rule
""")


@step_command(prediction.predict)
@limit_option(10, "cases of each list")
def predict(log: "infixdb.Log", found: "pl.DataFrame", limit: int) -> None:
    from infixdb.prediction.summary import sentences

    with log.store.session() as session:
        paragraph("", " ".join(sentences(session)))
        due = session.query(_AT_RISK).pl()
    for (rule,), own in due.group_by("rule", maintain_order=True):
        rows = [
            (case, f"{chance:.0%}", duration(left), *rest)
            for _, case, chance, left, *rest in own.head(limit).rows()
        ]
        title = f"{rule}: of {len(own):,} due, about {own['miss_chance'].sum():,.0f} will miss it"
        section(title, ["case", "chance", "due in", "at", "reason"], rows, len(own))
    found = found.drop_nulls("remaining_seconds")
    longest = found.sort("remaining_seconds", "case_id", descending=[True, False]).head(limit)
    rows = [
        (case, duration(median), f"{duration(low)} to {duration(high)}", _end(*end), at, why)
        for case, at, median, low, high, *end, why in longest.rows()
    ]
    header = ["case", "remaining", "80% range", "likeliest outcome", "at", "reason"]
    section("Longest to go", header, rows, len(found))


def _end(outcome: str | None, chance: float | None) -> str | None:
    return outcome and f"{outcome} ({chance:.0%})"

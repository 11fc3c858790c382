from typing import TYPE_CHECKING

from infixdb.cli import output
from infixdb.cli.options import step_command
from infixdb.phrases import counted, duration
from infixdb.steps import analysis

if TYPE_CHECKING:
    from infixdb.log import Log


@step_command(analysis.cluster)
def cluster(log: "Log", _: object) -> None:
    with log.store.session() as session:
        found = session.query("analysis/clusters").fetchall()
    for number, cases, variants, median, patterns in found:
        took = "" if median is None else f", a median of {duration(median)}"
        output.heading(
            f"Cluster {number}: {counted(cases, 'case')}, {counted(variants, 'variant')}{took}"
        )
        output.table(
            ["here", "elsewhere", "pattern"],
            [
                (f"{row['share_inside']:.0%}", f"{row['share_outside']:.0%}", row["pattern"])
                for row in patterns
            ],
        )

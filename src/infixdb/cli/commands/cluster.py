from typing import TYPE_CHECKING

import click

from infixdb.cli import output
from infixdb.cli.options import opens_log
from infixdb.phrases import counted, duration

if TYPE_CHECKING:
    from infixdb.log import Log


@click.command()
@opens_log()
@click.option("--clusters", type=int, help="How many. [default: as many as differ clearly]")
def cluster(log: "Log", clusters: int | None) -> None:
    """Group the variants by the patterns they share.

    Fills variant_clusters and cluster_patterns, and prints what tells each cluster apart.
    """
    log.cluster(clusters=clusters)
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

"""The steps that relate patterns to cases."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from infixdb.analysis.options import ContrastOptions
from infixdb.options import Option, Options
from infixdb.steps.step import step

if TYPE_CHECKING:
    import polars as pl

    from infixdb.steps.run import Run


@dataclass(frozen=True, kw_only=True)
class ClusterOptions(Options):
    clusters: Annotated[
        int | None, Option("How many.", default="as many as differ clearly", least=2, most=100)
    ] = None


@step(ContrastOptions, reads=["mine"], tables="contrast")
def contrast(run: "Run", options: ContrastOptions) -> "pl.DataFrame":
    """Find the patterns that set slow cases, or any others, apart.

    Fills pattern_contrast.
    """
    from infixdb.analysis.contrast import compute

    found = compute(run.session, options)
    run.settled.update(measure=found.measure, is_rate=found.is_rate)
    run.session.insert("pattern_contrast", found.table.drop("pattern"))
    return found.table


@step(ClusterOptions, reads=["mine"], tables="cluster")
def cluster(run: "Run", options: ClusterOptions) -> "pl.DataFrame":
    """Group the variants by the patterns that they share.

    Fills variant_clusters and cluster_patterns.
    """
    from infixdb.analysis.cluster import clustered

    clusters, telling = clustered(run.session, options.clusters)
    run.session.insert("variant_clusters", clusters)
    run.session.insert("cluster_patterns", telling)
    return clusters

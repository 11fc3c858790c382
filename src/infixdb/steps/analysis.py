"""The steps that relate patterns to cases."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from infixdb.analysis.options import CONTRAST_HOLDS, CompareOptions, ContrastOptions
from infixdb.errors import OptionError
from infixdb.options import Option, Options
from infixdb.steps.conformance import ordering_of, require_same_order
from infixdb.steps.step import step

if TYPE_CHECKING:
    import polars as pl

    from infixdb.steps.run import Run


@dataclass(frozen=True, kw_only=True)
class ClusterOptions(Options):
    clusters: Annotated[
        int | None, Option("How many.", default="as many as differ clearly", least=2, most=100)
    ] = None


@step(
    ContrastOptions,
    reads=lambda it: ["mine", *["calendar"] * (it.clock == "working")],
    uses=["causes"],
    tables="contrast",
    holds=CONTRAST_HOLDS,
    conditions=lambda it: (it.where, it.among),
)
def contrast(run: "Run", options: ContrastOptions) -> "pl.DataFrame":
    """Find what sets slow cases, or any others, apart from those that are like them.

    Fills findings, symptoms, pattern_contrast, outcomes, case_outcomes and cases.outcome.
    """
    from infixdb.analysis.contrast import compute, pattern_rows
    from infixdb.analysis.outcomes import outcomes_of
    from infixdb.storage.schema import OUTCOME, Schema
    from infixdb.variants.mirrors import mirror

    session = run.session
    outcomes = outcomes_of(session, options.outcome)
    # First, so that the conditions can name the column.
    session.insert("case_outcomes", outcomes.cases.select("case_id", "outcome"))
    mirror(session, OUTCOME)
    found, items = compute(session, options, outcomes)
    patterns = pattern_rows(session, items)
    run.settled.update(measure=found.options.measure, is_rate=found.is_rate, tested=found.tested)
    run.settled.update(planned=found.planned)
    session.insert("pattern_contrast", patterns.drop("pattern"))
    ours = Schema(session).ours()
    tables = {"findings": found.table, "outcomes": found.summary, "symptoms": found.symptoms}
    for table, rows in tables.items():
        if table in ours:
            session.insert(table, rows)
    return patterns


@step(CompareOptions, reads=lambda it: ["variants", (it.against, "variants")], tables="compare")
def compare(run: "Run", options: CompareOptions) -> "pl.DataFrame":
    """Find what differs from another log: activities, patterns, rules and waits.

    Fills differences. Neither log needs stored patterns or rules.
    """
    from infixdb.analysis.compare import SAMPLE_HOLDS, Sample, differences
    from infixdb.storage.memory import held_bytes, room_for
    from infixdb.variants.stored import activities_of

    against = run.name_of(options.against)
    if against == run.store.name:
        raise OptionError(
            "--against must name another log. `infixdb filter` makes one of some cases."
        )
    with run.reading(options.against) as source:
        needed, order = held_bytes(source, SAMPLE_HOLDS), ordering_of(source)
        activities = activities_of(source)
    activities = sorted({*activities, *activities_of(run.session)})
    require_same_order(run, order, "The other cases")
    with room_for(run.session, needed + held_bytes(run.session, SAMPLE_HOLDS), "`compare`"):
        with run.reading(options.against) as source:
            other = Sample.of(source, activities)
        own = Sample.of(run.session, activities)
        found = differences(run.session, own, other, activities, options.top)
    run.settled.update(against=against, totals=[own.totals(), other.totals()])
    run.session.insert("differences", found)
    return found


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

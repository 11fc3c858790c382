"""How the commands of the steps print their results. A step need not be here."""

from typing import TYPE_CHECKING, Any

import click

import infixdb
from infixdb.cli import output
from infixdb.cli.options import (
    limit_option,
    options_of,
    step_command,
)
from infixdb.cli.summaries import (
    print_check,
    print_contrast,
    print_patterns,
)
from infixdb.phrases import counted, duration
from infixdb.skeleton.settings import ViewOptions
from infixdb.steps import analysis, conformance, mining, models

if TYPE_CHECKING:
    import polars as pl

    from infixdb.skeleton.model import Skeleton


@step_command(mining.mine)
def mine(log: "infixdb.Log", _: object) -> None:

    print_patterns(log, limit=20)


@step_command(conformance.skeleton)
@options_of(ViewOptions)
@limit_option(50, "rules of each kind")
@click.option("--output", "path", metavar="FILE", help="Write the rules to a .toml file, to edit.")
def skeleton(
    log: "infixdb.Log", found: "Skeleton", limit: int, path: str | None, **shown: Any
) -> None:
    from infixdb.cli.skeleton_summary import print_skeleton

    print_skeleton(found, limit, **shown)
    if path is not None:
        from infixdb.skeleton.rules_file import save_rules

        save_rules(found, path, log.store.file())
        click.echo(f"Wrote {path}. Edit it, and give it to `infixdb check --rules`.", err=True)


@step_command(conformance.check)
@limit_option(20, "broken rules of a skeleton")
@click.option(
    "--fail-on-violation", is_flag=True, help="Exit with status 3 if a case breaks a rule."
)
def check(log: "infixdb.Log", _: object, limit: int, fail_on_violation: bool) -> None:
    if not print_check(log, limit) and fail_on_violation:
        # 1 and 2 mean that the check did not run.
        raise click.exceptions.Exit(3)


@step_command(conformance.classify)
@limit_option(20, "broken rules")
def classify(log: "infixdb.Log", _: object, limit: int) -> None:
    print_check(log, limit)


@step_command(analysis.contrast)
def contrast(log: "infixdb.Log", _: object) -> None:
    print_contrast(log)


@step_command(analysis.compare)
def compare(log: "infixdb.Log", differences: "pl.DataFrame") -> None:
    from infixdb.analysis.changes import described

    title, lead, findings, note = described(differences, log.name, log.store.require("compare"))
    output.heading(title)
    output.paragraph("  ", lead)
    for number, (item, *sentences) in enumerate(findings, 1):
        output.paragraph(f"{number:>3}. ", item, bold=True)
        for sentence in sentences:
            output.paragraph(" " * 5, sentence)
    output.paragraph("  ", note)


@step_command(analysis.cluster)
def cluster(log: "infixdb.Log", _: object) -> None:
    with log.store.session() as session:
        found = session.rows("analysis/clusters")
    for number, cases, variants, median, patterns in found:
        took = "" if median is None else f", a median of {duration(median)}"
        output.heading(
            f"Cluster {number}: {counted(cases, 'case')}, {counted(variants, 'variant')}{took}"
        )
        rows = [(f"{here:.0%}", f"{elsewhere:.0%}", text) for here, elsewhere, text in patterns]
        output.table(["here", "elsewhere", "pattern"], rows)


@step_command(models.fit)
@limit_option(20, "patterns")
def fit(_: object, verdicts: "pl.DataFrame", limit: int) -> None:
    fits = verdicts["fits"]
    click.echo(f"The model can perform {fits.sum():,} of {counted(len(fits), 'pattern')}.")
    for title, chosen in {"It lacks": ~fits, "Undecided:": fits.is_null()}.items():
        found = verdicts.filter(chosen).select("pattern_id", "support", "pattern", "reason")
        shown = f"; the first {limit}" if len(found) > limit else ""
        heading = f"{title} {counted(len(found), 'pattern')}{shown}"
        rows = [row for *about, why in found.head(limit).rows() for row in (about, ("", "", why))]
        output.section(heading, ["id", "support", "pattern"], rows)

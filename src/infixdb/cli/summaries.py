"""What the commands say about a log, and about the results that it holds."""

from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING

import click

import infixdb
from infixdb.cli import output
from infixdb.cli.spelling import spelled
from infixdb.errors import LimitError
from infixdb.phrases import counted, duration, mining_summary, open_summary, percent
from infixdb.storage.templates import Sql

if TYPE_CHECKING:
    from infixdb.analysis.findings import Contrast
    from infixdb.trends.trend import Trend

_TOP_VARIANT = Sql(
    "SELECT case_count, case_count / (SELECT count(*) FROM cases), variant "
    "FROM variants ORDER BY variant_id LIMIT 1"
)
_PATTERNS = Sql("SELECT pattern_id, support, share, pattern FROM patterns ORDER BY pattern_id")
_INCLUDED = Sql(
    "SELECT pattern_id, support, share, pattern FROM patterns WHERE is_included ORDER BY pattern_id"
)
_OWN_RULES = Sql(
    "SELECT applied_count, broken_count, due_count, unjudged_count, rule FROM checked_rules "
    "ORDER BY broken_count DESC, rule_id"
)


def print_analysis(log: "infixdb.Log") -> None:
    """The news comes first. The report has the rest, and the rules with their exceptions."""
    from infixdb.analysis import contrast
    from infixdb.trends import trend

    print_load(log)
    with log.store.session() as session:
        findings, over_time = contrast.stored(session), trend.stored(session)
    if findings:
        _print_endings(findings)
        _print_findings(findings, ("headline", "spent"), limit=3)
    print_waits(log, limit=2)
    if over_time and len(over_time.changes):
        print_changes(over_time, limit=2, lines=1)
    _print_top_variant(log)
    if log.store.settings("mine"):
        print_patterns(log, limit=5)


def print_load(log: "infixdb.Log") -> None:
    with log.store.session() as session:
        for note, rows in session.rows(Sql("SELECT note, row_count FROM load_notes")):
            count = "" if rows is None else f" ({counted(rows, 'row')})"
            click.echo(
                output.printable(spelled(note, click.get_current_context())) + count, err=True
            )
    print_totals(log)


def print_totals(log: "infixdb.Log") -> None:
    totals = log.totals()
    counts = [
        counted(totals["cases"], "case"),
        counted(totals["events"], "event"),
        counted(totals["activities"], "activity", "activities"),
        counted(totals["variants"], "variant"),
    ]
    click.secho(f"Log {output.printable(log.name)}: {', '.join(counts)}", bold=True)
    if totals["first_day"]:
        median = duration(totals["median_seconds"])
        takes = median and f" The median case takes {median}."
        click.echo(f"From {totals['first_day']} to {totals['last_day']}.{takes}")
    click.echo(output.printable(open_summary(totals["open_cases"], log.store.require("load"))))


def _print_top_variant(log: "infixdb.Log") -> None:
    with log.store.session() as session:
        rows = session.rows(_TOP_VARIANT)
    shown = [(cases, percent(share), variant) for cases, share, variant in rows]
    output.section("The most frequent variant", ["cases", "share", "variant"], shown)


def print_waits(log: "infixdb.Log", limit: int) -> None:
    from infixdb.timing.reasons import explained_waits

    with log.store.session() as session, suppress(LimitError):
        waits = explained_waits(session, limit)
        for is_planned, listed in groupby(waits, lambda wait: wait["is_planned"]):
            output.heading(
                "Planned waits, which are no bottlenecks" if is_planned else "Waits that cost most"
            )
            for number, wait in enumerate(listed, 1):
                cost = f"{percent(wait['share'])} of all waiting, {duration(wait['seconds'])}."
                output.paragraph(
                    f"{number:>3}. ", f"{wait['source']} to {wait['target']}: {cost}", bold=True
                )
                output.paragraph(" " * 5, wait["reason"])


def print_changes(trend: "Trend", limit: int, lines: int) -> None:
    found = trend.sentences()
    part = f"; the largest {limit} of {len(found)}" if len(found) > limit else ""
    output.heading(f"When the process changed{part}")
    for number, (when, sentences) in enumerate(found[:limit], 1):
        output.paragraph(f"{number:>3}. ", f"{when}: {sentences[0]}", bold=True)
        for sentence in sentences[1:lines]:
            output.paragraph(" " * 5, sentence)
    output.paragraph("  ", trend.note)


def print_patterns(log: "infixdb.Log", limit: int) -> None:
    settings = log.store.require("mine")
    with log.store.session() as session:
        patterns = session.query(_PATTERNS)
        count, rows = len(patterns), patterns.limit(limit).fetchall()
        included = session.rows(_INCLUDED) if settings.get("include") else []
    found = mining_summary(settings, count)
    if not rows:
        output.heading(f"{found}. Try a lower --min-support, or --top 20.")
    title = found + (f"; the first {limit}" if count > limit else "")
    for heading, listed in ((title, rows), ("Included patterns", included)):
        shown = [(number, support, percent(share), text) for number, support, share, text in listed]
        output.section(heading, ["id", "support", "share", "pattern"], shown)


def print_contrast(log: "infixdb.Log") -> None:
    from infixdb.analysis.contrast import stored

    with log.store.session() as session:
        contrast = stored(session)
    if contrast:
        output.section("How the closed cases end", *contrast.outcomes())
        _print_findings(contrast, ("headline", "spent", "evidence"))


def _print_endings(contrast: "Contrast") -> None:
    _, rows = contrast.outcomes()
    endings = [f"{outcome} ({share}, median {median})" for _, share, median, outcome in rows[:3]]
    if endings:
        output.paragraph("", f"Commonest outcomes: {', '.join(endings)}.")


def _print_findings(contrast: "Contrast", parts: tuple[str, ...], limit: int | None = None) -> None:
    findings = contrast.findings()
    shown = findings[:limit]
    cut = f"; the first {limit} of {len(findings)}" if len(findings) > len(shown) else ""
    output.heading(contrast.title + cut)
    for finding in shown:
        output.paragraph(f"{finding['finding']:>3}. ", finding["item"], bold=True)
        for part in parts:
            output.paragraph(" " * 5, finding[part])
    output.paragraph("  ", contrast.note)


def print_check(log: "infixdb.Log", limit: int) -> bool:
    """How many cases fit, and the rules, after `check` or `classify`. Returns whether all fit."""
    from infixdb.skeleton.broken import ranked_broken_rules

    with log.store.session() as session:
        fitting, checked, excluded, obliged = session.row("skeleton/verdicts").values()
        own, broken = session.rows(_OWN_RULES), ranked_broken_rules(session)
    share = f" ({percent(fitting / checked)})" if checked else ""
    output.heading(f"Fitting: {fitting:,} of {counted(checked, 'case')}{share}")
    if excluded:
        click.echo(f"The skeleton's filter excludes {counted(excluded, 'other case')}.")
    if obliged:
        click.echo(f"{counted(obliged, 'open case')} may yet meet some rules: see obligations.")
    if own:
        header = ("applies to", "broken", "still due", "not judged", "rule")
        output.section("Your rules, in cases", header, own)
    else:
        first = broken.head(limit).select("rule", "cases").rows()
        rows = [(cases, percent(cases / checked), rule) for rule, cases in first]
        output.section(
            "Broken rules that matter most", ("cases", "share", "rule"), rows, len(broken)
        )
    return bool(fitting == checked)

"""The steps that learn rules, and judge cases by them."""

import logging
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

from infixdb.errors import OptionError
from infixdb.options import LogName, Option, Options
from infixdb.skeleton.settings import Settings
from infixdb.steps.step import Input, step
from infixdb.storage.templates import Sql, quote

if TYPE_CHECKING:
    import polars as pl

    from infixdb.skeleton.model import Skeleton
    from infixdb.steps.run import Run
    from infixdb.storage.session import Session

logger = logging.getLogger(__name__)

# Two activities have up to three rules.
_BYTES_PER_PAIR = 75
_NAME = "The name of this check. It replaces only the check of that name."


@dataclass(frozen=True)
class CheckOptions(Options):
    against: Annotated[LogName | None, Option("Use this log's skeleton.", "LOG", "its own")] = None
    rules: Annotated[
        Any,
        Option(
            "Use the rules of this TOML file, and no skeleton. In Python, also a list of dicts.",
            "FILE",
            withheld_as="(your own rules)",
        ),
    ] = None
    name: Annotated[
        str | None,
        Option(_NAME, "NAME", "the stem of the rules' file, or else rules or skeleton"),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rules is not None and self.against is not None:
            raise OptionError("Give rules or against, not both.")


@dataclass(frozen=True)
class ClassifyOptions(Options):
    against: Annotated[LogName, Option("The log to learn the process from.", "LOG")]
    name: Annotated[str | None, Option(_NAME, "NAME", "classify")] = None


@step(Settings, reads=["variants"], tables="skeleton")
def skeleton(run: "Run", options: Settings) -> "Skeleton":
    """Discover the rules that the log obeys: its log skeleton (Verbeek).

    Fills skeleton_activities and skeleton_relations.
    """
    from infixdb.skeleton.discover import learn, prepare
    from infixdb.storage.memory import room_for

    pairs = prepare(run.session, options) ** 2
    with room_for(run.session, _BYTES_PER_PAIR * pairs, "`skeleton`"):
        found = learn(run.session, options)
        run.session.insert("skeleton_activities", found.activities)
        run.session.insert("skeleton_relations", found.coded)
    return found


def _inputs(options: CheckOptions) -> list[Input]:
    from infixdb.rules.rulebook import read_rulebook

    if options.rules is None:
        return ["variants", (options.against, "skeleton")]
    clocks = {rule.clock for rule in read_rulebook(options.rules).rules}
    return ["variants", *["calendar"] * ("working" in clocks)]


def _conditions(options: CheckOptions) -> list[str | None]:
    from infixdb.rules.rulebook import read_rulebook

    rules = [] if options.rules is None else read_rulebook(options.rules).rules
    return [
        text for rule in rules for text in (rule.where, rule.attribute and quote(rule.attribute))
    ]


@step(
    CheckOptions,
    reads=_inputs,
    tables="check",
    conditions=_conditions,
)
def check(run: "Run", options: CheckOptions) -> "pl.DataFrame":
    """Find the cases that break a stored skeleton, or rules of your own.

    Fills conformance, violations and obligations and, for your own rules, checked_rules. It
    joins the earlier checks in checks and check_violations.
    """
    if options.rules is None:
        _check_skeleton(run, options)
    else:
        from infixdb.rules.check import check_rules
        from infixdb.rules.rulebook import read_rulebook

        book = read_rulebook(options.rules)
        # It runs again with the rules as they are now, whatever becomes of their file.
        run.options["rules"] = book.document
        logger.info("Checking the cases against the rules")
        check_rules(run.session, book)
    return _kept(run, "check", options)


def _check_skeleton(run: "Run", options: CheckOptions) -> None:
    from infixdb.skeleton import sentences
    from infixdb.skeleton.traces import make_traces
    from infixdb.storage import runs

    session = run.session
    with run.reading(options.against) as source:
        settings = Settings.taken_from(runs.require(source, "skeleton"))
        order = ordering_of(source)
        for name, table in {"activities": "activities", "rules": "relations"}.items():
            _borrow(session, f"model_{name}", source, f"skeleton_{table}")
    require_same_order(run, order, "The rules")
    logger.info("Checking the cases against the skeleton")
    run.settled.update(against=run.name_of(options.against), skeleton=vars(settings))
    make_traces(session, replace(settings, noise=0, closed_only=False))
    session.register(wording=sentences.wording(settings))
    session.run("skeleton/check")


def _borrow(session: "Session", name: str, source: "Session", table: str) -> None:
    """A table of some log under another name. Only one of another database is copied."""
    rows = f"FROM {quote(source.qualified(table))}"
    if source is not session:
        session.register(borrowed=source.query(Sql(rows)).to_arrow_reader(100_000))
        session.run(Sql(f"CREATE OR REPLACE TEMP TABLE copied_{name} AS FROM borrowed"))
        rows = f"FROM copied_{name}"
    session.run(Sql(f"CREATE OR REPLACE TEMP VIEW {name} AS {rows}"))


@step(ClassifyOptions, reads=lambda it: ["variants", (it.against, "variants")], tables="check")
def classify(run: "Run", options: ClassifyOptions) -> "pl.DataFrame":
    """Judge whether the process behind another log could have produced each case.

    That log may be noisy, and needs no skeleton. Fills the tables that `check` does.
    """
    from infixdb.classifier.classify import Classifier

    with run.reading(options.against) as source:
        classifier, order = Classifier.learnt_from(source), ordering_of(source)
    require_same_order(run, order, "The rules")
    run.settled.update(against=run.name_of(options.against), classifier=classifier.summary())
    classifier.judge(run.session)
    return _kept(run, "classify", options)


def ordering_of(session: "Session") -> str:
    from infixdb.storage import runs

    settings = runs.require(session, "variants")
    if settings["granularity"]:
        return f"--granularity {settings['granularity']}"
    return f"--back-to-back {settings['back_to_back']}"


def require_same_order(run: "Run", other: str, what: str) -> None:
    """What is in order under one setting is concurrent under another, and would break rules."""
    if (own := ordering_of(run.session)) != other:
        raise OptionError(
            f"{what} come from a log with {other}, and this log has {own}. Order both alike, "
            f"as by `infixdb derive {other}` on this one."
        )


def _kept(run: "Run", command: str, options: Options) -> "pl.DataFrame":
    """Store the check under its name, and return its verdicts."""
    from infixdb.steps import checks

    name = checks.name_of(command, vars(options))
    checks.keep_violations(run.session, name)
    verdicts: pl.DataFrame = run.session.query(Sql("FROM conformance ORDER BY case_id")).pl()
    run.options["name"], run.settled["unfit_count"] = name, verdicts["fits"].not_().sum()
    return verdicts

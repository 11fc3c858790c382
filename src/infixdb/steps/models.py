"""The steps that hold a log against a process model."""

import logging
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from infixdb.options import Option, Options
from infixdb.steps.step import step
from infixdb.storage.templates import Sql

if TYPE_CHECKING:
    import polars as pl

    from infixdb.alignments.summary import AlignmentSummary
    from infixdb.models.net import Net
    from infixdb.steps.run import Run

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelOptions(Options):
    model: Annotated[
        Any,
        Option(
            "A PNML, PTML or BPMN file or, in Python, a pm4py model.",
            is_argument=True,
            withheld_as="(a model)",
        ),
    ]
    max_states: Annotated[int, Option("Leave an answer NULL past N states of a search.")] = 100_000


@step(ModelOptions, reads=["mine"], tables="fit")
def fit(run: "Run", options: ModelOptions) -> "pl.DataFrame":
    """Find the patterns that a process model lacks.

    Fills pattern_fit.
    """
    import polars as pl

    from infixdb.models.judge import Judge
    from infixdb.trees.parser import parse_pattern

    logger.info("Exploring the model")
    judge = Judge(_net(run, options.model), options.max_states)
    query = Sql("SELECT pattern_id, pattern, support, share FROM patterns ORDER BY pattern_id")
    patterns: pl.DataFrame = run.session.query(query).pl()
    logger.info("Trying %d patterns", len(patterns))
    verdicts = [judge.verdict(parse_pattern(text)) for text in patterns["pattern"]]
    schema = {"fits": pl.Boolean, "reason": pl.String}
    found = patterns.hstack(pl.DataFrame(verdicts, schema, orient="row"))
    run.session.insert("pattern_fit", found.select("pattern_id", *schema))
    return found


@step(ModelOptions, reads=["variants"], tables="align")
def align(run: "Run", options: ModelOptions) -> "AlignmentSummary":
    """Find where each case deviates from a process model.

    Fills alignments and alignment_moves.
    """
    from infixdb.alignments.align import Alignments
    from infixdb.alignments.rows import cost_rows, move_rows, read_orders
    from infixdb.alignments.summary import summary

    net = _net(run, options.model)
    groups, orders = read_orders(run.session)
    logger.info("Aligning the cases")
    found = Alignments(net, orders, options.max_states)
    run.session.insert("order_alignments", cost_rows(groups, found, options.max_states))
    run.session.insert("order_moves", move_rows(groups, found))
    run.settled |= {"fitness": found.fitness, "precision": found.precision}
    return summary(net, found)


def _net(run: "Run", model: object) -> "Net":
    """What the option `model` stands for, with the log's spelling of its activities."""
    from infixdb.models.names import name_differences
    from infixdb.models.reading import read_net

    activities = run.session.column(Sql("SELECT DISTINCT activity FROM order_instances"))
    net = read_net(model, activities)
    run.options["model"] = (
        str(Path(model).absolute()) if isinstance(model, str | PathLike) else None
    )
    for sentence in name_differences(net, activities):
        logger.warning("%s", sentence)
    return net

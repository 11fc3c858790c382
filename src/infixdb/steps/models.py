"""The steps that hold a log against a process model."""

import logging
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from infixdb.options import Option, Options
from infixdb.steps.step import step
from infixdb.storage.templates import Sql

if TYPE_CHECKING:
    import polars as pl

    from infixdb.alignments.summary import AlignmentSummary
    from infixdb.models.net import Net
    from infixdb.steps.run import Run

logger = logging.getLogger(__name__)

ALIGNING_HOLDS = {"order_instances": 220, "orders": 400}


@dataclass(frozen=True)
class ModelOptions(Options):
    model: Annotated[
        Any,
        Option(
            "A stored model's name, a PNML, PTML or BPMN file or, in Python, a model itself.",
            is_argument=True,
            withheld_as="(a model)",
        ),
    ]
    max_states: Annotated[int, Option("Leave an answer NULL past N states of a search.")] = 100_000


def _stored_model(options: ModelOptions) -> list[str]:
    return [f"models/{options.model}"] if isinstance(options.model, str) else []


@step(ModelOptions, reads=lambda options: ["mine", *_stored_model(options)], tables="fit")
def fit(run: "Run", options: ModelOptions) -> "pl.DataFrame":
    """Find the patterns that a process model lacks.

    Fills pattern_fit.
    """
    import polars as pl

    from infixdb.models.judge import Judge
    from infixdb.trees.parser import parse_pattern
    from infixdb.variants.stored import activities_of

    logger.info("Exploring the model")
    judge = Judge(_net(run, options.model, activities_of(run.session)), options.max_states)
    query = Sql("SELECT pattern_id, pattern, support, share FROM patterns ORDER BY pattern_id")
    patterns: pl.DataFrame = run.session.query(query).pl()
    logger.info("Trying %d patterns", len(patterns))
    verdicts = [judge.verdict(parse_pattern(text)) for text in patterns["pattern"]]
    schema = {"fits": pl.Boolean, "reason": pl.String}
    found = patterns.hstack(pl.DataFrame(verdicts, schema, orient="row"))
    run.session.insert("pattern_fit", found.select("pattern_id", *schema))
    return found


@step(
    ModelOptions,
    reads=lambda options: ["variants", *_stored_model(options)],
    tables="align",
    holds=ALIGNING_HOLDS,
)
def align(run: "Run", options: ModelOptions) -> "AlignmentSummary":
    """Find where each case deviates from a process model.

    Fills alignments and alignment_moves.
    """
    from infixdb.alignments.align import Alignments
    from infixdb.alignments.rows import cost_rows, move_rows, read_orders
    from infixdb.alignments.summary import summary

    groups, orders = read_orders(run.session)
    net = _net(run, options.model, orders.activities)
    logger.info("Aligning the cases")
    found = Alignments(net, orders, options.max_states)
    run.session.insert("order_alignments", cost_rows(groups, found, options.max_states))
    run.session.insert("order_moves", move_rows(groups, found))
    run.settled |= {"fitness": found.fitness, "precision": found.precision}
    return summary(net, found)


def _net(run: "Run", model: object, activities: list[str]) -> "Net":
    """What the option `model` stands for, with the log's spelling of its activities."""
    from infixdb.discovery.model import Model
    from infixdb.discovery.stored import model_names, read_model
    from infixdb.models.names import name_differences, respelled
    from infixdb.models.reading import read_net

    names = model_names(run.session) if isinstance(model, str | Model) else []
    if isinstance(model, str) and (
        model in names or not (Path(model).suffix or Path(model).exists())
    ):
        model = read_model(run.session, model)
    if isinstance(model, Model):
        net = respelled(model.net, activities)
        is_stored = model.name in names and read_model(run.session, model.name).tree == model.tree
        run.options["model"] = model.name if is_stored else None
    else:
        net = read_net(model, activities)
        is_file = isinstance(model, str | PathLike)
        run.options["model"] = str(Path(cast(str, model)).absolute()) if is_file else None
    for sentence in name_differences(net, activities):
        logger.warning("%s", sentence)
    return net

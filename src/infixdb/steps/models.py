"""The step that tries the stored patterns on a model."""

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

    from infixdb.steps.run import Run

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class FitOptions(Options):
    model: Annotated[
        Any,
        Option(
            "A PNML, PTML or BPMN file or, in Python, a pm4py model.",
            is_argument=True,
            withheld_as="(a model)",
        ),
    ]
    max_states: Annotated[int, Option("Leave a pattern undecided past N states of a search.")] = (
        100_000
    )


@step(FitOptions, reads=["mine"], tables="fit")
def fit(run: "Run", options: FitOptions) -> "pl.DataFrame":
    """Find the patterns that a process model lacks.

    Fills pattern_fit.
    """
    import polars as pl

    from infixdb.models.judge import Judge
    from infixdb.models.reading import read_net
    from infixdb.trees.parser import parse

    logger.info("Exploring the model")
    judge = Judge(read_net(options.model), options.max_states)
    is_file = isinstance(options.model, str | PathLike)
    run.options["model"] = str(Path(options.model).absolute()) if is_file else None
    query = Sql("SELECT pattern_id, pattern, support, share FROM patterns ORDER BY pattern_id")
    patterns: pl.DataFrame = run.session.query(query).pl()
    logger.info("Trying %d patterns", len(patterns))
    verdicts = [judge.verdict(parse(text)) for text in patterns["pattern"]]
    schema = {"fits": pl.Boolean, "reason": pl.String}
    found = patterns.hstack(pl.DataFrame(verdicts, schema, orient="row"))
    run.session.insert("pattern_fit", found.select("pattern_id", *schema))
    return found

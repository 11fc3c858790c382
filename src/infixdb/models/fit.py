"""The step that tries the stored patterns on a model."""

import logging
from os import PathLike

import polars as pl

from infixdb.errors import OptionError
from infixdb.models.judge import Judge
from infixdb.models.reading import read_net
from infixdb.phrases import counted
from infixdb.storage.store import Store
from infixdb.trees.parser import parse

logger = logging.getLogger(__name__)

DEFAULT_MAX_STATES = 100_000


def fit(store: Store, model: object, *, max_states: int | None = None) -> pl.DataFrame:
    """Fill `pattern_fit`, and return it with each pattern's text and support."""
    max_states = DEFAULT_MAX_STATES if max_states is None else max_states
    if not isinstance(max_states, int) or max_states < 1:
        raise OptionError(f"max_states must be a whole number from 1 up, not {max_states!r}.")
    store.require("mine")
    logger.info("Exploring the model")
    judge = Judge(read_net(model), max_states)
    name = str(model) if isinstance(model, str | PathLike) else None
    with store.step("fit", model=name, max_states=max_states) as session:
        patterns = session.query("models/patterns").fetchall()
        logger.info("Trying %s", counted(len(patterns), "pattern"))
        verdicts = [(number, *judge.verdict(parse(text))) for number, text in patterns]
        schema = {"pattern_id": pl.Int32, "fits": pl.Boolean, "reason": pl.String}
        session.register(verdicts=pl.DataFrame(verdicts, schema, orient="row"))
        stored: pl.DataFrame = session.query("models/store").pl()
    return stored

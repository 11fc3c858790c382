"""The steps that make process models, and store them by name."""

import logging
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Literal

from infixdb.errors import OptionError
from infixdb.options import Option, Options, Share
from infixdb.steps.step import step

if TYPE_CHECKING:
    from infixdb.alignments.orders import Orders
    from infixdb.discovery.model import Model
    from infixdb.steps.run import Run

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class DiscoverOptions(Options):
    model: Annotated[str, Option("The name to store the model under.", "NAME")] = "main"
    method: Annotated[Literal["inductive"], Option("How to find it.")] = "inductive"
    noise: Annotated[
        Share | None,
        Option(
            "Leave out behaviour that is rarer than this, as 0.2 or 20%. At 0, every case fits.",
            "SHARE",
            default="the best that a search finds",
        ),
    ] = None
    top_variants: Annotated[
        int | None, Option("Model the N most frequent variants, so that all of them fit.")
    ] = None


@step(DiscoverOptions, reads=["variants"], tables="models", keeps=lambda options: options.model)
def discover(run: "Run", options: DiscoverOptions) -> "Model":
    """Discover a process model, and store it.

    Adds a row to models, in the place of any of that name.
    """
    from infixdb.alignments.rows import read_orders
    from infixdb.discovery.model import Model
    from infixdb.discovery.search import discovered
    from infixdb.discovery.variants import counted_variants
    from infixdb.models.process_tree import net_of_tree

    _require_name(options.model)
    _, orders = read_orders(run.session)
    logger.info("Searching for a model")
    variants = counted_variants(run.session)
    tree, settings = discovered(variants, orders, _noise(options), options.top_variants)
    model = Model(options.model, net_of_tree(tree), tree, options.method, settings)
    return _stored(run, model, orders)


def _noise(options: DiscoverOptions) -> float | None:
    from infixdb.arguments import share

    if options.noise is None:
        return None
    if (noise := share(options.noise)) is None:
        raise OptionError(
            f"noise must be a share from 0 to 1, as 0.2 or 20%, not {options.noise!r}."
        )
    if noise and options.top_variants:
        raise OptionError("All of the top variants fit, so give top_variants or noise, not both.")
    return float(noise)


def _require_name(name: str) -> None:
    if not name.strip() or {"/", "\\"} & set(name) or name.lower().endswith(_MODEL_FILES):
        raise OptionError(f"A model cannot be named {name!r}. To write a file, use --output.")


_MODEL_FILES = (".bpmn", ".pnml", ".ptml", ".svg", ".xml")


def _stored(run: "Run", model: "Model", orders: "Orders") -> "Model":
    """With its figures on the whole log."""
    from infixdb.alignments.align import Alignments
    from infixdb.discovery.stored import store_model

    logger.info("Aligning the log with it")
    found = Alignments(model.net, orders)
    model = replace(
        model, fitness=found.fitness, precision=found.precision, fitting_share=found.fitting_share
    )
    store_model(run.session, model)
    return model

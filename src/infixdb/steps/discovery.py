"""The steps that make process models, and store them by name."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from infixdb.errors import LimitError, OptionError
from infixdb.options import Names, Option, Options, Share
from infixdb.phrases import counted
from infixdb.steps.models import ALIGNING_HOLDS
from infixdb.steps.step import step
from infixdb.storage.templates import Sql

if TYPE_CHECKING:
    import polars as pl

    from infixdb.alignments.orders import Orders
    from infixdb.discovery.model import Model
    from infixdb.models.process_tree import ProcessTree
    from infixdb.steps.run import Run

logger = logging.getLogger(__name__)

_MODEL_FILES = (".bpmn", ".pnml", ".ptml", ".svg", ".xml")
_PATTERNS = Sql("SELECT pattern_id, pattern, support FROM patterns")


@contextmanager
def _refusing_deep_trees() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise LimitError(
            "A variant or the model is nested hundreds of levels deep, which is too deep to model. "
            "Leave such cases out with `filter`."
        ) from None


@dataclass(frozen=True, kw_only=True)
class DiscoverOptions(Options):
    model: Annotated[str, Option("The name to store the model under.", "NAME")] = "main"
    method: Annotated[
        Literal["inductive", "skeleton"],
        Option("How to find it. With skeleton, an activity can be in several places."),
    ] = "inductive"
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


@step(
    DiscoverOptions,
    reads=["variants"],
    tables="models",
    keeps=lambda options: options.model,
    holds=ALIGNING_HOLDS,
)
@_refusing_deep_trees()
def discover(run: "Run", options: DiscoverOptions) -> "Model":
    """Discover a process model, and store it.

    Adds a row to models, in the place of any of that name.
    """
    from infixdb.alignments.rows import read_orders
    from infixdb.discovery.model import Model
    from infixdb.discovery.search import discovered
    from infixdb.discovery.variants import read_variants

    _require_name(options.model)
    _, orders = read_orders(run.session)
    logger.info("Searching for a model")
    settings = {"noise": _noise(options), "top_variants": options.top_variants}
    if options.method == "inductive":
        tree = discovered(read_variants(run.session), orders, _noise(options), options.top_variants)
    elif options.noise is None and options.top_variants is None:
        from infixdb.discovery.skeleton import from_skeletons

        tree = from_skeletons(run.session)
    else:
        raise OptionError("The skeleton method finds the noise. Drop --noise and --top-variants.")
    model = Model(options.model, tree, options.method, settings)
    return _stored(run, model, orders)


@dataclass(frozen=True, kw_only=True)
class GrowOptions(Options):
    model: Annotated[
        str | PathLike[str],
        Option("A stored model, or a PTML file to import under the file's name.", "NAME"),
    ] = "main"
    variant: Annotated[Names, Option("The id of a variant to add.", "ID")] = ()
    pattern: Annotated[
        Names, Option("An infix to add or, with [start] or [end], a prefix or suffix.", "TEXT")
    ] = ()
    save_as: Annotated[
        str | None,
        Option("Store the result under this name, and leave the model as it is.", "NAME"),
    ] = None


def _file_of(options: GrowOptions) -> Path | None:
    is_name = isinstance(options.model, str) and _is_name(options.model)
    return None if is_name else Path(str(options.model))


def _grown_name(options: GrowOptions) -> str | None:
    if not (options.variant or options.pattern or options.save_as):
        return None
    return options.save_as or (file.stem if (file := _file_of(options)) else str(options.model))


@step(GrowOptions, reads=["variants"], tables="models", keeps=_grown_name, holds=ALIGNING_HOLDS)
@_refusing_deep_trees()
def grow(run: "Run", options: GrowOptions) -> "Model | pl.DataFrame":
    """Extend a model so that variants or patterns fit or, given none, suggest patterns.

    Changes its row in models. Whatever fitted before still fits.
    """
    from infixdb.alignments.rows import read_orders
    from infixdb.arguments import nearest
    from infixdb.discovery.advice import Adviser
    from infixdb.discovery.blocks import alphabet, rooted
    from infixdb.discovery.variants import read_variants, whole_case
    from infixdb.storage.runs import require
    from infixdb.trees.parser import parse
    from infixdb.trees.tree import leaves

    variants, (_, orders) = read_variants(run.session), read_orders(run.session)
    model, adviser = _to_grow(run, options, orders.activities), Adviser(variants, orders)
    tree: ProcessTree = model.tree
    if (name := _grown_name(options)) is None:
        require(run.session, "mine")
        logger.info("Trying the patterns that the model lacks")
        return adviser.suggestions(tree, run.session.query(_PATTERNS).pl())
    _require_name(name)
    texts = [*(whole_case(variants, it) for it in options.variant), *options.pattern]
    for pattern in map(parse, texts):
        new = {leaf.activity for leaf in leaves(pattern) if not leaf.is_artificial} - alphabet(tree)
        for it in sorted(new.difference(orders.activities)):
            logger.warning("Adding %r, which no case has. %s", it, nearest(it, orders.activities))
        tree = adviser.grown(tree, pattern)
    run.options["model"], grown_by = name, tuple(dict.fromkeys([*model.grown_by, *texts]))
    model = replace(model, name=name, tree=rooted(tree), grown_by=grown_by)
    return _stored(run, model, orders)


def _to_grow(run: "Run", options: GrowOptions, activities: list[str]) -> "Model":
    from infixdb.discovery.blocks import plain, rooted
    from infixdb.discovery.model import Model
    from infixdb.discovery.stored import model_names, read_model
    from infixdb.models.names import name_differences, speller
    from infixdb.models.reading import read_tree

    if (file := _file_of(options)) is None:
        return read_model(run.session, str(options.model))
    if not options.save_as and _grown_name(options) in model_names(run.session):
        raise OptionError(
            f"A model named {file.stem!r} is stored already. Grow that with --model {file.stem}, "
            "or say with --save-as under which name to store the file's."
        )
    tree = rooted(plain(read_tree(file), speller(activities)))
    model = Model(file.stem, tree, "imported")
    for sentence in name_differences(model.net, activities):
        logger.warning("%s", sentence)
    return model


def _noise(options: DiscoverOptions) -> float | None:
    from infixdb.arguments import share

    if options.noise is None:
        return None
    if (noise := share(options.noise)) is None:
        raise OptionError(
            f"--noise must be a share from 0 to 1, as 0.2 or 20%, not {options.noise!r}."
        )
    if noise and options.top_variants:
        raise OptionError("All top variants fit, so give --top-variants or --noise, not both.")
    return float(noise)


def _is_name(text: str) -> bool:
    return {"/", "\\"}.isdisjoint(text) and not text.lower().endswith(_MODEL_FILES)


def _require_name(name: str) -> None:
    if not (name.strip() and _is_name(name)):
        raise OptionError(f"A model cannot be named {name!r}. To write a file, use --output.")


def _stored(run: "Run", model: "Model", orders: "Orders") -> "Model":
    """With its figures on the whole log, unless so much is concurrent that they would take long."""
    from infixdb.alignments.align import SWEPT_MARKINGS, Alignments
    from infixdb.discovery.blocks import marking_count
    from infixdb.discovery.stored import model_names, read_model, store_model

    is_stored = model.name in model_names(run.session)
    earlier = read_model(run.session, model.name).grown_by if is_stored else ()
    if lost := set(earlier).difference(model.grown_by):
        added = counted(len(lost), "addition")
        logger.warning("Replaced the model %r, with its %s by `grow`.", model.name, added)
    model = replace(model, fitness=None, precision=None, fitting_share=None)
    if marking_count(model.tree) > SWEPT_MARKINGS:
        logger.warning("The model has too many states to measure quickly. Use `align` for that.")
    else:
        logger.info("Aligning the log with it")
        found = Alignments(model.net, orders)
        figures = {it: getattr(found, it) for it in ("fitness", "precision", "fitting_share")}
        model = replace(model, **figures)
    store_model(run.session, model)
    return model

"""The loop of Martini et al.: a model, the frequent patterns that it lacks, and growing by one."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import polars as pl

from infixdb.alignments.rows import read_orders
from infixdb.alignments.summary import AlignmentSummary
from infixdb.discovery.advice import Adviser
from infixdb.discovery.model import Model
from infixdb.discovery.stored import read_model, store_model
from infixdb.discovery.variants import read_variants
from infixdb.explorer import address
from infixdb.explorer.pattern_views import mined
from infixdb.explorer.views import Page, View, later
from infixdb.explorer.workspace import Workspace, job
from infixdb.steps import discovery, models
from infixdb.steps.current import run_step
from infixdb.storage.schema import Schema
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql

_PATTERNS = Sql("SELECT pattern_id, pattern, support FROM patterns")


@dataclass(frozen=True, eq=False)
class Aligned:
    """A trial log, aligned with a model."""

    store: Store
    model: Model
    summary: AlignmentSummary


def model(workspace: Workspace) -> View:
    found = aligned(workspace)
    summary, suffixes = found.summary, ("bpmn", "pnml", "ptml")
    files = {suffix: partial(_file, found.model, suffix) for suffix in suffixes}
    context = {"model": found.model, "summary": summary, "page": Page.of(summary.deviations)}
    context["suggestions"] = later(lambda: _suggestions(workspace, found, mined(workspace)))
    context["storing"] = model_commands(workspace)
    return View(context, None, summary.deviations, lambda: summary.picture, files)


def model_commands(workspace: Workspace) -> list[str]:
    """Those that store the page's model. A sub-log starts without models, so it takes the file."""
    if not workspace.is_whole:
        saved = discovery.GrowOptions(model="model.ptml", save_as=_name(workspace) or "main")
        return [workspace.command("grow", options=saved)]
    name, added = _name(workspace), address.texts("add")
    growth = discovery.GrowOptions(model=name or "main", pattern=added)
    return [
        *[workspace.command("discover")] * (name is None),
        *[workspace.command("grow", options=growth)] * bool(added),
    ]


def _name(workspace: Workspace) -> str | None:
    stored = tuple(sorted(workspace.whole.models, key=lambda name: name != "main"))
    return address.choice("model", stored) if stored else None


def aligned(workspace: Workspace) -> Aligned:
    """The stored model that the address names, or else one found here, grown by each `add`.

    Chosen cases are aligned with a model of their whole log.
    """
    # So that the page shows the search's progress.
    _first_model(workspace.whole, name := _name(workspace))
    return _aligned(workspace, name, tuple(address.texts("add")))


@job("Searching for a model")
def _first_model(workspace: Workspace, name: str | None) -> Model:
    if name is None:
        return run_step(workspace.trial(), discovery.discover, discovery.DiscoverOptions())
    with workspace.store.session() as session:
        return read_model(session, name)


@job("Aligning the cases")
def _aligned(workspace: Workspace, name: str | None, added: tuple[str, ...]) -> Aligned:
    found, trial = _first_model(workspace.whole, name), workspace.trial()
    if added:
        with trial.session() as session:
            Schema(session).create(discovery.grow.tables)
            store_model(session, found)
        options = discovery.GrowOptions(model=found.name, pattern=added)
        found = cast(Model, run_step(trial, discovery.grow, options))
    summary = run_step(trial, models.align, models.ModelOptions(found))
    _ = summary.picture
    return Aligned(trial, found, summary)


@job("Trying the patterns that the model lacks", is_leased=False)
def _suggestions(workspace: Workspace, found: Aligned, store: Store) -> pl.DataFrame:
    with workspace.explorer.lease, store.session() as session:
        adviser = Adviser(read_variants(session), read_orders(session)[1])
        patterns = session.query(_PATTERNS).pl()
    return adviser.suggestions(found.model.tree, patterns)


def _file(found: Model, suffix: str) -> bytes:
    with TemporaryDirectory(prefix="infixdb-") as folder:
        found.save(path := Path(folder, f"model.{suffix}"))
        return path.read_bytes()

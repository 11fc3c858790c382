"""The patterns of a part of each case: of a stretch, or of what is left without the symptoms."""

from dataclasses import replace

import polars as pl

from infixdb.analysis import candidates
from infixdb.analysis.candidates import Family
from infixdb.analysis.features import occurrences
from infixdb.mining.options import MiningOptions
from infixdb.mining.search import Finder
from infixdb.mining.threshold import mined_with
from infixdb.mining.variants import Variants
from infixdb.storage import runs
from infixdb.storage.session import Session


def projected_patterns(session: Session, stored: pl.DataFrame, cases: pl.DataFrame) -> Family:
    """The `stored` patterns and then those that are mined likewise, in the `kept_instances`."""
    kept = session.query("analysis/kept_variants").pl()
    kept = cases.select("order_id").join(kept, "order_id", "left", maintain_order="left")
    counts = kept.drop_nulls().group_by("variant").len().sort("variant")
    finder, settings = Finder(counts["variant"]), runs.require(session, "mine")
    summary = session.row("mining/variants")
    spelt = {it["activity"]: it["spelling"] for it in summary["spellings"]}
    spellings = [spelt[name] for name in finder.nodes.activities]
    variants = Variants(finder.nodes, spellings, counts["len"].cast(pl.Int64), len(cases))
    total = summary["cases"] if settings["weight"] == "cases" else len(summary["case_counts"])
    share = min(settings["share"] or settings["min_count"] / total, 1)
    asked = settings | {"min_support": share, "min_count": None, "top": None, "include": ()}
    options = MiningOptions.taken_from(asked)
    skipped = tuple(it for it in options.skip_activity if it in finder.nodes.activities)
    _, mined = mined_with(variants, replace(options, skip_activity=skipped))
    new = mined.patterns.join(stored, "pattern", "anti", maintain_order="left")
    patterns = pl.concat([stored, new.drop("pattern_id")], how="diagonal_relaxed")
    found = occurrences(finder, patterns["pattern"], fold_loops=options.fold_loops).sign()
    variant_ids = kept["variant"].rank("dense").fill_null(0).to_numpy()
    return candidates.patterns(patterns, found.astype(float), variant_ids)

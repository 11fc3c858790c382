"""Grouping variants by the patterns that they share."""

import logging

import numpy as np
import polars as pl
from scipy.cluster.hierarchy import fcluster, ward
from scipy.cluster.vq import vq

from infixdb.analysis.incidence import NEARLY_SAME, Marks, read_incidence, read_patterns
from infixdb.errors import OptionError
from infixdb.phrases import counted
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql
from infixdb.trees.ranges import Array

logger = logging.getLogger(__name__)

_SEED = 0
_DIMENSIONS = 32
_SAMPLED_CASES = 2_000
# Unless a number is given, a cluster is split while that explains this share of all variation.
_WORTH_A_SPLIT = 0.05
_TELLING_PATTERNS = 3
_TELLING_GAP = 0.1


def clustered(session: Session, clusters: int | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows of `variant_clusters` and `cluster_patterns`."""
    logger.info("Clustering the variants")
    counts = Sql("SELECT case_count FROM variants ORDER BY variant_id")
    case_counts = np.array(session.column(counts))
    marks = Marks(read_incidence(session)[:, 1:], case_counts)
    if not np.any(marks.cases_with * marks.cases_without):
        raise OptionError(
            "No pattern tells one variant from another, so there is nothing to cluster by. "
            "Mine with a lower --min-support."
        )
    labels = _by_size(_labels(_points(marks), case_counts, clusters), case_counts)
    if clusters and labels.max() < clusters:
        logger.warning("The patterns tell only %s apart.", counted(labels.max(), "cluster"))
    members = pl.select(
        variant_id=pl.int_range(1, len(labels) + 1, dtype=pl.Int32),
        cluster_id=pl.Series(labels, dtype=pl.Int32),
    )
    return members, _telling(marks, labels, read_patterns(session)["size"].to_numpy())


def _points(marks: Marks) -> Array:
    """The variants in the few directions in which cases differ most: a randomised PCA."""
    incidence, shares = marks.incidence, marks.case_counts / marks.cases
    basis = np.random.default_rng(_SEED).normal(size=(incidence.shape[0], _DIMENSIONS))
    for _ in range(3):
        points = incidence.T @ basis
        basis = np.linalg.qr(incidence @ ((points - shares @ points) * shares[:, None])).Q
    return np.asarray(incidence.T @ basis)


def _labels(points: Array, case_counts: Array, clusters: int | None) -> Array:
    """Ward's method on evenly spaced cases. Then each variant joins the nearest centre."""
    ends = case_counts.cumsum()
    cases = np.linspace(1, ends[-1], min(ends[-1], _SAMPLED_CASES))
    sample = points[np.searchsorted(ends, cases.round())]
    merges = ward(sample)
    gains = merges[:, 2] ** 2
    wanted = clusters or max(np.sum(gains >= _WORTH_A_SPLIT * gains.sum()) + 1, 2)
    possible = np.sum(gains > 1e-9) + 1
    # Cutting by the order of the merges, not their height, gives that many even among ties.
    order = np.arange(len(merges), dtype=float)
    groups = fcluster(merges, min(wanted, possible), "maxclust_monocrit", monocrit=order)
    centres = np.array([sample[groups == group].mean(axis=0) for group in np.unique(groups)])
    return np.asarray(vq(points, centres)[0])


def _by_size(labels: Array, case_counts: Array) -> Array:
    falling = np.argsort(-np.bincount(labels, case_counts), kind="stable")
    return np.argsort(falling)[labels] + 1


def _telling(marks: Marks, labels: Array, sizes: Array) -> pl.DataFrame:
    """Per cluster, the patterns whose shares inside and outside differ most, no two alike."""
    rows = []
    for label in range(1, labels.max() + 1):
        members = marks.case_counts * (labels == label)
        hits = marks.incidence @ members
        inside = hits / members.sum()
        outside = (marks.cases_with - hits) / max(marks.cases - members.sum(), 1)
        gaps = inside - outside
        for position in range(1, _TELLING_PATTERNS + 1):
            # What a cluster has says more than what it lacks, so that comes first.
            scores = gaps if position == 1 and gaps.max() >= _TELLING_GAP else np.abs(gaps)
            if scores.max() < _TELLING_GAP:
                break
            tied = np.flatnonzero(scores == scores.max())
            best = int(tied[sizes[tied].argmin()])
            rows.append((label, position, best + 1, inside[best], outside[best]))
            gaps[np.abs(marks.likeness(best)) > NEARLY_SAME] = 0
    ids = dict.fromkeys(("cluster_id", "position", "pattern_id"), pl.Int32)
    shares = dict.fromkeys(("share_inside", "share_outside"), pl.Float64)
    return pl.DataFrame(rows, {**ids, **shares}, orient="row")

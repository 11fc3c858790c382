"""Boosted trees that give chances, and say what moved them."""

import lightgbm
import numpy as np
import polars as pl

from infixdb.prediction.features import Feature
from infixdb.trees.ranges import Array

# Fewer cannot be learnt from.
LEAST_CASES = 10
# Every fifth case is held out, to stop before the trees learn single cases by heart.
_HELD_OUT_EVERY, _IDLE_ROUNDS, _CASES_PER_LEAF = 5, 6, 4
# A share of the log-odds that is under half of this is no reason.
_FAINT = 0.2
_SMALL_TREES = {"learning_rate": 0.2, "num_leaves": 15, "lambda_l2": 5, "max_bin": 63}
_REPEATABLE = {"num_threads": 1, "force_col_wise": True, "deterministic": True}
_SETTINGS = _SMALL_TREES | _REPEATABLE | {"bin_construct_sample_cnt": 10_000, "verbose": -1}


class Trees:
    """The chance of each label, from 0 up. The first columns of the rows are the features."""

    def __init__(
        self,
        features: list[Feature],
        rows: Array,
        labels: Array,
        cases: Array,
        weights: Array | None = None,
    ) -> None:
        _, cases = np.unique(cases, return_inverse=True)
        case_count, label_count = int(cases.max()) + 1, int(labels.max()) + 1
        many = {"objective": "multiclass", "num_class": label_count}
        settings = _SETTINGS | (many if label_count > 2 else {"objective": "binary"})
        settings |= {"min_data_in_leaf": _CASES_PER_LEAF * len(rows) // case_count}
        whole = lightgbm.Dataset(rows, labels, weight=weights, params=settings)
        whole.set_categorical_feature([n for n, it in enumerate(features) if it.is_category])
        is_held = cases % _HELD_OUT_EVERY == 0
        learnt, held = (whole.subset(np.flatnonzero(it).tolist()) for it in (~is_held, is_held))
        stop = lightgbm.early_stopping(_IDLE_ROUNDS, verbose=False)
        self.booster = lightgbm.train(settings, learnt, valid_sets=[held], callbacks=[stop])

    def chances(self, rows: Array) -> Array:
        found = np.asarray(self.booster.predict(rows, num_threads=1))
        return found if found.ndim > 1 else np.column_stack([1 - found, found])

    def reasons(self, features: list[Feature], rows: Array, is_raised: Array) -> pl.Series:
        """For each row, what does most to raise the chance of label 1, or else to lower it."""
        shares = np.asarray(self.booster.predict(rows, pred_contrib=True, num_threads=1))
        shares = shares[:, : len(features)] * np.where(is_raised, 1, -1)[:, None]
        # A second feature is named if it does over half as much.
        is_telling = shares > shares.max(axis=1, keepdims=True, initial=_FAINT) / 2
        said = (
            dict.fromkeys(features[it].said(row) for it in places if is_telling[row, it])
            for row, places in enumerate(np.argsort(-shares, kind="stable")[:, :2])
        )
        return pl.Series(["; ".join(filter(None, it)) or None for it in said], dtype=pl.String)


def matrix(features: list[Feature]) -> Array:
    return np.stack([it.values for it in features], axis=1, dtype=np.float32)

"""Small logs for tests. A case is a list of (activity, start, end), with times in minutes."""

from datetime import UTC, datetime, timedelta

import polars as pl
from hypothesis import strategies as st

import infixdb

EPOCH = datetime(2024, 1, 1, tzinfo=UTC)


def frame_of(cases):
    rows = [
        (f"c{number}", activity, EPOCH + timedelta(minutes=start), EPOCH + timedelta(minutes=end))
        for number, case in enumerate(cases, 1)
        for activity, start, end in case
    ]
    return pl.DataFrame(rows, ["case_id", "activity", "start_time", "end_time"], orient="row")


def log_of(cases, **options):
    return infixdb.load(frame_of(cases), **options)


def trace(text):
    """A case from text such as "a b|c d": steps follow each other, and b and c share a moment."""
    return [
        (activity, moment, moment)
        for moment, step in enumerate(text.split())
        for activity in step.split("|")
    ]


def interval_cases(activities="abc", max_size=7, horizon=8, min_size=1):
    instance = st.tuples(
        st.sampled_from(activities), st.integers(0, horizon), st.sampled_from([0, 0, 0, 1, 2, 3, 6])
    ).map(lambda drawn: (drawn[0], drawn[1], drawn[1] + drawn[2]))
    return st.lists(instance, min_size=min_size, max_size=max_size)


def kept_apart(logs):
    """Each log with activities of its own, so that they can be loaded as one and share nothing."""
    return [
        [[(f"{activity}{number}", *times) for activity, *times in case] for case in cases]
        for number, cases in enumerate(logs)
    ]


def side_by_side(logs):
    return [case for cases in kept_apart(logs) for case in cases]

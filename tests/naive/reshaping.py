"""Reshaping one case. An instance is a dict: its row, and the attributes of its last event."""

from tests.naive import variants


def precedes(x, y):
    spans = ((it["activity"], it["start_rank"], it["end_rank"]) for it in (x, y))
    return variants.precedes(*spans, back_to_back="concurrent")


def reshaped(case, meets, keep_activity, drop_activity, rename, start_at, end_at):
    """The instances that stay, or None if the case does not."""
    kept = [
        x | {"activity": rename.get(x["activity"], x["activity"])}
        for x in case
        if x["activity"] in (keep_activity or [x["activity"]])
        and x["activity"] not in drop_activity
        and meets(x)
    ]
    if start_at is None and end_at is None:
        return kept
    starts = [x for x in kept if start_at in (None, x["activity"])]
    ends = [x for x in kept if end_at in (None, x["activity"])]
    if all(precedes(end, start) for start in starts for end in ends):
        return None
    return [
        x
        for x in kept
        if not all(precedes(x, start) for start in starts)
        and not all(precedes(end, x) for end in ends)
    ]

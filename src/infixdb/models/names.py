"""The names of a model's activities, beside those of a log."""

from collections import defaultdict
from collections.abc import Callable, Collection
from difflib import get_close_matches

from infixdb.models.net import Net
from infixdb.trees.tree import Leaf

_MOST_LISTED = 10
# At this likeness, a name of five letters may have one wrong.
_NEAR = 0.8


def speller(activities: Collection[str]) -> Callable[[str], str]:
    """It gives the log's spelling for each name that differs from it in white space alone."""
    spellings = defaultdict(list)
    for activity in set(activities):
        spellings["".join(activity.split())].append(activity)

    def spelling(name: str) -> str:
        found = spellings["".join(name.split())]
        return found[0] if len(found) == 1 else name

    return spelling


def respelled(net: Net, activities: Collection[str]) -> Net:
    spelling = speller(activities)
    transitions = (
        t._replace(label=t.label and Leaf(spelling(t.label.activity))) for t in net.transitions
    )
    return net._replace(transitions=tuple(transitions))


def name_differences(net: Net, activities: Collection[str]) -> list[str]:
    """A sentence on the activities that only the model has, and one on those of the log alone."""
    only_model, only_log = net.activities - set(activities), set(activities) - net.activities
    return [
        f"In the {side} but not in the {other}: {_listed(names, candidates)}."
        for side, other, names, candidates in [
            ("model", "log", only_model, only_log),
            ("log", "model", only_log, only_model),
        ]
        if names
    ]


def _listed(names: set[str], candidates: set[str]) -> str:
    """Names with a near match come first, since they are the likely mistakes."""
    folded = {candidate.casefold(): candidate for candidate in sorted(candidates)}
    near: list[str] = []
    others = []
    for name in sorted(names):
        if len(near) < _MOST_LISTED and (
            close := get_close_matches(name.casefold(), folded, n=1, cutoff=_NEAR)
        ):
            near.append(f"{name!r} (close to {folded[close[0]]!r})")
        else:
            others.append(repr(name))
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join((near + others)[:_MOST_LISTED]) + more

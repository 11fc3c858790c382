"""The usual names of a log's columns, and new names for those that are taken."""

import re
from collections.abc import Iterable
from itertools import product

_STARTS = "start started begin"
_ENDS = "end ended complete completed completion finish finished stop stopped"


def _compounds(words: str, endings: str, owners: str = "") -> str:
    parts = product(["", *owners.split()], words.split(), endings.split())
    return " ".join(map("_".join, parts))


_CLEAR_STARTS, _CLEAR_ENDS = (
    _compounds(words, "timestamp time datetime ts", "activity event task")
    for words in (_STARTS, _ENDS)
)
_VAGUE_STARTS, _VAGUE_ENDS = (_compounds(words, "_ date at on") for words in (_STARTS, _ENDS))

# For each role: the XES keys, then names that say the role, then names that only suggest it.
# An earlier group wins, and two columns in one group are ambiguous.
_USUAL = {
    "case": (
        "case:concept:name",
        "case_id case_key case_identifier case_number case_no case_nr case_name trace_id "
        "process_instance process_instance_id case",
        "trace",
    ),
    "activity": (
        "concept:name",
        "activity activity_name activity_en activity_label",
        "activity_de activity_id event event_name event_type task task_name action step",
    ),
    "timestamp": (
        "time:timestamp",
        f"timestamp event_time event_timestamp time:complete {_CLEAR_ENDS}",
        f"time datetime date event_date {_VAGUE_ENDS}",
    ),
    "start": ("", f"time:start time:start_timestamp {_CLEAR_STARTS}", _VAGUE_STARTS),
    "lifecycle": (
        "lifecycle:transition",
        "lifecycle lifecycle_transition lifecycle_id",
        "transition status state event_type registration_type type",
    ),
    "instance": (
        "concept:instance",
        "activity_instance activity_instance_id lifecycle_instance",
        "instance instance_id",
    ),
}
STANDARD, CLEAR, VAGUE = range(3)
_HINTS = {
    "start": _STARTS,
    "end": f"{_ENDS} closed",
    "time": "time timestamp hour created opened from until to",
}


def bare(name: str) -> str:
    """A name without letter case, spaces, punctuation, or the suffix of a repeated name."""
    return re.sub(r" \(\d+\)$|[\W_]", "", name.casefold())


# Where two usual names differ only in punctuation, the plainer group wins.
_CLARITY = {
    role: {
        bare(name): clarity
        for clarity, names in reversed(list(enumerate(groups)))
        for name in names.split()
    }
    for role, groups in _USUAL.items()
}


def clarity(role: str, name: str) -> int | None:
    """How plainly a column's name says that it has this role, if it does."""
    found = _CLARITY[role].get(bare(name))
    return CLEAR if found == STANDARD and name != _USUAL[role][STANDARD] else found


def is_end(name: str) -> bool:
    """Whether a usual name for the timestamp is that of an end."""
    return any(word in bare(name) for word in _ENDS.split())


def hints(name: str) -> set[str]:
    """What the words of any name speak of: a start, an end, or just some time."""
    words = {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", name)}
    return {kind for kind, telling in _HINTS.items() if words.intersection(telling.split())}


def numbered(names: Iterable[str]) -> list[str]:
    """A source's own column names, with the blank ones named and the repeated ones told apart."""
    distinct: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = name.strip() or f"column_{position}"
        while name in distinct:
            name = f"{name} ({position})"
        distinct[name] = None
    return list(distinct)


def free_names(wanted: Iterable[str], taken: Iterable[str]) -> list[str]:
    """Names for new columns of a table. One that is taken, letter case aside, gets a suffix."""
    used, given = {name.lower() for name in taken}, []
    for name in wanted:
        free, suffix = name or "unnamed", 1
        while free.lower() in used:
            suffix += 1
            free = f"{name}_{suffix}"
        used.add(free.lower())
        given.append(free)
    return given


def listed(names: Iterable[str], most: int = 40) -> str:
    shown = [repr(name[:60]) for name in names]
    more = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more

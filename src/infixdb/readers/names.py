"""The usual names of a log's columns, and new names for those that are taken."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import product

_STARTS = "start started begin"
_ENDS = "end ended complete completed completion finish finished stop stopped"


def _compounds(*parts: str) -> str:
    """Every name of one word from each part. A word `_` leaves its part out."""
    return " ".join(map("_".join, product(*map(str.split, parts))))


_TIMES = "timestamp time datetime ts"
_CLEAR_STARTS, _CLEAR_ENDS = (
    f"{_compounds('_ activity event task', edges, _TIMES)} {_compounds(_TIMES, edges)}"
    for edges in (_STARTS, _ENDS)
)
_VAGUE_STARTS, _VAGUE_ENDS = (
    f"{_compounds('_ activity event task', edges, '_ date at on')} {_compounds('date', edges)}"
    for edges in (_STARTS, _ENDS)
)
_DONE = "performed executed done handled completed processed changed"
_PEOPLE = "user employee operator agent assignee clerk worker actor staff handler machine"
_STATUSES = _compounds("_ activity event task", "status state phase")

# For each role: standard keys, then names that say the role, then names that only suggest it.
# An earlier group wins, and two columns in one group are ambiguous.
_USUAL = {
    "case": (
        "case:concept:name",
        "case_id case_key case_identifier case_number case_no case_nr case_name trace_id "
        "process_instance process_instance_id case",
        "trace",
    ),
    "activity": (
        "concept:name ocel:activity",
        "activity activity_name activity_en activity_label",
        "activity_de activity_id event event_name event_type task task_name action step",
    ),
    "timestamp": (
        "time:timestamp ocel:timestamp",
        f"timestamp event_time event_timestamp {_CLEAR_ENDS}",
        f"time datetime date event_date {_VAGUE_ENDS}",
    ),
    "start": ("", f"time:start_timestamp {_CLEAR_STARTS}", _VAGUE_STARTS),
    "lifecycle": (
        "lifecycle:transition",
        "lifecycle lifecycle_transition lifecycle_id lifecycle:state",
        f"transition event_type registration_type type {_STATUSES}",
    ),
    "instance": (
        "concept:instance",
        "activity_instance activity_instance_id lifecycle_instance",
        "instance instance_id",
    ),
    "resource": (
        "org:resource",
        f"{_compounds('resource performer originator', '_ id name')} {_compounds(_DONE, 'by')}",
        f"{_compounds(_PEOPLE, '_ id name')} assigned_to",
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
    return re.sub(r" \(\d+\)$|[\W_]", "", unicodedata.normalize("NFC", name).casefold())


# Where two usual names differ only in punctuation, the plainer group wins.
_CLARITY = {
    role: {
        bare(name): clarity
        for clarity, names in reversed(list(enumerate(groups)))
        for name in names.split()
    }
    for role, groups in _USUAL.items()
}
_BARE_ENDS = set(map(bare, f"{_CLEAR_ENDS} {_VAGUE_ENDS}".split()))


def clarity(role: str, name: str) -> int | None:
    """How plainly a column's name says that it has this role, if it does."""
    found = _CLARITY[role].get(bare(name))
    return CLEAR if found == STANDARD and name not in _USUAL[role][STANDARD].split() else found


def resource_columns(names: Iterable[str]) -> list[str]:
    """Those that may say who did the work, the plainest first."""
    named = {name: found for name in names if (found := clarity("resource", name)) is not None}
    return sorted(named, key=named.__getitem__)


def hints(name: str) -> set[str]:
    """What a name speaks of: a start, an end, or just some time."""
    found = {kind for kind, telling in _HINTS.items() if has_word(name, telling)}
    # In a usual name, such as ENDTIME, the words need no marks between them.
    return found | {"end"} if bare(name) in _BARE_ENDS else found


def has_word(name: str, words: str) -> bool:
    """Whether one of these words is in the name, as `id` is in `orderID` but not in `paid`."""
    its_words = map(str.lower, re.findall("[A-Z]?[a-z]+|[A-Z]+", name))
    return not set(words.split()).isdisjoint(its_words)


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

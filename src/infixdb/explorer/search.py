"""What was typed to find variants, patterns or cases."""

import re
from collections.abc import Collection
from typing import NamedTuple

from infixdb.arguments import require_known
from infixdb.mining.search import activities_in

_ARROW = "→"
_NAMING = "variant_nodes WHERE activity IN $activities"
_MATCHING = "variants WHERE contains_infix(variant, $pattern)"


class Search(NamedTuple):
    """It is part of the name of some `activities` if it can be, and otherwise a `pattern`."""

    activities: list[str] | None = None
    pattern: str | None = None

    @classmethod
    def of(cls, typed: str | None, known: Collection[str]) -> "Search":
        if not (typed := (typed or "").strip()):
            return cls()
        if partly_named := [name for name in known if typed.casefold() in name.casefold()]:
            return cls(partly_named)
        # The pages write a path with an arrow, and its names without quotes.
        steps = [step.strip() for step in re.split(f"{_ARROW}|->", typed)]
        if _ARROW in typed and set(steps) <= set(known):
            typed = " -> ".join(map(quoted, steps))
        elif not any(_ARROW in name for name in known):
            typed = typed.replace(_ARROW, "->")
        # Here a mistake gets its own message, and inside SQL it would not.
        require_known("search", activities_in(typed), known)
        return cls(pattern=typed)

    @property
    def condition(self) -> str:
        """On `variant_id`, with the fields as its values."""
        if not any(self):
            return "true"
        return f"variant_id IN (SELECT variant_id FROM {_NAMING if self.activities else _MATCHING})"


def quoted(activity: str) -> str:
    """The search for exactly this one."""
    return '"' + activity.replace('"', '""') + '"'

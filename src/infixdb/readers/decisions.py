"""What reading has decided about a log, with the evidence, so that more rows can decide again."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from infixdb.readers.attribute_types import Typing, typing_of

_FIXED_COLUMNS = {
    "case": "case_id",
    "activity": "activity",
    "timestamp": "timestamp",
    "start": "start_timestamp",
    "lifecycle": "lifecycle",
    "instance": "lifecycle_instance",
}


@dataclass
class Attribute:
    column: str
    # What its values have shown of their type.
    signs: list[str] = field(default_factory=list)
    # The highest `Agreement` of its values within one case of one source.
    agreement: int = 0

    @property
    def typing(self) -> Typing:
        return typing_of(self.signs)


@dataclass
class Decisions:
    """Those of a log without rows are all open. `runs` keeps them, in the settings of the load."""

    layout: str | None = None
    # The source's columns in each role.
    columns: dict[str, list[str]] = field(default_factory=dict)
    time_zone: str | None = None
    is_zone_given: bool = False
    # Which of date, local and absolute the times are, and `assumed` if some got UTC for a zone.
    time_kinds: list[str] = field(default_factory=list)
    # A value which shows that the column of order_by holds text.
    order_word: str | None = None
    source_column: str | None = None
    # Both by their names in the source.
    attributes: dict[str, Attribute] = field(default_factory=dict)
    trace_attributes: dict[str, Attribute] = field(default_factory=dict)
    # The columns of `events` that describe the case.
    case_attributes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Decisions":
        """From the settings of a load that has read something."""
        found = deepcopy({it.name: settings[it.name] for it in fields(cls)})
        for kind in ("attributes", "trace_attributes"):
            found[kind] = {name: Attribute(**it) for name, it in found[kind].items()}
        return cls(**found)

    def settings(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def has_only_dates(self) -> bool:
        return set(self.time_kinds) - {"assumed"} == {"date"}

    @property
    def compared(self) -> list[str]:
        """The columns of `events` that tell two rows apart, beside the fixed ones."""
        return [
            it.column for it in self.attributes.values() if it.column not in self.case_attributes
        ]

    def column_of(self, name: str) -> str | None:
        """Where `events` has a column of the source."""
        if name in self.attributes:
            return self.attributes[name].column
        roles = (role for role in _FIXED_COLUMNS if self.columns.get(role) == [name])
        return _FIXED_COLUMNS.get(next(roles, ""))

    def changes_meaning(self, before: "Decisions") -> bool:
        """Whether the rows that were stored by those decisions have to be looked at again."""

        def meaning(it: Decisions) -> object:
            earlier = [it.attributes.get(name) for name in before.attributes]
            kinds = [own and (own.typing, own.column in it.case_attributes) for own in earlier]
            return it.layout, it.has_only_dates, it.order_word is None, kinds

        return meaning(self) != meaning(before)

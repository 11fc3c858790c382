"""Which events of its parent a sub-log gets, and under which names."""

from collections import Counter

import polars as pl

from infixdb.arguments import require_known
from infixdb.errors import OptionError
from infixdb.steps.load_options import FilterOptions
from infixdb.storage.conditions import events_where
from infixdb.storage.session import Session
from infixdb.storage.templates import Sql

_ACTIVITIES = Sql("SELECT DISTINCT activity FROM events")
_EVENTS_OF = Sql(
    "FROM events SEMI JOIN chosen_cases USING (case_id) "
    "SEMI JOIN (SELECT unnest($kept::VARCHAR[]) AS activity) USING (activity)"
)


class Reshaping:
    """The options that change cases, checked against the parent that the session reads."""

    def __init__(self, session: Session, options: FilterOptions) -> None:
        self.session, self.options = session, options
        self.cuts = options.start_at is not None or options.end_at is not None
        self.leaves_out = self.cuts or bool(
            options.keep_activity or options.drop_activity or options.events_where is not None
        )
        known = session.column(_ACTIVITIES) if self.leaves_out or options.rename else []
        self.renames = self._checked_renames(known)
        # From the old name of each activity that stays to its new one.
        self.names = {old: self.renames.get(old, old) for old in self._kept(known)}
        self.starts = self._called("start_at", options.start_at, known)
        self.ends = self._called("end_at", options.end_at, known)

    def changed_names(self) -> dict[str, str]:
        """Those of the activities that are renamed, or that another joins."""
        members = Counter(self.names.values())
        return {old: new for old, new in self.names.items() if old != new or members[new] > 1}

    def choose(self, cases: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The ids of those of the cases that stay, and of their events that do."""
        session = self.session
        session.register(chosen_cases=cases)
        events = session.query(_EVENTS_OF, kept=list(self.names))
        session.register(eligible_events=events_where(events, self.options.events_where))
        session.run("sublogs/chosen_instances", starts=self.starts, ends=self.ends)
        occupied = session.query(Sql("SELECT DISTINCT case_id FROM chosen_instances")).pl()
        if occupied.is_empty():
            raise OptionError(
                f"No case has {self._span()}, so no sub-log was made."
                if self.cuts
                else "No activity instance would be left, so no sub-log was made."
            )
        chosen = session.query(
            "sublogs/chosen_events", cuts_start=bool(self.starts), cuts_end=bool(self.ends)
        )
        return occupied if self.cuts else cases, chosen.pl()

    def _span(self) -> str:
        ends = {"from": self.options.start_at, "to": self.options.end_at}
        return "a stretch " + " ".join(f"{word} {it!r}" for word, it in ends.items() if it)

    def _checked_renames(self, known: list[str]) -> dict[str, str]:
        given, renames = self.options.rename, dict[str, str]()
        for old, new in given:
            require_known("rename", [old], known)
            if not new.strip():
                raise OptionError(f"rename: {old!r} needs a new name. Or use drop_activity.")
            if renames.setdefault(old, new) != new:
                raise OptionError(f"rename: {old!r} cannot be both {renames[old]!r} and {new!r}.")
        return renames

    def _kept(self, known: list[str]) -> list[str]:
        keep, drop = self.options.keep_activity, self.options.drop_activity
        for option, named in {"keep_activity": keep, "drop_activity": drop}.items():
            for name in named:
                if name not in known and name in self.renames.values():
                    raise OptionError(
                        f"{option} comes before --rename. Give {name!r} by its old name."
                    )
            require_known(option, named, known)
        for name in keep:
            if name in drop:
                raise OptionError(f"{name!r} cannot be both kept and dropped. Name it once.")
        return [name for name in keep or known if name not in drop]

    def _called(self, option: str, name: str | None, known: list[str]) -> list[str]:
        """The old names of what the sub-log calls so."""
        if name is None:
            return []
        if found := [old for old, new in self.names.items() if new == name]:
            return found
        if name in self.names:
            raise OptionError(
                f"{option} comes after --rename. Give {name!r} as {self.names[name]!r}."
            )
        require_known(option, [name], {*known, *self.renames.values()})
        raise OptionError(
            f"{option}: {name!r} is left out before the cases are cut. Keep it, or drop it with a "
            "second `filter`."
        )

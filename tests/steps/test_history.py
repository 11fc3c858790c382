"""Random histories of all steps together give the tables of one load with the same steps.

A step takes part by being registered. `OPTIONS` only adds to the ways in which it is called.
"""

import random
from contextlib import suppress
from dataclasses import MISSING
from datetime import datetime, timedelta
from pathlib import Path

import polars as pl
import polars.selectors as cs
import pytest
from hypothesis import settings

import infixdb
from infixdb.errors import InfixError, SourceError
from infixdb.options import declared
from infixdb.steps import checks
from infixdb.steps.registry import registered
from tests.examples import DEFAULT_EXAMPLES

SEEDS = range(4 * settings().max_examples // DEFAULT_EXAMPLES)
REQUIRED = {"against": "other", "model": str(Path("datasets/loans.ptml").absolute())}
RULES = [
    {"relation": "count", "source": "Check", "max": 1, "where": "outcome = 'Pay'"},
    {"relation": "deadline", "source": "Open", "target": "Pay", "within": "2d"},
    {"relation": "separation", "source": "Check", "target": "Pay", "attribute": "clerk"},
    # It cannot run until some night brings the activity, nor once amounts are text.
    {"relation": "response", "source": "Appeal", "target": "Pay", "where": "amount > 5"},
]
OPTIONS = {
    "causes": [{"planned": "Appeal"}],
    "calendar": [{"hours": "Sat-Tue 22:00-06:00", "holiday": "2024-03-04", "country": "NL"}],
    "trend": [{"every": "week"}],
    "mine": [{"min_count": 4, "max_gaps": 1}, {"top": 5, "closed_only": True}],
    "skeleton": [{"noise": 0.2}, {"required": "Appeal"}],
    "check": [
        {"against": "other"},
        {"rules": RULES[:1]},
        {"rules": RULES[1:3], "name": "policy"},
        {"rules": RULES, "name": "policy"},
        {"rules": [RULES[1] | {"within": "9h", "clock": "working"}]},
    ],
    "predict": [{"ignore": "clerk"}, {"outcome": "amount"}],
    "contrast": [
        {"where": "amount > 15"},
        {"end_at": "Appeal", "clock": "working"},
        {"among": "case_id IN (SELECT case_id FROM violations)"},
    ],
}
# Each night spells its amounts in one of these ways, the plainer ones more often.
AMOUNTS = [["10", "20"]] * 4 + [
    ["4.10", "20.25"],
    ["4.1", "n/a"],
    ["1,250,000", "7"],
    ["few", "10"],
]
WHOLE_LOG_NOTES = "topic LIKE '%_rows' OR topic IN ('unfinished', 'no_instance', 'dates_only')"


class Nights:
    """Exports of one process. They overlap, and their columns and types change."""

    def __init__(self, chance, folder):
        self.chance, self.folder, self.count = chance, folder, 0
        self.has_starts, self.has_key = chance.random() < 0.5, chance.random() < 0.25
        self.work = []
        for case in range(60):
            time = datetime(2024, 3, 1) + timedelta(hours=4 * case)
            steps = ["Open", *["Check"] * chance.choice([1, 1, 2]), *["Appeal"] * (case % 17 == 16)]
            for activity in [*steps, chance.choice(["Pay", "Pay", "Reject"])]:
                end = time + timedelta(hours=chance.choice([0, 1, 5]))
                self.work.append((f"c{case}", activity, time, end, chance.choice("pq?")))
                time = end + timedelta(hours=chance.choice([-1, 0, 2, 30]))

    def export(self):
        chance, self.count = self.chance, self.count + 1
        since = datetime(2024, 3, 1) + timedelta(days=chance.choice([0, 0, 2, 5]))
        now = since + timedelta(days=chance.choice([-9, 3, 6, 6, 14]))
        amounts, has_one_clerk = chance.choice(AMOUNTS), chance.random() < 0.3
        spelt = chance.choice(["%F %R"] * 8 + ["%F", "%FT%R+01:00"])
        has_only_ends, rows = self.count == 1 and chance.random() < 0.5, []
        for number, (case, activity, start, end, clerk) in enumerate(self.work):
            if since <= start <= now:
                row = {"case": case, "activity": activity, "clerk": "p" if has_one_clerk else clerk}
                row |= {"amount": amounts[len(case) % 2], "state": f"night {self.count}"}
                times = f"{start:{spelt}}", f"{end:{spelt}}" if end <= now else None
                if self.has_starts:
                    rows.append(row | {"id": number, "start_time": times[0], "end_time": times[1]})
                    continue
                for status, time in list(zip(("start", "complete"), times, strict=True))[
                    has_only_ends:
                ]:
                    rows += [
                        row | {"id": f"{number}{status}", "status": status, "time": time}
                    ] * bool(time)
        times = ["start_time", "end_time"] if self.has_starts else ["status", "time"]
        columns = ["case", "activity", *times, "clerk", "amount", *["id"] * self.has_key]
        path = self.folder / f"night-{self.count}.csv"
        pl.DataFrame(
            rows, [*columns, *["state"] * (bool(rows) and chance.random() < 0.5)]
        ).write_csv(path)
        return path


class History:
    """A log in a file, beside a note of what one load and the steps would have to be given."""

    def __init__(self, seed, folder):
        self.chance = random.Random(seed)
        self.nights, self.file = Nights(self.chance, folder), folder / "log.duckdb"
        self.reading = {"key": "id"} if self.nights.has_key else {}
        self.sources, self.ordering, self.recipes, self.other = [], {}, {}, None
        while not self.sources:
            self.reload()

    def reload(self):
        source = self.nights.export()
        with suppress(SourceError):
            infixdb.load(source, self.file, replace=True, **self.reading).close()
            self.sources, self.ordering = [source], {}

    def append(self):
        source = self.nights.export()
        with infixdb.open(self.file) as log:
            try:
                log.append(source)
            except SourceError:
                with pytest.raises(SourceError):
                    infixdb.load([*self.sources, source], **self.reading)
            else:
                self.sources.append(source)

    def derive(self):
        self.ordering = {"back_to_back": self.chance.choice(["sequential", "concurrent"])}
        with infixdb.open(self.file) as log:
            log.derive(**self.ordering)

    def filter(self):
        with infixdb.open(self.file) as log:
            log.filter("other", forbidden="Reject", replace=True).skeleton()
        self.other = list(self.sources), self.ordering

    def drop(self):
        if self.other:
            with infixdb.open(self.file, "other") as other:
                other.drop()
        self.other = None

    def run(self, name, options=None):
        step = registered()[name]
        required = {
            it.name: REQUIRED[it.name] for it in declared(step.options) if it.default is MISSING
        }
        options = options or required | self.chance.choice([{}, *OPTIONS.get(name, [])])
        with infixdb.open(self.file) as log, suppress(InfixError):
            getattr(log, name)(**options)
            if step.fills == checks.LAST:
                self.make_way_for(checks.name_of(name, options))
            self.recipes[step.fills] = name, options

    def make_way_for(self, name):
        if last := self.recipes.pop(checks.LAST, None):
            self.recipes[checks.OTHER + checks.name_of(*last)] = last
        self.recipes.pop(checks.OTHER + name, None)

    def at_once(self):
        """Returns the log, and the steps that cannot run on it."""
        log = infixdb.load(self.sources, **self.reading, **self.ordering)
        if self.other:
            sources, ordering = self.other
            parent = infixdb.load(
                sources, log.store.connection, "parent", **self.reading, **ordering
            )
            parent.filter("other", forbidden="Reject").skeleton()
        left = {fills: it for fills, it in self.recipes.items() if not registered()[it[0]].keeps}
        count = None
        while count != (count := len(left)):
            for fills, (name, options) in list(left.items()):
                with suppress(InfixError):
                    getattr(log, name)(**options)
                    del left[fills]
        if checks.LAST in self.recipes:
            name, options = self.recipes[checks.LAST]
            getattr(log, name)(**options)
            log.refresh()
        return log, set(left)


def tables(log):
    """Instances are numbered as they come, and a model stays as it was discovered."""
    queries = {"notes": f"FROM load_notes WHERE {WHOLE_LOG_NOTES}"}
    for name, step in log.tables().select("name", "step").rows():
        if (
            not name.startswith("infixdb_")
            and name not in ("runs", "load_notes")
            and step != "models"
        ):
            queries[name] = f"FROM {name}"
    # A check that cannot run is still listed.
    queries["checks"] = "SELECT * EXCLUDE is_last FROM checks WHERE NOT is_stale"
    for name, query in queries.items():
        rows = log.sql(query).pl().drop(cs.starts_with("instance_id"), cs.ends_with("run_at"))
        # Once `contrast` has run, its column stays.
        rows = rows.drop(it.name for it in rows if it.name == "outcome" and it.is_null().all())
        rows = rows.select(sorted(rows.columns)).with_columns(cs.float().round_sig_figs(9))
        yield name, (rows.schema, sorted(map(repr, rows.rows())))


@pytest.mark.parametrize("seed", SEEDS)
def test_any_history_gives_the_tables_of_one_load(seed, tmp_path):
    history, steps = History(seed, tmp_path), list(registered())
    changes = [history.append] * 4 + [history.derive, history.filter]
    changes.append(history.chance.choice([history.reload, history.drop, history.filter]))
    # Every step runs, some before what they need, and a few run twice.
    later = sorted(
        [*steps, *history.chance.sample(steps, 2), "check"],
        key=lambda it: steps.index(it) * history.chance.random(),
    )
    for change in history.chance.sample(changes, len(changes)):
        for name in (later.pop(0) for _ in range(min(-(-len(steps) // 5), len(later)))):
            history.run(name)
        change()
    with infixdb.open(history.file) as log:
        is_last_stale = checks.LAST in log.refresh()
    if is_last_stale:  # In one go, a check that cannot run would not become the last.
        history.run("check", {"rules": [{"relation": "count", "source": "Open", "min": 1}]})
    expected, failing = history.at_once()
    with infixdb.open(history.file) as log:
        assert set(log.refresh()) == failing
        for (name, found), (_, wanted) in zip(tables(log), tables(expected), strict=True):
            assert found == wanted, name

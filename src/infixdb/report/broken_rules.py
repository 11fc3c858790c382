"""The rules that a log breaks most, whether or not a check is stored."""

from dataclasses import dataclass, replace

from infixdb.skeleton.model import Skeleton
from infixdb.steps import conformance
from infixdb.steps.current import run_step
from infixdb.steps.trial import trial_log
from infixdb.storage.store import Store
from infixdb.storage.templates import Sql

SHOWN = 12
NEARLY_ALWAYS_NOISE = 0.05
# Past this, a second skeleton would cost more than the rest of the report.
MAX_ACTIVITIES = 200
# Noise cuts off the highest counts of any activity that repeats. Those cases break no real rule.
_FORGIVE_REPEATS = Sql(
    "DELETE FROM order_violations WHERE relation = 'max_count' "
    "AND source IN (SELECT activity FROM skeleton_activities WHERE max_allowed > 1)"
)


@dataclass(frozen=True)
class BrokenRules:
    origin: str  # a sentence on where the rules come from
    rules: list[tuple[str, int]]  # each in words, with the number of cases that break it
    total: int
    checked_cases: int


def broken_rules(store: Store, skeleton: Skeleton | None) -> BrokenRules | None:
    """Those of the stored check, or else the exceptions to rules that nearly always hold."""
    if checked := store.settings("check"):
        step = "check" if "skeleton" in checked else "classification"
        return _most_broken(store, f"From the {step} against the log {checked['against']}.")
    if skeleton is None or len(skeleton.activities) > MAX_ACTIVITIES:
        return None
    # Without noise, no case breaks the skeleton that was learnt from it.
    noise = float(skeleton.settings.noise) or NEARLY_ALWAYS_NOISE
    with trial_log(store) as trial:
        run_step(trial, conformance.skeleton, replace(skeleton.settings, noise=noise))
        run_step(trial, conformance.check, conformance.CheckOptions())
        with trial.session() as session:
            session.run(_FORGIVE_REPEATS)
        origin = f"Rules that hold at least {100 - noise * 100:g}% of the times that they apply."
        return _most_broken(trial, origin)


def _most_broken(store: Store, origin: str) -> BrokenRules:
    with store.session() as session:
        fitting, deviating, _ = session.row("skeleton/verdicts").values()
        rows = session.query("skeleton/most_broken", limit=SHOWN).fetchall()
    rules = [(rule, cases) for rule, cases, _ in rows]
    return BrokenRules(origin, rules, rows[0][-1] if rows else 0, fitting + deviating)

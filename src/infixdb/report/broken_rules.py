"""The broken rules that matter most, whether or not a check is stored."""

from dataclasses import replace
from typing import Any

from infixdb.skeleton.broken import ranked_broken_rules
from infixdb.skeleton.model import Skeleton
from infixdb.skeleton.settings import Settings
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


def broken_rules(store: Store, skeleton: Skeleton | None) -> dict[str, Any] | None:
    """Those of the stored check, or else the exceptions to rules that nearly always hold."""
    if checked := store.settings("check"):
        if checked.get("rules"):
            return _most_broken(store, "From the check of your own rules.")
        step = "check" if "skeleton" in checked else "classification"
        return _most_broken(store, f"From the {step} against the log {checked['against']}.")
    if skeleton is None or len(skeleton.activities) > MAX_ACTIVITIES:
        return None
    # Without noise, no case breaks the skeleton that was learnt from it.
    noise = float(skeleton.settings.noise) or NEARLY_ALWAYS_NOISE
    with trial_log(store) as trial:
        check_against_itself(trial, replace(skeleton.settings, noise=noise))
        origin = f"Rules that hold at least {100 - noise * 100:g}% of the times that they apply."
        return _most_broken(trial, origin)


def check_against_itself(trial: Store, settings: Settings) -> None:
    run_step(trial, conformance.skeleton, settings)
    run_step(trial, conformance.check, conformance.CheckOptions())
    with trial.session() as session:
        session.run(_FORGIVE_REPEATS)


def _most_broken(store: Store, origin: str) -> dict[str, Any]:
    with store.session() as session:
        broken, verdicts = ranked_broken_rules(session), session.row("skeleton/verdicts")
    shown = broken.head(SHOWN).select("rule", "cases").rows()
    return verdicts | {"rules": shown, "total": len(broken), "origin": origin}

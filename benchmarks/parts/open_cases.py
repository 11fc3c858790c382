"""The accuracy of `cases.is_open`."""

from statistics import mean

import infixdb
from benchmarks import page
from benchmarks.open_cases import broken_off_score, f_scores
from benchmarks.settings import SAMPLE, Settings

_LOGS = {
    "BPI 2012": "bpi2012.xes.gz",
    "BPI 2020, prepaid": "bpi2020_prepaid.xes.gz",
    "BPI 2017, work items": "bpi2017_workitems.csv.gz",
    "Helpdesk": "helpdesk.xes.gz",
    "Production": "production.xes.gz",
    "Sepsis": "sepsis.xes.gz",
}


def run(settings: Settings) -> str:
    sources = {"Loans, generated": SAMPLE}
    if not settings.is_tiny:
        sources |= {name: settings.public_logs() / "logs" / file for name, file in _LOGS.items()}
    rows = []
    for name, source in sources.items():
        with infixdb.load(source) as log:
            totals, scores, broken_off = log.totals(), f_scores(log), broken_off_score(log)
        counts = f"{totals['open_cases']:,} of {totals['cases']:,}"
        rows.append(
            [name, f"{mean(scores):.3f}", f"{min(scores):.3f}", f"{broken_off:.3f}", counts]
        )
    return page.table(
        ["Log", "Mean F-score", "Lowest", "Broken off", "Open in the whole log"], rows
    )

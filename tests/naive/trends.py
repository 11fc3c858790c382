"""The rows of `periods`, from cases as (start, end, is_open), with times in the log's zone."""

from datetime import timedelta
from fractions import Fraction


def period_of(moment, every):
    day = moment.date()
    return {
        "day": day,
        "week": day - timedelta(day.weekday()),
        "month": day.replace(day=1),
        "quarter": day.replace(month=(day.month - 1) // 3 * 3 + 1, day=1),
    }[every]


def kaplan_meier_median(durations):
    """Of (seconds, is_open). Where exactly half survive, it is midway to the next end."""
    survival, reached = Fraction(1), []
    for moment in sorted({seconds for seconds, is_open in durations if not is_open}):
        at_risk = sum(seconds >= moment for seconds, _ in durations)
        survival *= 1 - Fraction(durations.count((moment, False)), at_risk)
        if survival <= Fraction(1, 2):
            reached.append(moment)
        if survival < Fraction(1, 2):
            break
    return (reached[0] + reached[-1]) / 2 if reached else None


def periods(cases, every):
    first, now = min(case[0] for case in cases), max(case[1] for case in cases)
    cases = [(start, now if is_open else end, is_open) for start, end, is_open in cases]
    days = (first + timedelta(days) for days in range((now.date() - first.date()).days + 1))
    for period in sorted({period_of(day, every) for day in days}):
        started = [
            (end.timestamp() - start.timestamp(), is_open)
            for start, end, is_open in cases
            if period_of(start, every) == period
        ]
        ended = sum(period_of(end, every) == period and not is_open for _, end, is_open in cases)
        active = sum(period_of(a, every) <= period <= period_of(b, every) for a, b, _ in cases)
        yield period, len(started), ended, active, kaplan_meier_median(started)

"""Figures as people say them."""

from typing import Any

_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1), ("ms", 0.001))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def duration(seconds: float | None, clock: str = "elapsed") -> str:
    """Working time is in hours at most, since a working day is not 24 of them."""
    if seconds is None:
        return ""
    units = _UNITS[1:] if clock == "working" else _UNITS
    unit, length = next((unit for unit in units if abs(seconds) >= unit[1]), ("s", 1))
    return f"{seconds / length:,.1f} {unit}"


def percent(share: float) -> str:
    """Never rounded to all or nothing."""
    if 0 < share < 0.001:
        return "< 0.1%"
    return f"{min(share, 0.999):.1%}" if 0 < share < 1 else f"{share:.0%}"


def figure(value: float | None) -> str:
    """Only what is perfect shows as 1."""
    return "unknown" if value is None else f"{min(value, 0.999) if value < 1 else 1:.3f}"


def mining_summary(settings: dict[str, Any], count: int) -> str:
    kind = "frequent" if settings["keep"] == "all" else settings["keep"]
    threshold = counted(settings["min_count"], settings["weight"].removesuffix("s"))
    if settings["share"] is not None:
        threshold += f" ({settings['share'] * 100:.4g}%)"
    if settings.get("closed_only"):
        threshold += ", open cases aside"
    if added := settings.get("added_count", 0):
        threshold += f", and {added:,} more included"
    return f"{counted(count - added, f'{kind} pattern')} with a support of at least {threshold}"


def open_summary(count: int, loaded: dict[str, Any]) -> str:
    """How many cases are open, and how that was decided."""
    cases = counted(count, "case") if count else "No case"
    found = f"{cases} {'are' if count > 1 else 'is'} still open"
    if ends := loaded.get("end_activity"):
        return f"{found}{', for lack of' if count else ': each has'} {' or '.join(ends)}."
    if loaded.get("open_cases") == "none":
        return "No case counts as open, as asked."
    if loaded["layout"] == "sequence":
        return "Without times, no case counts as open."
    return f"{found}, by an estimate from last activities and silences."

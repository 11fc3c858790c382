"""Numbers as people say them."""

_UNITS = (("d", 86400), ("h", 3600), ("min", 60))


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    unit, length = next((unit for unit in _UNITS if abs(seconds) >= unit[1]), ("s", 1))
    return f"{seconds / length:,.1f} {unit}"

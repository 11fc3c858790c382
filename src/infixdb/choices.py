"""The values that options can take, for the engine and for `--help`. The first is the default."""

BACK_TO_BACK = ("sequential", "concurrent")
GRANULARITIES = ("second", "minute", "hour", "day", "month")
WEIGHTS = ("cases", "variants")
COUNTS = ("transaction", "root")
KEEPS = ("closed", "maximal", "all")

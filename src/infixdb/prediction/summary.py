"""What was predicted and how far it can be trusted, in words."""

from collections.abc import Iterator

from infixdb.phrases import counted, duration
from infixdb.storage import runs
from infixdb.storage.session import Session

_PLAIN = "the median rest after the last activity"


def sentences(session: Session) -> Iterator[str]:
    how = runs.require(session, "predict")
    if "obstacle" in how:
        yield f"{how['obstacle']}, so nothing is predicted."
        return
    yield f"Predicted {counted(how['open_count'], 'open case')}."
    if "error" in how:
        yield (
            f"Tried on {how['tried_count']:,} cases after an earlier cut of the log, the remaining "
            f"time was off by {duration(how['error'])} on average, and {_PLAIN} by "
            f"{duration(how['plain_error'])}."
        )
    if not how["uses_trees"]:
        why = "That is not clearly better" if "error" in how else "Too few cases test the model"
        yield f"{why}, so the remaining time is {_PLAIN}."
    for rule in how["unrated"]:
        yield f"Too few cases have reached the deadline of {rule!r} to give chances for it."
    if how["left_out"]:
        yield f"Not used, as they may hold what was only known later: {', '.join(how['left_out'])}."

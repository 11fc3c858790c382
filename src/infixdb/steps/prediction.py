"""The step that predicts what will become of the open cases."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from infixdb.arguments import require_known
from infixdb.extras import require_extra
from infixdb.options import Names, Option, Options
from infixdb.steps.step import step
from infixdb.storage.templates import Sql, quote

if TYPE_CHECKING:
    import polars as pl

    from infixdb.steps.run import Run

_ANY_OPEN = Sql(
    "FROM open_case_ids SEMI JOIN (FROM cases WHERE end_time NOTNULL) USING (case_id) LIMIT 1"
)
_UNPREDICTED = Sql(
    "INSERT INTO predictions (case_id, reason) SELECT case_id, $reason "
    "FROM open_case_ids ANTI JOIN predictions USING (case_id)"
)


@dataclass(frozen=True, kw_only=True)
class PredictOptions(Options):
    outcome: Annotated[
        str | None,
        Option("The column that says how a case ended, or none.", "COLUMN", "from the log"),
    ] = None
    ignore: Annotated[Names, Option("An attribute that is not to be used.", "COLUMN")] = ()


@step(
    PredictOptions,
    reads=["variants"],
    uses=["check"],
    tables="predict",
    conditions=lambda it: [it.outcome and quote(it.outcome)],
)
def predict(run: "Run", options: PredictOptions) -> "pl.DataFrame":
    """Predict each open case's remaining time and outcome, and which deadlines it will miss.

    Fills predictions, and miss_chance in obligations. Needs the extra `predict`.
    """
    from infixdb.storage.memory import room_for
    from infixdb.timing.waiting import has_times

    require_extra("predict")
    session = run.session
    columns = [it for table in ("cases", "events") for it in session.cursor.table(table).columns]
    require_known("ignore", options.ignore, columns)
    session.run(Sql("TRUNCATE infixdb_miss_chances"))
    if not has_times(session):
        run.settled.update(obstacle="The log has no times")
    elif not session.rows(_ANY_OPEN):
        run.settled.update(obstacle="No case is open")
    else:
        from infixdb.prediction.predict import needed_bytes, predicted

        with room_for(session, needed_bytes(session), "`predict`"):
            run.settled.update(predicted(session, options.outcome, [*options.ignore]))
    session.run(_UNPREDICTED, reason=run.settled.get("obstacle", "It has no activity yet"))
    found: pl.DataFrame = session.query(Sql("FROM predictions ORDER BY case_id")).pl()
    return found

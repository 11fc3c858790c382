"""A log as pm4py takes it."""

import logging
from typing import Any

from infixdb.exports.attributes import case_attributes, event_attributes
from infixdb.exports.columns import for_frames, with_durations
from infixdb.models.extra import import_pm4py
from infixdb.storage.store import Store
from infixdb.storage.templates import Slot, Sql, quote, render

logger = logging.getLogger(__name__)


def to_pm4py(store: Store) -> Any:
    """A pandas frame with a row per activity instance, under pm4py's column names.

    No row can stand for a case without instances, so a log that has one becomes an `EventLog`.
    """
    pm4py = import_pm4py()
    if store.require("load")["layout"] == "sequence":
        logger.warning("The log has no times, and pm4py needs them: its order is given as seconds.")
    with store.session() as session:
        columns: list[Slot] = [
            Sql(f"{quote((table, column))} AS {quote(prefix + key)}")
            for table, prefix, attributes in [
                ("events", "", event_attributes(session, store.require("load"), is_timed=True)),
                ("cases", "case:", case_attributes(session)),
            ]
            for column, key, _ in attributes
        ]
        rows = session.query(render("exports/pm4py_events", attributes=columns))
        frame = with_durations(for_frames(rows).pl().lazy(), rows).collect()
    is_empty = frame["concept:name"].is_null()
    events = frame.filter(~is_empty).to_pandas()
    if not is_empty.any():
        return events
    from pm4py.objects.log.obj import Trace

    log = pm4py.convert_to_event_log(events)
    for case in frame.filter(is_empty).select("^case:.*$").to_dicts():
        log.append(Trace(attributes={key.removeprefix("case:"): case[key] for key in case}))
    return log

"""Logs, variants and patterns as pm4py's objects."""

import logging
from typing import Any

from infixdb.errors import LimitError, OptionError
from infixdb.exports.attributes import case_attributes, event_attributes
from infixdb.exports.columns import for_frames, with_durations
from infixdb.models.extra import import_pm4py
from infixdb.storage.store import Store
from infixdb.storage.templates import Slot, Sql, quote, render
from infixdb.trees.parser import parse
from infixdb.trees.tree import Leaf, Operator, Tree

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
        rows = session.query(render("models/pm4py_events", attributes=columns))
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


def to_process_tree(pattern: str) -> Any:
    """A pattern or variant as a pm4py process tree, whose traces are its orderings."""
    tree = parse(_text(pattern))
    import_pm4py()
    from pm4py.objects.process_tree import obj

    def node(operator: Any, children: list[Any]) -> Any:
        parent = obj.ProcessTree(operator, children=children)
        for child in children:
            child.parent = parent
        return parent

    def converted(tree: Tree) -> Any:
        if not isinstance(tree, Leaf):
            is_sequence = tree.operator is Operator.SEQUENCE
            operator = obj.Operator.SEQUENCE if is_sequence else obj.Operator.PARALLEL
            kept = (c for c in tree.children if not (isinstance(c, Leaf) and c.is_artificial))
            return node(operator, list(map(converted, kept)))
        once = obj.ProcessTree(label=None if tree.is_artificial else tree.activity)
        if not tree.is_loop:
            return once
        again = node(obj.Operator.LOOP, [obj.ProcessTree(label=tree.activity), obj.ProcessTree()])
        return node(obj.Operator.SEQUENCE, [once, again])

    return converted(tree)


def to_petri_net(pattern: str) -> Any:
    """A pattern or variant as pm4py's (net, initial marking, final marking)."""
    try:
        return import_pm4py().convert_to_petri_net(to_process_tree(pattern))
    except RecursionError:
        raise LimitError("The pattern is nested too deeply for pm4py to convert.") from None


def _text(pattern: object) -> str:
    if not isinstance(pattern, str):
        raise OptionError(f"Give the text of a pattern or variant, not {pattern!r}.")
    return pattern

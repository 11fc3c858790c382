"""Ordering the cases that changed, and joining their orders to those of the others."""

from typing import Any

from infixdb.storage.schema import Schema
from infixdb.storage.session import Session
from infixdb.storage.tables import tables_in
from infixdb.storage.templates import Sql, quote
from infixdb.variants.derive import Ordering, cut_variants, order_instances

_TABLES = {table.name: table for table in tables_in("variants")}
_PAIRING_TOPICS = (
    "('no_instance', 'unfinished', 'suspended', 'pairing_choice', 'unknown_lifecycle')"
)


def order_changed_cases(
    session: Session, table: str, ordering: Ordering, loaded: dict[str, Any]
) -> None:
    """Works from what `merge_events` leaves. The instances go to `table`."""
    target = quote(session.qualified(table))
    (last,) = session.column(Sql("SELECT coalesce(max(instance_id), 0) FROM activity_instances"))
    session.run(Sql(f"CREATE TEMP TABLE activity_instances{_TABLES['activity_instances'].body}"))
    order_instances(session, ordering, loaded, replaced="earlier_events")
    session.run(
        Sql(f"""
            DELETE FROM {target} WHERE case_id IN (FROM source_cases);
            INSERT INTO {target} BY NAME
            SELECT * REPLACE (instance_id + {last} AS instance_id) FROM temp.activity_instances;
            DROP TABLE temp.activity_instances; DROP TABLE temp.events;
            INSERT INTO pairing_counts
            SELECT topic, nullif(regexp_extract(note, ': (.*)\\.$', 1), ''), row_count
            FROM load_notes WHERE topic IN {_PAIRING_TOPICS};
            DELETE FROM load_notes WHERE topic IN {_PAIRING_TOPICS};
        """)
    )
    session.run("appending/merged_orders")
    names = ("orders", "order_instances", "variants", "variant_nodes")
    Schema(session).empty(_TABLES[name] for name in names)
    cut_variants(session)
    session.run("appending/changed_cases")

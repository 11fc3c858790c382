"""Object-centric logs, in each of their formats."""

import json
import random
import sqlite3
from contextlib import closing
from xml.sax.saxutils import escape, quoteattr

import polars as pl
import pytest

import infixdb
from infixdb.errors import InfixError, SourceError

ROWS = 'SELECT case_id, activity, "ocel:eid", hour("timestamp"), cost FROM events ORDER BY ALL'
KINDS = ("item", "sales order")


def random_log(seed):
    """An event may name an object twice. An object's later weight comes first in the file."""
    draw = random.Random(seed)
    weights = [("2024-03-04T09:30:00Z", 2.25), ("2024-03-04T10:00:00+01:00", 1.25)]
    objects = [
        {
            "id": f"{kind}'s, <{number}>",
            "type": kind,
            "attributes": [{"name": "weight", "time": at, "value": it} for at, it in weights],
        }
        for kind in KINDS
        for number in range(8)
    ]
    events = [
        {
            "id": f"e{number}",
            "type": draw.choice(["pick & pack", "ship"]),
            "time": f"2024-03-04T{draw.randrange(24):02}:00:00Z",
            "attributes": [{"name": "cost", "value": draw.randrange(9)}][: draw.randrange(2)],
            "relationships": [
                {"objectId": it["id"]} for it in draw.choices(objects[1:], k=draw.randrange(4))
            ],
        }
        for number in range(60)
    ]
    return {"objectTypes": [], "objects": objects, "events": events}


def linked(event, kind):
    return [it["objectId"] for it in event["relationships"] if it["objectId"].startswith(kind)]


def cost(event):
    return next((it["value"] for it in event["attributes"]), None)


def as_json(log, folder):
    (path := folder / "log.json").write_text(json.dumps(log))
    return path


def as_xml(log, folder):
    def tag(element, fields, inner=""):
        own = "".join(f" {k}={quoteattr(v)}" for k, v in fields.items() if isinstance(v, str))
        return f"<{element}{own}>{inner}</{element}>\n"

    def item(kind, it):
        values = (tag("attribute", at, escape(str(at["value"]))) for at in it["attributes"])
        links = (
            (tag("relationship", {"object-id": id}) for id in linked(it, ""))
            if kind == "event"
            else ()
        )
        return tag(
            kind, it, tag("attributes", {}, "".join(values)) + tag("objects", {}, "".join(links))
        )

    parts = (
        tag(f"{k}s", {}, "".join(item(k, it) for it in log[f"{k}s"])) for k in ("object", "event")
    )
    (path := folder / "log.xml").write_text(tag("log", {}, "<object-types/>" + "".join(parts)))
    return path


def as_sqlite(log, folder):
    events, objects = log["events"], log["objects"]
    tables = {
        "event (ocel_id, ocel_type)": [(it["id"], it["type"]) for it in events],
        "object (ocel_id, ocel_type)": [(it["id"], it["type"]) for it in objects],
        "event_object (ocel_event_id, ocel_object_id)": [
            (it["id"], id) for it in events for id in linked(it, "")
        ],
    }
    for kind, column in (("event", "cost"), ("object", "weight")):
        types = list(enumerate(sorted({it["type"] for it in log[f"{kind}s"]})))
        tables[f"{kind}_map_type (ocel_type_map, ocel_type)"] = types
        for suffix, name in types:
            tables[f"{kind}_{suffix} (ocel_id, ocel_time, {column})"] = [
                (it["id"], (it | value)["time"], value.get("value"))
                for it in log[f"{kind}s"]
                for value in it["attributes"] or [{}]
                if it["type"] == name
            ]
    with closing(sqlite3.connect(path := folder / "log.db")) as database, database:
        for table, rows in tables.items():
            database.execute(f"CREATE TABLE {table}")
            database.executemany(
                f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows
            )
    return path


def as_frame(log, _, spell=list):
    return pl.DataFrame(
        {
            "ocel:eid": it["id"],
            "ocel:activity": it["type"],
            "ocel:timestamp": it["time"],
            "cost": cost(it),
        }
        | {f"ocel:type:{kind}": spell(linked(it, kind)) for kind in KINDS}
        for it in log["events"]
    )


def as_csv(log, folder):
    as_frame(log, folder, lambda ids: repr(ids) if ids else None).write_csv(folder / "log.csv")
    return folder / "log.csv"


@pytest.mark.parametrize("written", [as_json, as_xml, as_sqlite, as_csv, as_frame])
def test_each_object_of_the_type_has_the_events_that_name_it(read, tmp_path, written):
    log = random_log(1)
    source = written(log, tmp_path)
    found = read(source, object_type="item")
    cases = [set(linked(it, "item")) for it in log["events"]]
    assert found.rows(ROWS) == sorted(
        (id, it["type"], it["id"], int(it["time"][11:13]), cost(it))
        for it, ids in zip(log["events"], cases, strict=True)
        for id in ids
    )
    counts = dict(found.rows("SELECT topic, row_count FROM load_notes"))
    assert counts["shared_events"] == sum(len(it) > 1 for it in cases)
    assert counts["other_objects"] == cases.count(set())
    if has_objects := written not in (as_csv, as_frame):
        assert found.rows("SELECT weight, count(*) FROM source_cases GROUP BY 1") == [(2.25, 8)]
    with pytest.raises(
        InfixError, match=rf"'sales order' \(8\).*'item' \(7|'item' \({7 + has_objects}"
    ):
        read(source)


def test_appending_gives_what_one_load_gives(tmp_path_factory):
    log = random_log(2)
    parts = [log | {"events": log["events"][part]} for part in (slice(40), slice(20, 60))]
    first, second = (as_json(it, tmp_path_factory.mktemp("ocel")) for it in parts)
    whole, grown = (infixdb.load(it, object_type="item") for it in ([first, second], first))
    grown.append(second)
    for query in (ROWS, "FROM cases ORDER BY case_id"):
        assert grown.sql(query).fetchall() == whole.sql(query).fetchall()
    before = grown.sql(ROWS).fetchall()
    late = [it | {"time": "2024-03-04T23:30:00Z"} for it in log["events"]]
    grown.append(as_json(log | {"events": late}, first.parent), key="ocel:eid")
    assert grown.sql(ROWS).fetchall() == [(*it[:3], 23, it[4]) for it in before]
    with pytest.raises(InfixError, match="holds for a whole log"):
        grown.append(second, object_type="sales order")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("log.json", '{"events": [{"id": "e1"', "well-formed JSON"),
        ("log.jsonocel", '{"ocel:events": {}, "ocel:objects": {}}', "layout of OCEL 2.0"),
        ("log.json", json.dumps({"objects": [{"id": 1, "type": "item"}] * 2}), "several have '1'"),
        ("log.json", json.dumps({"objects": [{"id": 1, "type": "box"}]}), r"'item'.*'box' \(1\)"),
        ("log.xes", "<log><trace><event/></trace></log>", "is not OCEL"),
        ("log.xmlocel", "<log><objects>", "well-formed OCEL"),
        ("log.sqlite", "SQLite format 3\0" + "x" * 999, "not a whole OCEL 2.0 database"),
        ("log.csv", "case,activity,time\nx,a,2024-03-04", "no column such as 'ocel:type:item'"),
        (
            "log.csv",
            "ocel:type:item,activity,time\n[i1,a,2024-03-04",
            "line 2: its list of objects",
        ),
    ],
)
def test_a_faulty_log_is_refused(read_text, name, content, cause):
    with pytest.raises(InfixError, match=cause):
        read_text(content, name, object_type="item")


def test_another_type_does_not_replace_the_log(tmp_path):
    source, file = as_json(random_log(3), tmp_path), tmp_path / "log.duckdb"
    infixdb.load(source, file, object_type="item").close()
    with pytest.raises(InfixError, match="another name"):
        infixdb.load(source, file, object_type="sales order")


def test_an_event_without_a_time_is_a_bad_row(read, tmp_path):
    log = random_log(3)
    log["events"][4] |= {"time": None, "relationships": [{"objectId": log["objects"][0]["id"]}]}
    with pytest.raises(SourceError, match="event 5: it has no time"):
        read(as_json(log, tmp_path), object_type="item")


@pytest.mark.parametrize(
    ("file", "kind", "counts"),
    [
        ("logistics.sqlite", "Container", (510, 5336)),
        ("logistics.sqlite", "Transport Document", (200, 600)),
        ("example.sqlite", "Invoice", (3, 9)),
        ("example.xmlocel", "Invoice", (3, 9)),
    ],
)
def test_public_log_has_its_counts(read, reference, file, kind, counts):
    log = read(reference / "logs/ocel" / file, object_type=kind)
    assert log.rows("SELECT count(DISTINCT case_id), count(*) FROM events") == [counts]

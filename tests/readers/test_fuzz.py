"""Damage loses no row unnoticed, and harms none that it did not touch."""

import gzip
import io
import zipfile

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from infixdb import InfixError

FRAME = pl.DataFrame(
    {
        "case": ["1", "1", "2"],
        "activity": ["a", "b, c", "a"],
        "start_time": ["2024-03-25 09:00", "2024-03-25 10:00", None],
        "end_time": ["2024-03-25 09:30:00", "2024-03-25 11:00:00.5", "2024-03-26 08:00:00"],
        "cost": [1.5, None, 3.0],
    }
)
XES = b"""<?xml version="1.0" encoding="UTF-8"?><!-- note --><log>
<global scope="event"><int key="n" value="0"/></global><classifier name="c" keys="n"/>
<trace><string key="concept:name" value="x"/><event><string key="concept:name" value="a &amp; b"/>
<date key="time:timestamp" value="2024-03-05T01:00:00+01:00"/>
<list key="l"><values><int key="i" value="1"/></values></list></event></trace></log>"""
MXML = b"""<WorkflowLog><Process><ProcessInstance id="x"><AuditTrailEntry>
<Data><Attribute name="n">1</Attribute></Data><WorkflowModelElement>a</WorkflowModelElement>
<Timestamp>2024-03-05T01:00:00Z</Timestamp></AuditTrailEntry></ProcessInstance></Process>
</WorkflowLog>"""
PARQUET, ZIP = io.BytesIO(), io.BytesIO()
FRAME.write_parquet(PARQUET, compression="uncompressed")
with zipfile.ZipFile(ZIP, "w") as archive:
    archive.writestr(zipfile.ZipInfo("a.csv"), FRAME.write_csv())
SAMPLES = {
    "a.csv": FRAME.write_csv().encode(),
    "a.jsonl": FRAME.write_ndjson().encode(),
    "a.json": FRAME.write_json().encode(),
    "a.zip": ZIP.getvalue(),
    "a.parquet": PARQUET.getvalue(),
    "a.xes": XES,
    "a.xes.gz": gzip.compress(XES, mtime=0),
    "a.mxml": MXML,
}
ACTIVITIES = {"a.xes": ["a & b"], "a.xes.gz": ["a & b"], "a.mxml": ["a"]}
INSERTIONS = [b"", b"", b"\xef\xbb\xbf", b"<event/>", b"<!--", b"\\u0000", b"9" * 20, b"\\ud800"]
INSERTIONS += [bytes([byte]) for byte in b"\0\xff\n\r\t \"',;<>&{}[]%.:-+/09eZ"]

edits = st.tuples(
    st.integers(0, 5_000), st.sampled_from([0, 0, 1, 5, 40]), st.sampled_from(INSERTIONS)
)


def damaged(content, changes):
    for place, removed, inserted in changes:
        place %= len(content) + 1
        content = content[:place] + inserted + content[place + removed :]
    return content


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_loads_until_it_is_cut_off(read_text, name):
    activities = read_text(SAMPLES[name], name).column("activity")
    assert activities == ACTIVITIES.get(name, ["a", "b, c", "a"])
    with pytest.raises(InfixError, match=name):
        read_text(SAMPLES[name][:-6], name)


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
@given(changes=st.lists(edits, min_size=1, max_size=3))
def test_damage_to_a_line_spares_the_others(read_text, name, changes):
    *before, line, last = SAMPLES[name].splitlines()
    # It stays one line, of UTF-8.
    line = damaged(line, changes).translate(None, b"\0\r\n").decode(errors="ignore").encode()
    roles = {"case": "case", "activity": "activity", "start": "start_time", "timestamp": "end_time"}
    log = read_text(b"\n".join([*before, line, last]), name, bad_rows="skip", **roles)
    events = log.rows("SELECT case_id, activity, hour(timestamp) FROM events ORDER BY event_id")
    assert (events[0], events[-1]) == (("1", "a", 9), ("2", "a", 8))
    rejected = log.rows("SELECT line FROM rejected_rows")
    assert rejected == [(len(before) + 1,)] * (2 + bool(line.strip(b" \t,")) - len(events))


@given(value=st.lists(st.sampled_from(INSERTIONS), max_size=2).map(b"".join))
def test_xes_loads_exactly_if_lxml_reads_it(read_text, value):
    content = XES.replace(b"&amp;", value)
    try:
        expected = etree.fromstring(content).find("trace/event/string").get("value")
    except etree.XMLSyntaxError:
        with pytest.raises(InfixError, match=r"a\.xes"):
            read_text(content, "a.xes")
    else:
        assert read_text(content, "a.xes").column("activity") == [expected]


@pytest.mark.parametrize("name", ["a.json", "a.zip", "a.parquet", "a.xes", "a.xes.gz", "a.mxml"])
@given(changes=st.lists(edits, min_size=1, max_size=2))
def test_damage_anywhere_gives_no_traceback_and_no_event_without_a_case(read_text, name, changes):
    try:
        log = read_text(damaged(SAMPLES[name], changes), name, bad_rows="skip")
    except InfixError as error:
        assert name in str(error)
    else:
        assert not log.rows("FROM events ANTI JOIN source_cases USING (case_id)")

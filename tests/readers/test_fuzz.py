"""Damaged files load or are refused, and nothing else."""

import gzip
import io

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infixdb import InfixError

FRAME = pl.DataFrame(
    {
        "case": ["1", "1", "2"],
        "activity": ["a", "b, c", "a"],
        "start_time": ["25/03/2024 09:00", "25/03/2024 10:00", None],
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
PARQUET = io.BytesIO()
FRAME.write_parquet(PARQUET, compression="uncompressed")
SAMPLES = {
    "a.csv": FRAME.write_csv().encode(),
    "a.jsonl": FRAME.write_ndjson().encode(),
    "a.parquet": PARQUET.getvalue(),
    "a.xes": XES,
    "a.xes.gz": gzip.compress(XES, mtime=0),
    "a.mxml": MXML,
}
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
@given(changes=st.lists(edits, min_size=1, max_size=3), bad_rows=st.sampled_from(["error", "skip"]))
def test_a_damaged_file_loads_or_is_refused(read_text, name, changes, bad_rows):
    try:
        log = read_text(damaged(SAMPLES[name], changes), name, bad_rows=bad_rows)
    except InfixError as error:
        assert name in str(error)
        return
    ((rows_read,),) = log.rows("SELECT row_count FROM load_notes WHERE topic = 'columns'")
    event_ids = log.column("event_id")
    assert event_ids == list(range(1, rows_read - len(log.rows("FROM rejected_rows")) + 1))
    assert not log.rows("FROM events ANTI JOIN source_cases USING (case_id)")

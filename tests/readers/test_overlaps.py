"""Sources that overlap, against a definition that counts rows."""

from collections import Counter

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import infixdb

DAY = "2024-03-05"
HEADER = "case,activity,start time,end time,who"

ROW = st.tuples(
    st.sampled_from("xy"),
    st.just("a"),
    st.sampled_from([f"{DAY} 09:00", f"{DAY} 10:00"]),
    st.sampled_from(["", f"{DAY} 10:00", f"{DAY} 11:00"]),
    st.sampled_from(["r1", "r2"]),
)


def naive_merge(sources):
    """The finished rows, and how many unfinished ones each case and start has."""
    merged = Counter()
    for rows in sources:
        merged |= Counter(rows)
    finished = Counter({row: count for row, count in merged.items() if row[3]})
    unfinished = Counter(row[:3] for row in (merged - finished).elements())
    for work in unfinished:
        ends = sum(row[:3] == work for row in finished.elements())
        most = max(sum(row[:3] == work for row in rows) for rows in sources)
        # An end closes an unfinished row, unless some source shows them side by side.
        unfinished[work] = max(unfinished[work] - ends, most - ends, 0)
    return finished, +unfinished


@settings(max_examples=20)
@given(st.lists(st.lists(ROW, min_size=1, max_size=7), min_size=1, max_size=3))
def test_sources_merge_as_defined(read, write, sources):
    # These show that `who` is no case attribute.
    sources[0] += [("z", "b", f"{DAY} 09:00", f"{DAY} 10:00", who) for who in ("r1", "r2")]
    log = read([write("\n".join([HEADER, *map(",".join, rows)])) for rows in sources])
    written = [row for rows in sources for row in rows]
    kept = [written[number - 1] for number in log.column("event_id")]
    finished = Counter(row for row in kept if row[3])
    assert (finished, Counter(row[:3] for row in kept if not row[3])) == naive_merge(sources)
    assert all(written.index(row) + 1 in log.column("event_id") for row in finished)


def test_the_work_that_ended_gives_way_whatever_else_changed(read, write):
    start, end = f"x,a,{DAY} 09:00", f"{DAY} 10:00"
    early = write(f"{HEADER},note\n{start},,r1,busy\n{start},,r2,busy\n")
    late = write(f"{HEADER},note\n{start},,r1,busy\n{start},{end},r2,paid\n")
    for files in ([early, late], [late, early]):
        assert sorted(read(files).column("who || ' ' || note")) == ["r1 busy", "r2 paid"]


def test_a_new_column_makes_no_new_event(read, write):
    early = write(f"case,activity,time\nx,a,{DAY}\nx,b,{DAY}\n")
    late = write(f"case,activity,time,cost\nx,b,{DAY},1\nx,c,{DAY},2\n")
    rows = read([early, late]).rows("SELECT activity, cost, source_file FROM events")
    assert rows == [("a", None, str(early)), ("b", 1, str(late)), ("c", 2, str(late))]


def test_one_value_in_each_source_shows_no_case_attribute(read, write):
    log = read([write(f"case,activity,time,who,age\nx,a,{DAY},{who},7\n") for who in "pq"])
    assert log.column("who") == ["p", "q"]
    assert log.rows("FROM source_cases") == [("x", 7)]


def test_equal_rows_of_one_source_are_counted(read):
    log = read(pl.DataFrame({"case": "x", "activity": [*"aaab"], "time": DAY, "source_file": "f"}))
    assert log.column("source_file || source_file_2") == ["f<DataFrame>"] * 4
    assert log.settings["source_column"] == "source_file_2"
    assert log.rows("SELECT row_count FROM load_notes WHERE topic = 'equal_rows'") == [(2,)]


def test_an_xes_export_does_not_name_the_sources(write, tmp_path):
    infixdb.load(write(f"case,activity,time\nx,a,{DAY}\n", "ours.csv")).export(tmp_path / "a.xes")
    assert "ours.csv" not in (tmp_path / "a.xes").read_text()


def test_frames_overlap_as_files_do(read):
    frames = [pl.DataFrame({"case": "x", "activity": [*it], "time": DAY}) for it in ("ab", "bc")]
    log = read([frames[0], frames[1].to_pandas()])
    assert log.column("activity || source_file")[1:] == ["b<DataFrame 1>", "c<DataFrame 2>"]


def xes(state, *traces, is_timed=True):
    time = f'<date key="time:timestamp" value="{DAY}T09:00:00Z"/>' * is_timed
    head = f'<string key="concept:name" value="x"/><string key="state" value="{state}"/>'
    events = (
        "".join(f'<event><string key="concept:name" value="{it}"/>{time}</event>' for it in trace)
        for trace in traces
    )
    return f"<log>{''.join(f'<trace>{head}{it}</trace>' for it in events)}</log>"


def test_a_trace_in_two_files_is_one_case(read, write):
    log = read([write(xes("open", "ab", "d"), "1.xes"), write(xes("done", "bc"), "2.xes")])
    assert log.column("case_id || activity") == ["xa", "xb", "x#2d", "xc"]
    assert log.rows("FROM source_cases") == [("x", "done"), ("x#2", "open")]


def test_without_times_a_trace_has_to_go_on_from_the_other(read, write):
    files = [write(xes("", trace, is_timed=False), "log.xes") for trace in ("ab", "aba", "ba")]
    assert read(files).column("case_id || activity") == ["xa", "xb", "xa", "x#3b", "x#3a"]

import csv
import gzip
import io
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infixdb.errors import LimitError, SourceError
from infixdb.readers import text

DAY = "2024-03-05"
HEADER = "case,activity,time\n"

cells = st.text(alphabet="ab ,;\t|\"'\n#é\\", min_size=1, max_size=6).filter(str.strip)


@given(
    st.lists(
        st.tuples(cells, cells, st.sampled_from([0, 0, 0, 1, -1]), st.integers(0, 2)), max_size=12
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(40, 200),
)
def test_every_row_is_an_event_or_rejected_at_its_line(read_text, rows, separator, end, chunk_size):
    file, events, rejected = io.StringIO(), [], []
    writer = csv.writer(file, delimiter=separator, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerow(["case", "activity", "time"])
    for case, activity, extra, blanks in [("x", "a", 0, 0), *rows]:
        if extra:
            rejected.append((file.getvalue().count("\n") + 1,))
        else:
            events.append((len(events) + 1, case, activity))
        writer.writerow([case, activity, DAY, "more"][: 3 + extra])
        if blanks and extra >= 0:
            file.seek(file.tell() - 1)
            file.write(separator * blanks + "\n")
    with patch.object(text, "CHUNK_SIZE", chunk_size):
        log = read_text(file.getvalue().replace("\n", end), bad_rows="skip")
    assert log.rows("SELECT event_id, case_id, activity FROM events") == events
    assert log.rows("SELECT line FROM rejected_rows") == rejected


def test_titles_empty_rows_and_trailing_separators_are_passed_over(read_text):
    log = read_text(f"sep=;\nCases, by activity\n\ncase;activity;time;\n \nx;a;{DAY};\n;;;;;\n\n")
    assert log.column("activity") == ["a"]
    assert "column_4" not in log.types()
    assert log.rows("SELECT row_count FROM load_notes WHERE topic = 'titles'") == [(2,)]


@pytest.mark.parametrize(
    "footer",
    [
        "(1 row)",
        "(1 row(s) affected),,",
        "(1.000 Zeilen betroffen)\n\nCompletion time: 2024-03-05T10:00:00.1+01:00",
        "1 row selected.",
        "1 row in set (0.00 sec)",
    ],
)
def test_what_a_sql_client_prints_round_the_rows_is_no_row(read_text, footer):
    log = read_text(f"{HEADER}----,--------,----\n(1 row),a,{DAY}\n\n{footer}\n")
    assert log.column("case_id") == ["(1 row)"]
    assert "footer" in log.notes


def test_a_row_that_a_comma_may_have_shifted_is_not_trimmed(read_text):
    rows = f"x,{DAY},a,\nx,{DAY},b,\nx,{DAY},Check, approve,\n"
    with pytest.raises(SourceError, match="line 4: the header has 4 cells"):
        read_text(f"case,time,activity,note\n{rows}")


def test_spaces_count_only_inside_quotes(read_text):
    log = read_text(f'case, activity, time\nx , a b , {DAY}\n" x", "a, b" , {DAY}\nx,5" disk,{DAY}')
    assert log.rows("SELECT case_id, activity FROM events") == [
        ("x", "a b"),
        (" x", "a, b"),
        ("x", '5" disk'),
    ]


@pytest.mark.parametrize("below", ["", f'x,{DAY},"c"\n'])
def test_a_stray_quote_does_not_swallow_rows(read_text, below):
    source = f'case,time,activity\nx,{DAY},"a\nx,{DAY},b\n{below}'
    with pytest.raises(SourceError, match="line 2: a quote"):
        read_text(source)
    log = read_text(source, bad_rows="skip")
    assert log.column("activity") == ["b", "c"][: 1 + bool(below)]
    assert log.rows("SELECT line, content FROM rejected_rows") == [(2, f'x,{DAY},"a')]


def test_files_are_one_log_whatever_their_dialects(read, tmp_path):
    (tmp_path / "1.csv").write_text(HEADER + f"x,a,{DAY}\n")
    (tmp_path / "2.csv.gz").write_bytes(gzip.compress(b"time;case;activity\n13/03/2024;x;b\n;x;c"))
    log = read([tmp_path / "*.csv*", tmp_path / "1.csv"], bad_rows="skip")
    assert log.times() == ["2024-03-05 00:00:00", "2024-03-13 00:00:00"]
    assert log.rows("SELECT source, line FROM rejected_rows") == [(str(tmp_path / "2.csv.gz"), 3)]


def test_utf_16_is_read_when_it_is_named(read_text):
    content = f"case\tactivity\ttime\nx\té\t{DAY}\n".encode("utf-16")
    with pytest.raises(SourceError, match="`encoding`"):
        read_text(content)
    assert read_text(content, encoding="utf-16").column("activity") == ["é"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (HEADER, "no events"),
        (gzip.compress(f"{HEADER}x,a,{DAY}\n".encode(), mtime=0)[:-6], "incomplete gzip"),
    ],
)
def test_a_file_without_a_whole_log_is_refused(read_text, content, message):
    with pytest.raises(SourceError, match=message):
        read_text(content)


def test_a_gzip_bomb_is_refused(read_text):
    with patch.object(text, "EXPANSION_ALWAYS_ALLOWED", 1 << 20), pytest.raises(LimitError):
        read_text(gzip.compress(HEADER.encode() + b"\n" * 5_000_000))


def test_an_endless_row_is_refused(read_text):
    with patch.object(text, "MAX_RECORD_SIZE", 1_000), pytest.raises(LimitError, match="line 2"):
        read_text(HEADER + "x" * 2_000)


def test_two_stray_quotes_between_tabs_swallow_no_rows(read_text):
    rows = 'x\ta\t2024-03-25\t"urgent\nx\tb\t2024-03-26\t\nx\tc\t2024-03-27\tscreen 15"\n'
    with pytest.raises(SourceError, match="line 2: quotes join"):
        read_text(f"case\tactivity\ttime\tnote\n{rows}")
    assert read_text('case\tactivity\ttime\tnote\nx\ta\t2024-03-25\t"b\nc"\n').column("note") == [
        "b\nc"
    ]

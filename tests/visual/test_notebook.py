import json
import pickle
import weakref
from pathlib import Path

import duckdb
import polars as pl

import infixdb

NOTEBOOK = Path(__file__).parents[2] / "examples" / "loans.ipynb"


def shown_by_cells():
    """What a kernel would show: the value of each cell's last line, as SVG or HTML."""
    names = {}
    for cell in json.loads(NOTEBOOK.read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            assert not cell["outputs"]
            *lines, last = cell["source"]
            exec("".join(lines), names)
            value = eval(last, names)
            yield (getattr(value, "_repr_svg_", None) or value._repr_html_)()
    names["log"].close()


def test_the_example_runs_and_shows_pictures(monkeypatch):
    monkeypatch.chdir(NOTEBOOK.parent)
    shown = list(shown_by_cells())
    assert ["<svg" in it for it in shown] == [True, True, True, True, True, False, True]
    assert "Slower: adds" in shown[4]


def test_a_frame_with_a_picture_serves_as_any_frame():
    events = pl.DataFrame({"case_id": "c", "activity": ["<b>", "a"]})
    with infixdb.load(events, order_by="row") as log:
        patterns = log.mine()
        assert log.sql("FROM patterns").pl().join(patterns, "pattern_id").height == 1
    assert duckdb.from_arrow(patterns).pl().equals(patterns)
    assert pl.concat([patterns, patterns.filter(True)]).height == 2
    copy = pickle.loads(pickle.dumps(patterns))
    assert type(copy) is pl.DataFrame and copy.equals(patterns)
    for derived in (patterns.select("support"), patterns.head(), patterns.clone()):
        assert "<svg" not in derived._repr_html_()
    patterns.insert_column(0, pl.Series("added", [1]))
    html = patterns._repr_html_()
    assert "<svg" in html and "added" in html and "<b>" not in html
    alive = weakref.ref(patterns)
    del patterns
    assert alive() is None

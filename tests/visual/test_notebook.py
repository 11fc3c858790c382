import json
import pickle
import weakref
from pathlib import Path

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


def test_a_frame_with_a_picture_is_a_plain_frame():
    events = pl.DataFrame({"case_id": "c", "activity": ["<b>", "a"]})
    with infixdb.load(events, order_by="row") as log:
        patterns = log.mine()
    assert type(patterns) is pl.DataFrame
    assert pickle.loads(pickle.dumps(patterns)).equals(patterns)
    assert "<svg" not in patterns.select("support")._repr_html_()
    patterns.insert_column(0, pl.Series("added", [1]))
    html = patterns._repr_html_()
    assert "<svg" in html and "added" in html and "<b>" not in html
    alive, show = weakref.ref(patterns), patterns._repr_html_
    del patterns
    assert alive() is None
    assert "<table" in show()

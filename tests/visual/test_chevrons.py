import os
from itertools import combinations
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from infixdb import InfixError
from infixdb.pictures.chevrons import PAGE_WIDTH, chevrons
from infixdb.pictures.draw import draw
from tests.examples import trying
from tests.visual.samples import HOSTILE, elements, texts

NAMES = st.sampled_from(["a", "bb", "A much longer name"])
BLOCKS = st.lists(NAMES, min_size=2, max_size=3).map(lambda names: f"{{{', '.join(names)}}}")
TREES = st.recursive(
    NAMES | BLOCKS,
    lambda inner: st.tuples(NAMES, st.lists(inner, min_size=2, max_size=3)).map(
        lambda drawn: f"({drawn[0]} || ({' -> '.join(drawn[1])}))"
    ),
)


def boxes(step):
    """Each leaf's name, and its left, top, right and bottom without the point."""
    found = []
    for shape, label in zip(
        [s for s in elements(step.svg, "polygon") if "stroke" not in s.attrib],
        [label for label in texts(step.svg) if label != "partly ordered"],
        strict=True,
    ):
        xs, ys = zip(*(map(float, p.split(",")) for p in shape.get("points").split()), strict=True)
        found.append((label, min(xs), min(ys), max(xs) - 8, max(ys)))
    return found


def test_sequence_runs_left_to_right_and_concurrency_is_stacked():
    (step,) = chevrons("a || (b -> c)", is_pattern=False)
    a, b, c = boxes(step)
    assert (a[0], b[0], c[0]) == ("a", "b", "c")
    assert a[4] < b[2] == c[2]
    assert a[1] == b[1] < b[3] < c[1] < c[3] == a[3]


@trying(200)
@given(TREES)
def test_leaves_lie_apart_and_inside_the_picture(text):
    (step,) = chevrons(text, is_pattern=False)
    found = boxes(step)
    assert len(found) == 1 + text.count("||") + text.count("->") + text.count(",")
    assert all(box[3] < step.width and box[4] < step.height for box in found)
    for x, y in combinations(found, 2):
        assert x[3] <= y[1] or y[3] <= x[1] or x[4] <= y[2] or y[4] <= x[2]


@pytest.mark.parametrize(
    ("pattern", "dots"),
    [("a -> b", [3, 3]), ("[start] -> a", [0, 3]), ("a -> [end]", [3, 0])],
)
def test_dots_show_where_the_case_may_go_on(pattern, dots):
    steps = chevrons(pattern, is_pattern=True)
    assert [len(elements(step.svg, "circle")) for step in steps] == dots


def test_fall_throughs_and_loops_are_marked_without_colour():
    assert texts(draw("{a, b} -> c+").svg) == ["partly ordered", "a", "b", "c ↻"]


def test_an_activity_has_one_colour_in_every_picture():
    first, second = (elements(draw(text).svg, "polygon") for text in ("a -> b", "c -> d -> a"))
    assert first[0].get("fill") == second[2].get("fill") != first[1].get("fill")


def test_only_the_matched_nodes_stay_strong():
    steps = chevrons("a -> b -> c", is_pattern=False, matched={3, 4})
    assert ["opacity" in step.svg for step in steps] == [True, False, False]


def test_long_trees_wrap_and_say_what_they_leave_out():
    picture = draw(" -> ".join(["step"] * 3000))
    assert picture.width < PAGE_WIDTH + 30
    assert texts(picture.svg)[-1] == "and 1,001 more"


def test_the_deepest_tree_is_drawn():
    assert len(texts(draw("a || (b -> (" * 199 + "c || d" + "))" * 199).svg)) == 400


@pytest.mark.parametrize("name", HOSTILE)
def test_names_stay_text(name):
    quoted = name.replace('"', '""')
    assert texts(draw(f'"{quoted}" -> "\x01"').svg) == [name, "\ufffd"]


def test_a_frame_is_drawn_with_its_case_counts():
    frame = pl.DataFrame({"variant": ["a", "b", "c"], "case_count": [1200, 1, 1]})
    shown = texts(draw(frame.lazy(), limit=2)._repr_svg_())
    assert shown == ["1,200 cases", "a", "1 case", "b", "and 1 more"]
    with pytest.raises(InfixError, match="column `pattern` or `variant`"):
        draw(frame.drop("variant"))


def test_the_picture_in_the_readme_is_current(loans):
    path = Path(__file__).parents[2] / "docs" / "images" / "variants.svg"
    picture = draw(loans.table("variants").sort("variant_id"), limit=5)
    if os.environ.get("INFIXDB_REDRAW"):
        picture.save(path)
    assert path.read_text(encoding="utf-8") == picture.svg, "Set INFIXDB_REDRAW=1 to renew it."

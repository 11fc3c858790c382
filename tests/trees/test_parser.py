import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from infixdb.trees.parser import PatternError, parse, parse_search
from infixdb.trees.tree import END, MAX_DEPTH, START, Leaf, Node, Operator
from tests.logs import interval_cases
from tests.naive import variants as naive

names = st.lists(st.text(' ab-.+>|"(),{[é\n', min_size=1, max_size=5), min_size=1, max_size=4)
SIGNS = [
    "a",
    "b c",
    " ",
    "->",
    "||",
    "(",
    ")",
    "{",
    "}",
    ",",
    '"',
    "+",
    "...",
    ".",
    "-",
    "[end]",
    "|",
]


def objects(tree):
    if isinstance(tree, str):
        return Leaf(tree)
    return Node(Operator[tree[0].upper()], tuple(map(objects, tree[1])))


@settings(max_examples=300)
@given(names.flatmap(interval_cases))
def test_the_spelling_of_any_tree_reads_back(case):
    tree = naive.tree_of(case)
    assert parse(naive.text_of(tree, naive.spelled)) == objects(tree)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(SIGNS), max_size=12).map("".join) | st.text(max_size=12))
def test_any_text_is_read_or_refused_at_a_place_in_it(text):
    try:
        assert parse_search(text)
    except PatternError as error:
        assert 0 <= error.position <= len(text)


def test_loose_spelling():
    assert parse(' ((a)->("c"||(b||a)) )-> {z ,y}') == parse("a -> (a || b || c) -> {y, z}")
    assert parse_search('[start] ... "a b"+ ... c + ...[end]') == [
        START,
        Leaf("a b", is_loop=True),
        Leaf("c", is_loop=True),
        END,
    ]


@pytest.mark.parametrize(
    ("text", "position", "problem"),
    [
        ("", 0, "expected an activity"),
        ("a -> ", 5, "expected an activity"),
        ("a -> (b || c", 5, "never closed"),
        ('a -> "b', 5, "never closed"),
        ("a -> b || c", 7, "parentheses"),
        ("a | b", 2, "double quotes"),
        ("Pay (late)", 4, "double quotes"),
        ("a, b", 1, "commas"),
        ("(a ... b)", 3, "gap"),
        ("x -> ((a -> b) || (c -> d))", 5, "cannot be concurrent"),
        ("(" * 10_000, MAX_DEPTH, "nested"),
    ],
)
def test_errors_point_at_the_place(text, position, problem):
    with pytest.raises(PatternError, match=problem) as caught:
        parse_search(text)
    assert caught.value.position == position

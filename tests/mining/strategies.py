"""Logs whose cases resemble each other, as they must for patterns to recur."""

from hypothesis import strategies as st

from tests.logs import interval_cases


@st.composite
def similar_cases(draw, activities="abc"):
    """Cases strung together from a few pieces, of which each copy may lose or gain an instance."""
    pieces = draw(
        st.lists(interval_cases(activities, max_size=5, horizon=5), min_size=1, max_size=3)
    )
    cases = []
    for _ in range(draw(st.integers(2, 6))):
        case = []
        for place in range(draw(st.integers(1, 3))):
            piece = list(draw(st.sampled_from(pieces)))
            if len(piece) > 1 and draw(st.booleans()):
                del piece[draw(st.integers(0, len(piece) - 1))]
            case += [(name, start + 20 * place, end + 20 * place) for name, start, end in piece]
        for _ in range(draw(st.integers(0, 2))):
            first, length = draw(st.integers(0, 2)), draw(st.integers(1, 2))
            case.append(
                (draw(st.sampled_from(activities)), 20 * first - 1, 20 * (first + length) - 2)
            )
        cases += [case] * draw(st.integers(1, 3))
    return cases


rewritings = st.fixed_dictionaries({"start_end": st.booleans(), "fold_loops": st.booleans()})

mining_options = st.builds(
    lambda threshold, rewriting, **rest: threshold | rewriting | rest,
    threshold=st.dictionaries(
        st.sampled_from(["min_count", "min_count", "top"]),
        st.integers(1, 6),
        min_size=1,
        max_size=1,
    ),
    rewriting=rewritings,
    weight=st.sampled_from(["cases", "variants"]),
    count=st.sampled_from(["transaction", "root"]),
    keep=st.sampled_from(["closed", "all", "maximal"]),
    max_size=st.none() | st.none() | st.integers(3, 9),
)

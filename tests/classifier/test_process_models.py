from itertools import product
from random import Random

import pytest

from datasets.process_models import SKIP, Model, Node, contest, random_model


@pytest.mark.parametrize(
    ("tree", "language"),
    [
        (Node("sequence", ("a", Node("xor", ("b", SKIP)))), "a ab"),
        (Node("and", ("a", Node("sequence", ("b", "a")))), "aba baa"),
        (Node("or", ("a", "b")), "a b ab ba"),
        (Node("loop", ("a", "b")), "a aba"),
        (Node("loop", (Node("xor", ("a", SKIP)), "b")), "a b ab ba bb aba abb bab bba bbb"),
    ],
)
def test_replay_and_play_out_agree_on_the_language(tree, language):
    model, random = Model((tree,), tree), Random(0)
    words = [word for size in (1, 2, 3) for word in product("ab", repeat=size)]
    played = {model.play(random) for _ in range(2000)}
    expected = set(map(tuple, language.split()))
    assert set(filter(model.accepts, words)) == expected == played.intersection(words)


@pytest.mark.parametrize("seed", range(5))
def test_labels_and_noise(seed):
    clean, noisy = (contest(seed, noise, training=200, test=20) for noise in ("none", "edits"))
    model = random_model(Random(seed))
    assert all(map(model.accepts, clean.training))
    assert (clean.test, sum(clean.labels)) == (noisy.test, 10)
    assert 20 < sum(a != b for a, b in zip(clean.training, noisy.training, strict=True)) < 60

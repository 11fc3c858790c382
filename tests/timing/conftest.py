import random

import pytest

from tests.logs import log_of


@pytest.fixture(scope="package")
def cases():
    """With ties, overlaps and repeats."""
    dice = random.Random(14)
    return [
        [
            (dice.choice("aaabbcd"), start, start + dice.choice([0, 0, 0, 1, 2, 5]))
            for start in dice.choices(range(14), k=dice.randint(1, 8))
        ]
        for _ in range(400)
    ]


@pytest.fixture(scope="package")
def log(cases):
    return log_of(cases, open_cases="none")

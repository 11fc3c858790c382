"""How many examples a property gets.

A load costs as much as hundreds of small cases do. So a test of what holds case by case puts all
its examples in one log, and only a test that reads a file for each example has the default.
"""

from hypothesis import given, settings

DEFAULT_EXAMPLES = 15


def trying(count):
    """INFIXDB_EXAMPLES scales this count as it does the default."""
    return settings(max_examples=max(1, count * settings().max_examples // DEFAULT_EXAMPLES))


def drawn(strategy, count):
    """Examples as a list, the same in every run."""
    examples = []

    @trying(count)
    @given(strategy)
    def collect(example):
        examples.append(example)

    collect()
    return examples

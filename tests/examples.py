"""How many examples a property gets. INFIXDB_EXAMPLES, by default 100, scales them all.

A load costs as much as a thousand small cases do. So a test of what holds case by case puts all
its examples in one log.
"""

from hypothesis import given, settings


def scaled(count):
    return max(1, count * settings.default.max_examples // 100)


def at_most(count):
    """For a test that has to load a log for each example."""
    return settings(max_examples=scaled(count))


def drawn(strategy, count):
    """Examples as a list, the same in every run."""
    examples = []

    @at_most(count)
    @given(strategy)
    def collect(example):
        examples.append(example)

    collect()
    return examples

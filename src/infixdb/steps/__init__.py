"""Each step, declared once: its options, what it reads, its tables and its function.

A declaration imports its engine only when it runs, so that `infixdb --help` answers at once.
"""

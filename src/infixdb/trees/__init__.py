"""Concurrency trees: as objects, as text, and as flat frames of nodes."""

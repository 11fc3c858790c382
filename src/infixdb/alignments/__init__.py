"""Optimal alignments of partially ordered cases with a model. `align.Alignments` is the way in."""

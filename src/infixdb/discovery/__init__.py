"""Making process models from a log, and keeping them.

`inductive` mines a tree from weighted variants, and `search` tries its choices and judges each with
the aligner. `growing` extends a tree by a variant or pattern. A `model` is `stored` by its name.
"""

"""`pl.col(...).infix`, which every `import infixdb` registers with Polars."""

import polars as pl

from infixdb.errors import OptionError


@pl.api.register_expr_namespace("infix")
class InfixExpressions:
    """What can be asked of a column of variants or patterns."""

    def __init__(self, variants: pl.Expr) -> None:
        self._variants = variants

    def contains(self, pattern: str, *, fold_loops: bool = False) -> pl.Expr:
        """Whether the search finds something in each variant, as `contains_infix` in SQL."""
        from infixdb.mining.search import Finder
        from infixdb.trees.parser import parse_search

        if not isinstance(pattern, str):
            raise OptionError("infix.contains takes the text of a pattern, such as 'a -> b'.")
        parse_search(pattern)  # A mistake shows here, and not when the query is collected.

        def search(variants: pl.Series) -> pl.Series:
            distinct = variants.unique().drop_nulls()
            found = Finder(distinct).containing(pattern, fold_loops=fold_loops)
            return variants.is_in(distinct.gather(sorted(found)).implode())

        # Not marked as elementwise: the distinct variants would then be searched in each batch.
        return self._variants.cast(pl.String).map_batches(search, pl.Boolean)

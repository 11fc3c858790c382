"""`pl.col(...).infix`. Every `import infixdb` runs this file, so it imports next to nothing."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import TYPE_CHECKING, Any

from infixdb.errors import OptionError

if TYPE_CHECKING:
    import polars as pl


class InfixExpressions:
    """What can be asked of a column of variants or patterns."""

    def __init__(self, variants: "pl.Expr") -> None:
        self._variants = variants

    def contains(self, pattern: str, *, fold_loops: bool = False) -> "pl.Expr":
        """Whether the search finds something in each variant, as `contains_infix` in SQL."""
        import polars as pl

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


def add_to_polars() -> None:
    """Now, or else as soon as Polars is imported."""
    if "polars" in sys.modules:
        _register(sys.modules["polars"])
    else:
        sys.meta_path.insert(0, _PolarsFinder())


def _register(polars: ModuleType) -> None:
    if not hasattr(polars.Expr, "infix"):
        polars.api.register_expr_namespace("infix")(InfixExpressions)


class _PolarsFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name == "polars" else None
        loader: Any = spec and spec.loader
        if loader:
            execute = loader.exec_module

            def execute_and_register(polars: ModuleType) -> None:
                execute(polars)
                _register(polars)

            loader.exec_module = execute_and_register
        return spec

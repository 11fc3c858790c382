"""Process mining in DuckDB: concurrency variants, infix patterns and log skeletons as tables."""

from importlib import import_module
from typing import TYPE_CHECKING

from infixdb.errors import InfixError
from infixdb.exports import expressions as _expressions  # noqa: F401
from infixdb.version import __version__ as __version__

if TYPE_CHECKING:
    from infixdb.api import analyze, load, load_on_cluster, logs, open
    from infixdb.exports.frame_variants import concurrency_variants
    from infixdb.log import Log
    from infixdb.models.bridge import to_petri_net, to_process_tree
    from infixdb.pictures.draw import draw
    from infixdb.udfs.registry import register

__all__ = [
    "InfixError",
    "Log",
    "analyze",
    "concurrency_variants",
    "draw",
    "load",
    "load_on_cluster",
    "logs",
    "open",
    "register",
    "to_petri_net",
    "to_process_tree",
]

# Imported on first use, so that `infixdb --help` loads no DuckDB, NumPy or engine.
_HOMES = {
    "analyze": "api",
    "concurrency_variants": "exports.frame_variants",
    "draw": "pictures.draw",
    "load": "api",
    "load_on_cluster": "api",
    "logs": "api",
    "open": "api",
    "Log": "log",
    "register": "udfs.registry",
    "to_petri_net": "models.bridge",
    "to_process_tree": "models.bridge",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'infixdb' has no attribute {name!r}")
    return getattr(import_module(f"infixdb.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

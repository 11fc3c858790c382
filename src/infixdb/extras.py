"""The packages that only some jobs need, and how to get them."""

from importlib.util import find_spec

from infixdb.errors import InfixError

# By the name of the extra: a module that it brings, and what needs it.
_EXTRAS = {
    "dask": ("distributed", "Loading on a cluster needs Dask"),
    "pm4py": ("pm4py", "This needs pm4py"),
    "predict": ("lightgbm", "Predicting needs LightGBM"),
}


def require_extra(name: str) -> None:
    module, need = _EXTRAS[name]
    if find_spec(module) is None:
        raise InfixError(
            f"{need}: pip install 'infixdb[{name}]', or in a checkout pip install -e '.[{name}]'."
        )

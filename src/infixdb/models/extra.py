"""pm4py, which is an extra: slow to import, and under another licence."""

import io
import warnings
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from typing import Any

from infixdb.errors import InfixError


def import_pm4py() -> Any:
    banner = io.StringIO()
    try:
        with redirect_stdout(banner), redirect_stderr(banner), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return import_module("pm4py")
    except ImportError as error:
        raise InfixError(
            f"This needs pm4py ({error}). Install it with `pip install pm4py`, or install infixdb "
            "with its pm4py extra."
        ) from error

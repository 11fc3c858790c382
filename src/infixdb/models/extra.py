"""pm4py, which is an extra: slow to import, and under another licence."""

import io
import warnings
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from typing import Any

from infixdb.extras import require_extra


def import_pm4py() -> Any:
    require_extra("pm4py")
    banner = io.StringIO()
    with redirect_stdout(banner), redirect_stderr(banner), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return import_module("pm4py")

"""The options of serving the explorer."""

from dataclasses import dataclass
from typing import Annotated

from infixdb.options import Option, Options


@dataclass(frozen=True, kw_only=True)
class ExploreOptions(Options):
    port: Annotated[int, Option("0 takes any that is free.", least=0, most=65535)] = 8642
    browser: Annotated[bool, Option("Open the page in a browser.")] = True

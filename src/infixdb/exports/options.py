"""The options of an export."""

from dataclasses import dataclass
from typing import Annotated, Literal

from infixdb.options import Names, Option, Options


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Options):
    format: Annotated[
        Literal["parquet", "csv"] | None, Option("Of the files in a folder.", default="parquet")
    ] = None
    tables: Annotated[Names, Option("A table or view for the folder.", "NAME", "all results")] = ()
    whole_database: Annotated[bool, Option("Copy every log, and your own tables.")] = False

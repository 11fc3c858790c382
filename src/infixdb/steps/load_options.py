"""The options of what makes a log, or changes its cases."""

from dataclasses import dataclass
from os import PathLike
from typing import Annotated, Any, Literal

from infixdb.errors import OptionError
from infixdb.mining.options import MiningOptions
from infixdb.options import Names, Option, Options, Pairs
from infixdb.readers.options import ReadOptions
from infixdb.skeleton.settings import Settings

Replace = Annotated[bool, Option("Replace a log of the same name.")]


@dataclass(frozen=True, kw_only=True)
class Limits(Options):
    memory_limit: Annotated[str | None, Option("How much memory to work in, as 4GB.", "SIZE")] = (
        None
    )
    threads: Annotated[int | None, Option("How many cores to use.")] = None


@dataclass(frozen=True, kw_only=True)
class DeriveOptions(Options):
    back_to_back: Annotated[
        Literal["sequential", "concurrent"] | None,
        Option("How to read work that starts just as other work ends. At first it is sequential."),
    ] = None
    granularity: Annotated[
        Literal["second", "minute", "hour", "day", "month"] | None,
        Option("Treat what happens within one such unit of time as concurrent."),
    ] = None
    end_activity: Annotated[Names, Option("A case is open until it holds one such A.", "A")] = ()
    open_cases: Annotated[
        Literal["estimate", "none"] | None,
        Option("How to tell open cases without an end activity. At first they are estimated."),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.end_activity and self.open_cases:
            raise OptionError("Give only one of end_activity and open_cases.")

    def ending(self) -> dict[str, Any]:
        """How open cases are told, for the settings of the load."""
        return {"end_activity": self.end_activity, "open_cases": self.open_cases}


@dataclass(frozen=True, kw_only=True)
class LoadOptions(Limits, DeriveOptions, ReadOptions):
    replace: Replace = False


@dataclass(frozen=True, kw_only=True)
class DaskOptions(LoadOptions):
    client: Annotated[
        Any, Option("The Dask scheduler or, in Python, a client.", "ADDRESS", flag="--scheduler")
    ]
    folder: Annotated[
        str | PathLike[str],
        Option("Where the workers write the events and instances.", "FOLDER"),
    ]
    partitions: Annotated[
        int | None, Option("Into how many parts the cases go.", default="by size", most=10_000)
    ] = None


@dataclass(frozen=True, kw_only=True)
class AnalyzeOptions(Settings, MiningOptions, LoadOptions):
    output: Annotated[
        str | PathLike[str] | None, Option("The report.", "FILE", "beside the database")
    ] = None


@dataclass(frozen=True, kw_only=True)
class FilterOptions(Options):
    where: Annotated[str | None, Option("A condition on the columns of `cases`.", "SQL")] = None
    containing: Annotated[str | None, Option("A search, as 'a -> (b || c) ... d'.", "PATTERN")] = (
        None
    )
    required: Annotated[Names, Option("An activity that must occur.", "A")] = ()
    forbidden: Annotated[Names, Option("An activity that must not.", "A")] = ()
    keep_activity: Annotated[Names, Option("Keep this activity, and no unnamed one.", "A")] = ()
    drop_activity: Annotated[Names, Option("Leave this activity out.", "A")] = ()
    events_where: Annotated[
        str | None, Option("Keep the instances whose last event meets a condition.", "SQL")
    ] = None
    rename: Annotated[Pairs, Option("Rename an activity, or merge several.", "OLD NEW")] = ()
    start_at: Annotated[
        str | None, Option("Cut off what precedes the first A, by its new name.", "A")
    ] = None
    end_at: Annotated[
        str | None, Option("Cut off what follows the last B, by its new name.", "B")
    ] = None
    replace: Replace = False

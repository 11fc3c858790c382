"""What a step is."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Concatenate, Generic, TypeAlias, TypeVar, cast

from infixdb.options import Keywords, Options, Result, taking
from infixdb.storage.tables import Table, tables_in
from infixdb.storage.templates import Sql

if TYPE_CHECKING:
    from infixdb.steps.run import Run

Chosen = TypeVar("Chosen", bound=Options)

# The results of a step in this log, or (log, step) for those in the log that an option names.
Input: TypeAlias = str | tuple[Any, str]


@dataclass(frozen=True)
class Step(Generic[Keywords, Result]):
    function: Callable[["Run", Any], Result]
    options: type[Options]
    reads: Sequence[Input] | Callable[[Any], Sequence[Input]]
    # The results of this log that it reads if they are there, and does without if not.
    uses: Sequence[str]
    tables: tuple[Table, ...]
    # Its name in `runs`. Steps that fill the same tables share one, and replace each other.
    fills: str
    # Set if its results are the user's work, which is never emptied or made again. From the
    # options, it gives the name that this one is kept under, or None if none is to be stored.
    # Another step reads that one result as "fills/name".
    keeps: Callable[[Any], str | None] | None
    # About how many bytes its Python holds for each row of some tables, which a limit must allow.
    holds: Mapping[str, int]
    # From the options, the user's own SQL and column names. What those read is an input too.
    conditions: Callable[[Any], Iterable[str | None]]

    @property
    def name(self) -> str:
        return self.function.__name__

    def inputs(self, options: object) -> list[tuple[Any, str]]:
        found = self.reads(options) if callable(self.reads) else self.reads
        return [(None, it) if isinstance(it, str) else it for it in found]

    def method(self) -> Callable[Concatenate[Any, Keywords], Result]:
        """A method for `Steps`, with the options as its keywords."""

        def call(log: Any, *, options: Options) -> Result:
            return cast(Result, log.run(self, options))

        call.__name__, call.__qualname__ = self.name, f"Log.{self.name}"
        call.__doc__, vars(call)["step"] = self.function.__doc__, self
        call.__annotations__["return"] = self.function.__annotations__.get("return")
        return taking(cast(Callable[Keywords, Options], self.options))(call)


def step(
    options: Callable[Keywords, Chosen],
    *,
    reads: Sequence[Input] | Callable[[Chosen], Sequence[Input]],
    uses: Sequence[str] = (),
    tables: str | Sql,
    keeps: Callable[[Chosen], str | None] | None = None,
    holds: Mapping[str, int] | None = None,
    conditions: Callable[[Chosen], Iterable[str | None]] = lambda _: (),
) -> Callable[[Callable[["Run", Chosen], Result]], Step[Keywords, Result]]:
    """Declare a step by its function, whose name and docstring are those of the command.

    `tables` names a file under sql/tables/, or is the text of one.
    """

    def declare(function: Callable[["Run", Chosen], Result]) -> Step[Keywords, Result]:
        fills = tables if isinstance(tables, str) else function.__name__
        chosen = cast(type[Options], options)
        declared = tables_in(tables)
        return Step(function, chosen, reads, uses, declared, fills, keeps, holds or {}, conditions)

    return declare

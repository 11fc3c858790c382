"""Declaring options once, for the command line, Python, SQL and the explorer.

An option is a field of a dataclass, annotated with its type and an `Option`. The type says how
each surface asks for it, and how it is checked.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from functools import partial, reduce, wraps
from inspect import Parameter, signature
from numbers import Integral
from operator import or_
from types import NoneType, UnionType
from typing import (
    Any,
    Concatenate,
    Literal,
    ParamSpec,
    Protocol,
    Self,
    TypeAlias,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
)

from infixdb.arguments import names, nearest, require_choice
from infixdb.errors import OptionError

# As 0.05 or "5%".
Share: TypeAlias = float | str
# A number, or no bound at all.
Bound: TypeAlias = int | Literal["any"]
# One name, or several.
Names: TypeAlias = str | Sequence[str]
Pairs: TypeAlias = Sequence[Sequence[str]] | Mapping[str, str]

# Any count that a log could have, and sums of such, fit the integers of the engines.
_LARGEST = 10**15

Keywords = ParamSpec("Keywords")
Result = TypeVar("Result")


class Stored(Protocol):
    """A `Log`, for the layers below it."""

    @property
    def store(self) -> Any: ...


# A log of the same database by its name, or any log itself.
LogName: TypeAlias = str | Stored


@dataclass(frozen=True)
class Option:
    """What the type does not say. `default` words one that is worked out later."""

    help: str
    metavar: str | None = None
    default: str | None = None
    least: int = 1
    most: int | None = None
    # On the command line it is then given by its place, not by its name.
    is_argument: bool = False
    # Its name on the command line, if that is another.
    flag: str | None = None
    # What an export says in the place of a value that may tell of cases, or of this machine.
    withheld_as: str | None = None


@dataclass(frozen=True)
class Declared:
    name: str
    type: Any  # without None
    default: Any  # MISSING if it is required
    about: Option

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.type) if get_origin(self.type) is Literal else ()

    def checked(self, value: Any) -> Any:
        """The value in its one form: hashable, and fit for JSON."""
        if self.type is Names:
            return names(value)
        if self.type is Pairs:
            value = value.items() if isinstance(value, Mapping) else value
            return tuple(map(self._pair, value if isinstance(value, Iterable) else [value]))
        if self.type is int:
            return self._whole(value)
        if self.type is Bound:
            number = int(value) if isinstance(value, str) and value.isdecimal() else value
            return value if value == "any" else self._whole(number, ", or any")
        if self.type is bool:
            return bool(value) if value in (True, False) else self._refuse("true or false", value)
        if self.type is str and not isinstance(value, str):
            self._refuse("text", value)
        if self.choices:
            require_choice(self.name, value, self.choices)
        return value

    def _whole(self, value: Any, otherwise: str = "") -> int:
        least, most = self.about.least, self.about.most
        if isinstance(value, Integral) and int(value) > _LARGEST:
            most = most or _LARGEST
        if not (isinstance(value, Integral) and least <= int(value) <= (most or _LARGEST)):
            upper = f"to {most:,}" if most else "up"
            self._refuse(f"a whole number from {least} {upper}{otherwise}", value)
        return int(value)

    def _pair(self, value: Any) -> tuple[str, ...]:
        if isinstance(value, str) or len(pair := names(value)) != 2 or None in value:
            self._refuse("a list of pairs, as in [('a', 'b')]", value)
        return pair

    def _refuse(self, wanted: str, value: object) -> Any:
        raise OptionError(f"{self.name} must be {wanted}, not {value!r}.")


@dataclass(frozen=True)
class Options:
    """The base of all options. For each of them, None means the default."""

    def __post_init__(self) -> None:
        for option in declared(type(self)):
            value = getattr(self, option.name)
            value = option.default if value is None else option.checked(value)
            if value is MISSING:
                raise OptionError(f"{option.name} is missing. {option.about.help}")
            object.__setattr__(self, option.name, value)

    @classmethod
    def as_written(cls, *arguments: Any, **keywords: Any) -> Self:
        """From what a user wrote, in which a name may be misspelt."""
        known = [option.name for option in declared(cls)]
        for name in keywords.keys() - known:
            raise OptionError(f"There is no option {name!r}. {nearest(name, known)}")
        return cls(*arguments, **keywords)

    @classmethod
    def taken_from(cls, values: Mapping[str, Any]) -> Self:
        """From those of some values that are its own."""
        return cls(**{it.name: values[it.name] for it in declared(cls) if it.name in values})


def declared(options: type[Options]) -> list[Declared]:
    found = []
    for field in fields(options):
        kind, about = get_args(field.type)
        if get_origin(kind) in (Union, UnionType):
            kind = reduce(or_, (it for it in get_args(kind) if it is not NoneType))
        # Equal types need not be one object.
        kind = next((alias for alias in (Bound, Names, Pairs, Share) if kind == alias), kind)
        found.append(Declared(field.name, kind, field.default, about))
    return found


def with_keywords(options: type[Options], function: Callable[..., Any]) -> Any:
    """Turn `function(a, b, *, options)` into `function(a, b, keyword=...)`, one for each option."""
    *leading, _ = signature(function).parameters.values()

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        own = {it.name: keywords.pop(it.name) for it in leading if it.name in keywords}
        given = options.as_written(*arguments[len(leading) :], **keywords)
        return function(*arguments[: len(leading)], **own, options=given)

    keywords = [
        it.replace(annotation=get_args(it.annotation)[0])
        for it in signature(options).parameters.values()
    ]
    parameters: list[Parameter] = [*leading, *keywords]
    vars(call)["__signature__"] = signature(function).replace(parameters=parameters)
    described = "".join(f"\n    {it.name}: {it.about.help}" for it in declared(options))
    call.__doc__ = f"{(function.__doc__ or '').rstrip()}\n{described}"
    return call


def taking(
    options: Callable[Keywords, Options],
) -> Callable[[Callable[..., Result]], Callable[Concatenate[Any, Keywords], Result]]:
    """`with_keywords` for a method, typed so that an editor completes the keywords."""
    return partial(with_keywords, cast(type[Options], options))


def taking_after_one(
    options: Callable[Keywords, Options],
) -> Callable[[Callable[..., Result]], Callable[Concatenate[Any, Any, Keywords], Result]]:
    """Likewise, for a method with one argument before them."""
    return partial(with_keywords, cast(type[Options], options))

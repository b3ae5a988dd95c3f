"""Declaring an option once, for the command line and for Python."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import Field, dataclass, field, fields
from functools import cache
from operator import attrgetter
from typing import ClassVar, Self, TypeVar, cast

from .errors import UsageError, option, unknown

Value = TypeVar("Value")
Function = TypeVar("Function", bound=Callable[..., object])
_PLAIN = frozenset({type(None), bool, int, float, str})
_MOST_RECENT, _LONGEST_LIST = 256, 100
_RECENT: dict[tuple[type, str, str], object] = {}


@dataclass(frozen=True)
class Option:
    """What an option means, which commands take it, and how the command line reads it.

    `reads` is the type of one value, or a tuple of the words to choose from. With `repeats` the
    option may be given several times, and with `pairs` it is given as KEY=VALUE, once a key.
    """

    about: str
    commands: frozenset[str]
    reads: type | tuple[str, ...] = str
    metavar: str | None = None
    repeats: bool = False
    pairs: bool = False


def declare(
    default: Value,
    about: str,
    commands: Iterable[str],
    reads: type | tuple[str, ...] = str,
    metavar: str | None = None,
    repeats: bool = False,
    pairs: bool = False,
) -> Value:
    """A field of a subclass of `Options`. One whose default is True or False is a flag."""
    reads = bool if isinstance(default, bool) else reads
    declared = Option(about, frozenset(commands), reads, metavar, repeats, pairs)
    return field(default=default, metadata={"option": declared})


def rereadable(value: Value) -> Value:
    """A generator as a list, since a request may be answered again from a newer graph."""
    if value is not None and isinstance(value, Iterator):
        return cast(Value, list(value))
    return value


def _as_text(given: Mapping[str, object]) -> str | None:
    """A text that only equal keywords share, or None if one of them is too large or may change."""
    if _PLAIN.issuperset(map(type, given.values())):
        return repr(given)
    texts: dict[str, object] = {}
    for name, value in given.items():
        if isinstance(value, list | tuple | dict):
            if len(value) > _LONGEST_LIST or type(value) not in (list, tuple, dict):
                return None
            parts = [*value, *value.values()] if isinstance(value, dict) else value
            if not _PLAIN.issuperset(map(type, parts)):
                return None
            texts[name] = type(value), repr(value)
        elif name == "method" and getattr(value, "built_in", False):
            texts[name] = type(value), attrgetter("key", "spec")(value)
        elif type(value) in _PLAIN:
            texts[name] = type(value), repr(value)
        else:
            return None
    return repr(texts)


@dataclass(frozen=True, eq=False)
class Options:
    """A frozen dataclass whose fields are all made by `declare`."""

    #: Whether `of` gives this very object for the same keywords again.
    is_shared: ClassVar[bool] = False

    @classmethod
    @cache
    def declared(cls) -> dict[str, tuple["Field[object]", Option]]:
        """Every option, by its keyword."""
        return {each.name: (each, each.metadata["option"]) for each in fields(cls)}

    @classmethod
    def taken_by(cls, *commands: str) -> dict[str, tuple["Field[object]", Option]]:
        """The options that any of these commands takes."""
        return {
            name: each for name, each in cls.declared().items() if each[1].commands & {*commands}
        }

    @classmethod
    def of(cls, command: str, given: Mapping[str, object]) -> Self:
        """A caller's keywords, of which None means not given. One that cannot apply is refused."""
        text = _as_text(given)
        if text is None:
            return cls._checked(command, given)
        # Options are frozen, so calls with the same values can share them.
        options = _RECENT.get((cls, command, text))
        if not isinstance(options, cls):
            options = cls._checked(command, {name: copy(value) for name, value in given.items()})
            vars(options)["is_shared"] = True
            if len(_RECENT) >= _MOST_RECENT:
                _RECENT.clear()
            _RECENT[cls, command, text] = options
        return options

    @classmethod
    def _checked(cls, command: str, given: Mapping[str, object]) -> Self:
        values, declared = {}, cls.declared()
        for name, value in given.items():
            if name not in declared:
                raise UsageError(unknown("option", name, cls.taken_by(command)))
            own, about = declared[name]
            if value is None:
                continue
            if isinstance(about.reads, tuple) and value not in about.reads:
                raise UsageError(unknown(f"value of {option(name)}:", str(value), about.reads))
            if command in about.commands:
                values[name] = rereadable(value)
            elif own.default is None or value != own.default:
                named = option(name, value if isinstance(value, bool) else None)
                raise UsageError(f"{named} does not apply to {command}.")
        return cast(Callable[..., Self], cls)(**values)

    def is_given(self, name: str) -> bool:
        """Whether an option has another value than its default."""
        value, default = getattr(self, name), self.declared()[name][0].default
        return value is not None if default is None else bool(value != default)

    def refuse(self, names: Iterable[str], why: str) -> None:
        """Refuse the first of these options that is given. `why` completes a sentence about it."""
        for name in names:
            if self.is_given(name):
                value = getattr(self, name)
                raise UsageError(f"{option(name, value if type(value) is bool else None)} {why}")

    @classmethod
    def keywords_of(cls, command: str) -> Callable[[Function], Function]:
        """Show a command's options in the signature and the docstring of a `**options` function."""

        def decorate(function: Function) -> Function:
            signature, taken = inspect.signature(function), cls.taken_by(command)
            named = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
            keyword = inspect.Parameter.KEYWORD_ONLY
            named += [
                inspect.Parameter(name, keyword, default=own.default, annotation=own.type)
                for name, (own, _) in taken.items()
                if name not in signature.parameters
            ]
            vars(function)["__signature__"] = signature.replace(parameters=named)
            lines = "\n".join(f"{name}: {about.about}" for name, (_, about) in taken.items())
            function.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\n{lines}"
            return function

        return decorate

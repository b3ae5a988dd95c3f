"""Parameters, each declared once: its default, meaning, valid values and search space."""

import inspect
import math
import os
from abc import ABCMeta
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields, replace
from functools import cache, partial
from numbers import Real
from types import UnionType
from typing import (
    Any,
    ClassVar,
    Self,
    TypeAlias,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from ...errors import UsageError, unknown
from ...support.locks import cached_property

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
Default = TypeVar("Default")
Value: TypeAlias = bool | int | float | str | None


@dataclass(frozen=True)
class Span:
    """A range for `tune` to search, evenly or on a log scale."""

    low: float
    high: float
    log: bool = False
    whole: bool = False


Search: TypeAlias = Span | tuple[Value, ...]


@dataclass(frozen=True)
class _Rules:
    """What a declaration says of a parameter. A plain dataclass field may be any number."""

    about: str = ""
    low: float = -math.inf
    high: float = math.inf
    strict: bool = False
    choices: tuple[str, ...] = ()
    search: Search | None = None
    kinds: tuple[object, ...] = (float,)


def parameter(
    default: Default,
    about: str,
    *,
    low: float = 0,
    high: float = math.inf,
    strict: bool = False,
    choices: tuple[str, ...] = (),
    search: Search | None = None,
) -> Default:
    """Declare a parameter of a method, as a field of its dataclass.

    A number lies from `low` to `high` or, with `strict`, between them. A text is one of `choices`,
    if there are any. `search` is the `Span` or the values that `tune` tries.
    """
    rules = _Rules(about, low, high, strict, choices, search)
    return field(default=default, metadata={"rules": rules})


def preset(kind: "type[Parameterized]", name: str, default: Default) -> Default:
    """A parent method's parameter with another default, which `tune` leaves alone."""
    return field(default=default, metadata={"rules": replace(_declared(kind)[name], search=None)})


class _TakesKeywords(ABCMeta):
    """Has a class look at its keywords before the `__init__` that `dataclass` wrote gets them."""

    @property
    def __signature__(cls) -> inspect.Signature:
        """`help` and editors show the parameters, and not the arguments of `__call__`."""
        return inspect.signature(partial(inspect.getattr_static(cls, "__init__"), None))

    def __call__(cls, /, *values: Any, **given: Any) -> Any:
        if "__dataclass_fields__" not in vars(cls) and (
            "__init__" in vars(cls) or any(isinstance(each, Field) for each in vars(cls).values())
        ):
            raise UsageError(
                f"Declare the parameters of {cls.__name__} as fields, under "
                "@dataclass(frozen=True, kw_only=True)."
            )
        keywords = cls._keywords(given)  # type: ignore[attr-defined]
        method = super().__call__(*values, **keywords)
        vars(method).setdefault("_given", tuple(given))
        return method


@dataclass(frozen=True, kw_only=True)
class Parameterized(metaclass=_TakesKeywords):
    """A frozen dataclass of parameters, which may be given as values or as text."""

    name: ClassVar[str]
    _given: ClassVar[tuple[str, ...]]
    _version: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        if not cls.__module__.startswith("recgraph."):
            cls.name = vars(cls).get("name", cls.__name__)
            cls._version = os.urandom(8).hex()

    @property
    def built_in(self) -> bool:
        """Whether this is recgraph's own code. Other code may change, so no disk keeps its fit."""
        return not self._version

    @cached_property
    def key(self) -> str:
        """A text that two methods share only if they fit the same model.

        A user's class may be defined again, and its values need not show all that they hold.
        """
        if self.built_in:
            return repr(self)
        plain = all(isinstance(value, Value) for value in self.values().values())
        return f"{self._version} {self.values() if plain else os.urandom(8).hex()}"

    @classmethod
    def parameter_names(cls) -> list[str]:
        """The declared parameters."""
        return list(_declared(cls))

    @classmethod
    def _keywords(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The keywords for `__init__`, or an error for one that the method does not have."""
        known = cls.parameter_names()
        for name in given:
            if name not in known:
                none = "" if known else f" {cls.name} has none."
                raise UsageError(unknown(f"parameter of {cls.name}", name, known) + none)
        return given

    def __post_init__(self) -> None:
        for name, rules in _declared(type(self)).items():
            value = _checked(f"{self.name}: {name}", rules, getattr(self, name))
            object.__setattr__(self, name, value)

    @property
    def statement(self) -> str | None:
        """The file in `cypher/methods/` that computes the same, if there is one."""
        return None

    @classmethod
    def from_settings(cls, settings: Mapping[str, Value]) -> Self:
        """From the `name=value` pairs of a SPEC."""
        return cls(**settings)

    def unused(self) -> list[str]:
        """The parameters that the others' values leave with no effect."""
        return []

    def search_space(self) -> dict[str, Search]:
        """What `tune` may vary: each parameter with a search that has effect and was not given."""
        space: dict[str, Search] = {}
        for name, rules in _declared(type(self)).items():
            if rules.search is None or name in self._given or name in self.unused():
                continue
            if isinstance(rules.search, Span) and int in rules.kinds:
                space[name] = replace(rules.search, whole=True)
            else:
                space[name] = rules.search
        return space

    def varied(self, values: Mapping[str, Value]) -> Self:
        """The same method with some parameters set."""
        return self.from_settings({**self.settings(), **values})

    def without(self, *names: str) -> Self:
        """The same method with some parameters back at their defaults."""
        return self.from_settings({k: v for k, v in self.settings().items() if k not in names})

    def values(self) -> dict[str, Value]:
        """Every parameter's value."""
        return {name: getattr(self, name) for name in _declared(type(self))}

    def described(self) -> dict[str, str]:
        """What each parameter means."""
        return {name: rules.about for name, rules in _declared(type(self)).items()}

    def cypher_values(self) -> dict[str, Any]:
        """The values that the statement's parameters are taken from."""
        return self.values()

    def settings(self) -> dict[str, Value]:
        """The parameters that were given, as a SPEC lists them."""
        return {name: getattr(self, name) for name in self._given}

    @property
    def spec(self) -> str:
        """The text that names this method: `name:parameter=value,…`."""
        listed = ",".join(
            f"{name}={value_text(name, value)}"
            for name, value in self.settings().items()
            if isinstance(value, Value)
        )
        return f"{self.name}:{listed}" if listed else self.name


def value_text(name: str, value: Value) -> str:
    """A parameter's value as a SPEC writes it."""
    if value is None and name.endswith("neighbors"):
        return "all"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return value if isinstance(value, str) else str(value).lower()


def checked_weight(what: str, value: object) -> float:
    """A number from 0, which may be given as text."""
    return _checked_number(what, _Rules(low=0), value)


@cache
def _declared(kind: type[Parameterized]) -> dict[str, _Rules]:
    """Each parameter's rules. Annotations that are text are resolved to their types."""
    types, declared = get_type_hints(kind), {}
    for each in fields(kind):
        if each.metadata.get("parameter", True):
            annotation = types[each.name]
            is_union = get_origin(annotation) in (Union, UnionType)
            kinds = get_args(annotation) if is_union else (annotation,)
            declared[each.name] = replace(each.metadata.get("rules", _Rules()), kinds=kinds)
    return declared


def _checked(what: str, rules: _Rules, value: object) -> object:
    """A value in its declared type. One of a type that no SPEC can write is left as it is."""
    kinds = rules.kinds
    if not {bool, str, int, float} & set(kinds):
        return value
    text = str(value).strip().lower()
    if type(None) in kinds and text in ("none", "all"):
        return None
    if bool in kinds:
        if text not in _TRUTH:
            raise UsageError(f"{what} must be true or false, not {value!r}.")
        return _TRUTH[text]
    if str in kinds:
        if rules.choices and text not in rules.choices:
            raise UsageError(f"{what} must be one of {', '.join(rules.choices)}, not {value!r}.")
        return text if rules.choices else str(value)
    return _checked_number(what, rules, value)


def _checked_number(what: str, rules: _Rules, value: object) -> float:
    try:
        number = float(value) if isinstance(value, str | Real) else math.nan
    except ValueError:
        number = math.nan
    low, high, whole = rules.low, rules.high, int in rules.kinds and float not in rules.kinds
    inside = low < number < high if rules.strict else low <= number <= high
    if not inside or math.isinf(number) or (whole and not number.is_integer()):
        words = ("above", "below") if rules.strict else ("at least", "at most")
        limits = zip(words, (low, high), strict=True)
        bounds = " and".join(f" {word} {limit:g}" for word, limit in limits if math.isfinite(limit))
        noun = "a whole number" if whole else "a number"
        raise UsageError(f"{what} must be {noun}{bounds}, not {value!r}.")
    return int(number) if whole else number

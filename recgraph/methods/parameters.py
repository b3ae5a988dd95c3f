"""Parameters, each declared once: its default, meaning, valid values and search space."""

import math
from dataclasses import Field, dataclass, field, fields, replace
from numbers import Real
from typing import Any, ClassVar, Self, get_args

from ..errors import UsageError, unknown

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Span:
    """A range for `tune` to search, evenly or on a log scale."""

    low: float
    high: float
    log: bool = False
    whole: bool = False


def parameter(
    default: Any,
    about: str,
    *,
    low: float = 0,
    high: float = math.inf,
    strict: bool = False,
    choices: tuple[Any, ...] = (),
    search: Span | tuple[Any, ...] | None = None,
) -> Any:
    """Declare a parameter. A number lies from `low` to `high`, or strictly between them."""
    rules = {"low": low, "high": high, "strict": strict, "choices": choices}
    return field(default=default, metadata={"about": about, "search": search} | rules)


def preset(kind: type, name: str, default: Any) -> Any:
    """A parent method's parameter with another default, which `tune` leaves alone."""
    [declared] = (each for each in fields(kind) if each.name == name)
    return field(default=default, metadata={**declared.metadata, "search": None})


@dataclass(frozen=True, kw_only=True)
class Parameterized:
    """A frozen dataclass of parameters, which may be given as values or as text."""

    name: ClassVar[str]
    _given: ClassVar[tuple[str, ...]]

    def __new__(cls, **given: Any) -> Self:
        known = [each.name for each in fields(cls)]
        for name in given:
            if name not in known:
                none = "" if known else f" {cls.name} has none."
                raise UsageError(unknown(f"parameter of {cls.name}", name, known) + none)
        self = super().__new__(cls)
        object.__setattr__(self, "_given", tuple(given))
        return self

    def __post_init__(self) -> None:
        for each in fields(self):
            value = _checked(f"{self.name}: {each.name}", each, getattr(self, each.name))
            object.__setattr__(self, each.name, value)

    @property
    def statement(self) -> str | None:
        """The file in `cypher/methods/` that computes the same, if there is one."""
        return None

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Parameterized":
        """From the `name=value` pairs of a SPEC."""
        return cls(**settings)

    def search_space(self) -> dict[str, Any]:
        """What `tune` may vary: each parameter that declares a search and was not given."""
        space = {}
        for each in fields(self):
            search = each.metadata["search"]
            if search is not None and each.name not in self._given:
                whole = isinstance(search, Span) and int in (get_args(each.type) or [each.type])
                space[each.name] = replace(search, whole=True) if whole else search
        return space

    def varied(self, values: dict[str, Any]) -> "Parameterized":
        """The same method with some parameters set."""
        return self.from_settings(self.settings() | values)

    def values(self) -> dict[str, Any]:
        """Every parameter's value."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def described(self) -> dict[str, str]:
        """What each parameter means."""
        return {each.name: each.metadata["about"] for each in fields(self)}

    def cypher_values(self) -> dict[str, Any]:
        """The values that the statement's parameters are taken from."""
        return self.values()

    def settings(self) -> dict[str, Any]:
        """The parameters that were given, as a SPEC lists them."""
        return {name: getattr(self, name) for name in self._given}

    @property
    def spec(self) -> str:
        """The text that names this method: `name:parameter=value,…`."""
        listed = ",".join(f"{name}={spell(name, value)}" for name, value in self.settings().items())
        return f"{self.name}:{listed}" if listed else self.name


def spell(name: str, value: Any) -> str:
    """A parameter's value as a SPEC writes it."""
    if value is None and name.endswith("neighbors"):
        return "all"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return value if isinstance(value, str) else str(value).lower()


def _checked(what: str, declared: Field[Any], value: Any) -> Any:
    kinds = get_args(declared.type) or (declared.type,)
    rules, text = declared.metadata, str(value).strip().lower()
    if type(None) in kinds and text in ("none", "all"):
        return None
    if bool in kinds:
        if text not in _TRUTH:
            raise UsageError(f"{what} must be true or false, not {value!r}.")
        return _TRUTH[text]
    if str in kinds:
        if rules["choices"] and text not in rules["choices"]:
            raise UsageError(f"{what} must be one of {', '.join(rules['choices'])}, not {value!r}.")
        return text if rules["choices"] else str(value)
    try:
        number = float(value) if isinstance(value, str | Real) else math.nan
    except ValueError:
        number = math.nan
    low, high, whole = rules["low"], rules["high"], int in kinds
    inside = low < number < high if rules["strict"] else low <= number <= high
    if not inside or math.isinf(number) or (whole and not number.is_integer()):
        words = ("above", "below") if rules["strict"] else ("at least", "at most")
        bounds = f"{words[0]} {low:g}" + (f" and {words[1]} {high:g}" if high < math.inf else "")
        noun = "a whole number" if whole else "a number"
        raise UsageError(f"{what} must be {noun} {bounds}, not {value!r}.")
    return int(number) if whole else number

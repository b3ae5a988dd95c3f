"""The SPEC text that names a method, and the descriptions of those that are registered."""

from collections.abc import Iterable

from ..errors import UsageError, unknown
from ..rows import Rows
from .base import Method, Predictor
from .parameters import Parameterized, value_text

REGISTRY: dict[str, type[Parameterized]] = {}


def register(values: Iterable[object]) -> None:
    """Give a SPEC to each class of method among `values`. The package calls this once."""
    for kind in values:
        if isinstance(kind, type) and issubclass(kind, Parameterized):
            REGISTRY[kind.name] = kind


def parse_spec(spec: str | Parameterized) -> Parameterized:
    """The method that `name:parameter=value,…` names.

    >>> parse_spec("personal-rank:alpha=0.50").spec
    'personal-rank:alpha=0.5'
    """
    if isinstance(spec, Parameterized):
        return spec
    if not isinstance(spec, str):
        raise UsageError(f"A method is a SPEC or an object such as PersonalRank(), not {spec!r}.")
    name, _, listed = (part.strip() for part in spec.partition(":"))
    if name not in REGISTRY:
        raise UsageError(unknown("method", name, REGISTRY))
    settings = {}
    for setting in filter(str.strip, listed.split(",")):
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or key in settings:
            raise UsageError(f"In {spec!r}, give each parameter once, as name=value.")
        settings[key] = value
    return REGISTRY[name].from_settings(settings)


def ranking_method(spec: str | Parameterized) -> Method:
    """Parse a SPEC that must name a method that ranks."""
    method = parse_spec(spec)
    if not isinstance(method, Method):
        raise UsageError(f"{method.name} predicts ratings and does not rank. Use it with predict.")
    return method


def rating_method(spec: str | Parameterized) -> Predictor:
    """Parse a SPEC that must name a predictor."""
    method = parse_spec(spec)
    if not isinstance(method, Predictor):
        names = ", ".join(name for name, kind in REGISTRY.items() if issubclass(kind, Predictor))
        raise UsageError(
            f"{method.name} ranks and does not predict ratings. Those that do: {names}."
        )
    return method


def describe_methods() -> Rows:
    """A row a method, with its parameters and their defaults."""
    return Rows.of(
        {
            "method": name,
            "for": "recommend" if issubclass(kind, Method) else "predict",
            "about": (kind.__doc__ or "").splitlines()[0],
            "parameters": ", ".join(
                f"{n}={value_text(n, value)}" for n, value in kind().values().items()
            ),
        }
        for name, kind in REGISTRY.items()
    )


def describe_parameters(spec: str) -> Rows:
    """A row for each parameter of one method."""
    method = parse_spec(spec)
    records = (
        {"parameter": name, "value": value_text(name, method.values()[name]), "about": about}
        for name, about in method.described().items()
    )
    return Rows.of(records, fields=("parameter", "value", "about"))

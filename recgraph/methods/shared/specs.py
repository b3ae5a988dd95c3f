"""The SPEC text that names a method, and the registry of the built-in ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache

from ...errors import UsageError, unknown
from ..cypher_file import FILE_NAME, CypherFile
from ..with_trend import WithTrend, split_settings
from .base import Method, Predictor
from .parameters import Parameterized, Value

DEFAULT_METHOD = "auto"
DEFAULT_PREDICTOR = "item-knn"


class Registry(Mapping[str, type[Parameterized]]):
    """The built-in methods by name. Looking one up imports only that one, for a quick start.

    A method's class is its name without the dashes: `item-cf` is `ItemCF`.
    """

    def attach(self, exported: Iterable[str], load: Callable[[str], object]) -> None:
        """Take the names that the package exports, and what imports one. It calls this once."""
        classes = (name for name in exported if name[0].isupper() and not name.isupper())
        self._classes, self._load = {name.lower(): name for name in classes}, load

    def __getitem__(self, name: str) -> type[Parameterized]:
        kind = self._kind(self._classes[name.replace("-", "")])
        if kind.name != name:
            raise KeyError(name)
        return kind

    def __iter__(self) -> Iterator[str]:
        kinds = map(self._kind, self._classes.values())
        return (kind.name for kind in sorted(kinds, key=lambda kind: issubclass(kind, Predictor)))

    def __len__(self) -> int:
        return len(self._classes)

    def _kind(self, exported: str) -> type[Parameterized]:
        kind = self._load(exported)
        assert isinstance(kind, type) and issubclass(kind, Parameterized)
        return kind


REGISTRY = Registry()


def parse_spec(spec: str | Parameterized) -> Parameterized:
    """The method that `name:parameter=value,…` names.

    >>> parse_spec("personal-rank:alpha=0.50").spec
    'personal-rank:alpha=0.5'
    """
    if isinstance(spec, Parameterized):
        return spec
    if not isinstance(spec, str):
        raise UsageError(f"A method is a SPEC or an object such as PersonalRank(), not {spec!r}.")
    return _parsed(spec)


@lru_cache(256)
def _parsed(spec: str) -> Parameterized:
    """A method is frozen, so every call with one SPEC can share it."""
    name, _, listed = (part.strip() for part in spec.partition(":"))
    file = None if name in REGISTRY else FILE_NAME.match(spec.strip())
    if file:
        name, listed = file[0], spec.strip()[file.end() :].removeprefix(":")
    elif name not in REGISTRY:
        raise UsageError(unknown("method", name, REGISTRY))
    settings = {}
    for setting in filter(str.strip, listed.split(",")):
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals or key in settings:
            raise UsageError(f"In {spec!r}, give each parameter once, as name=value.")
        settings[key] = value
    if file:
        return varied(CypherFile(path=name), settings)
    prior, own = split_settings(settings)
    return varied(REGISTRY[name].from_settings(own), prior)


def varied(method: Parameterized, settings: Mapping[str, Value]) -> Parameterized:
    """The method with some parameters set, among which may be those of the trend as a prior."""
    if split_settings(settings)[0] and not isinstance(method, WithTrend):
        method = WithTrend(ranking_method(method))
    return method.varied(settings) if settings else method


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

"""The `methods` command."""

from ..methods import REGISTRY, parse_spec
from ..methods.shared.base import Method
from ..methods.shared.parameters import value_text
from ..rows import Rows


def methods(name: str | None) -> Rows:
    """Every method, or the parameters of one."""
    return _parameters_of(name) if name else _every_method()


def _every_method() -> Rows:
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


def _parameters_of(spec: str) -> Rows:
    """A row for each parameter of one method."""
    method = parse_spec(spec)
    records = (
        {"parameter": name, "value": value_text(name, method.values()[name]), "about": about}
        for name, about in method.described().items()
    )
    return Rows.of(records, fields=("parameter", "value", "about"))

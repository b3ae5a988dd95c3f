"""How to read a dataset: the TOML files in `loaders/`, a user's own, and the options of `load`."""

import re
from dataclasses import dataclass, field, fields
from functools import cache
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from ..data.metadata import Scale, parse_scale
from ..errors import InputError, UsageError, unknown
from ..support.resources import folder, read_toml
from .names import squeezed

TABLES = ("events", "items", "users", "friends", "links", "lookup", "unused")
_LAYOUTS = ("adjacency", "baskets", "matrix")
_FORMS = {str: "text", bool: "true or false", dict: "a table", list: "a list"}


def _key(form: type, default: Any = None) -> Any:
    if form in (dict, list):
        return field(default_factory=form, metadata={"form": form})
    return field(default=default, metadata={"form": form})


@dataclass(frozen=True)
class TableSpec:
    """One file of a dataset. docs/loading.md explains the keys; what is None is worked out."""

    file: str = _key(str, "*")
    holds: str | None = _key(str)  # `as` in TOML
    optional: bool = _key(bool, False)
    layout: str | None = _key(str)
    encoding: str | None = _key(str)
    separator: str | None = _key(str)
    quote: str | None = _key(str)
    header: bool | None = _key(bool)
    sheet: str | None = _key(str)
    decimal: str | None = _key(str)
    time_format: str | None = _key(str)
    kind: str | None = _key(str)
    user: str | None = _key(str)
    on: str | None = _key(str)
    starts: str | None = _key(str)
    has: list[str] = _key(list)  # noqa: RUF009
    names: list[str] = _key(list)  # noqa: RUF009
    columns: dict[str, str | int] = _key(dict)  # noqa: RUF009
    ignore: list[str] = _key(list)  # noqa: RUF009
    text: list[str] = _key(list)  # noqa: RUF009
    missing: list[str] = _key(list)  # noqa: RUF009
    flags: dict[str, list[str]] = _key(dict)  # noqa: RUF009
    values: dict[str, dict[str, str]] = _key(dict)  # noqa: RUF009
    only: dict[str, str] = _key(dict)  # noqa: RUF009
    fill: dict[str, list[str]] = _key(dict)  # noqa: RUF009
    fallback: dict[str, str] = _key(dict)  # noqa: RUF009
    attributes: dict[str, str] = _key(dict)  # noqa: RUF009
    year_in_title: bool = _key(bool, False)

    def __post_init__(self) -> None:
        choices = {"holds": TABLES, "decimal": (".", ","), "layout": _LAYOUTS}
        for name, allowed in choices.items():
            if getattr(self, name) not in (None, *allowed):
                raise UsageError(
                    unknown(name.replace("holds", "table"), getattr(self, name), allowed)
                )
        for pattern in (self.starts or "", *self.only.values()):
            try:
                re.compile(pattern)
            except (re.error, TypeError) as error:
                raise InputError(f"{pattern!r} is not a regular expression: {error}") from None

    @property
    def goes_by_content(self) -> bool:
        """Whether its table is told by its header or its first row, whatever its file is called."""
        return bool(self.has or self.starts)

    def matches(self, names: list[str], first_row: list[str] | None) -> bool:
        """Whether this is the table that has these columns. Only one with no header has a row."""
        if self.starts:
            return first_row is not None and bool(re.fullmatch(self.starts, ",".join(first_row)))
        # A header in capitals throughout is told by those alone from one of usual names.
        spell = str.strip if "".join(self.has).isupper() else squeezed
        return bool(self.has) and {*map(spell, self.has)} <= {*map(spell, names)}


@dataclass(frozen=True)
class Description:
    """A dataset. With a `name`, a store remembers it; with a `url`, it can be downloaded."""

    name: str | None = _key(str)
    title: str | None = _key(str)
    credit: str | None = _key(str)
    url: str | None = _key(str)
    sha256: str | None = _key(str)
    scale: Scale | None = field(default=None, metadata={"form": list})
    recognize: dict[str, str] = _key(dict)  # noqa: RUF009
    sources: list[str] = _key(list)  # noqa: RUF009
    tables: list[TableSpec] = _key(list)  # noqa: RUF009

    def fits(self, place: Traversable) -> bool:
        """Whether a folder has this dataset's files, and the telltale text at their start."""
        if any(spec.goes_by_content for spec in self.tables):
            return False
        if not all(spec.optional or (place / spec.file).is_file() for spec in self.tables):
            return False
        for name, pattern in self.recognize.items():
            if not (place / name).is_file():
                return place.name == self.name
            with (place / name).open("rb") as file:
                if not re.search(pattern, file.read(2000).decode("latin-1")):
                    return False
        return True


@cache
def bundled() -> dict[str, Description]:
    """The shipped descriptions, by the names of their files."""
    return shipped(by_content=False) | shipped(by_content=True)


@cache
def shipped(by_content: bool) -> dict[str, Description]:
    """Those that go by a table's content, or the others. Most loads need to parse only one sort."""
    return {
        path.stem: _read(path)
        for path in sorted(folder("loaders").glob("*.toml"))
        if bool(re.search(r"\n(has|starts) = ", path.read_text("utf-8"))) == by_content
    }


def find_description(loader: str | Path) -> Description:
    """A shipped description by name, or a TOML file."""
    if str(loader) in bundled():
        return bundled()[str(loader)]
    if Path(loader).suffix == ".toml":
        return _read(Path(loader))
    raise UsageError(unknown("loader", str(loader), bundled()))


def recognize(place: Traversable) -> Description | None:
    """The shipped description that fits a folder. One with a name goes before a general one."""
    fitting = [each for each in shipped(by_content=False).values() if each.fits(place)]
    return max(fitting, key=lambda each: each.name is not None, default=None)


def _read(path: Path) -> Description:
    values = read_toml(path)
    if base := values.pop("extends", None):
        inherited = read_toml(folder("loaders") / f"{base}.toml")
        values = {key: inherited[key] for key in ("table", "scale") if key in inherited} | values
    values = _checked(Description, values, {"table": "tables"}, path)
    tables = [_checked(TableSpec, each, {"as": "holds"}, path) for each in values.get("tables", [])]
    for each in tables:
        each["missing"] = list(map(str, each.get("missing", ())))  # `[-1]` is as good as `["-1"]`.
    values["tables"] = [TableSpec(**each) for each in tables] or [TableSpec()]
    if "scale" in values:
        values["scale"] = parse_scale(values["scale"])
    return Description(**values)


def _checked(kind: type, values: object, renamed: dict[str, str], path: Path) -> dict[str, Any]:
    spelt = {name: key for key, name in renamed.items()}
    forms = {spelt.get(each.name, each.name): each.metadata["form"] for each in fields(kind)}
    if not isinstance(values, dict):
        raise InputError(f"{path}: describe each file in a [[table]] section.")
    for key, value in values.items():
        if key not in forms:
            raise InputError(f"{path}: {unknown('key', key, forms)}")
        if not isinstance(value, forms[key]):
            wanted = "written [[table]]" if key == "table" else _FORMS[forms[key]]
            raise InputError(f"{path}: {key} must be {wanted}.")
    return {renamed.get(key) or key: value for key, value in values.items()}

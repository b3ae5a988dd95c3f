"""A refusal to load that knows which options would settle it."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import NamedTuple

from ..errors import InputError, option
from ..support.ids import as_list

_FOR_EVERY_FILE = {"as_", "loader", "user", "header", "separator", "sheet"}


class Remedy(NamedTuple):
    """Keywords of `load`, and the words that lead up to them, such as "If 0 means not rated"."""

    condition: str
    options: Mapping[str, object]
    #: The one file to load, if the options would not suit the others.
    source: str | None = None


class EmptyFileError(InputError):
    """A file holds nothing, which among the files of a folder is no fault."""


class QuestionError(InputError):
    """The input has more than one reading, or needs an option. The likeliest remedy is first."""

    def __init__(self, problem: str, *remedies: Remedy) -> None:
        self.problem, self.remedies = problem, remedies
        advice = (
            f"{each.condition}, use {' and '.join(option(*pair) for pair in each.options.items())}."
            for each in remedies
        )
        super().__init__(" ".join([problem, *advice]))

    def about_file(self, name: str, path: str | None) -> "QuestionError":
        """The same question for one file among several, whose remedies leave the others alone."""
        remedies = []
        for condition, options, _ in self.remedies:
            columns = options.get("columns")
            if path and options.keys() & _FOR_EVERY_FILE:
                remedies.append(Remedy(f"{condition}, for {name} by itself", options, path))
            elif isinstance(columns, Mapping):
                own = {f"{name}:{role}": column for role, column in columns.items()}
                remedies.append(Remedy(condition, {**options, "columns": own}))
            else:
                remedies.append(Remedy(condition, options))
        return QuestionError(self.problem, *remedies)


def with_remedy(settings: Mapping[str, object], remedy: Remedy) -> dict[str, object]:
    """The keywords of a load with a remedy's added to them."""
    merged = dict(settings)
    if remedy.source and isinstance(columns := merged.get("columns"), Mapping):
        own = f"{PurePath(remedy.source).name}:"
        kept = (key for key in columns if ":" not in key or key.startswith(own))
        merged["columns"] = {key: columns[key] for key in kept}
    for name, value in remedy.options.items():
        before = merged.get(name)
        if isinstance(value, Mapping) and isinstance(before, Mapping):
            value = {**before, **value}
        elif name == "missing":
            value = [*as_list(before), value]
        merged[name] = value
    return merged

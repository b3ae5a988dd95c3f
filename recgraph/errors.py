"""The exceptions, and the pieces that their messages share."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from types import ModuleType

_ON_COMMAND_LINE = ContextVar("on_command_line", default=False)
# These options are spelt differently on the command line. The others only change _ for -.
_FLAGS = {
    "as_": "--as",
    "columns": "--column",
    "friends": "--friend",
    "interests": "--interest",
    "items": "--item",
    "method": "-m",
    "methods": "-m",
    "n": "-n",
    "parameters": "-P",
    "with_": "--with",
}


class RecgraphError(Exception):
    """The root of every failure that recgraph reports. The message is written for the user."""


class UsageError(RecgraphError):
    """An option or a parameter is wrong, whatever the data."""


class InputError(RecgraphError):
    """The data given to `load` or `add` is wrong or ambiguous. Nothing was written."""


class UnknownIdError(RecgraphError):
    """The store has no such user or item."""


class StoreBusyError(RecgraphError):
    """Another program is using the store. The same call may work later."""


class InvalidValueError(InputError, UsageError):
    """A value given to `add` could not be part of any event."""


@contextmanager
def on_command_line() -> Iterator[None]:
    """Make messages name options by their flags, and not by their Python keywords."""
    token = _ON_COMMAND_LINE.set(True)
    try:
        yield
    finally:
        _ON_COMMAND_LINE.reset(token)


def option(keyword: str, value: object = None) -> str:
    """An option, perhaps with a value, as whoever reads the message would write it.

    >>> def examples():
    ...     return option("dry_run", True), option("counts", "add"), option("columns", {"item": 2})
    >>> examples()
    ('dry_run=True', "counts='add'", "columns={'item': 2}")
    >>> with on_command_line():
    ...     examples()
    ('--dry-run', '--counts add', '--column item=2')
    """
    if not _ON_COMMAND_LINE.get():
        return f"`{keyword}`" if value is None else f"{keyword}={value!r}"
    flag = _FLAGS.get(keyword, "--" + keyword.replace("_", "-"))
    if value is None or value is True:
        return flag
    if value is False:
        return f"--no-{flag[2:]}"
    if isinstance(value, Mapping):
        return " ".join(f"{flag} {key}={each}" for key, each in value.items())
    return f"{flag} {value}"


def near_matches(word: str, choices: Iterable[str], limit: int = 3) -> list[str]:
    """The choices that `word` may be a misspelling of, best first.

    >>> near_matches("veiw", ["purchase", "view"])
    ['view']
    """
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extract(
        word,
        list(choices),
        scorer=OSA.normalized_similarity,
        processor=str.casefold,
        score_cutoff=0.5,
        limit=None,
    )
    # Of equally near ids, one that starts the same way is the likelier: 196 for 1960.
    found.sort(key=lambda match: (-match[1], not word.startswith(match[0])))
    return [choice for choice, _, _ in found[:limit]]


def unknown(what: str, word: str, choices: Iterable[str]) -> str:
    """A message for a name that does not exist, with near matches or else the choices."""
    choices = list(choices)
    message = f"Unknown {what} {word!r}."
    if near := near_matches(word, choices):
        return f"{message} Did you mean {' or '.join(map(repr, near))}?"
    if 0 < len(choices) <= 25:
        return f"{message} Choose from: {', '.join(choices)}."
    return message


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise RecgraphError(
            f"This needs the '{extra}' extra ({error.name} is not installed). "
            f'In the recgraph folder, run: pip install ".[{extra}]"'
        ) from error

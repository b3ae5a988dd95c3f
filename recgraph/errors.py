"""The exceptions, and the pieces that their messages share."""

from collections.abc import Iterable
from importlib import import_module
from types import ModuleType


class RecgraphError(Exception):
    """The root of every failure that recgraph reports. The message is written for the user."""


class UsageError(RecgraphError):
    """An option or a parameter is wrong, whatever the data."""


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

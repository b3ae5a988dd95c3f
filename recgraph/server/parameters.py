"""The routes' parameters, which come from `Request`, and reading them from a query or from JSON."""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from ..errors import UsageError, unknown
from ..options import Option
from ..request import WEIGHTING, Request

COMMANDS = ("recommend", "similar", "audience", "predict", "explain", "paths", "stats")
FORMATS = ("json", "csv")
MOST_ROWS = 1000
MOST_EXPLAINED = 100
MOST_VALUES = 10_000
MOST_CONDITIONS = 100
_MOST_CHARACTERS = 2000

# These would start a fit, write, or choose what the server keeps fresh and where it runs.
_OPERATORS = frozenset(
    {*WEIGHTING, "max_age", "reuse_model", "engine", "timeout", "save", "save_as"}
)
# A text is let through only if it is of a kind that is matched against the data, and no more. So
# an option that names a file, an address or Cypher stays out without being listed.
_PLAIN_TEXTS = frozenset({"ID", "K=V", "KIND", "ATTRIBUTE", "ATTRIBUTE=N", "SPEC"})
_ALIASES = {"item": "items", "interest": "interests", "friend": "friends", "m": "method"}
_TRUTH = {"true": True, "1": True, "yes": True, "": True, "false": False, "0": False, "no": False}


class Parameter(NamedTuple):
    """A keyword of a command, and how its values are read."""

    keyword: str
    option: Option
    default: object = None
    required: bool = False


def _own(
    keyword: str,
    about: str,
    commands: Iterable[str],
    reads: type | tuple[str, ...] = str,
    metavar: str = "ID",
    repeats: bool = False,
    required: bool = False,
) -> Parameter:
    option = Option(about, frozenset(commands), reads, metavar, repeats)
    return Parameter(keyword, option, required=required)


_CART, _PAIRS = ["recommend"], ["explain", "paths"]
# What the commands take as arguments, and what only the server has.
_OWN = (
    _own("user", "A user's id.", ["recommend", "similar"]),
    _own("user", "A user's id.", ["predict", *_PAIRS], required=True),
    _own("item", "An item's id or title.", ["similar"]),
    _own("item", "An item's id or title.", ["audience", *_PAIRS], required=True),
    _own("items", "The cart, oldest first.", _CART, repeats=True),
    _own("items", "The items to predict ratings of.", ["predict"], repeats=True, required=True),
    _own("new_user", "Answer an unknown user or cart with the cold-start list.", _CART, bool),
    _own("profile", "A new user's attribute: age=25.", _CART, metavar="K=V", repeats=True),
    _own("interests", "A new user's genre or tag.", _CART, repeats=True),
    _own("friends", "A new user's friend.", _CART, repeats=True),
    _own("reread", "Read the user's events from the store first.", [*_CART, "explain"], bool),
    _own("n", "How many rows.", _PAIRS, int),
    _own("format", "With csv, the answer is the rows alone.", COMMANDS, FORMATS),
    _own("q", "Part of an id or a title.", ["search"], required=True),
    _own("user", "A user's id.", ["history"], required=True),
    _own("n", "How many rows.", ["search", "history"], int),
    _own("format", "With csv, the answer is the rows alone.", ["search", "history"], FORMATS),
)


def is_open_to_requests(name: str, option: Option) -> bool:
    """Whether an option of `Request` is known to be safe in anyone's hands."""
    if name in _OPERATORS:
        return False
    if option.reads is str:
        return option.metavar in _PLAIN_TEXTS
    return option.reads in (bool, int, float) or isinstance(option.reads, tuple)


@cache
def parameters_of(command: str) -> dict[str, Parameter]:
    """A route's parameters, by their names in HTTP."""
    found = {each.keyword: each for each in _OWN if command in each.option.commands}
    for keyword, (field, option) in Request.taken_by(command).items():
        if is_open_to_requests(keyword, option):
            found.setdefault(keyword.rstrip("_"), Parameter(keyword, option, field.default))
    return found


def read(command: str, given: Iterable[tuple[str, object]]) -> dict[str, object]:
    """A command's keywords, from the pairs of a query string or the members of a JSON object."""
    parameters, gathered = parameters_of(command), dict[str, list[object]]()
    for name, value in given:
        if value is not None:
            name = name if name in parameters else _meant(command, name)
            gathered.setdefault(name, []).extend(value if isinstance(value, list) else [value])
    keywords = {
        parameters[name].keyword: _value(name, parameters[name].option, values)
        for name, values in gathered.items()
    }
    for name, parameter in parameters.items():
        if parameter.required and name not in gathered:
            raise UsageError(f"/{command} needs `{name}`.")
    _check_length(command, keywords)
    return keywords


def _meant(command: str, name: str) -> str:
    """The parameter that the command line's name for it stands for."""
    parameters, keyword = parameters_of(command), name.replace("-", "_")
    if (meant := keyword if keyword in parameters else _ALIASES.get(keyword)) in parameters:
        return str(meant)
    if keyword == "html" or keyword in Request.taken_by(command):
        raise UsageError(
            f"A request cannot set `{keyword}`. The server answers from the models that it keeps "
            "fresh, under the defaults that `recgraph config` has saved."
        )
    raise UsageError(unknown(f"parameter of /{command}", name[:100], parameters))


def _value(name: str, option: Option, values: list[object]) -> object:
    most = MOST_VALUES if option.metavar == "ID" else MOST_CONDITIONS
    if len(values) > most:
        raise UsageError(f"`{name}` takes at most {most:,} values.")
    if len(values) == 1 and isinstance(values[0], dict) and (option.repeats or option.pairs):
        return _mapping(name, option, values[0], most)
    if option.pairs:
        pairs = [_text(name, value).partition("=") for value in values]
        if not all(key and equals for key, equals, _ in pairs):
            raise UsageError(f"Give `{name}` as {option.metavar}.")
        if len({key.strip() for key, _, _ in pairs}) < len(pairs):
            raise UsageError(f"`{name}` names one key twice.")
        return {key.strip(): _single(name, option.reads, value) for key, _, value in pairs}
    if option.repeats:
        return [_single(name, option.reads, value) for value in values]
    if len(values) != 1:
        raise UsageError(f"`{name}` takes one value, and was given {len(values)}.")
    return _single(name, option.reads, values[0])


def _mapping(name: str, option: Option, given: Mapping[str, object], most: int) -> object:
    """JSON's own way to give pairs, conditions, or a cart with weights."""
    if sum(len(each) if isinstance(each, list) else 1 for each in given.values()) > most:
        raise UsageError(f"`{name}` takes at most {most:,} values.")
    if option.pairs or name == "items":
        reads = option.reads if option.pairs else float
        return {_text(name, key): _single(name, reads, value) for key, value in given.items()}
    if option.metavar != "K=V":
        raise UsageError(f"`{name}` takes a list, and no object.")
    return {
        key: [_text(name, each) for each in (value if isinstance(value, list) else [value])]
        for key, value in given.items()
    }


def _single(name: str, reads: type | tuple[str, ...], value: object) -> object:
    text = _text(name, value)
    if isinstance(reads, tuple):
        if text not in reads:
            raise UsageError(unknown(f"value of `{name}`:", text, reads))
        return text
    if reads is str:
        return text
    if reads is bool:
        if text.lower() not in _TRUTH:
            raise UsageError(f"`{name}` must be true or false, not {text!r}.")
        return _TRUTH[text.lower()]
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not abs(number) < 1e15 or (reads is int and not number.is_integer()):
        kind = "a whole number" if reads is int else "a number"
        raise UsageError(f"`{name}` must be {kind}, not {text!r}.")
    return reads(number)


def _text(name: str, value: object) -> str:
    if type(value) is not str:
        if not isinstance(value, int | float):
            raise UsageError(f"A value of `{name}` must be a text or a number.")
        return str(value).lower()
    if len(value) > _MOST_CHARACTERS:
        raise UsageError(f"A value of `{name}` has at most {_MOST_CHARACTERS:,} characters.")
    return value


def _check_length(command: str, keywords: Mapping[str, object]) -> None:
    n, offset = keywords.get("n", 1), keywords.get("offset", 0)
    assert isinstance(n, int) and isinstance(offset, int)
    if n < 1:
        raise UsageError(f"`n` must be a whole number of at least 1, not {n}.")
    if n + offset > MOST_ROWS:
        raise UsageError(f"A request reaches at most {MOST_ROWS:,} rows down a list.")
    if n > MOST_EXPLAINED and (keywords.get("explain") or command == "paths"):
        raise UsageError(f"A request gets at most {MOST_EXPLAINED} reasons or paths.")

"""The files in `cypher/`: an opening comment, a `:param` line of examples, and one statement.

Outside `store/`, a statement has placeholders such as `{{ likes(peer) }}`, which `filled` replaces.
"""

import ast
import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from ..errors import RecgraphError, UsageError
from ..support.clock import parse_instant, to_datetime
from ..support.resources import folder
from .syntax import escaped

_PARAM_LINE = re.compile(r"^:params? +(.*?);?[ \t]*(?:\n|$)", re.MULTILINE)
_WORDS = {"null": None, "true": True, "false": False}
_PLACEHOLDER = re.compile(r"( \* )?\{\{ (\w+)(?:\((.*?)\))? \}\}")
_WIDTH = 100


@dataclass(frozen=True)
class Statement:
    """A file's three parts."""

    comment: str
    examples: dict[str, Any]
    text: str

    @classmethod
    def parse(cls, source: str) -> "Statement":
        """Split a file, ours or a user's.

        >>> Statement.parse('// Hello\\n:param {n: 3, ids: ["a"]};\\nRETURN $n;')
        Statement(comment='// Hello\\n', examples={'n': 3, 'ids': ['a']}, text='RETURN $n')
        """
        examples: dict[str, Any] = {}
        for line in _PARAM_LINE.findall(source):
            written = line if line.startswith("{") else "{" + line.replace("=>", ":", 1) + "}"
            try:
                examples |= _value(ast.parse(written, mode="eval").body)
            except (SyntaxError, ValueError, KeyError):
                raise RecgraphError(f"Cannot read the line :param {line}") from None
        lines = re.match(r"(?:[ \t]*//.*\n)*", source)
        comment = lines[0] if lines else ""
        text = _PARAM_LINE.sub("", source[len(comment) :])
        return cls(comment, examples, text.strip().removesuffix(";"))

    @property
    def about(self) -> str:
        """The first line of the comment."""
        return self.comment.partition("\n")[0].removeprefix("//").strip()

    @property
    def parameter_names(self) -> list[str]:
        """Those that have an example, and any others that the text uses."""
        return list(dict.fromkeys([*self.examples, *re.findall(r"\$`?(\w+)", self.text)]))

    def for_browser(self) -> str:
        """The file again, as Neo4j Browser and cypher-shell take it."""
        lines: list[list[str]] = [[]]
        for name, value in self.examples.items():
            entry = f"{escaped(name)}: {literal(value)}"
            if lines[-1] and len(", ".join([*lines[-1], entry]) + ":param {};") > _WIDTH:
                lines.append([])
            lines[-1].append(entry)
        parameters = "".join(f":param {{{', '.join(line)}}};\n" for line in lines)
        return f"{self.comment}{parameters}{self.text};"


def without_parameters(source: str) -> str:
    """A file with its `:param` lines left blank, so that the server's line numbers are its own."""
    return _PARAM_LINE.sub("\n", source)


def filled(text: str, piece: Callable[[str, list[str]], str]) -> str:
    """A text with each placeholder replaced by the piece of that name, for its arguments.

    A piece is indented as its line is. An empty one takes its line with it, and a factor of 1 is
    left out.

    >>> filled("RETURN x * {{ weight }}, {{ id(x) }}", lambda _, of: f"{of[0]}.id" if of else "1")
    'RETURN x, x.id'
    """

    def fill(match: re.Match[str]) -> str:
        times, name, arguments = match.groups("")
        found = piece(name, arguments.split(", ") if arguments else [])
        return "" if times and found == "1" else times + found

    lines = []
    for line in text.split("\n"):
        indent = line[: len(line) - len(line.lstrip())]
        if (whole := _PLACEHOLDER.sub(fill, line)).strip():
            lines.append(whole.replace("\n", "\n" + indent))
    return "\n".join(lines)


@cache
def shipped(name: str) -> Statement:
    """A file by its path under `cypher/`, without the suffix."""
    return Statement.parse((folder("cypher") / f"{name}.cypher").read_text("utf-8"))


def decoded(saved: bytes) -> str:
    """A file's text. A query is too short to tell many encodings apart, so few are tried."""
    import chardet

    likely = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
    encoding = chardet.detect(saved, include_encodings=likely)["encoding"]
    try:
        return saved.decode(encoding or "utf-8").replace("\r\n", "\n")
    except UnicodeError:
        raise UsageError("That file is not in UTF-8, UTF-16 or Windows-1252.") from None


def names_in(group: str) -> list[str]:
    """The files in one folder of `cypher/`."""
    return sorted(path.stem for path in (folder("cypher") / group).glob("*.cypher"))


def literal(value: Any) -> str:
    """A parameter's value as Cypher text, on one line."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{escaped(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, datetime):
        return f'datetime("{value.isoformat().replace("+00:00", "Z")}")'
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=not value.isprintable())
    return json.dumps(value).replace("e+", "e")


def _value(node: ast.expr | None) -> Any:
    """A Cypher literal is also Python syntax, in which keys and `null` are names."""
    match node:
        case ast.Dict(keys, values):
            names = (getattr(key, "id", None) or _value(key) for key in keys)
            return dict(zip(names, map(_value, values), strict=True))
        case ast.List(items):
            return list(map(_value, items))
        case ast.Name(word):
            return _WORDS[word.lower()]
        case ast.Call(ast.Name("datetime"), [ast.Constant(str() as text)]):
            return to_datetime(parse_instant(text))
    return ast.literal_eval(node or "")

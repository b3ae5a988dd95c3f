"""The files in `cypher/`: an opening comment, a `:param` line of examples, and one statement."""

import ast
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from ..errors import RecgraphError
from ..support.clock import parse_instant, to_datetime
from ..support.resources import folder
from .mapping import escaped

_PARAM_LINE = re.compile(r"^:params? +(.*?);?[ \t]*(?:\n|$)", re.MULTILINE)
_WORDS = {"null": None, "true": True, "false": False}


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

    def for_browser(self, text: str, parameters: Mapping[str, Any]) -> str:
        """A rendered statement as Neo4j Browser and cypher-shell take it."""
        return f"{self.comment}:param {literal(parameters)};\n{text};"


@cache
def shipped(name: str) -> Statement:
    """A file by its path under `cypher/`, without the suffix."""
    return Statement.parse((folder("cypher") / f"{name}.cypher").read_text("utf-8"))


def names_in(group: str) -> list[str]:
    """The files in `explore`, `methods` or `store`."""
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

"""As much of Cypher's syntax as it takes to quote names and to rename a pattern's variables."""

import re
from collections.abc import Iterator, Mapping

NAME_LENGTH = 16_383
_TOKEN = re.compile(
    r"""\s+|//[^\n]*|/\*.*?\*/|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?:`[^`]*`)+|\w+|\.\.|.""",
    re.DOTALL,
)


def is_name(name: str) -> bool:
    """Whether Neo4j takes this as a relationship type, a label or the key of a property."""
    return 0 < len(name) <= NAME_LENGTH and "\0" not in name


def escaped(name: str, always: bool = False) -> str:
    r"""A label, type or key as Cypher text. Cypher decodes \u0060 first, so \ is escaped too.

    >>> print(escaped("RATED"), escaped("add to `cart`"))
    RATED `add to ``cart```
    """
    if not always and re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        return name
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"


def unescaped(name: str) -> str:
    """A label, type or key without its backticks."""
    return name[1:-1].replace("``", "`") if name.startswith("`") else name


def quoted(text: str) -> str:
    r"""Text as a Cypher string.

    >>> print(quoted('a "b"'))
    "a \"b\""
    """
    return '"' + text.replace("\\", "\\u005C\\u005C").replace('"', '\\"') + '"'


def tokens(text: str) -> list[str]:
    """Words, strings, quoted names, spaces and signs. Comments and line breaks become spaces."""
    found = _TOKEN.findall(text.strip())
    return [" " if each.isspace() or each[:2] in ("//", "/*") else each for each in found]


def variable_places(parts: list[str]) -> Iterator[int]:
    """The places of the words that are no label, type, key, function or parameter."""
    solid = [(place, part) for place, part in enumerate(parts) if part != " "]
    words = ["", *(part for _, part in solid), ""]
    brackets, in_labels = [""], False
    for (place, part), before, after in zip(solid, words, words[2:], strict=False):
        is_word = part.isidentifier() or part.startswith("`")
        if part in ("(", "[", "{"):
            brackets.append(part)
        elif part in (")", "]", "}") and len(brackets) > 1:
            brackets.pop()
        is_key = brackets[-1] == "{" and before in ("{", ",") and after == ":"
        is_label = in_labels and before in (":", "|", "&", "!")
        if is_word and not (is_key or is_label or before in (".", "$") or after == "("):
            yield place
        if part != ":":
            # A colon starts labels, unless it follows the key of a map.
            in_labels = not is_key if after == ":" else is_label or (in_labels and part in "|&!")


def renamed(text: str, names: Mapping[str, str]) -> str:
    """A pattern or an expression with other variables.

    >>> renamed("(o:o {o: o.o})-[:a|o]->(item) WHERE o.x = 'o'", {"o": "e", "item": "other"})
    "(e:o {o: e.o})-[:a|o]->(other) WHERE e.x = 'o'"
    """
    parts = tokens(text)
    for place in list(variable_places(parts)):
        parts[place] = names.get(parts[place], parts[place])
    return "".join(parts)


def as_operand(expression: str) -> str:
    """An expression that can stand beside any operator.

    >>> as_operand("e.rating"), as_operand("toFloat(e.stars)"), as_operand("e.stars / 2")
    ('e.rating', 'toFloat(e.stars)', '(e.stars / 2)')
    """
    depth = 0
    for part in tokens(expression):
        depth += (part in ("(", "[", "{")) - (part in (")", "]", "}"))
        if not depth and not re.match(r"""[\w`'".)\]}]""", part):
            return f"({expression})"
    return expression

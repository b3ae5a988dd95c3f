"""Keeping text in a CSV file from being run by a spreadsheet, by OWASP's advice.

A spreadsheet set up for another separator ignores our quotes, and may start a cell after any
semicolon, tab or line break. So an apostrophe goes in there too, and not only at the start.
Apostrophes that are already there count as part of a formula, so that the guard can be taken off.
"""

import re

_SIGNS = r"=+\-@＝＋－＠"
#: These patterns suit both Python and Arrow. The apostrophe goes between their two groups.
INNER_FORMULA = rf"""([;\t\r\n])([ "']*[{_SIGNS}])"""
LEADING_FORMULA = rf"""(^)([ "']*[{_SIGNS}\t\r\n])"""
_INNER, _LEADING = re.compile(INNER_FORMULA), re.compile(LEADING_FORMULA)
_NUMBER = re.compile(r"[-+]\d+(\.\d+)?")


def guarded(text: str) -> str:
    """Text that no spreadsheet runs. A signed number is left as it is.

    >>> [guarded(text) for text in ("=1+1", "Tent;=1+2;", "-5", "a-b")]
    ["'=1+1", "Tent;'=1+2;", '-5', 'a-b']
    """
    if _NUMBER.fullmatch(text):
        return text
    return _LEADING.sub(r"\1'\2", _INNER.sub(r"\1'\2", text))

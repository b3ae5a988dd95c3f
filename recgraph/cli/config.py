"""The command that shows and saves a store's defaults."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ..errors import UsageError
from ..request import Request
from .options import command, repeated

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@click.argument("settings", nargs=-1, metavar="[KEY=VALUE]...")
@repeated("--unset", metavar="KEY", help="Clear a saved default.")
def config(rec: Recommender, settings: tuple[str, ...], unset: tuple[str, ...] | None) -> Rows:
    """Show the store's defaults, or save some.

    The keys are method, similar, predictor, the weighting options, and where and exclude, which
    every list of items must pass.

    \b
    Example:
      recgraph config method=item-cf kind-weight=purchase=3 where=genre!=Horror
      recgraph config --unset where
    """
    from ..api.config import setting_key

    values: dict[str, Any] = {}
    for text in settings:
        written, equals, value = text.partition("=")
        if not equals or not value.strip():
            raise UsageError(f"{text!r} is not KEY=VALUE. To clear a key, use --unset.")
        key = setting_key(written)
        declared = Request.declared()[key][1] if key in Request.declared() else None
        if declared and declared.repeats:
            values.setdefault(key, []).append(value)
        elif declared and declared.pairs:
            kind, equals, number = value.rpartition("=")
            if not equals or kind in values.setdefault(key, {}):
                raise UsageError(f"Give each kind once, as {written}={declared.metavar}.")
            values[key][kind] = number
        elif key in values:
            raise UsageError(f"{written} takes one value, and was given twice.")
        else:
            values[key] = value
    return rec.config(**values, unset=unset)

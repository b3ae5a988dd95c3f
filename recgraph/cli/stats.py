"""The `stats` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .options import command, html, options_of

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command("record")
@options_of("stats")
@html
def stats(rec: Recommender, **settings: Any) -> Rows:
    """Describe the data: counts, kinds, ratings, hubs and the long tail.

    \b
    Example:
      recgraph stats --min-rating 4
    """
    return rec.stats(**settings)

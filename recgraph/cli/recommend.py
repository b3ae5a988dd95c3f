"""The `recommend` command."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from .options import command, html, is_given, options_of, output, repeated

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows

_PERSONAL = ("user", "items", "new_user", "profile", "interests", "friends", "html")


@command()
@click.argument("user", required=False)
@repeated("--item", "items", metavar="ITEM", help="An item of a cart.")
@click.option("--all", "everyone", is_flag=True, help="A list for every user.")
@click.option("--new-user", is_flag=True, help="Answer for someone whom the store does not know.")
@repeated("--profile", metavar="K=V", help="A new user's attribute: age=25.")
@repeated("--interest", "interests", metavar="TOPIC", help="A new user's genre or tag.")
@repeated("--friend", "friends", metavar="USER", help="A new user's friend.")
@click.option("--show", is_flag=True, help="Print the list's Cypher, and do not run it.")
@options_of("recommend", "recommend_all")
@output
@html
def recommend(
    rec: Recommender, everyone: bool, show: bool, **settings: Any
) -> Rows | Iterable[Rows] | str:
    """The best items for a user, for a cart, or for everyone.

    An ITEM is an id or a title.

    \b
    Example:
      recgraph recommend scifi-fan-1 -n 5 --where genre=Comedy
      recgraph recommend --item "the godfather" --item fargo
      recgraph recommend --new-user --profile age=25 --interest Comedy
      recgraph recommend --all -o top10.csv
    """
    if show:
        if any([*map(settings.pop, _PERSONAL[2:]), is_given("form"), is_given("output")]):
            raise click.UsageError(
                "--show prints the Cypher for a user, a cart or --all, so it takes no new user, "
                "--format, -o or --html."
            )
        return rec.show_recommend(everyone=everyone, **settings)
    if not everyone and settings["users_file"] is None and settings["segment"] is None:
        return rec.recommend(**settings)
    personal = [settings.pop(name) for name in _PERSONAL]
    if any(personal):
        raise click.UsageError(
            "--all, --users-file and --segment are for many known users, "
            "so they take no user, cart or --html."
        )
    return rec.recommend_blocks(**settings)

"""The commands that answer with lists."""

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


@command()
@click.option("--item", help="Find items like this one.")
@click.option("--user", help="Find users like this one.")
@click.option("--all", "everything", is_flag=True, help="A list for every item.")
@options_of("similar", "similar_all")
@output
def similar(rec: Recommender, everything: bool, **settings: Any) -> Rows | Iterable[Rows]:
    """The items most like an item, or the users most like a user.

    \b
    Example:
      recgraph similar --item "star wars"
    """
    if not everything:
        return rec.similar(**settings)
    if any([settings.pop("item"), settings.pop("user")]):
        raise click.UsageError("--all is for every item, so it takes no --item or --user.")
    return rec.similar_blocks(**settings)


@command()
@click.argument("item")
@options_of("audience")
@output
def audience(rec: Recommender, **settings: Any) -> Rows:
    """The users who would most want an item, also one that nobody has seen yet.

    The filters apply to users.

    \b
    Example:
      recgraph audience primer -m content --where "age<30"
    """
    return rec.audience(**settings)


@command()
@click.option("-n", type=click.IntRange(1), default=5, help="Items a factor.  [default: 5]")
@options_of("factors")
def factors(rec: Recommender, **settings: Any) -> Rows:
    """The top items of each latent factor.

    \b
    Example:
      recgraph factors -m factors:factors=5 -n 3
    """
    return rec.factors(**settings)


@command()
@click.argument("name", required=False)
def methods(rec: Recommender, name: str | None) -> Rows:
    """List the methods, or explain one method's parameters.

    \b
    Example:
      recgraph methods personal-rank
    """
    rows = rec.methods(name)
    if is_given("db") or is_given("schema"):
        rows.notices.append(f"The default in that store is {rec.config()[0].value}.")
    return rows

"""The commands that answer with lists."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from . import options
from .options import verb

if TYPE_CHECKING:
    from .. import Recommender, Rows

_PERSONAL = ("user", "items", "new_user", "profile", "interests", "friends", "html")


@verb()
@click.argument("user", required=False)
@click.option("--item", "items", multiple=True, metavar="ITEM", help="An item of a basket.")
@click.option("--all", "everyone", is_flag=True, help="A list for every user.")
@options.method
@options.length
@options.filters
@click.option("--include-seen", is_flag=True, help="Allow seen items, though never disliked ones.")
@options.no_fallback
@options.reranking
@click.option("--new-user", is_flag=True, help="Answer for someone whom the store does not know.")
@click.option("--profile", multiple=True, metavar="K=V", help="A new user's attribute: age=25.")
@click.option("--interest", "interests", multiple=True, metavar="TOPIC", help="A genre or a tag.")
@click.option("--friend", "friends", multiple=True, metavar="USER", help="A new user's friend.")
@click.option("--explain", is_flag=True, help="Give each row its main reason.")
@options.reuse
@options.cluster
@options.engine
@options.save
@options.weighting
@options.output
@options.html
def recommend(rec: Recommender, everyone: bool, **settings: Any) -> Rows | Iterable[Rows]:
    """The best items for a user, for a basket, or for everyone.

    An ITEM is an id or a title.

    \b
    Example:
      recgraph recommend scifi-fan-1 -n 5 --where genre=Comedy
      recgraph recommend --item "the godfather" --item fargo
      recgraph recommend --new-user --profile age=25 --interest Comedy
      recgraph recommend --all -o top10.csv
    """
    if not everyone:
        return rec.recommend(**settings)
    personal = [settings.pop(name) for name in _PERSONAL]
    if any(personal):
        raise click.UsageError(
            "--all is for every known user, so it takes no user, basket or --html."
        )
    return rec.recommend_blocks(**settings)


@verb()
@click.option("--item", help="Find items like this one.")
@click.option("--user", help="Find users like this one.")
@click.option("--all", "everything", is_flag=True, help="A list for every item.")
@options.method
@options.length
@options.filters
@options.reuse
@options.cluster
@options.engine
@options.save
@options.weighting
@options.output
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


@verb()
@click.argument("item")
@options.method
@options.length
@click.option("--where", multiple=True, metavar="K=V", help="Keep users with this attribute.")
@options.weighting
@options.output
def audience(rec: Recommender, **settings: Any) -> Rows:
    """The users who would most want an item, also one that nobody has seen yet.

    \b
    Example:
      recgraph audience primer -m content --where "age<30"
    """
    return rec.audience(**settings)


@verb()
@options.method
@click.option("-n", type=click.IntRange(1), default=5, help="Items a factor.  [default: 5]")
@options.weighting
def factors(rec: Recommender, **settings: Any) -> Rows:
    """The top items of each latent factor.

    \b
    Example:
      recgraph factors -m factors:factors=5 -n 3
    """
    return rec.factors(**settings)


@verb()
@click.argument("name", required=False)
def methods(rec: Recommender, name: str | None) -> Rows:
    """List the methods, or explain one method's parameters.

    \b
    Example:
      recgraph methods personal-rank
    """
    return rec.methods(name)

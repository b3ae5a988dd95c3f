"""The command that serves a store over HTTP."""

from __future__ import annotations

import logging
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from .options import command, repeated

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any."
)
@repeated(
    "-m",
    "--method",
    "methods",
    metavar="SPEC",
    help="A method that requests may name. The first is then the default.",
)
def serve(rec: Recommender, host: str, port: int, methods: tuple[str, ...] | None) -> list[Rows]:
    """Answer over HTTP, take events, and keep the models fresh.

    Open its address in a browser, or read /openapi.json. With no key in RECGRAPH_API_KEY or
    RECGRAPH_READ_KEY, it listens on loopback only.

    \b
    Example:
      recgraph serve -m item-cf -m personal-rank
    """
    from ..server import Server

    logging.basicConfig(format="%(asctime)s %(message)s")
    server = Server(rec, methods, host, port)
    click.echo(f"Serving on {server.url}. Ctrl-C stops it.", err=True)
    with suppress(KeyboardInterrupt):
        server.run()
    return []


serve.params = [each for each in serve.params if each.name != "form"]  # It prints no rows.

"""The manual's recipes for `LOAD CSV`, on a real Neo4j."""

import re
import shutil
import subprocess

import pytest

from ..graphs import loaded
from ..test_docs import BLOCK, ROOT

ODD = ["a b", "c&d=e#f+g%20", 'h"i\\', "zoë 电影", "-j,k", "l{m}|n^`<o>[p];'q"]
TITLES = [
    'Say "hi"',
    "back\\slash",
    'both \\" and \\\\',
    "ends with \\",
    "=1+1",
    "two\nlines, 电影",
]


def test_the_recipes_keep_odd_ids_and_titles(neo4j_uri, analyst, serve, monkeypatch):
    blocks = BLOCK.findall((ROOT / "docs/server.md").read_text("utf-8"))
    recipes = {title: body for language, title, body in blocks if language == "cypher"}
    pairs = [(user, item) for n, user in enumerate(ODD) for item in (ODD * 2)[n : n + 1 + n % 3]]
    monkeypatch.setenv("RECGRAPH_READ_KEY", "a-key")
    with loaded(pairs, neo4j_uri) as rec:
        described = zip(ODD, TITLES, strict=True)
        rec.load([{"item": i, "title": t, "genres": "Comedy"} for i, t in described], as_="items")
        url = serve(rec, "item-cf").url

        def run(recipe, **parameters):
            return analyst(recipes[recipe], server=url, key="a-key", **parameters)

        def expected(user, n, **keywords):
            rows = rec.recommend(user, n, "item-cf", **keywords)
            return [(row.item, row.title, row.score) for row in rows]

        for user in ODD:
            assert sorted(run("one-user.cypher", user=user)) == sorted(expected(user, 50))
        assert sorted(run("many-users.cypher", users=[*ODD, "nobody"])) == sorted(
            (user, [row[0] for row in expected(user, 3, new_user=True)])
            for user in [*ODD, "nobody"]
        )
        for cart in (ODD[:3], ODD[3:]):
            assert run("cart.cypher", cart=cart) == expected(None, 10, items=cart)


def test_the_compose_profile_is_valid_and_listens_on_loopback_alone(monkeypatch):
    compose = shutil.which("docker-compose") or pytest.skip("needs docker-compose")
    monkeypatch.setenv("NEO4J_PASSWORD", "long-enough")
    command = [compose, "-f", ROOT / "docker-compose.yml", "--profile", "serve", "config"]
    shown = subprocess.check_output(command, text=True)
    assert re.search(r"127\.0\.0\.1:8765|host_ip: 127\.0\.0\.1\s+target: 8765", shown)

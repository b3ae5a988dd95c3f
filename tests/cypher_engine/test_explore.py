"""The explorations against values counted in Python, and the `cypher` command."""

import json
import math
import os
import subprocess
from collections import Counter, defaultdict
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from recgraph import RecgraphError, UsageError
from recgraph.neo4j.statements import names_in, shipped
from scripts import neo4j_server

from .. import oracles, weighting_oracle
from ..graphs import DAY, TOY, loaded, mixed_events, scores

EVENTS = [event | {"basket": f"b{n % 2}"} for n, event in enumerate(mixed_events(3))]
VERDICTS = {
    pair: w if isinstance(w, str) else "like" for pair, w in weighting_oracle.fold(EVENTS).items()
}
EDGES = {pair: 1 for pair, verdict in VERDICTS.items() if verdict == "like"}
LIKES, FANS = oracles.sides(EDGES)
USERS, ITEMS = ({pair[side] for pair in VERDICTS} for side in (0, 1))
PEOPLE = Counter(item for _, item in VERDICTS)
UNSEEN = sorted(item for item in FANS if ("u1", item) not in VERDICTS)
SINCE = 150 * DAY


def parity(name):
    return "odd" if int(name[1:]) % 2 else "even"


def recent(item):
    def latest(user):
        return max(e["time"] or 0 for e in EVENTS if (e["user"], e["item"]) == (user, item))

    return sum(latest(user) >= SINCE for user in FANS[item])


def group_lifts():
    found = set()
    for group in ("odd", "even"):
        members = {user for user in USERS if parity(user) == group}
        for item, fans in FANS.items():
            if people := len(members & fans.keys()):
                found.add((group, item, round(people / len(members) - len(fans) / len(USERS), 9)))
    return found


def bins():
    def least(count):
        return count and 2 ** int(math.log2(count))

    users, items = (
        Counter(least(len(LIKES[u])) for u in USERS),
        Counter(least(len(FANS[i])) for i in ITEMS),
    )
    return {(start, users[start], items[start]) for start in users | items}


def baskets():
    """Each basket's items, and those of them that were liked and not returned."""
    every, liked = defaultdict(set), defaultdict(set)
    for e in EVENTS:
        every[e["user"], e["basket"]].add(e["item"])
        if (e["user"], e["item"]) in EDGES and e["count"] > 0:
            liked[e["user"], e["basket"]].add(e["item"])
    return every, liked


def followers(item):
    found = Counter()
    for user in USERS:
        moments = defaultdict(set)
        for e in EVENTS:
            counts = e["kind"] != "returned" and e["count"] > 0
            if e["user"] == user and (user, e["item"]) in EDGES and counts:
                moments[e["time"] or 0].add(e["item"])
        steps = pairwise(moments[time] for time in sorted(moments))
        found.update({other for now, then in steps if item in now for other in then} - {item})
    return found


BASKETS, BOUGHT = baskets()
MINE = {item: verdict for (user, item), verdict in VERDICTS.items() if user == "u1"}
COUNTS = oracles.paths(EDGES, LIKES["u1"], "u1", 3, 0, 0, 0)
# For each exploration: its parameters, some of its columns, and the rows that those must hold.
EXPECTED = {
    "overview": (
        {},
        "users events pairs likes dislikes",
        {(len(USERS), len(EVENTS), len(VERDICTS), len(EDGES), len(VERDICTS) - len(EDGES))},
    ),
    "find-item": ({"text": "FILM I3"}, "item title likes", {("i3", "Film i3", len(FANS["i3"]))}),
    "history": ({"user": "u1"}, "item verdict", set(MINE.items())),
    "genre-tastes": (
        {"user": "u1"},
        "genre likes",
        {(g, sum(parity(i) == g for i in LIKES["u1"])) for g in map(parity, MINE)},
    ),
    "tastes": (
        {"user": "u1", "relation": "Brands"},
        "name dislikes",
        {
            (g, sum(parity(i) == g and MINE[i] == "dislike" for i in MINE))
            for g in map(parity, MINE)
        },
    ),
    "related": (
        {"item": "i0"},
        "item shared",
        {(i, 1) for i in ITEMS - {"i0"} if parity(i) == "even"},
    ),
    "top-values": (
        {},
        "name likes",
        {(g, sum(parity(i) == g for _, i in EDGES)) for g in ("odd", "even")},
    ),
    "baskets": (
        {"user": "u1"},
        "basket size",
        {(basket, len(held)) for (user, basket), held in BASKETS.items() if user == "u1"},
    ),
    "bought-with": (
        {"item": "i0"},
        "item baskets",
        set(Counter(i for held in BOUGHT.values() if "i0" in held for i in held - {"i0"}).items()),
    ),
    "what-next": ({"item": "i0"}, "item people", set(followers("i0").items())),
    "also-liked": (
        {"item": "film i0"},
        "item people",
        set(Counter(i for u in FANS["i0"] for i in LIKES[u] if i != "i0").items()),
    ),
    "similar-users": (
        {"user": "u1", "n": "99"},
        "user cosine",
        {
            (u, round(shared / math.sqrt(len(LIKES[u]) * len(LIKES["u1"])), 9))
            for u in USERS - {"u1"}
            if (shared := len(LIKES[u].keys() & LIKES["u1"].keys()))
        },
    ),
    "shared": (
        {"user": "u1", "other_user": "u2"},
        "item user other_user",
        {(i, verdict, VERDICTS["u2", i]) for i, verdict in MINE.items() if ("u2", i) in VERDICTS},
    ),
    "shortest-paths": ({"user": "u1", "item": UNSEEN[0], "n": "99"}, "length", {(3,)}),
    "path-counts": ({"user": "u1"}, "item paths", {(i, COUNTS[i]) for i in UNSEEN if COUNTS[i]}),
    "hubs": ({}, "item people likes", {(i, PEOPLE[i], len(FANS[i])) for i in ITEMS}),
    "degrees": ({}, "from users items", bins()),
    "hidden-gems": (
        {"min_people": "2", "max_people": "6"},
        "item approval",
        {(i, round((len(FANS[i]) + 1) / (n + 2), 9)) for i, n in PEOPLE.items() if 2 <= n <= 6},
    ),
    "trending": (
        {"since": datetime.fromtimestamp(SINCE, UTC).date().isoformat()},
        "item recent",
        {(item, recent(item)) for item in ITEMS if recent(item)},
    ),
    "taste-by-group": (
        {"by": "team", "n": "99", "min_people": "1"},
        "group item lift",
        group_lifts(),
    ),
}


@pytest.fixture
def rec(neo4j_uri):
    with loaded(EVENTS, neo4j_uri) as rec:
        described = [{"item": i, "title": f"Film {i}"} for i in ITEMS]
        values = [row | dict.fromkeys(("genre", "brand"), parity(row["item"])) for row in described]
        rec.load(values, as_="items")
        rec.load([{"user": user, "team": parity(user)} for user in USERS], as_="users")
        yield rec


def test_each_exploration_gives_the_right_rows_also_after_a_save(rec):
    before = {name: rec.cypher(name, EXPECTED[name][0]) for name in names_in("explore")}
    for name, rows in before.items():
        _, columns, expected = EXPECTED[name]
        found = [[row[column] for column in columns.split()] for row in rows]
        rounded = {tuple(round(v, 9) if type(v) is float else v for v in row) for row in found}
        assert rounded == expected, name
        assert len(rows) == (COUNTS[UNSEEN[0]] if name == "shortest-paths" else len(expected)) > 0
    rec.recommend_all(method="paths", save=True), list(rec.similar_blocks(save=True))
    for name, rows in before.items():
        assert sorted(map(repr, rec.cypher(name, EXPECTED[name][0]))) == sorted(map(repr, rows))
    with pytest.raises(UsageError, match="Did you mean 'brand'"):
        rec.cypher("tastes", {"user": "u1", "relation": "brnad"})


def test_parameters_take_the_type_that_the_query_needs(rec):
    query = ':param {since: datetime("2020-01-01"), n: 1, x: 1.5, text: "a"};\nRETURN {}'
    given = {
        "since": "1998-03-01",
        "n": "7",
        "x": "4",
        "text": "12",
        "user": "u1",
        "j": "[1]",
        "t": "hi",
    }
    given |= {"items": "film i1,i2"}
    names = ", ".join(f"valueType(${name}) AS {name}" for name in given)
    [row] = rec.cypher(query.replace("{}", names + ", $items AS ids"), given)
    assert [value.split(" NOT")[0] for value in list(vars(row).values())[:7]] == [
        *("ZONED DATETIME", "INTEGER", "FLOAT", "STRING", "STRING", "LIST<INTEGER", "STRING")
    ]
    assert row.ids == ["i1", "i2"]
    strict = rec.cypher("overview", {"min_rating": "5"})[0].likes
    assert (
        strict == rec.stats(min_rating=5)[0].edges == rec.cypher("overview", min_rating=5)[0].likes
    )
    for name, given, words in (
        ("hubs", {"n": "many"}, "n must be like 10"),
        ("history", {"usr": "u1"}, "Did you mean 'user'"),
        ("hbus", {}, "Did you mean 'hubs'"),
    ):
        with pytest.raises(UsageError, match=words):
            rec.cypher(name, given)
    with pytest.raises(RecgraphError, match="Unknown user"):
        rec.cypher("history", {"user": "u100"})


def test_a_query_is_read_only_unless_it_may_write(rec, analyst):
    with pytest.raises(RecgraphError, match="write=True"):
        rec.cypher("CREATE (:Note)")
    assert analyst("RETURN COUNT { (:Note) }") == [(0,)]
    assert "1 nodes created" in rec.cypher("CREATE (:Note)", write=True).notices[0]


def test_the_servers_warnings_and_plans_are_passed_on(rec):
    rows = rec.cypher("MATCH (:User)-[:RATD]->(item) RETURN item")
    assert "RATD" in rows.notices[0] and rows.notices[1:] == ["No rows."]
    assert not rec.cypher("history", {"user": "u1"}).notices
    planned, profiled = (
        rec.cypher(f"{word} MATCH (u:User) RETURN u") for word in ("EXPLAIN", "PROFILE")
    )
    for plan in (planned, profiled):
        assert [row.operator for row in plan] == ["NodeByLabelScan", "ProduceResults"]
    assert profiled[0].rows == len(USERS) and "rows" not in planned.columns


def test_nodes_relationships_and_paths_print_whole(cli, neo4j_uri):
    loaded(
        [{"user": 196, "item": 8, "rating": 5, "title": "Babe", "time": 86400}], neo4j_uri
    ).close()
    query = ["cypher", "MATCH p = (:Item)<-[e]-() RETURN p, e.time AS t", "--db", neo4j_uri]
    assert '(:Item 8 "Babe")<-[:RATED 5]-(:User 196)  1970-01-02T00:00:00Z' in cli(query).stdout
    query[1] = "MATCH ()-[e:RATED]->() RETURN e"
    assert '"(:User 196)-[:RATED 5]->(:Item 8 ""Babe"")"' in cli([*query, "--format", "csv"]).stdout
    [row] = json.loads(cli([*query, "--format", "json"]).stdout)
    assert row["e"]["end"] == {"labels": ["Item"], "properties": {"id": "8", "title": "Babe"}}
    assert row["e"]["properties"] == {"rating": 5, "count": 1, "time": "1970-01-02T00:00:00Z"}


SHOWN = {name: given for name, (given, _, _) in EXPECTED.items()}
SHOWN |= {spec: {"user": "u1"} for spec in ("personal-rank", "short-path", "user-cf", "item-cf")}
SHOWN["item-knn"] = {"user": "u1", "items": "i1,i2"}


def test_what_is_shown_runs_again_from_a_file(rec):
    for name, given in SHOWN.items():
        again, rows = rec.cypher(rec.show_cypher(name, given)), rec.cypher(name, given)
        assert again.to_dicts() == rows.to_dicts() != [], name


def test_a_shown_half_life_stays_right_after_newer_events(rec):
    options = {"method": "path-count", "half_life": "7d"}
    shown = rec.show_recommend("u1", **options)
    later = [event | {"time": (event["time"] or 0) + 9000 * DAY} for event in EVENTS]
    for events in ([], later[:1], later):
        if events:
            rec.load(events)
        expected = rec.recommend("u1", fallback=False, **options)
        assert scores(rec.cypher(shown)) == pytest.approx(scores(expected), rel=1e-9, abs=0) != {}
    assert scores(rec.cypher("path-count", {"user": "u1"}, half_life="7d")) == pytest.approx(
        scores(expected)
    )


def test_a_list_is_shown_with_its_filters_and_for_everyone(rec, cli, neo4j_uri):
    def shown(line):
        return rec.cypher(cli(f"recommend {line} -m user-cf --show --db {neo4j_uri}").stdout)

    plain = {"method": "user-cf", "fallback": False}
    expected = rec.recommend("u1", items="i1", where="genre=even", **plain)
    assert scores(shown("u1 --item i1 --where genre=even")) == pytest.approx(scores(expected)) != {}
    found, expected = shown("--all -n 2"), rec.recommend_all(2, **plain)
    assert sorted((r.user, r.item) for r in found) == sorted((r.user, r.item) for r in expected)
    cli(f"recommend u1 --show --save --db {neo4j_uri}", 2)


def test_what_is_shown_runs_in_cypher_shell(rec, neo4j_uri, tmp_path):
    if not neo4j_server.can_start():
        pytest.skip("needs Java and Maven for cypher-shell")
    jars = neo4j_server.jars(f"org.neo4j:cypher-shell:{neo4j_server.VERSION}")
    script = "".join(f"{rec.show_cypher(name, given)}\n" for name, given in SHOWN.items())
    (tmp_path / "shown.cypher").write_text(script)
    shell = [neo4j_server.java(), "-cp", f"{jars}/*", "org.neo4j.shell.Main", "-a", neo4j_uri]
    shell += ["-u", "neo4j", "--format", "plain", "-f", tmp_path / "shown.cypher"]
    printed = subprocess.check_output(shell, text=True, env=os.environ | {"HOME": str(tmp_path)})
    lines = sum(len(rec.cypher(name, given)) + 1 for name, given in SHOWN.items())
    assert len(printed.splitlines()) == lines


def test_names_are_listed_and_shown_with_no_server(cli):
    assert len(json.loads(cli("cypher --format json").stdout)) >= 12
    assert ':param {user: "7", n: 20};' in cli("cypher history -P user=7 --show").stdout
    assert loaded(TOY).show_cypher("paths:length=7").count("AS likes") == 3


def test_no_block_of_cypher_is_kept_in_two_files():
    seen = {}
    for group in ("explore", "methods", "parts"):
        for name in names_in(group):
            lines = [line.strip() for line in shipped(f"{group}/{name}").text.splitlines()]
            for block in zip(lines, lines[1:], lines[2:], lines[3:], strict=False):
                assert seen.setdefault(block, name) == name, block

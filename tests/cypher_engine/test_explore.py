"""The explorations against values counted in Python, and the `cypher` command."""

import json
import math
import os
import subprocess
from collections import Counter
from datetime import UTC, datetime

import pytest

from recgraph import RecgraphError, UsageError
from recgraph.neo4j.statements import names_in, shipped
from scripts import neo4j_server

from .. import oracles, weighting_oracle
from ..graphs import DAY, TOY, loaded, mixed_events

EVENTS = mixed_events(3)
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
        rec.load(
            [{"item": i, "title": f"Film {i}", "genre": parity(i)} for i in ITEMS], as_="items"
        )
        rec.load([{"user": user, "team": parity(user)} for user in USERS], as_="users")
        yield rec


@pytest.mark.parametrize("name", names_in("explore"))
def test_an_exploration_gives_the_right_rows_also_after_a_save(rec, name):
    parameters, columns, expected = EXPECTED[name]
    rows = rec.cypher(name, parameters)
    found = [[row[column] for column in columns.split()] for row in rows]
    assert {tuple(round(v, 9) if type(v) is float else v for v in row) for row in found} == expected
    assert len(rows) == (COUNTS[UNSEEN[0]] if name == "shortest-paths" else len(expected)) > 0
    rec.recommend_all(save=True), list(rec.similar_blocks(save=True))
    assert sorted(map(repr, rec.cypher(name, parameters))) == sorted(map(repr, rows))


def test_each_file_runs_as_it_stands_on_ml100k(neo4j_uri, ml100k, analyst):
    loaded(ml100k._store.path, neo4j_uri).close()
    firsts = {
        "methods/popular": "50",
        "methods/personal-rank": "50",
        "methods/path-count": "50",
        "methods/predict": "50",
        "explore/also-liked": "181",
        "explore/overview": 943,
    }
    slow = {"methods/item-cf-candidate"}  # it pairs all items; the toy graph checks it
    for name in {f"{g}/{n}" for g in ("explore", "methods") for n in names_in(g)} - slow:
        file = shipped(name)
        first = analyst(file.text, **file.examples)[0][0]
        assert first == firsts.get(name, first) is not None, name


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
        assert rec.cypher(rec.show_cypher(name, given)) == rec.cypher(name, given) != [], name
    found = rec.cypher("short-path", {"user": "u1"}, half_life="30d")
    expected = rec.recommend("u1", method="short-path", half_life="30d", fallback=False)
    assert found.columns["score"] == pytest.approx(expected.columns["score"])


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
    assert (
        ':param {user: "7", n: 20, min_rating: 3.0};'
        in cli("cypher history -P user=7 --show").stdout
    )
    assert loaded(TOY).show_cypher("paths:length=7").count("UNWIND flow") == 3

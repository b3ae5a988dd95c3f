"""Other people's graphs, from `recgraph schema` to the lists that their data gives from files."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from recgraph import Recommender

from ..graphs import contents, items, same_list
from . import foreign_graphs
from .foreign_graphs import as_own, ratings

ENGINES = ("arrays", "cypher")


def same_rows(found, expected):
    assert len(expected) and found.to_dicts() == [pytest.approx(row) for row in expected.to_dicts()]


@pytest.mark.parametrize(
    ("name", "user", "called", "relation", "shipped"),
    [
        ("northwind", "ALFKI", "Alfreds Futterkiste", "category", "northwind"),
        ("reviews", "3", "Member 3", "brand", None),
        ("films", "3", "User 3", "actor", "movies"),
    ],
)
def test_an_unedited_draft_gives_what_the_same_data_gives_from_files(
    neo4j_uri, analyst, cli, data, monkeypatch, name, user, called, relation, shipped
):
    monkeypatch.setenv("RECGRAPH_DB", neo4j_uri)
    arguments = [data(name)] if name == "northwind" else []
    events, described = getattr(foreign_graphs, name)(analyst, *arguments)
    local = as_own(events, described)
    expected, middle = (
        contents(local),
        sorted(str(event["time"]) for event in events)[len(events) // 2],
    )
    with Recommender(neo4j_uri) as plain:
        revision = plain._store.revision()
        Path("s.toml").write_text(cli("schema").stdout)
        report = json.loads(cli("schema s.toml --format json").stdout)
        assert sum(row["found"] for row in report if row["part"].startswith("event")) == len(events)
        assert "left out" not in [row["part"] for row in report]
        rows = json.loads(cli(f"recommend {user} --explain --schema s.toml --format json").stdout)
        assert rows and all(row["title"] and row["reason"] for row in rows)
        assert plain._store.revision() == revision

    for schema in filter(None, (shipped, "s.toml")):
        with Recommender(neo4j_uri, schema) as rec:
            found = contents(rec)
        for event in found["events"]:
            event["kind"] = {"purchase": "purchased"}.get(event["kind"], event["kind"])
        assert found["events"] == expected["events"]
        assert {row["id"]: row["attributes"] for row in found["users"]}[user]["title"] == called
        for theirs, ours in zip(found["items"], expected["items"], strict=True):
            assert theirs["attributes"].items() >= ours["attributes"].items()

    options = {"method": "user-cf", "weight_by": "count", "half_life": "60d", "as_of": middle}
    asked = {
        "history": {"user": user},
        "trending": {"since": middle},
        "path-counts": {"user": user},
    }
    with Recommender(neo4j_uri, "s.toml") as rec:
        walk = f"paths:{relation}=2"
        same_list(rec.recommend(user, method=walk), local.recommend(user, method=walk))
        for engine in ENGINES:
            found = rec.recommend(user, engine=engine, **options)
            assert found[0].method == "user-cf" and found[0].title
            same_list(found, local.recommend(user, **options), rel=1e-6)
        explored = {query: rec.cypher(query, given) for query, given in asked.items()}
    analyst.wipe()
    with as_own(events, described, neo4j_uri) as own:
        for query, given in asked.items():
            same_rows(explored[query], own.cypher(query, given))


TIMES = {
    "datetime": 'datetime({datetime: time, timezone: "Asia/Tokyo"})',
    "localdatetime": "localdatetime(time)",
    "date": "date(time)",
    "plain text": 'toString(date(time)) + " 00:00:00.000"',
    "text with a zone": 'toString(datetime({datetime: time, timezone: "-05:00"}))',
    "seconds": "time.epochSeconds",
    "seconds as a float": "toFloat(time.epochSeconds)",
    "milliseconds": "time.epochMillis",
    "milliseconds as text": "toString(time.epochMillis)",
    "microseconds": "time.epochMillis * 1000",
    "nanoseconds": "time.epochMillis * 1000000",
    "digits": "time.year * 10000 + time.month * 100 + time.day",
    "longer digits": "(time.year * 10000 + time.month * 100 + time.day) * 1000000",
}


def test_every_way_of_storing_a_time_and_a_mix_of_all_gives_the_same(neo4j_uri, analyst, tmp_path):
    events = ratings()
    events[0]["time"] = None
    analyst(
        f"""UNWIND range(0, size($events) - 1) AS n
        WITH n, $events[n] AS row, $events[n].time AS time
        WITH n, row, CASE WHEN time IS NOT NULL THEN [{", ".join(TIMES.values())}] END AS forms
        MERGE (u:Fan {{id: row.user}}) MERGE (i:Song {{id: row.item}})
        CREATE (u)-[e:RATED {{rating: row.rating, mixed: forms[n % {len(TIMES)}]}}]->(i)
        SET {", ".join(f"e.`{name}` = forms[{n}]" for n, name in enumerate(TIMES))}""",
        events=events,
    )
    local, since = as_own(events), "2020-12-01"
    options = {"method": "popular", "half_life": "20d", "as_of": "2021-01-15"}
    expected, recent = local.recommend(3, **options), {}
    for event in events:
        if event["rating"] >= 3 and event["time"] and str(event["time"]) >= since:
            recent[str(event["item"])] = recent.get(str(event["item"]), 0) + 1
    schema = tmp_path / "times.toml"
    schema.write_text('user.label = "Fan"\nitem.label = "Song"\nevent.time = "at"')
    for name in (*TIMES, "mixed"):
        analyst("MATCH ()-[e]->() SET e.at = e[$name]", name=name)
        with Recommender(neo4j_uri, schema) as rec:
            assert contents(rec)["events"] == contents(local)["events"], name
            same_list(rec.recommend(3, engine="cypher", **options), expected, rel=1e-6)
            trending = rec.cypher("trending", {"since": since, "n": 99})
            assert {row.item: row.recent for row in trending} == recent, name


def test_the_check_tells_what_is_matched_and_what_is_left_out(neo4j_uri, analyst, tmp_path):
    events, described = foreign_graphs.films(analyst)
    analyst(
        """MATCH (u:User {userId: "1"}), (m:Movie {movieId: "2"})
        CREATE (u)-[:WATCHED]->(m), (:User {name: "No id"}), (:Movie {movieId: "99"}),
          (u)-[:RATED {timestamp: "2021-01-01", via: "app"}]->(m)"""
    )
    schema = tmp_path / "s.toml"
    schema.write_text(
        """user = { label = "User", id = "userId" }
        item = { label = "Movie", id = "movieId" }
        event.time = "timestamp"
        relation.director = { match = "(item)<-[:DIRECTED]-(d)", name = "d.name" }"""
    )
    with Recommender(neo4j_uri) as rec:
        rows = rec.check_schema(schema)
    total = len(events)
    assert [(row.part, row.found, row.note) for row in rows] == [
        ("user", 20, "1 with no userId are left out"),
        ("item", 15, "1 have no title"),
        ("event rated", total + 1, f"has rating from 1 to 5 on {total}, time; leaves out via"),
        ("relation genres", 28, "5 names, of 14 items"),
        ("relation director", 14, "3 names, of 14 items"),
        ("left out", sum(len(film["actor"]) for film in described), ""),
        ("left out", 1, ""),
    ]
    assert rows[-1].matches == "(:User)-[:WATCHED]->(:Movie)"
    assert "CREATE INDEX FOR (n:User) ON n.userId" in rows.notices[0]


def test_a_draft_tells_makers_from_fans_among_people_and_can_be_steered(neo4j_uri, analyst):
    """The shape of Neo4j's small "movies" graph, where only names tell nodes apart."""
    analyst(
        """UNWIND range(0, 29) AS n MERGE (p:Person {name: "P" + n % 11, born: 1950})
        MERGE (m:Movie {title: "M" + n % 7}) CREATE (p)-[:ACTED_IN {roles: ["Lead"]}]->(m)
        WITH n, m WHERE n < 8 MERGE (c:Person {name: "C" + n % 3})
        CREATE (c)-[:REVIEWED {rating: 60 + n, summary: "Fine"}]->(m)
        WITH c, n WHERE n = 1 MATCH (other:Person {name: "P0"}) CREATE (c)-[:FOLLOWS]->(other)"""
    )
    with Recommender(neo4j_uri) as rec:
        drafted, steered = rec.draft_schema(), rec.draft_schema(user="Movie", item="Person")
    assert re.sub(r"(?m)^#.*\n?|^\n", "", drafted).splitlines() == [
        "scale = [0, 100]",
        'user = { label = "Person", id = "name", title = "name" }',
        'item = { label = "Movie", id = "title", title = "title" }',
        "[[event]]",
        'types = ["REVIEWED"]',
        'rating = "rating"',
        'text = "summary"',
        "[relation.actor]",
        'match = "(item)<-[:ACTED_IN]-(a:Person)"',
        'name = "a.name"',
        "[friend]",
        'type = "FOLLOWS"',
    ]
    assert 'user = { label = "Movie"' in steered and "(user)<-[r:REVIEWED]-(item)" in steered


def test_a_pattern_may_have_a_condition_and_any_variables(neo4j_uri, analyst, tmp_path):
    analyst(
        """UNWIND $rows AS row MERGE (c:Customer {id: row[0]}) MERGE (p:Product {id: row[1]})
        CREATE (c)-[:PLACED]->(:Order {status: row[2]})-[:HAS]->(:Line {qty: 2})-[:OF]->(p)""",
        rows=[("u", "a", "paid"), ("v", "a", "paid"), ("v", "b", "paid"), ("v", "c", "item")],
    )
    analyst(
        """MATCH (u {id: "u"}), (v {id: "v"}), (a {id: "a"}), (c {id: "c"})
        CREATE (u)-[:KNOWS]->(v), (c)-[:FITS {fit: "0.5"}]->(a), (u)-[:IN]->(:Town {name: "Ely"})"""
    )
    (tmp_path / "s.toml").write_text(
        """user.label = "Customer"
        item.label = "Product"
        friend.match = "(user)-[:KNOWS]->(friend)"
        link = { match = "(item)-[f:FITS]->(other)", weight = "f.fit" }
        relation.town = { match = "(user)-[:IN]->(t:Town)", name = "t.name" }
        [[event]]
        match = '''(item)<-[:OF]-(score:Line)<-[:HAS]-(users:Order), // An order's owner:
            (users)<-[:PLACED]-(user) WHERE users.status <> "item"'''
        count = "score.qty + 1"
        kind = "Bought"
        """
    )
    with Recommender(neo4j_uri, tmp_path / "s.toml") as rec:
        found = contents(rec)
        for engine in ENGINES:
            rows = rec.recommend("u", method="path-count", engine=engine, weight_by="count")
            assert items(rows) == ["b"]
    assert [(e["user"], e["item"], e["kind"], e["count"]) for e in found["events"]] == [
        (*pair, "bought", 3) for pair in ("ua", "va", "vb")
    ]
    assert found["friends"] == [{"user": "u", "friend": "v"}]
    assert found["links"] == [{"item": "c", "related": "a", "weight": 0.5}]
    assert found["users"][0] == {"id": "u", "attributes": {"town": "Ely"}}


def test_defaults_are_saved_beside_the_schema_and_not_in_the_graph(
    neo4j_uri, analyst, cli, tmp_path, monkeypatch
):
    monkeypatch.setenv("RECGRAPH_DB", neo4j_uri)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "configuration"))
    foreign_graphs.films(analyst)
    Path("s.toml").write_text(cli("schema").stdout)
    with Recommender(neo4j_uri) as plain, Recommender(neo4j_uri, "s.toml") as running:
        revision, first = plain._store.revision(), running.recommend(3, method="popular")[0].item
        saved = cli(f"config method=popular exclude={first} --schema s.toml")
        assert "s.defaults.json" in saved.stderr
        for options in ({"max_age": "1h"}, {}, {"engine": "cypher"}):
            rows = running.recommend(3, **options)
            assert rows[0].method == "popular" and first not in items(rows)
        with Recommender(neo4j_uri, "movies") as shipped:
            assert not any(row.saved for row in shipped.config())
            shipped.config(method="random")
            tuned = shipped.tune("user-cf", n=3, trials=2, split="random", save=True)
            winner = tuned[0].method
            assert winner.startswith("user-cf") and "movies.defaults.json" in tuned.notices[-1]
        with Recommender(neo4j_uri, "movies") as shipped:
            assert shipped.config()[0].value == winner
        assert (tmp_path / "configuration/recgraph/movies.defaults.json").exists()
        assert plain._store.revision() == revision


def drafted(uri):
    with Recommender(uri) as rec:
        return tomllib.loads(rec.draft_schema())


def test_a_draft_names_the_events_of_a_session_by_what_was_done(neo4j_uri, analyst):
    analyst(
        """UNWIND $events AS row
        MERGE (u:Listener {id: row.user}) MERGE (t:Track {id: row.item})
        MERGE (u)-[:HAD]->(s:Session {id: row.user})
        FOREACH (_ IN CASE WHEN row.rating > 2 THEN [1] END | CREATE (s)-[:PLAYED]->(t))
        FOREACH (_ IN CASE WHEN row.rating < 3 THEN [1] END | CREATE (s)-[:SKIPPED]->(t))""",
        events=ratings(),
    )
    assert [event["kind"] for event in drafted(neo4j_uri)["event"]] == ["played", "skipped"]


def test_a_draft_takes_what_people_meet_at_for_the_item(neo4j_uri, analyst):
    analyst(
        """UNWIND $events AS row
        MERGE (u:Developer {id: row.user}) MERGE (p:Package {id: row.item})
        MERGE (owner:Developer {id: row.item % 5 + 1}) MERGE (owner)-[:PUBLISHED]->(p)
        CREATE (u)-[:STARRED {recommended: row.rating > 2}]->(p)""",
        events=ratings(),
    )
    draft = drafted(neo4j_uri)
    assert (draft["user"]["label"], draft["item"]["label"]) == ("Developer", "Package")
    assert draft["event"] == [{"types": ["STARRED"], "rating": "recommended"}]

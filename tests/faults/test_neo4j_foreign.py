"""Someone else's Neo4j graph: wrong schemas, odd values, and what other programs write."""

import shlex
from datetime import UTC, datetime, timedelta

import pytest

from recgraph import RecgraphError, Recommender
from recgraph.neo4j import reader
from recgraph.neo4j.schema import Schema

from ..graphs import TOY, contents, items, loaded, pairs, same_list
from ..stores.foreign_graphs import films

NODES = 'user = { label = "User", id = "userId" }\nitem = { label = "Movie", id = "movieId" }\n'
RATED = '[[event]]\nmatch = "(user)-[r:RATED]->(item)"\n'
HAS_RATED = r"The graph has: \(:User\)-\[:RATED\]->\(:Movie\)"


@pytest.fixture
def described(neo4j_uri, tmp_path):
    """Opens the database under a schema with this text."""

    def open_(text):
        (tmp_path / "s.toml").write_text(text)
        return Recommender(neo4j_uri, tmp_path / "s.toml")

    return open_


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (RATED.replace("(item)", "(film)"), r"must have \(user\) and \(item\)"),
        (RATED + 'rating = "stars"', "such as r.stars"),
        (RATED + 'types = ["RATED"]', "does not go with"),
        (RATED + 'count = "sum(r.n)"', "about one match"),
        (RATED + 'ratin = "r.stars"', "Did you mean 'event.rating'"),
        (RATED + 'time_unit = "second"', "Did you mean 'seconds'"),
        (RATED.replace('m)"', 'm) SET r.x = 1"'), "SET, but may only read"),
        (RATED.replace('m)"', 'm) WITH * MATCH (n)"'), "'WITH' outside its nodes"),
        (RATED + 'rating = "1) RETURN (1"', "closes nothing"),
        (RATED + "rating = '\\u0029'", "escape"),
        (RATED + "rating = \"COUNT { CALL db.createLabel('X') }\"", "may only read"),
        ('relation.a = { match = "(item)--(a)--(b)", name = "a.x + b.x" }', "one other node"),
        ('relation.a = { match = "(item)--(a)--(user)", name = "a.x" }', "either"),
        ('relation.title = { match = "(item)--(a)", name = "a.x" }', "cannot be called"),
        ('user = { label = "A", id = "x" }\nitem.label = ["A", "B"]', "need the same id"),
        ('user = "Customer"', "must be a table"),
        ("item.id = []", "must be one name"),
        ("scale = 5", "lowest and the highest"),
    ],
    ids=range(18),
)
def test_a_schema_that_cannot_be_right_is_refused_with_no_server(tmp_path, text, cause):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(RecgraphError, match=f"s.toml: .*{cause}"):
        Schema.read(tmp_path / "s.toml")


def test_a_schema_that_does_not_fit_is_told_what_the_graph_has(described, analyst):
    films(analyst)
    analyst(
        """MATCH (u:User {userId: "1"}), (m:Movie {movieId: "1"})
        CREATE (u)-[:VIEWED {stars: 2, verdict: "good", day: "31/12/2020", at: datetime()}]->(m)"""
    )
    viewed = NODES + 'event.types = ["VIEWED"]\nevent.'
    for text, cause in [
        (NODES + 'event.types = ["RATD"]', rf"Did you mean :RATED\?\n{HAS_RATED}"),
        (NODES + 'event.types = ["RATED", "VEIWED"]', "Did you mean :VIEWED"),
        (NODES + RATED.replace("-[r:RATED]->", "<-[r:RATED]-"), HAS_RATED),
        (
            NODES + 'event.types = ["RATED", "IN_GENRE"]',
            r"has: \(:Movie\)-\[:IN_GENRE\]->\(:Genre\)",
        ),
        (NODES + 'event.rating = "stars"', "has no rating.* are: rating, timestamp"),
        (NODES + RATED + 'rating = "r.stars"', "has no rating.* are: rating, timestamp"),
        (viewed + 'rating = "rating"', "has no rating.*stars"),
        (viewed + 'rating = "verdict"', "must be a number.*'good'"),
        (viewed + 'time = "day"', "cannot be read.*31/12/2020"),
        (viewed + 'time = "at"\nevent.time_unit = "seconds"', "stored as ZONED DATETIME"),
        (NODES + 'event = { time = "timestamp", time_unit = "milliseconds" }', "year 1970"),
        (NODES + RATED + 'time = "r.timestamp * 1000"\ntime_unit = "seconds"', r"year 5\d{4}"),
        (NODES + RATED + 'rating = "e.rating"', "cannot run the event 'rated'.*`e` not defined"),
        (NODES + 'genre.type = "HAS_GENRE"', "Did you mean :IN_GENRE"),
        (NODES + 'relation.a = { match = "(item)<-[:ACTED_IN]-(a)", name = "a.nam" }', "name, "),
        (NODES.replace('"Movie"', '"Film"'), "Its labels are: User, Movie"),
        (NODES.replace("movieId", "id"), "Their properties are: imdbId, movieId"),
    ]:
        with described(text) as rec:
            for engine in ("arrays", "cypher"):
                with pytest.raises(RecgraphError, match=f"(?s)s.toml: .*{cause}"):
                    rec.recommend(1, method="popular", engine=engine)


def test_a_schemas_text_reaches_the_server_only_in_read_sessions(described, analyst, monkeypatch):
    from neo4j import Driver

    films(analyst)
    modes, session = set(), Driver.session

    def noted(self, **settings):
        modes.add(settings["default_access_mode"])
        return session(self, **settings)

    monkeypatch.setattr(Driver, "session", noted)
    with described(NODES + RATED) as rec:
        rec.recommend(1, method="popular"), rec.recommend(1, method="popular", engine="cypher")
        rec.check_schema(), rec.draft_schema(), rec._store.history_of("1")
    assert modes == {"READ"}


def test_items_of_two_labels_with_one_id_are_not_taken_for_one(described, analyst):
    analyst("CREATE (u:User {id: 1})-[:RATED]->(:Book {id: 7}), (u)-[:RATED]->(:Game:Toy {id: 7})")
    with described('item.label = ["Game", "Toy"]') as rec:
        assert contents(rec)["items"] == [{"id": "7", "attributes": {"label": "Game"}}]
    with (
        described('item.label = ["Book", "Game"]') as rec,
        pytest.raises(RecgraphError, match="both have the id '7'"),
    ):
        rec.stats()


def test_vectors_are_used_and_copied(described, neo4j_uri, analyst, monkeypatch):
    films(analyst)
    method, copy = "content:vectors=plotEmbedding", Recommender()
    with described(NODES) as rec:
        expected = rec.similar(1, method=method)
    assert items(expected)[:2] == ["7", "14"]  # Their angles are nearest to 1, less whole turns.
    monkeypatch.setattr(reader, "MOST_NUMBERS", 20)
    copy.load(neo4j_uri, schema="movies")
    same_list(copy.similar(1, method=method), expected)
    with Recommender(neo4j_uri, "movies") as rec:
        assert 'vectors = ["plotEmbedding"]' in rec.recommend(1, method="popular").notices[0]
    with described(NODES.replace('"movieId"', '"movieId", vectors = ["plotEmbedding"]')) as rec:
        same_list(rec.similar(1, method=method), expected)


@pytest.mark.parametrize("item_label", ["Person", "Author"])
def test_nobody_is_recommended_to_themselves(described, neo4j_uri, analyst, tmp_path, item_label):
    analyst(
        """UNWIND $rows AS row MERGE (a:Person:Author {id: row[0]})
        MERGE (b:Person:Author {id: row[1]}) CREATE (a)-[:FOLLOWS]->(b)""",
        rows=pairs("a-b c-b c-a d-a d-c c-d b-a"),
    )
    text = f'user.label = "Person"\nitem.label = "{item_label}"\nevent.types = ["FOLLOWS"]'
    with described(text) as rec, Recommender(tmp_path / "copy.duckdb") as copy:
        copy.load(neo4j_uri, schema=tmp_path / "s.toml")
        for each in (rec, copy):
            everyone = each.recommend_all(include_seen=True, method="path-count")
            assert len(everyone) == 12 and all(row.user != row.item for row in everyone)
            assert sorted(items(each.recommend("a"))) == ["c", "d"]
            assert [row.user for row in each.audience("d", method="popular")] == ["a", "b"]
        assert items(rec.recommend("a", method="path-count", engine="cypher")) == ["d", "c"]


def test_an_apps_own_type_is_named_and_config_makes_it_an_event(
    neo4j_uri, analyst, cli, monkeypatch
):
    monkeypatch.setenv("RECGRAPH_DB", neo4j_uri)
    with loaded(pairs("u-a v-a w-b"), neo4j_uri) as rec:
        analyst(
            """MATCH (v:User {id: "v"}), (b:Item {id: "b"})
            CREATE (v)-[:Purchased]->(b), (v)-[:LIVES_IN]->(:Town)"""
        )
        options = {"method": "path-count", "fallback": False}
        before = rec.recommend("u", **options)
        [notice] = [each for each in before.notices if "(:User)" in each]
        assert not before and "(:User)-[:Purchased]->(:Item)" in notice
        cli(shlex.split(notice.split("`")[1])[1:])
        for engine in ("arrays", "cypher"):
            after = rec.recommend("u", engine=engine, **options)
            assert items(after) == ["b"] and notice not in after.notices
        assert rec.load(pairs("x-a"))[0].events == 5
        rec.load(pairs("u-a"), replace=True)
    assert analyst("RETURN COUNT { ()-[:Purchased]->() }") == [(1,)]


def test_events_are_counted_rightly_where_others_use_their_type(neo4j_uri, analyst):
    with loaded(pairs("u-a"), neo4j_uri) as rec:
        for total, other in enumerate(("(u)-[:INTERACTED]->()", "()-[:INTERACTED]->(i)"), 2):
            analyst(f'MATCH (u:User {{id: "u"}}), (i:Item {{id: "a"}}) CREATE {other}')
            assert rec.load([("v", f"new{total}")])[0].events == total


def test_saved_lists_have_names_and_replace_only_their_own(neo4j_uri, analyst):
    def lists():
        return analyst(
            """MATCH (:Item {id: "a"})-[s:SIMILAR]->()
            RETURN s.list AS list, count(*), count(s.reason) ORDER BY list"""
        )

    with loaded(TOY, neo4j_uri) as rec:
        rec.load([{"item": name, "colour": "red"} for name in "bd"], as_="items")
        analyst(
            """MATCH (a:Item {id: "a"}), (b:Item {id: "b"})
            CREATE (a)-[:SIMILAR {method: "item-cf", score: 0.5, note: "theirs"}]->(b),
              (a)-[:SIMILAR {method: "item-cf", score: 0.5, rank: 1}]->(b)"""
        )
        for _ in range(2):
            rec.similar("a", n=3, method="item-cf", save=True)
            rec.similar("a", method="item-cf", where="colour=red", save=True)
            [best] = rec.similar("a", n=1, method="item-cf", save_as="home", explain=True)
            assert lists() == [
                ("home", 1, 1),
                ("item-cf", 3, 0),
                ("item-cf where colour=red", 2, 0),
                (None, 1, 0),
            ]
        [(reason, time)] = analyst('MATCH ()-[s {list: "home"}]->() RETURN s.reason, s.time')
        assert reason == best.reason
        assert abs(time.to_native() - datetime.now(UTC)) < timedelta(hours=1)
        rows = rec.recommend_all(n=1, method="user-cf", save_as="home", explain=True)
        saved = analyst('MATCH (u)-[r:RECOMMENDED {list: "home"}]->(i) RETURN u.id, i.id, r.reason')
        assert sorted(saved) == [(row.user, row.item, row.reason) for row in rows]
    assert analyst('RETURN COUNT { ()-[{note: "theirs"}]->() }') == [(1,)]

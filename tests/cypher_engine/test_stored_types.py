"""Graphs whose ids, numbers and times are of other types than recgraph's own."""

from pathlib import Path

import pytest

from recgraph import Recommender

from ..graphs import DAY, items, same_list
from ..stores.foreign_graphs import START, as_own, ratings

NODES = 'user.label = "Fan"\nitem.label = "Song"\n'


@pytest.fixture
def described(neo4j_uri, cache, tmp_path, monkeypatch):
    """Opens the database under a schema with this text, or else under its draft."""
    monkeypatch.chdir(tmp_path)

    def open_(text=None):
        with Recommender(neo4j_uri) as plain:
            Path("s.toml").write_text(text or plain.draft_schema())
        return Recommender(neo4j_uri, "s.toml")

    return open_


def write(analyst, events, user="row.user", item="row.item", time="row.time"):
    """Ratings of songs, with expressions for the ids and the time."""
    analyst(
        f"""UNWIND $events AS row
        MERGE (u:Fan {{id: {user}, name: "Fan " + row.user}})
        MERGE (i:Song {{id: {item}, title: "Song " + row.item}})
        CREATE (u)-[:RATED {{rating: row.rating, at: {time}}}]->(i)""",
        events=events,
    )


def test_whole_numbers_that_are_stored_as_floats_are_the_same_ids(described, analyst):
    write(analyst, ratings(), "toFloat(row.user)", "toFloat(row.item)")
    local, how = as_own(ratings()), {"method": "path-count", "items": [2]}
    with described() as rec:
        for engine in ("arrays", "cypher"):
            found = rec.recommend(3, engine=engine, where_cypher="item.id > 0", **how)
            same_list(found, local.recommend(3, **how))
        expected = local.recommend(3, method="path-count", fallback=False)
        assert items(rec.cypher("path-counts", {"user": 3})) == items(expected)
        [peer] = rec.cypher("similar-users", {"user": 3, "n": 1})
        assert peer.title == f"Fan {peer.user}"


def test_ids_may_be_numbers_for_some_items_and_text_for_others(described, analyst):
    write(analyst, ratings(), item='CASE WHEN row.item < 5 THEN "s" + row.item ELSE row.item END')
    how = {"method": "path-count", "fallback": False}
    with described() as rec:
        for item in ("s2", 7):
            found = rec.similar(item, engine="cypher", **how)
            assert items(found) == items(rec.similar(item, **how)) != [] and not found.notices
        analyst('MATCH (song:Song {id: "s2"}) SET song.id = "2"')
        assert "finds only the first kind" in rec.check_schema().notices[0]


def test_whole_seconds_and_whole_ratings_are_not_divided_as_integers(described, analyst):
    events = ratings()
    write(analyst, events, time="row.time.epochSeconds")
    local = as_own(events)
    with described() as rec:
        for spec in ("trending", "user-cf", "paths", "next", "item-cf"):
            how = {"method": spec, "weight_by": "rating"}
            same_list(rec.recommend(3, engine="cypher", **how), local.recommend(3, **how), rel=1e-6)


@pytest.mark.parametrize("time", ["row.time.epochSeconds", "date(row.time)", "toString(row.time)"])
def test_a_file_that_compares_another_type_with_as_of_is_told_how_to(described, analyst, time):
    write(analyst, ratings(), time=time)
    query = "MATCH ()-[e]->(item:Song) WHERE {} RETURN item, count(*) AS score"
    how = {"method": "mine.cypher", "new_user": True, "fallback": False, "n": 99}
    with described() as rec:
        Path("mine.cypher").write_text(query.format("e.at <= $as_of"))
        wrong = rec.recommend(**how)
        assert not wrong and "never true" in wrong.notices[0]
        Path("mine.cypher").write_text(query.format(wrong.notices[0].split("`")[1]))
        right = rec.recommend(as_of="2020-12-01", **how)
    assert sum(row.score for row in right) == sum(str(e["time"]) < "2020-12-02" for e in ratings())
    assert not any("never true" in notice for notice in right.notices)


@pytest.mark.parametrize(
    ("pattern", "made"),
    [("-[:OWNS]->(item)", ":OWNS"), ("-[r:RATED]->(item) WHERE r.at = 0", ":RATED {at: 0}")],
)
def test_the_first_event_of_an_optional_kind_counts_at_once(described, analyst, pattern, made):
    write(analyst, [row | {"time": START + DAY} for row in ratings()])
    schema = f"""{NODES}
        [[event]]
        match = "(user)-[r:RATED]->(item) WHERE r.at > 0"
        [[event]]
        kind = "late"
        match = "(user){pattern}"
        optional = true"""
    how = {"method": "popular", "engine": "cypher"}
    with described(schema) as rec:
        best, *others = items(rec.recommend(3, **how))
        analyst(f"MATCH (u:Fan {{id: 3}}), (i:Song {{id: {best}}}) CREATE (u)-[{made}]->(i)")
        assert items(rec.recommend(3, **how)) == others


def test_a_graph_with_no_genres_is_explored_by_its_first_relation(described, analyst):
    write(analyst, ratings())
    analyst('MATCH (s:Song) MERGE (b:Band {name: "Band " + s.id % 3}) CREATE (s)-[:BY]->(b)')
    with described() as rec:
        found = rec.cypher("top-values")
        assert found.to_dicts() == rec.cypher("top-values", {"relation": "band"}).to_dicts() != []
        assert "Used the relation band" in found.notices[0]

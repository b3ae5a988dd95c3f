"""What Neo4j holds: format 1, baskets and guests, attributes as nodes, and the cheap reads."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from recgraph import RecgraphError, Recommender
from recgraph.data.change import Change
from recgraph.data.metadata import Metadata
from recgraph.data.schema import Dataset
from recgraph.errors import InputError

from ..graphs import contents, items, loaded, pairs
from ..interruptions import each_interruption

FORMAT_1 = Path(__file__).with_name("neo4j_format1")
FILMS = [
    {"item": "big", "actor": ["Hanks", "Perkins", "Hanks"], "studio": "Fox", "year": 1988},
    {"item": "splash", "actor": ["Hannah", "Hanks"], "genres": "Comedy"},
    {"item": "cast", "actor": ["Hanks"], "year": 2000},
]
CAST = "MATCH (i:Item)-[:HAS_ACTOR]->(a:Actor) RETURN a.name, count(DISTINCT i) ORDER BY a.name"


@pytest.fixture
def rec(neo4j_uri):
    with Recommender(neo4j_uri) as recommender:
        yield recommender


@pytest.fixture
def format_1(rec, analyst):
    """A graph that 0.1.0 wrote, and what 0.1.0 read from it."""
    for statement in (FORMAT_1 / "graph.cypher").read_text().split(";\n"):
        analyst(statement)
    return json.loads((FORMAT_1 / "read.json").read_text())


def version(analyst):
    return analyst("MATCH (marker:Recgraph) RETURN marker.format_version")[0][0]


def test_format_1_opens_whole_with_no_write(rec, analyst, format_1):
    before = rec._store.revision()
    dataset = rec._store.read()[0]
    for name, table in dataset.tables().items():
        rows = table.select(list(format_1[name][0])).to_pylist()
        found = json.loads(json.dumps(rows, default=str))
        assert sorted(found, key=repr) == sorted(format_1[name], key=repr)
    defaults = {"method": "user-cf", "weighting": {"min_rating": 4, "kind_weight": {"view": 0.5}}}
    assert dataset.metadata == Metadata("shop", (1, 5), defaults)
    for question, expected in format_1["lists"].items():
        user, method = question.split()
        rows = rec.recommend(user, method=method, n=3)
        assert [(row.item, pytest.approx(row.score)) for row in rows] == list(map(tuple, expected))
    assert rec._store.revision() == before
    with pytest.raises(InputError):
        rec.load([{"user": "cy", "item": "rug", "kind": "view", "count": 1}])
    assert version(analyst) == 1


def test_format_1_is_migrated_by_its_first_write_and_its_file_doubles_nothing(
    rec, analyst, format_1
):
    before = contents(rec)
    [report] = rec.load(FORMAT_1 / "events.csv")
    assert (report.added, report.events, version(analyst)) == (0, 12, 2)
    after = contents(rec)
    assert {event["basket"] for event in after["events"]} == {None, "o1", "o2", "o3", "o4", "o5"}
    after["events"] = [event | {"basket": None} for event in after["events"]]
    assert after == before
    assert analyst("RETURN COUNT { ()-[:RECOMMENDED]->() }") == [(2,)]


def test_a_migration_that_is_stopped_anywhere_loses_nothing(rec, analyst, format_1, monkeypatch):
    def reset():
        analyst.wipe()
        analyst((FORMAT_1 / "graph.cypher").read_text().split(";\n")[-1])

    def load():
        rec.load(FORMAT_1 / "events.csv", nodes="brand")

    load()
    expected = contents(rec)
    for _ in each_interruption(reset, load):
        load()
        assert contents(rec) == expected
        assert analyst("MATCH (i)-[:HAS_BRAND]->(:Brand) RETURN count(i), count(i.brand)") == [
            (2, 0)
        ]


def test_baskets_and_positions_are_properties_and_guests_are_counted(rec, analyst):
    rows = [
        {"user": user, "item": "a", "basket": basket, "position": position}
        for user, basket, position in [("u", "1", 1), ("u", "1", 2.5), (None, "2", None)]
    ]
    rec.load(rows)
    assert contents(rec) == contents(loaded(rows))
    assert analyst(
        "MATCH (u)-[e]->() RETURN u.id, e.basket, toString(e.position) ORDER BY e.position"
    ) == [("u", "1", "1"), ("u", "1", "2.5"), ("(guest) 2", "2", None)]
    written = rec._store.apply(Change())
    assert (written.users, written.guests) == (2, 1)


def test_an_attribute_kept_as_nodes_reads_back_as_it_was(rec, analyst):
    options = {"as_": "items", "nodes": ["actor", "studio"]}
    rec.load(FILMS, **options)
    assert contents(rec) == contents(loaded(FILMS, **options))
    assert analyst(CAST) == [("Hanks", 3), ("Hannah", 1), ("Perkins", 1)]
    assert analyst("MATCH (i:Item) RETURN count(i.actor), count(i.studio)") == [(0, 0)]
    assert analyst('MATCH ({id: "big"})-[:HAS_STUDIO]->(s:Studio) RETURN s.name') == [("Fox",)]


def test_a_stored_attribute_becomes_nodes_and_later_loads_keep_it_so(rec, analyst):
    rec.load(FILMS, as_="items")
    before = contents(rec)["items"]
    rec._store.apply(Change(Dataset(metadata=Metadata(nodes=("actor",)))))
    assert contents(rec)["items"] == before
    assert analyst("MATCH (i:Item) RETURN count(i.actor)") == [(0,)]
    rec.load([{"item": "big", "actor": ["Loggia"]}], as_="items")
    assert analyst(CAST) == [("Hanks", 2), ("Hannah", 1), ("Loggia", 1)]
    assert analyst("RETURN COUNT { (:Actor) }") == [(3,)]


def test_remove_and_replace_clean_up_values_but_for_those_that_others_use(rec, analyst):
    def actors():
        return [name for (name,) in analyst("MATCH (a:Actor) RETURN a.name ORDER BY a.name")]

    rec.load(FILMS, as_="items", nodes="actor")
    analyst('MATCH (a:Actor {name: "Hannah"}) SET a.born = 1960')
    rec.remove(item="big")
    assert actors() == ["Hanks", "Hannah"]
    rec.load([{"item": "cast", "actor": ["Hunt"]}], as_="items", nodes="actor", replace=True)
    assert (actors(), analyst(CAST)) == (["Hannah", "Hunt"], [("Hunt", 1)])
    rec.load(FILMS, as_="items", replace=True)
    assert contents(rec) == contents(loaded(FILMS, as_="items"))
    assert actors() == ["Hannah"]
    assert analyst('SHOW CONSTRAINTS WHERE "Actor" IN labelsOrTypes') == []


@pytest.mark.parametrize("theirs", ['(:Actor {name: "x"})', "(:Play)-[:HAS_ACTOR]->(:Person)"])
def test_other_peoples_labels_and_types_are_not_taken_over(rec, analyst, theirs):
    analyst(f"CREATE {theirs}")
    for _ in ("in an empty store", "in one that has data"):
        before = rec._store.revision()
        with pytest.raises(InputError, match="not recgraph's"):
            rec.load(FILMS, as_="items", nodes="actor")
        assert rec._store.revision() == before
        rec.load(FILMS, as_="items")


def test_names_that_clash_are_refused_and_odd_ones_are_escaped(rec, analyst):
    odd = {"item": "a", "2nd `cast`) //": "x", "user": "x", "Actor": "x", "actor": "y"}
    rec.load([odd], as_="items", columns={"item": "item"}, nodes=["2nd `cast`) //", "actor"])
    assert analyst("MATCH ()-[:HAS_2ND_CAST]->(n:`2ndCast`) RETURN n.name") == [("x",)]
    for name in ("user", "Actor", "genre", "title", "()"):
        with pytest.raises(InputError, match="cannot keep the attribute"):
            rec._store.apply(Change(Dataset(metadata=Metadata(nodes=(name,)))))
    with pytest.raises(InputError, match="HAS_ACTOR"):
        rec.add("u", "a", kind="has_actor")


def test_erasures_move_with_what_erases_and_with_a_new_graph(rec, analyst):
    rows = pairs("u-a v-a v-b w-a x-a")
    rec.load(rows)
    tokens = [rec._store.erasures()]
    rec.add("u", "b")
    analyst("CREATE (:Noise)")
    assert rec._store.erasures() == tokens[0]
    for act in (
        lambda: rec.remove("u", "b"),
        lambda: rec.remove(user="w"),
        lambda: rec.remove(item="b"),
        lambda: rec.merge("x", "u"),
        lambda: rec.load(rows, replace=True),
        lambda: (analyst.wipe(), rec.load(rows)),
        lambda: (analyst.wipe(), rec.load(rows)),
    ):
        act()
        tokens.append(rec._store.erasures())
    assert len(set(tokens)) == len(tokens)


def test_a_history_is_that_users_part_of_a_whole_read(rec, format_1):
    rec.load(FORMAT_1 / "events.csv")
    whole = rec._store.read()[0]
    for user in ("ann", "007", "7"):
        history = rec._store.history_of(user)
        events = [row for row in whole.events.to_pylist() if row["user"] == user]
        assert sorted(history.events.to_pylist(), key=repr) == sorted(events, key=repr)
        assert history.users.to_pylist() == [r for r in whole.users.to_pylist() if r["id"] == user]
        assert history.metadata == whole.metadata


def test_a_schema_names_baskets_and_positions_and_serves_histories(neo4j_uri, analyst, tmp_path):
    analyst(
        """CREATE (c:Customer {no: 7, town: "Ely"}), (p:Product {sku: 1}), (d:Customer {no: 8}),
        (c)-[:BOUGHT {order: 55, line: 2, at: 86400}]->(p), (d)-[:BOUGHT]->(p)"""
    )
    (tmp_path / "shop.toml").write_text(
        """user = { label = "Customer", id = "no" }
        item = { label = "Product", id = "sku" }
        [event]
        types = ["BOUGHT"]
        basket = "order"
        position = "line"
        time = "at"
        time_unit = "seconds"
        """
    )
    with Recommender(neo4j_uri, schema=tmp_path / "shop.toml") as rec:
        event = contents(rec)["events"][0]
        assert (event["user"], event["basket"], event["position"]) == ("7", "55", 2)
        history = rec._store.history_of("7")
        assert history.events.to_pylist() == [event]
        assert history.users.to_pylist() == [{"id": "7", "attributes": '{"town":"Ely"}'}]


def test_threads_share_one_store_for_reads_and_writes(rec):
    def work(number):
        rec.add("v", f"new-{number}")
        assert f"new-{number}" in items(rec.recommend("u", n=99, method="path-count"))

    rec.load(pairs("u-a v-a"))
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(12)))
    assert rec.stats()[0].events == 14


def test_removing_from_an_empty_database_creates_nothing(rec, analyst):
    with pytest.raises(RecgraphError, match="holds no recgraph graph"):
        rec._store.apply(Change(removed_users=("u",)))
    assert analyst("MATCH (n) RETURN count(n)") == [(0,)]

"""The Neo4j store, against a real server."""

import re
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from recgraph import RecgraphError, Recommender, UsageError
from recgraph.neo4j import reader
from recgraph.neo4j.database import Database
from recgraph.neo4j.statements import names_in, shipped
from scripts.neo4j_server import free_port

from ..graphs import TOY, contents, items, loaded, pairs, same_list


@pytest.fixture
def rec(neo4j_uri):
    with Recommender(neo4j_uri) as recommender:
        yield recommender


def many(users, rating=4, each=30):
    return [(f"u{u}", f"i{(u * 7 + k) % 90}", rating, 1000 + k) for u in users for k in range(each)]


def test_ml100k_loads_into_the_documented_model(rec, data, analyst, ml100k):
    rec.load(data("ml-100k"))
    counts = "RETURN COUNT { (:User) }, COUNT { (:Item) }, COUNT { (:User)-[:RATED]->(:Item) }"
    assert analyst(counts) == [(943, 1682, 100_000)]
    assert analyst(
        """MATCH (u:User {id: "196"})-[e:RATED]->(i:Item {id: "242"})-[:IN_GENRE]->(g:Genre)
        RETURN u.age, u.occupation, u.zip, i.title, i.year, g.name, toString(e.rating),
          toString(e.count), toString(e.time)"""
    ) == [
        (49, "writer", "55105", "Kolya (1996)", 1996, "Comedy", "3.0", "1", "1997-12-04T15:55:49Z")
    ]
    assert contents(rec) == contents(ml100k)


def test_every_store_statement_runs_with_its_own_examples(rec, analyst):
    rec.load([("196", "242", 3), ("1", "50", 4), ("2", "181", 5)])
    expected = {
        "count": [(3, 3, 0, 3, 3, 3)],
        "count-events": [(3,)],
        "count-removed": [([1], [1], [1], 2)],
        "count-writers": [(0,)],
        "detach": [(3,)],
        "delete-nodes": [(2,)],
    }
    for name in names_in("store"):
        file = shipped(f"store/{name}")
        if name == "abandon-load":  # It commits for itself.
            assert file.about and analyst(file.text) == []
            continue
        with analyst.driver.session() as session, session.begin_transaction() as transaction:
            found = [tuple(record) for record in transaction.run(file.text, file.examples)]
            transaction.rollback()
        assert found == expected.get(name, found)
        assert file.about and bool(found) >= (name.startswith("read-") and name != "read-nodes")


def test_two_loads_at_once_lose_and_double_nothing(neo4j_uri, analyst):
    loads = many(range(500)), many(range(250, 750))
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda rows: loaded(rows, neo4j_uri).close(), loads))
    counts = "RETURN COUNT { (:User) }, COUNT { (:Item) }, COUNT { ()-[:RATED]->() }"
    assert analyst(counts + ", COUNT { (:Recgraph) }") == [(750, 90, 750 * 30, 1)]


def test_a_hub_of_20000_users_loads_is_crossed_and_is_removed(rec):
    rec.load([(f"u{n}", item) for n in range(20_000) for item in ("hub", f"i{n % 3}")])
    rows = rec.recommend("u0", method="path-count", engine="cypher")
    assert [(row.item, row.score) for row in rows] == [("i1", 6667), ("i2", 6666)]
    with pytest.raises(RecgraphError, match="time limit"):
        rec.cypher("MATCH (a:User)--()--(b:User) WHERE a.id < b.id RETURN count(*)", timeout=0.5)
    assert rec.remove(item="hub")[0].events == 20_000


def test_replace_and_remove_leave_other_peoples_data(rec, analyst):
    rec.load(TOY)
    analyst(
        """MATCH (a:User {id: "A"}), (b:User {id: "B"}), (i:Item {id: "g"})
        CREATE (n:Invoice {total: 5})-[:RELATED]->(i), (n)-[:FOR]->(a), (b)-[:OWNS]->(i)"""
    )
    assert "Kept 3 old" in rec.load(pairs("x-y"), replace=True).notices[-1]
    assert len(contents(rec)["events"]) == 1
    rec.remove(user="A")
    found = analyst(
        "MATCH (:Invoice {total: 5})-[r]->(n) RETURN type(r), properties(n) ORDER BY n.id"
    )
    assert found == [("RELATED", {"id": "g"}), ("FOR", {})]
    assert analyst("RETURN COUNT { ()-[:OWNS]->() }") == [(1,)]


def test_someone_elses_users_stop_a_load_before_it_changes_anything(rec, analyst):
    for (name,) in analyst("SHOW CONSTRAINTS YIELD name"):
        analyst(f"DROP CONSTRAINT {name}")
    analyst('CREATE (:User {id: "1", name: "x"})')
    for act in (lambda: rec.load(TOY), lambda: rec.load(TOY, replace=True), lambda: rec.add(1, 2)):
        with pytest.raises(RecgraphError, match="describe it with `schema`"):
            act()
    assert analyst("MATCH (n) RETURN properties(n)") == [({"id": "1", "name": "x"},)]
    assert analyst("SHOW CONSTRAINTS") == []


@pytest.mark.parametrize("engine", ["arrays", "cypher"])
def test_an_analysts_own_writes_are_noticed(rec, analyst, engine):
    rec.load(pairs("u-a:5 v-a:5 v-b:5 v-c:4"))
    assert items(rec.recommend("u", engine=engine)) == ["b", "c"]
    analyst('MATCH (:User {id: "v"})-[e]->(:Item {id: "b"}) SET e.rating = 1')
    assert items(rec.recommend("u", engine=engine)) == ["c"]
    analyst('MATCH (v:User {id: "v"}) CREATE (v)-[:RATED {time: date()}]->(:Item {id: "d"})')
    assert items(rec.recommend("u", engine=engine)) == ["c", "d"]


def test_a_write_that_commits_during_a_read_is_not_missed(rec, analyst, monkeypatch):
    rec.load(pairs("u-a:5 v-a:5 v-b:5"))
    scan, writes = reader.read_dataset, ['MATCH ()-[e]->({id: "b"}) SET e.rating = 1']

    def interrupted(*arguments):
        dataset = scan(*arguments)
        while writes:
            analyst(writes.pop())
        return dataset

    monkeypatch.setattr(reader, "read_dataset", interrupted)
    assert items(rec.recommend("u")) == []


def test_a_large_commit_is_never_seen_in_part(rec, analyst):
    rec.load(many(range(1000)))
    flip = threading.Thread(target=analyst, args=("MATCH ()-[e:RATED]->() SET e.rating = 1",))
    flip.start()
    seen = set()
    while flip.is_alive():
        seen.add(rec.stats()[0].dislikes)
    assert seen <= {0, 30_000}
    assert rec.stats()[0].dislikes == 30_000


def test_constant_writes_do_not_stop_answers(rec, analyst, monkeypatch):
    rec.load(TOY)
    scan = reader.read_dataset
    monkeypatch.setattr(
        reader, "read_dataset", lambda *a: (analyst("CREATE (:Noise)"), scan(*a))[1]
    )
    assert len(rec.recommend("B")) == 4
    assert rec._store.read()[1] is None


def test_a_replace_that_fails_at_any_step_leaves_the_old_or_the_new_whole(
    rec, analyst, monkeypatch
):
    old, new = many(range(3), each=3), many(range(1, 5), rating=2, each=2)
    commit, whole = Database.commit, set()

    def stored():
        return set(
            analyst("MATCH (u)-[e:RATED]->(i) RETURN u.id, i.id, e.rating, e.time.epochSeconds")
        )

    for failing in range(1, 99):
        rec.load(old, replace=True)
        calls = iter(range(failing, 0, -1))

        def fail_in_time(self, steps, calls=calls):
            if next(calls, 1) == 1:
                raise RecgraphError("failed")
            return commit(self, steps)

        with monkeypatch.context() as patch:
            patch.setattr(Database, "commit", fail_in_time)
            try:
                rec.load(new, replace=True)
                break
            except RecgraphError:
                assert stored() >= set(old) or stored() >= set(new)
                whole.add("new" if stored() >= set(new) else "old")
        if failing > 1:
            for act in (lambda: rec.recommend("u1"), lambda: rec.add("u1", "i1")):
                with pytest.raises(RecgraphError, match="interrupted"):
                    act()
        rec.load(new, replace=True)
        assert stored() == set(new)
    assert whole == {"old", "new"}


def test_a_newer_format_is_refused(rec, analyst):
    rec.load(TOY)
    analyst("MATCH (marker:Recgraph) SET marker.format_version = 99")
    with pytest.raises(RecgraphError, match="format version 99"):
        rec.recommend("A")


def test_reading_an_empty_database_creates_nothing(rec, analyst):
    with pytest.raises(RecgraphError, match="holds no recgraph graph"):
        rec.recommend("A")
    assert analyst("MATCH (n) RETURN count(n)") == [(0,)]


def test_a_callers_driver_is_used_and_left_open(neo4j_uri, analyst):
    with loaded(TOY, analyst.driver) as rec:
        same_list(rec.recommend("A"), loaded(TOY).recommend("A"))
    assert analyst("RETURN 1") == [(1,)]


def test_the_uri_variable_counts_only_when_asked_for(
    cli, neo4j_uri, analyst, monkeypatch, tmp_path
):
    monkeypatch.setenv("NEO4J_URI", neo4j_uri)
    cli("add u a")
    assert analyst("MATCH (n) RETURN count(n)") == [(0,)]
    cli("add u a --db neo4j")
    assert analyst("RETURN COUNT { (:User) }") == [(1,)]


def test_each_failure_to_connect_is_named_and_shows_no_password(neo4j_uri, monkeypatch):
    def message(uri, **environment):
        with monkeypatch.context() as patch, pytest.raises(RecgraphError) as caught:
            for name, value in environment.items():
                patch.setenv(name, value)
            with Recommender(uri) as rec:
                rec.recommend("u")
        assert "hunter2" not in str(caught.value)
        return str(caught.value)

    assert "Is it running?" in message(f"bolt://127.0.0.1:{free_port()}")
    assert "Is it running?" in message(f"neo4j://127.0.0.1:{free_port()}")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        uri = f"bolt://127.0.0.1:{silent.getsockname()[1]}"
        assert "Is it running?" in message(uri, RECGRAPH_CONNECT_SECONDS="0.5")
    assert "NEO4J_PASSWORD" in message(neo4j_uri, NEO4J_PASSWORD="hunter2-wrong")
    assert "no database called 'nowhere'" in message(neo4j_uri, NEO4J_DATABASE="nowhere")
    assert "must not hold credentials" in message(neo4j_uri.replace("//", "//neo4j:hunter2@"))
    with pytest.raises(UsageError, match="NEO4J_URI"):
        Recommender("neo4j")


def test_the_compose_file_is_valid_and_listens_on_loopback_alone(request):
    compose = shutil.which("docker-compose") or pytest.skip("needs docker-compose")
    command = [compose, "-f", request.config.rootpath / "docker-compose.yml", "config"]
    assert subprocess.run(command, capture_output=True, env={}).returncode != 0
    config = subprocess.check_output(command, text=True, env={"NEO4J_PASSWORD": "made-up-password"})
    # Compose 1 prints a port as one line, and Compose 2 as a table.
    hosts = re.findall(r"(?:- |host_ip: )([\d.]+)(?=:\d+:|\s+target)", config)
    assert len(hosts) == len(re.findall(r"/tcp|protocol: tcp", config)) >= 2
    assert set(hosts) == {"127.0.0.1"}
    assert "neo4j/made-up-password" in config

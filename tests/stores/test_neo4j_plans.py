"""Neo4j's plans for our statements while its index statistics lag behind a load."""

import pytest

from recgraph import Recommender
from recgraph.neo4j import reads
from recgraph.neo4j.statements import Statement, names_in, shipped

# Neo4j samples its indexes every ten seconds. Turning that off makes those seconds last.
NO_SAMPLING = ["db.index_sampling.background_enabled=false"]
METHODS = [
    *("popular", "path-count", "paths", "paths:neighbors=5", "personal-rank", "user-cf"),
    *("item-cf", "item-cf:neighbors=all,normalize=false", "item-cf:side=candidate"),
    *("baseline", "user-knn", "item-knn"),
]


def scans_for_each_row(plan, repeated=False):
    operator = plan["operatorType"]
    if repeated and operator.startswith("NodeIndexScan"):
        yield plan["args"]["Details"]
    for place, child in enumerate(plan.get("children", [])):
        yield from scans_for_each_row(child, repeated or (place == 1 and "Apply" in operator))


@pytest.mark.parametrize("own_server", [NO_SAMPLING], indirect=True)
def test_no_statement_scans_an_index_for_each_row_just_after_a_load(own_server, data):
    with Recommender(own_server.uri) as rec:
        rec.load(data("ml-100k"))
        database = rec._store.database
        mapping = database.layout().mapping
        statements = {name: shipped(f"store/{name}") for name in names_in("store")}
        for name in [*names_in("explore"), *METHODS]:
            statements[name] = Statement.parse(rec.show_cypher(name))
        scan = reads.all_events(mapping, mapping.sources[0])
        statements["scan"] = Statement("", {"batch": 200, "share": 0, "shares": 2}, scan)
        history = reads.histories(mapping, database.marker_statement)
        statements["history"] = Statement("", {"ids": ["1"], "longest": 0, "wanted": []}, history)
        with database.connection.session() as session:

            def scans(statement):
                plan = session.run(f"EXPLAIN {statement.text}", statement.examples).consume().plan
                return list(scans_for_each_row(plan))

            session.run("CALL db.clearQueryCaches()").consume()
            found = {name: scans(statement) for name, statement in statements.items()}
    assert {name: each for name, each in found.items() if each} == {}

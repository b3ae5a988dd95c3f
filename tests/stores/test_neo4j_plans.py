"""Neo4j's plans for our statements while its index statistics lag behind a load."""

import pytest

from recgraph import Recommender
from recgraph.neo4j.statements import names_in, shipped

# Neo4j samples its indexes every ten seconds. Turning that off makes those seconds last.
NO_SAMPLING = ["db.index_sampling.background_enabled=false"]


def scans_for_each_row(plan, repeated=False):
    operator = plan["operatorType"]
    if repeated and operator.startswith("NodeIndexScan"):
        yield plan["args"]["Details"]
    for place, child in enumerate(plan.get("children", [])):
        yield from scans_for_each_row(child, repeated or (place == 1 and "Apply" in operator))


@pytest.mark.parametrize("own_server", [NO_SAMPLING], indirect=True)
def test_no_statement_scans_an_index_for_each_row_just_after_a_load(own_server, data):
    names = [f"{g}/{name}" for g in ("store", "explore", "methods") for name in names_in(g)]
    with Recommender(own_server.uri) as rec:
        rec.load(data("ml-100k"))
        with rec._store.database.connection.session() as session:

            def scans(text, parameters):
                plan = session.run(f"EXPLAIN {text}", parameters).consume().plan
                return list(scans_for_each_row(plan))

            session.run("CALL db.clearQueryCaches()").consume()
            found = {name: scans(shipped(name).text, shipped(name).examples) for name in names}
    assert {name: each for name, each in found.items() if each} == {}

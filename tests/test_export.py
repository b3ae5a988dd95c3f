import csv
import shlex

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recgraph import RecgraphError, Recommender, UsageError
from recgraph.data.schema import Dataset, encode_attributes, table
from recgraph.output.export import export
from recgraph.output.export.bundle import read_bundle

from .graphs import TOY, contents, loaded
from .stores.test_contract import rich

FORMS = [("out.csv", None), ("out.parquet", None), ("out.graphml", None)]
FORMS += [("out", form) for form in (None, "parquet", "neo4j")]


@pytest.fixture(scope="module")
def full():
    rec = rich(Recommender())
    rec.load([{"item": "'=x", "year": "unknown", "=key": "-1"}], as_="items")
    rec.add("-5", "\tx\r", text="@a")
    return rec


@pytest.mark.parametrize(("dest", "to"), FORMS)
def test_what_is_exported_loads_back_whole(full, tmp_path, dest, to):
    full.export(tmp_path / dest, to)
    assert contents(loaded(tmp_path / dest)) == contents(full)
    small = loaded(TOY)
    small.export(tmp_path / dest, to)
    assert contents(loaded(tmp_path / dest)) == contents(small)


def test_an_exported_csv_is_a_plain_table_that_no_spreadsheet_runs(full, tmp_path):
    files = full.export(tmp_path / "out.csv").columns["file"]
    assert len(pd.read_csv(files[0])) == len(contents(full)["events"])
    for file in files:
        with open(file, newline="", encoding="utf-8") as opened:
            cells = [cell for row in csv.reader(opened) for cell in row if cell != "-1"]
        assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@", "\t", "\r"))]


@given(st.lists(st.text("=-1a'\" ;\t\r\n＠"), min_size=50, max_size=50))
def test_the_guard_against_formulas_comes_off_exactly(tmp_path, texts):
    nodes = [(str(n), encode_attributes({"one": t, "many": [t]})) for n, t in enumerate(texts)]
    dataset = Dataset(items=table("items", nodes))
    export(dataset, tmp_path / "out.csv", None)
    assert read_bundle(tmp_path / "out.csv.recgraph").items == dataset.items


def test_an_export_overwrites_nothing_else_and_notices_edits(demo, tmp_path):
    (tmp_path / "out.items.csv").write_text("mine")
    with pytest.raises(RecgraphError, match="in the way"):
        demo.export(tmp_path / "out.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["out.items.csv"]
    with pytest.raises(UsageError):
        demo.export(tmp_path / "copy.duckdb")
    demo.export(tmp_path / "folder")
    with (tmp_path / "folder/events.csv").open("a") as file:
        file.write("u,1,view,,1,,,,\n")
    with pytest.raises(RecgraphError, match="has changed since"):
        loaded(tmp_path / "folder")
    (tmp_path / "folder/export.recgraph").unlink()
    assert loaded(tmp_path / "folder").stats()[0].events == demo.stats()[0].events + 1


def test_neo4j_admin_imports_the_export_as_our_own_graph(own_server, tmp_path, monkeypatch):
    original = rich(Recommender())
    rows = original.export(tmp_path / "out", "neo4j")
    own_server.stop()
    monkeypatch.chdir(tmp_path / "out")
    command = shlex.split(rows.notices[-1].splitlines()[-1])[1:]
    own_server.admin(*command[:3], "--overwrite-destination", *command[3:])
    own_server.start()
    with Recommender(own_server.uri) as rec:
        assert contents(rec) == contents(original)
        cast = "MATCH (item:Item)-[:HAS_ACTOR]->(:Actor {name: 'Ann'}) RETURN item.id AS item"
        assert sorted(rec.cypher(cast).columns["item"]) == ["a", "b"]
        rec.add("7", "b")
        assert len(rec.cypher("SHOW CONSTRAINTS")) == 4 + len(contents(rec)["metadata"].nodes)

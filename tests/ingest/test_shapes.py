"""Baskets, matrices, and what Parquet, workbooks, JSON and GraphML do to their values."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import io, sparse

from recgraph import Matrix, Recommender
from recgraph.errors import InputError

from ..graphs import contents, loaded, pairs
from .advice import attributes, brief, write

pytestmark = pytest.mark.usefixtures("cli")

BASKETS = "oat milk,rye bread,jam\nrye bread\noat milk,tea\njam\ntea,rye bread,oat milk,salt"
CELLS = np.array([[5, 0, 3, 0, 0], [0, 4, 0, 0, 1]])


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize("options", [{}, {"loader": "baskets"}])
def test_one_basket_a_line(options, padded):
    lines = [line + "," * padded * (3 - line.count(",")) for line in BASKETS.split("\n")]
    write({"till.csv": "\n".join(lines)})
    found = contents(loaded("till.csv", **options))
    assert (len(found["users"]), len(found["items"]), len(found["events"])) == (5, 5, 11)
    assert brief(found, "basket")[0] == "(guest) till:1 jam till:1"


def test_adjacency_lists_take_a_separator():
    write({"likes.csv": "ann,oat milk,jam\nbob"})
    found = contents(loaded("likes.csv", loader="adjacency", separator=","))
    assert brief(found) == ["ann jam", "ann oat milk"]


def saved(write_it, name):
    write_it(name)
    return name


@pytest.mark.parametrize(
    "make",
    [
        lambda: CELLS,
        lambda: np.where(CELLS, CELLS, np.nan),
        lambda: sparse.csr_matrix(CELLS),
        lambda: sparse.coo_array(CELLS),
        lambda: saved(lambda name: sparse.save_npz(name, sparse.csc_array(CELLS)), "m.npz"),
        lambda: saved(lambda name: np.save(name, CELLS), "m.npy"),
    ],
)
def test_a_matrix_is_users_by_items(make):
    assert brief(contents(loaded(make())), "rating") == ["0 0 5", "0 2 3", "1 1 4", "1 4 1"]


def test_matrix_market_counts_from_one_and_large_cells_are_counts():
    io.mmwrite("m.mtx", sparse.coo_array([[0, 900], [1, 2]]))
    assert brief(contents(loaded("m.mtx")), "rating", "count") == [
        "1 2 - 900",
        "2 1 - 1",
        "2 2 - 2",
    ]
    Path("m.mtx").write_text("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 5\n")
    with pytest.raises(InputError, match="no sound matrix"):
        loaded("m.mtx")


def test_a_narrow_array_is_rows_unless_it_could_be_either():
    assert brief(contents(loaded(np.array([[196, 0, 3]]))), "rating") == ["196 0 3"]
    with pytest.raises(InputError, match="loader='matrix'"):
        loaded(CELLS[:, :3])
    assert len(contents(loaded(CELLS[:, :3], loader="matrix"))["events"]) == 3


def test_a_sheet_or_a_pivot_has_its_ids_around_it():
    frame = pd.DataFrame(pairs("u-a:5 u-b:1.5 v-b:4"), columns=["user", "movie", "rating"])
    by_user = frame.pivot(index="user", columns="movie", values="rating")
    by_user.T.to_csv("by-movie.csv", sep=";", decimal=",")
    by_user.to_excel("by-user.xlsx")
    for source in (by_user, by_user.reset_index(), "by-movie.csv", "by-user.xlsx"):
        assert contents(loaded(source, loader="matrix")) == contents(loaded(frame))


def test_a_matrix_comes_back_with_its_ids():
    rec = loaded(pairs("u-a:5 u-b:1 v-b:4 v-c"))
    matrix, users, items = rec.to_matrix()
    assert (users, items) == (["u", "v"], ["a", "b", "c"])
    assert matrix.toarray().tolist() == [[1, 0, 0], [0, 1, 1]]
    matrix.data[:] = 0
    assert rec.to_matrix(min_rating=5).matrix.toarray().tolist() == [[1, 0, 0], [0, 0, 1]]
    again = contents(loaded(rec.to_matrix("ratings")))
    assert brief(again, "rating") == ["u a 5", "u b 1", "v b 4"]
    with pytest.raises(InputError, match="ids for 1 users"):
        loaded(Matrix(matrix, ["u"], items))


def test_a_result_merges_back_into_a_frame_of_integers():
    frame = pd.DataFrame({"user": [1, 2, 2], "item": [10, 10, 20]})
    rows = loaded(frame).recommend(1, method="paths")
    assert rows.to_pandas(ids=int).merge(frame, on="item")["user"].tolist() == [2]
    assert pd.DataFrame(rows).to_dict("records") == rows.to_dicts()


def test_parquets_odd_types_are_read_rightly(cli):
    frame = pd.DataFrame({"user": ["u"], "item": ["café".encode()], "rating": np.float16([4.5])})
    frame.assign(time=pd.PeriodIndex(["2024-03"], freq="M")).to_parquet("log.parquet")
    # Arrow reads a period in another way where pandas has not been imported.
    subprocess.run([sys.executable, "-m", "recgraph", "load", "log.parquet"], check=True)
    for rec in (loaded("log.parquet"), Recommender("recgraph.duckdb")):
        assert brief(contents(rec), "rating", "time") == ["u café 4.5 2024-03-01 00:00:00"]


def workbook(rows, **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save("log.xlsx")
    return "log.xlsx"


def test_a_workbooks_cells_mean_what_they_do_in_csv():
    rows = [["user", "item", "rating", "qty"], ["u", "a", "4,5", 1], ["v", "a", 3.5, "1.200"]]
    path = workbook([*rows, ["w", "a", "#DIV/0!", 2]])
    with pytest.raises(InputError, match=r"line 4.*'#DIV/0!' is not a number"):
        loaded(path)
    found = contents(loaded(path, skip_bad_rows=True))
    assert brief(found, "rating", "count") == ["u a 4.5 1", "v a 3.5 1200"]


def test_a_stray_cell_keeps_its_line():
    with pytest.raises(InputError, match="line 1048576"):
        loaded(workbook([["user", "item"], ["u", "a"]], Z1048576="x"))


def test_fields_that_few_records_have_are_attributes_all_the_same():
    rows = [{"item": n, "title": "x", f"key{n}": n, "last": "y"} for n in range(300)]
    write({"items.jsonl": "\n".join(map(json.dumps, rows))})
    found = attributes(contents(loaded("items.jsonl")))
    assert found == {str(n): {"title": "x", f"key{n}": n, "last": "y"} for n in range(300)}


def test_the_limit_on_columns_holds_in_every_format():
    pq.write_table(pa.table({f"c{n}": [1] for n in range(5001)}), "wide.parquet")
    for source in ("wide.parquet", [("u",) * 5001], workbook([["user"]], XFD1048576="x")):
        with pytest.raises(InputError, match="the limit is 5,000"):
            loaded(source)


def graphml(keys, body):
    declared = "".join(
        f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{form}">{default}</key>'
        for name, owner, form, default in (f"{key} ".split(" ")[:4] for key in keys.split(", "))
    )
    Path("g.graphml").write_text(
        f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{declared}'
        f'<graph edgedefault="directed">{body}</graph></graphml>'
    )
    return "g.graphml"


def element(tag, **values):
    data = "".join(f'<data key="{key}">{value}</data>' for key, value in values.items())
    return f"<{tag}>{data}</{tag.split()[0]}>"


def test_graphml_as_igraph_saves_it():
    ours = '<data key="format_version">2</data><data key="recgraph">%s</data>'
    ours %= json.dumps({"name": None, "scale": [1, 5], "defaults": {}})
    ours += element('node id="n0"', json="", title="", id="user:u")
    ours += element('node id="n1"', json="", title="Up", year=2009, id="item:a")
    ours += element('edge source="n0" target="n1"', rating=4, kind="rated", time="")
    keys = "format_version graph double, recgraph graph string, json node string, "
    keys += "title node string, year node double, id node string, rating edge double, "
    found = contents(loaded(graphml(keys + "kind edge string, time edge string", ours)))
    assert brief(found, "rating", "time") == ["u a 4 -"]
    assert attributes(found) == {"a": {"title": "Up", "year": 2009}}
    theirs = element('node id="n0"', name="7") + element('node id="n1"', name="7", type="true")
    keys = "name node string, type node boolean <default>false</default>, "
    keys += "rating edge double <default>2</default>"
    found = contents(loaded(graphml(keys, theirs + '<edge source="n0" target="n1"/>')))
    assert brief(found, "rating") == ["7 7 2"]


def test_graphml_as_gephi_saves_it():
    layout = dict.fromkeys(["x", "y", "r", "g", "b", "size"], 1)
    body = element('node id="user:u"', label="user:u", bipartite=0, **layout)
    body += element('node id="item:a"', label="item:a", bipartite=1, title="Up", **layout)
    body += element('edge source="user:u" target="item:a"', weight=1, count=3, rating=2)
    keys = ", ".join(f"{name} node double" for name in (*layout, "bipartite"))
    keys += ", label node string, title node string, weight edge double, count edge double"
    found = contents(loaded(graphml(keys + ", rating edge double", body)))
    assert (brief(found, "rating", "count"), attributes(found)) == (
        ["u a 2 3"],
        {"a": {"title": "Up"}},
    )
    assert attributes(found, "users") == {} and found["metadata"].scale == (1, 5)

"""What a store already holds is not changed in passing."""

import json
from datetime import date

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recgraph import RecgraphError, Recommender, UsageError
from recgraph.errors import InputError

from ..graphs import TOY, contents, items, loaded, pairs, scores


def test_another_stores_scale_and_defaults_do_not_replace_ours(tmp_path):
    rec = loaded("demo")
    rec.config(method="popular", weight_by="rating")
    before = contents(rec)["metadata"]
    loaded(pairs("u-a:4"), tmp_path / "ten.duckdb", scale=(1, 10))
    rec.load(tmp_path / "ten.duckdb")
    rec.load(nx.Graph([(("user", "u"), ("item", "b"), {"weight": 3})]))
    assert contents(rec)["metadata"] == before
    rec.load(pairs("u-c:9"), scale=(1, 10))
    assert rec.stats()[0].scale == "1 to 10"


def test_a_title_that_comes_with_events_only_fills_a_gap(rec):
    rec.load([{"item": "a", "title": "Tent"}], as_="items")
    rec.load([{"user": "u", "item": item, "title": "Five stars!"} for item in "ab"])
    assert [row["attributes"]["title"] for row in contents(rec)["items"]] == ["Tent", "Five stars!"]


def test_rows_and_dry_runs_are_checked_against_the_stored_scale(rec):
    rec.load(pairs("u-a:4"))
    with pytest.raises(RecgraphError, match="row 2, column 3: '55' is outside the scale of 1 to 5"):
        rec.load(pairs("u-b:1 u-c:55"), dry_run=True)
    assert rec.load(pairs("u-b:1"), dry_run=True)[0].dislikes == 1
    assert rec.load(pairs("u-b:1 u-c:55"), skip_bad_rows=True)[0].rows_skipped == 1


def test_a_new_store_does_not_reuse_the_model_of_a_deleted_one(tmp_path):
    for item in "bc":
        rec = loaded(pairs(f"u-a v-a v-{item}"), tmp_path / "store.duckdb")
        assert items(rec.recommend("u", method="item-cf", reuse_model=True, fallback=False)) == [
            item
        ]
        (tmp_path / "store.duckdb").unlink()


def test_an_export_is_found_under_the_home_folder(demo, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    demo.export("~/out.csv")
    assert contents(loaded("~/out.csv")) == contents(demo)


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        ("202412311830", "2024-12-31T18:30:00Z"),
        ("20241231", "2024-12-31T00:00:00Z"),
        (date(2024, 12, 31), "2024-12-31T00:00:00Z"),
        (-172_800_000_000, "1964-07-11T00:00:00Z"),
    ],
)
def test_add_reads_times_as_load_does(time, expected):
    assert Recommender().add("u", "a", time=time)[0].time == expected


@pytest.mark.parametrize(
    "event",
    [{"user": None}, {"item": float("nan")}, {"count": None}, {"time": "1998"}, {"time": -9e10}],
)
def test_add_refuses_what_is_missing_or_no_time(event):
    with pytest.raises(UsageError):
        Recommender().add(**{"user": "u", "item": "a"} | event)


def test_symbols_tell_titles_apart():
    rec = loaded([{"item": 1, "title": "C#"}], as_="items")
    assert [rec.add("u", name)[0].item for name in ("c#", "C++")] == ["1", "C++"]


def test_a_user_with_a_basket_is_still_that_user(demo):
    assert loaded(TOY).recommend("B", items="a", method="user-cf:neighbors=1", fallback=False)
    assert demo.recommend("crime-fan-9", items=70, method="friends")[0].method == "friends"


def test_equal_parts_of_a_hybrid_add_up():
    one, other = (
        scores(loaded(TOY).recommend("B", method=f"hybrid:popular=1,{parts}"))
        for parts in ("path-count=6", "path-count=5,path-count#2=1")
    )
    assert one == pytest.approx(other)


def test_evaluate_takes_as_of_kinds_on_one_side_and_lists_of_one_name(demo, cli, tmp_path):
    assert demo.evaluate("user-cf", as_of="2024-06-01")[0].users > 0
    for name, text in (
        ("train", "u,a,view\nv,b,buy"),
        ("test", "u,b,buy"),
        ("x/top", "u,b,"),
        ("y/top", "u,a,"),
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"user,item,kind\n{text}\n")
    line = "evaluate --train train --test test --min-count view=1 --lists x/top --lists y/top"
    rows = json.loads(cli(f"{line} --format json").stdout)
    assert {row["method"]: row["ndcg"] for row in rows} == {"x/top": 1, "y/top": 0, "popular": 1}


def test_a_query_file_may_be_in_utf_16(cli, tmp_path):
    (tmp_path / "q.cypher").write_bytes(':param {t: "é"};\r\nRETURN $t;'.encode("utf-16"))
    assert cli("cypher -f q.cypher --show").stdout == ':param {t: "é"};\nRETURN $t;\n'


EVENT = st.fixed_dictionaries(
    {
        "user": st.just("u"),
        "item": st.sampled_from("ab"),
        "kind": st.just("buy"),
        "rating": st.sampled_from([None, 2, 5]),
        "count": st.sampled_from([1, 1, 3]),
        "time": st.sampled_from([None, None, 9]),
        "basket": st.sampled_from([None, None, None, "x", "y"]),
        "title": st.sampled_from([None, "Up", "Big"]),
    }
)


@settings(max_examples=20)
@given(
    st.lists(st.lists(EVENT, min_size=1, max_size=4), min_size=2, max_size=3),
    st.sampled_from([None, "add", "replace"]),
)
def test_loading_tables_together_equals_loading_them_in_turn(tables, counts):
    def outcome(loads):
        rec = Recommender()
        try:
            for sources in loads:
                rec.load(*sources, counts=counts, scale="1:5")
        except InputError:
            return "refused"
        return contents(rec)

    assert outcome([tables]) == outcome([[table] for table in tables])


def test_counts_must_be_add_or_replace():
    with pytest.raises(UsageError, match="Choose from: add, replace"):
        loaded(TOY, counts="sum")

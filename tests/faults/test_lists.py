"""Lists, explanations and evaluations that dropped or mistook what they were given."""

import csv
import io
import json
import re

import duckdb
import pytest

from recgraph import RecgraphError, Recommender, UsageError

from ..graphs import TOY, contents, items, loaded, pairs, scores


@pytest.mark.parametrize("kind", ["duckdb", "graphml", "neo4j"])
def test_remove_erases_every_user_and_item_that_it_is_given(cli, place, kind):
    with loaded(TOY, place(kind)) as rec:
        db = ["--db", place(kind)]
        cli(["remove", "--user", "A", "--user", "nobody", *db], 1)
        assert rec.stats()[0].users == 6
        rows = cli(["remove", "--user", "A", "--user", "B", "--format", "json", *db]).stdout
        assert [(row["user"], row["events"]) for row in json.loads(rows)] == [("A", 3), ("B", 3)]
        cli(["remove", "--item", "a", "--item", "g", *db])
        cli(["remove", "--user", "D", "--user", "F", "--item", "c", "--item", "f", *db])
        left = {event["user"] + event["item"] for event in contents(rec)["events"]}
        assert left == {"Cd", "Cf", "Db", "De", "Eb", "Ed", "Fd"}


def test_an_empty_list_of_items_does_not_erase_the_user():
    rec = loaded(TOY)
    with pytest.raises(UsageError, match="empty"):
        rec.remove(user="A", item=[])
    assert rec.stats()[0].events == len(TOY)


@pytest.mark.parametrize("spec", ["path-count", "personal-rank", "item-cf", "user-cf"])
def test_a_basket_takes_weights(route, spec):
    rec, engine = route
    rec.load(pairs("u-a u-x v-b v-y"))
    found = scores(rec.recommend(items={"a": 3, "b": 1}, method=spec, **engine))
    assert found["x"] == pytest.approx(3 * found["y"], rel=1e-4)
    for weight in (0, -1, "3", float("nan")):
        with pytest.raises(UsageError, match="weight of 'a'"):
            rec.recommend(items={"a": weight}, **engine)


@pytest.mark.parametrize("options", [{"novelty": 0.9}, {"diversity": 0.8}, {"include_seen": True}])
def test_explain_gives_the_rank_that_recommend_does(demo, options):
    for row in demo.recommend("scifi-fan-1", **options):
        [notice] = demo.explain("scifi-fan-1", row.item, **options).notices
        assert f" is {row.rank} of " in notice


def test_explain_gives_the_rank_of_a_fallback():
    rec = loaded(pairs("u-a v-a v-b w-z"))
    assert "fallback, at rank 2." in rec.explain("u", "z").notices[0]
    assert "is not listed" in rec.explain("u", "z", fallback=False).notices[0]


def test_similar_for_all_is_similar_for_each(rec):
    rec.load(pairs("u-a u-b v-b v-c"))
    described = {"a": "Crime", "b": "Crime|Drama", "new": "Drama", "other": "Crime"}
    rec.load([{"item": item, "genres": genres} for item, genres in described.items()], as_="items")
    rec.load([("linked", "c", 1)], as_="links")
    everything = [row for block in rec.similar_blocks(explain=True) for row in block.to_dicts()]
    for item in ("a", "b", "c", "linked", "new", "other"):
        single = rec.similar(item, explain=True).to_dicts()
        assert single and [row for row in everything if row["source"] == item] == [
            {"source": item, **row, "score": pytest.approx(row["score"], rel=1e-4)}
            for row in single
        ]


@pytest.mark.parametrize(
    "call",
    [
        lambda rec: rec.explain("crime-fan-1", 1, save=True),
        lambda rec: rec.explain("crime-fan-1", 1, "item-knn", novelty=0.5),
        lambda rec: rec.recommend("crime-fan-1", timeout=5),
        lambda rec: rec.recommend("crime-fan-1", cluster="tcp://127.0.0.1:1"),
        lambda rec: rec.predict("crime-fan-1", 1, half_life="30d"),
        lambda rec: rec.evaluate("popular", folds=3),
        lambda rec: rec.evaluate("popular", scale=(1, 10)),
        lambda rec: rec.tune("popular", budget=1, trials=1),
        lambda rec: rec.show_cypher("RETURN 1", half_life="30d"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(demo, call):
    with pytest.raises(UsageError):
        call(demo)


def test_an_unknown_id_in_a_filter_or_a_basket_gets_a_notice(route):
    rec, engine = route
    rec.load(TOY)
    for name, known in (("exclude", ["f"]), ("only", ["a", "b"]), ("items", ["a"])):
        rows = rec.recommend("B", **{name: [*known, "gone"]}, **engine)
        assert rows == rec.recommend("B", **{name: known}, **engine)
        assert "'gone'" in rows.notices[0]
    stale = [f"old {n}" for n in range(50)]
    assert "and 42 more" in rec.recommend("B", exclude=stale, **engine).notices[0]
    for name in ("only", "items"):
        with pytest.raises(RecgraphError, match="Unknown item 'gone'"):
            rec.recommend("B", **{name: ["gone"]}, **engine)


def test_titles_are_found_among_many_stale_ids(demo):
    stale = [f"old {n}" for n in range(50)]
    rows = demo.recommend(new_user=True, only=["the godfather", "FARGO (1996)", *stale])
    assert {row.title for row in rows} == {"The Godfather (1972)", "Fargo (1996)"}


def test_test_rows_that_training_holds_are_left_out_and_counted(demo):
    events = [event for event in contents(demo)["events"] if event["rating"]]
    events = list({(event["user"], event["item"]): event for event in events}.values())
    train, test, methods = events[::2], events[1::2], ["user-knn", "user-cf"]
    clean = Recommender().evaluate(methods, train=train, test=test)
    leaky = Recommender().evaluate(methods, train=train, test=test + train)
    for field in ("method", "rmse", "ndcg"):
        assert leaky.columns[field] == clean.columns[field]
    assert f"{len(train):,} test pairs are in the training events too" in leaky.notices[-1]


def test_a_huge_list_length_is_refused_for_evaluation_and_cut_for_a_list(demo):
    with pytest.raises(UsageError, match="at most"):
        demo.evaluate("popular", n=10**12)
    assert items(demo.recommend("crime-fan-1", n=10**30)) == items(
        demo.recommend("crime-fan-1", 99)
    )


def test_small_scores_keep_their_digits_beside_a_large_one(cli):
    fans = [(f"fan{n}", "hit") for n in range(2000)]
    loaded([*fans, *TOY, ("loner", "z")], "recgraph.duckdb")
    asked = "recommend --all -n 1 --format "
    exact = [row["score"] for row in json.loads(cli(asked + "json").stdout)]
    shown = [float(line.split()[3]) for line in cli(asked + "table").stdout.splitlines()[1:-1]]
    assert max(exact) > 1000 * min(exact) and shown == pytest.approx(exact, rel=5e-3)


@pytest.mark.parametrize(
    "title", ["Lamp\r=1+1", "Tent;=1+2;", "＝1+2", "Mat\n@SUM(1)", "Cup\t+1+1", 'Pot;"=1+2"', " =1"]
)
def test_no_spreadsheet_finds_a_formula_in_a_csv_file(cli, tmp_path, title):
    loaded([{"user": "u", "item": "a", "title": title}], "recgraph.duckdb")
    cli("recommend --new-user -o x.csv")
    text = (tmp_path / "x.csv").read_bytes().decode()
    [_, row] = csv.reader(io.StringIO(text, newline=""))
    assert row[2].replace("'", "") == title.strip() or row[2].replace("'", "") == title
    for cell in [*row, *re.split("[;\t\r\n]", text)]:
        assert not cell.lstrip(' "').startswith(("=", "+", "-", "@", "＝"))


@pytest.mark.parametrize("text", ["Amélie", "Léon – “Ça”", "Größe €", "é"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_a_query_file_is_read_in_its_encoding(cli, tmp_path, text, encoding):
    (tmp_path / "q.cypher").write_bytes(f'RETURN "{text}" AS title'.encode(encoding))
    assert f'RETURN "{text}" AS title' in cli("cypher -f q.cypher --show").stdout


def test_removing_an_id_twice_spares_an_item_with_that_title():
    rec = loaded([{"user": "u", "item": i, "title": t} for i, t in ((300, "Lamp"), ("p", "300"))])
    rec.remove(item="300")
    with pytest.raises(RecgraphError, match="give its id, 'p'"):
        rec.remove(item="300")
    assert rec.stats()[0].events == 1


def test_a_nul_in_one_title_does_not_hide_the_others():
    titles = enumerate(["A\0b", "Lamp", "Tent"])
    rec = loaded([{"user": "u", "item": item, "title": title} for item, title in titles])
    assert items(rec.similar("Tent")) == ["0", "1"]


def test_an_event_that_another_program_wrote_without_its_user_is_named(tmp_path):
    rec = loaded(TOY, tmp_path / "store.duckdb")
    with duckdb.connect(tmp_path / "store.duckdb") as connection:
        connection.execute("DELETE FROM users WHERE id = 'C'")
    with pytest.raises(RecgraphError, match="names 'C', which has no row"):
        rec.recommend("A")

"""The list rules, against a plain filter over the whole list that has none."""

import csv
import json
import random
from collections import Counter

import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings

from recgraph import InputError, RecgraphError, UnknownIdError, UsageError

from .graphs import items, loaded, seeds

GENRES = ["Comedy", "Drama", "Horror", "Romance"]
USERS, ITEMS = [f"u{n}" for n in range(10)], [f"i{n:02}" for n in range(24)]


def shop(seed=0, db=None):
    """A store, its events and its items. Some items are out of every method's reach."""
    chance = random.Random(seed)
    events = [
        {"user": user, "item": item, "kind": chance.choice(["view", "view", "purchase", "return"])}
        for user in USERS
        for item in chance.sample(ITEMS[:20], 6)
    ]
    events += [{"user": "far", "item": item, "kind": "purchase"} for item in ITEMS[20:]]
    about = {
        item: {"genres": sorted(chance.sample(GENRES, 1 + n % 2)), "brand": f"b{n % 5}"}
        for n, item in enumerate(ITEMS)
    }
    about["i00"]["genres"] = GENRES
    rec = loaded(events, db)
    rec.load([{"item": item, **record} for item, record in about.items()], as_="items")
    people = [{"user": user, "age": 20 + n, "town": "ab"[n % 2]} for n, user in enumerate(USERS)]
    rec.load(people, as_="users")
    return rec, events, about


@pytest.fixture(scope="module")
def store():
    return shop()[0]


def capped(rows, about, limits):
    counts, kept = Counter(), []
    for row in rows:
        own = about[row.item]
        values = [("genre", genre) for genre in own["genres"]] + [("brand", own["brand"])]
        if all(counts[value] < limits.get(value[0], 99) for value in values):
            counts.update(values)
            kept.append(row)
    return kept


def plain(rows):
    return [(row.item, pytest.approx(row.score), row.method) for row in rows]


@settings(max_examples=2)
@given(seed=seeds)
@pytest.mark.parametrize("method", ["item-cf", "popular", "paths"])
def test_the_rules_act_alike_in_one_list_in_all_and_in_explain(method, seed):
    (rec, events, about), chance = shop(seed), random.Random(seed)
    shown, eligible = ([(u, i) for u in USERS for i in chance.sample(ITEMS, k)] for k in (3, 19))
    limits = chance.choice([{"genre": 2}, {"brand": 1}, {"genre": 3, "brand": 2}])
    rules = {"exclude_file": shown, "only_file": eligible, "hide_kind": "purchase"}
    rules |= {"max_per": limits, "method": method}
    everyone = rec.recommend_all(3, offset=1, **rules)
    for user in USERS:
        bought = {e["item"] for e in events if (e["user"], e["kind"]) == (user, "purchase")}
        whole = rec.recommend(user, 99, method, include_seen=True)
        whole = [r for r in whole if r.item not in bought and (user, r.item) in eligible]
        expected = capped([r for r in whole if (user, r.item) not in shown], about, limits)
        own = [row for row in everyone if row.user == user]
        assert plain(own) == plain(expected[1:4])
        assert [row.rank for row in own] == [2, 3, 4][: len(own)]
    assert plain(rec.recommend(user, 99, **rules)) == plain(expected)
    last = rec.explain(user, expected[-1].item, **rules).notices[0]
    assert f"is {len(expected)} of" in last or f"at rank {len(expected)}." in last
    for row in [row for row in whole if row not in expected][:2]:
        assert "not on the list" in rec.explain(user, row.item, **rules).notices[0]


def test_caps_hold_in_similar_and_beside_diversity():
    rec, _, about = shop(3)
    whole = rec.similar("i01", n=99, method="paths")
    expected = capped(whole, about, {"genre": 1})
    assert plain(rec.similar("i01", method="paths", max_per={"genre": 1})) == plain(expected)
    [block, _] = rec.similar_blocks(method="paths", max_per={"Genres": 1})
    assert plain(row for row in block if row.source == "i01") == plain(expected)
    varied = rec.recommend("u1", 10, "paths", diversity=0.8)
    found = rec.recommend("u1", 3, "paths", diversity=0.8, max_per={"brand": 1})
    assert plain(found) == plain(capped(varied, about, {"brand": 1})[:3])


def test_a_cap_looks_as_far_down_the_ranking_as_it_must():
    events = [(user, f"i{n:03}") for n in range(200) for user in range(1 + (n < 199))]
    rec = loaded(events)
    rec.load([{"item": f"i{n:03}", "brand": "ab"[n == 199]} for n in range(200)], as_="items")
    found = rec.recommend(new_user=True, n=3, method="popular", max_per={"brand": 1})
    assert items(found) == ["i000", "i199"] and "held back by `max_per`" in found.notices[-1]


def test_pages_follow_one_another_on_every_route(route):
    rec, engine = route
    rec.load([(user, item) for n, user in enumerate(USERS) for item in ITEMS[n : n + 5]])
    options = {"method": "path-count", **engine}
    whole = rec.recommend("u0", 99, **options)
    pages = [rec.recommend("u0", 4, offset=offset, **options) for offset in (0, 4, 8, 12, 99)]
    assert [row for page in pages for row in page] == list(whole)
    later = rec.recommend_all(4, offset=4, users_file=[("u0",)], **options)
    assert items(later) == items(whole[4:8]) and not rec.recommend_all(offset=99, **options)
    only = rec.recommend("u0", only_file=[(item,) for item in items(whole[2:4])], **options)
    assert items(only) == items(whole[2:4])


def test_an_audience_follows_the_rules():
    rec, events, _ = shop(1)
    item = next(e["item"] for e in events if e["kind"] == "view")
    whole = rec.audience(item, 99, "paths").columns["user"].tolist()

    def users(**rules):
        return rec.audience(item, 99, "paths", **rules).columns["user"].tolist()

    assert users(offset=2) == whole[2:]
    assert users(users_file=[(whole[1],)]) == users(only_file=[(whole[1], item)]) == [whole[1]]
    assert users(exclude_file=[(whole[0], item), (whole[1], "i23")]) == whole[1:]
    assert users(segment="town=a") == [user for user in whole if int(user[1]) % 2 == 0]
    towns = rec.audience(item, 99, "paths", max_per={"town": 1}, with_="town").columns["town"]
    assert sorted(towns) == ["a", "b"]
    found = rec.audience(item, 99, "item-cf", hide_kind="purchase")
    viewers = {e["user"] for e in events if (e["item"], e["kind"]) == (item, "view")}
    assert set(found.columns["user"]) - set(whole) == viewers
    for row in found:
        own = rec.recommend(row.user, 1, "item-cf", hide_kind="purchase", only=[item])
        assert own[0].score == pytest.approx(row.score)


def test_where_all_wants_every_value(store):
    both = store.recommend(new_user=True, n=99, where_all={"genre": GENRES[:2]}, with_="genre")
    either = store.recommend(new_user=True, n=99, where={"genre": GENRES[:2]}, with_="genre")
    assert 0 < len(both) < len(either)
    assert items(both) == [row.item for row in either if set(row.genres) >= set(GENRES[:2])]


def test_a_purchase_hides_at_once_under_max_age(tmp_path):
    rec, _, _ = shop(db=tmp_path / "shop.duckdb")
    options = {"method": "popular", "hide_kind": "purchase", "max_age": "1h", "n": 99}
    first, second = items(rec.recommend("u1", **options))[:2]
    rec.add("u1", first, kind="purchase")
    rec.add("u1", second, kind="view")
    assert items(rec.recommend("u1", **options))[0] == second


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "i01\ni02\n"),
        ("b.csv", "stock,SKU\n5,i01\n1,i02\n"),
        ("c.csv", "in stock\ni01\n\n i02 \ngone\n"),
        ("d.tsv", "i01\t4\ni02\t9\n"),
        ("e.jsonl", '{"id": "i01"}\n{"id": "i02"}\n'),
        ("f.csv", "Product ID;note\r\ni01;a, b\r\ni02;\r\n"),
    ],
)
def test_ids_come_from_any_table(store, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert set(items(store.recommend("far", only_file=tmp_path / name))) == {"i01", "i02"}


def test_files_may_hold_titles_floats_guarded_ids_or_nothing(demo, tmp_path):
    path = tmp_path / "list.txt"
    for text in ("The Godfather\nFargo\n", "title\nFargo (1996)\nthe godfather\n"):
        path.write_text(text)
        found = demo.recommend(new_user=True, only_file=path)
        assert {row.title for row in found} == {"The Godfather (1972)", "Fargo (1996)"}
    rec = loaded([("u", "a"), ("v", "a"), ("v", "=b"), ("v", "7"), ("v", "007")])
    assert items(rec.recommend("u", only_file=pd.DataFrame({"item": [7.0, None]}))) == ["7"]
    path.write_text("user,item\nu,'=b\nu,007\nv,7\n")
    assert items(rec.recommend("u", exclude_file=path)) == ["7"]
    for nothing in ("", "user,item\n"):
        path.write_text(nothing)
        assert len(rec.recommend("u", exclude_file=path)) == 3


def test_what_cannot_apply_is_refused(store, tmp_path):
    pairs = [("u1", "i01")]
    for call, error, words in [
        (lambda: store.similar("i01", exclude_file=pairs), UsageError, "each user apart"),
        (lambda: store.recommend(items="i01", only_file=pairs), UsageError, "known user"),
        (lambda: store.recommend("u1", segment="age<30"), UsageError, "does not apply"),
        (lambda: store.similar("i01", segment="age<30"), UsageError, "chooses users"),
        (lambda: store.recommend("u1", offset=5, diversity=0.5), UsageError, "does not go"),
        (lambda: store.recommend("u1", offset=-1), UsageError, "at least 0"),
        (lambda: store.recommend("u1", max_per={"brand": 0}), UsageError, "from 1"),
        (lambda: store.recommend("u1", max_per={"band": 1}), RecgraphError, "'brand'"),
        (lambda: store.recommend("u1", hide_kind="purchse"), RecgraphError, "'purchase'"),
        (lambda: store.recommend("u1", only_file=[("x",)]), UnknownIdError, "none of the items"),
        (lambda: store.recommend("u1", only_file=[{"user": "u1"}]), InputError, "like the item"),
        (lambda: store.recommend_all(users_file=[]), InputError, "has no ids"),
        (lambda: store.recommend("u1", only_file=tmp_path / "no.csv"), InputError, "no file"),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_an_attribute_is_a_column_in_every_format(cli, tmp_path):
    _, _, about = shop(db="recgraph.duckdb")
    line = "recommend --segment town=a --segment age<23 --with genres --with brand -m paths"
    rows = json.loads(cli(f"{line} --format json").stdout)
    assert {row["user"] for row in rows} == {"u0", "u2"}
    assert all(about[row["item"]].items() <= row.items() for row in rows)
    cli(f"{line} -o lists.parquet")
    assert pq.read_table("lists.parquet").to_pylist() == rows
    written = csv.DictReader(cli(f"{line} --format csv").stdout.splitlines())
    assert [row["genres"].split("|") for row in written] == [row["genres"] for row in rows]


def test_one_command_writes_the_nightly_list(cli, tmp_path):
    rec, _, about = shop(db="recgraph.duckdb")
    customers, in_stock = USERS[2:7], ITEMS[::2] + ITEMS[1:12:2]
    (tmp_path / "customers.csv").write_text("\n".join(["CustomerID", *customers, "stranger"]))
    (tmp_path / "in-stock.txt").write_text("\n".join(in_stock))
    cli("recommend --all -n 2 -o last-week.csv")
    said = cli(
        "recommend --users-file customers.csv --only-file in-stock.txt --max-per genre=2 "
        "--exclude-file last-week.csv -n 5 -o tonight.csv"
    ).stderr
    assert "unknown user in customers.csv: 'stranger'" in said
    before, tonight = (pd.read_csv(name) for name in ("last-week.csv", "tonight.csv"))
    assert sorted(set(tonight.user)) == customers
    for user in customers:
        open_to_them = set(in_stock) - set(before.item[before.user == user])
        whole = [row for row in rec.recommend(user, 99) if row.item in open_to_them]
        expected = items(capped(whole, about, {"genre": 2})[:5])
        assert tonight.item[tonight.user == user].tolist() == expected

"""What counts at once, what follows in the background, and what a write stores."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from recgraph import Recommender
from recgraph.server.live import refresher

from ..graphs import contents, loaded
from .harness import until

ROWS = [tuple(pair) for pair in ("ua", "va", "vb", "wb", "wc", "xa", "xd", "yb", "yc", "ye")]
UNPRUNED = "item-cf:neighbors=all"


def test_a_write_counts_for_its_asker_at_once_and_for_others_after_a_refresh(rec, serve, fitting):
    rec.load(ROWS)
    rec.load(
        [{"item": name, "title": f"The {name}", "stock": "yes"} for name in "abcde"], as_="items"
    )
    rec.config(where="stock=yes")
    server = serve(rec, "item-cf")

    def listed(user):
        return set(server.items(user=user, fallback=False))

    assert (listed("u"), listed("x")) == ({"b", "d"}, {"b"})
    fitting.clear()
    server.write("POST", "/events", [{"user": "u", "item": "b"}, {"user": "new", "item": "d"}])
    server.write("POST", "/events", [{"user": "z", "item": item} for item in "de"])
    assert (listed("u"), listed("new"), listed("x")) == ({"c", "d", "e"}, {"a"}, {"b"})
    server.write("PUT", "/items", {"id": "c", "stock": "no"})
    assert listed("u") == {"d", "e"}
    fitting.set()
    until(lambda: listed("x") == {"b", "e"})

    fitting.clear()
    before = server.get("/health").json["as_of"]
    assert server.write("DELETE", "/items/b") == {"item": "b", "events": 4}
    assert server.write("DELETE", "/users/z") == {"user": "z", "events": 2}
    assert listed("x") == {"e"}
    gone = [("/recommend", {"user": "z"}), ("/similar", {"item": "b"}), ("/similar", {"user": "z"})]
    assert [server.get(path, **given).status for path, given in gone] == [404] * 3
    assert server.send("DELETE", "/users/z").status == 404
    paths = server.get("/paths", user="x", item="e")
    assert "(erased)" in paths.text and "user z" not in paths.text and "The b" not in paths.text
    assert "The b" not in server.get("/recommend", user="w", explain=True).text
    assert "z" not in [row["user"] for row in server.rows("/audience", item="a")]
    assert paths.json["as_of"] >= before
    fitting.set()
    until(lambda: server.get("/health").json["as_of"] > paths.json["as_of"])
    until(lambda: not listed("x"))
    for user in ("u", "w", "new"):
        assert (
            server.rows("/recommend", user=user) == rec.recommend(user, method="item-cf").to_dicts()
        )


def test_the_command_line_works_on_a_served_store_and_counts_at_once(cli, serve, fitting):
    server = serve(loaded(ROWS, "recgraph.duckdb"), "item-cf")

    def listed(user):
        return set(server.items(user=user, fallback=False))

    fitting.clear()
    cli("add u b")
    assert listed("u") == {"c", "d", "e"}
    cli("config exclude=c")
    assert listed("u") == {"d", "e"}
    cli("remove --user u --item b")
    assert listed("u") == {"b", "d"}
    cli("remove --item d")
    cli("remove --user v")
    assert listed("u") == {"b"} and server.get("/recommend", user="v").status == 404
    fitting.set()
    server.write("POST", "/events", [{"user": "z", "item": item} for item in "ae"])
    assert ",e," in cli("recommend u -m item-cf --no-fallback --format csv").stdout
    until(lambda: listed("u") == {"e"})


def test_another_programs_write_to_neo4j_shows(neo4j_uri, analyst, serve, fitting):
    with loaded(ROWS, neo4j_uri) as rec, Recommender(neo4j_uri) as other:
        server = serve(rec, "item-cf")
        fitting.clear()
        analyst("MATCH (u:User {id: 'u'}), (i:Item {id: 'b'}) CREATE (u)-[:INTERACTED]->(i)")
        assert "b" in server.items(user="u") and "b" not in server.items(user="u", reread=True)
        other.config(exclude="c")
        other.remove(item="d")
        until(lambda: server.items(user="u") == ["b", "e"])
        fitting.set()
        until(lambda: server.items(user="u") == ["e"])


def test_a_commit_to_neo4j_does_not_wait_for_a_look_at_the_store(neo4j_uri, serve, monkeypatch):
    looking, allowed = threading.Event(), threading.Event()
    with loaded(ROWS, neo4j_uri) as rec:
        server, history_of = serve(rec, "popular"), rec._store.history_of

        def held_up(user):
            looking.set()
            assert allowed.wait(180)
            return history_of(user)

        monkeypatch.setattr(rec._store, "history_of", held_up)
        server.write("POST", "/events", {"user": "u", "item": "b"})
        assert looking.wait(180)
        reply = server.send("POST", "/events", {"user": "u", "item": "c"})
        allowed.set()
        assert reply.status == 200


def test_a_model_is_kept_fresh_once_it_is_in_use_and_saved_defaults_follow(serve):
    rec = loaded([(user, item, 4) for user, item in ROWS])
    server = serve(rec)
    server.write("POST", "/events", {"user": "new", "item": "a", "rating": 5})
    until(lambda: server.rows("/search", q="new"))
    assert server.rows("/predict", user="new", item="b") == rec.predict("new", "b").to_dicts()
    server.write("POST", "/events", {"user": "x", "item": "b", "rating": 1})
    expected = rec.predict("u", "b").to_dicts()
    until(lambda: server.rows("/predict", user="u", item="b") == expected, seconds=20)
    rec.config(method="user-cf", min_rating=1)
    until(lambda: server.rows("/recommend", user="u") == rec.recommend("u").to_dicts())


def test_a_store_with_no_event_yet_can_be_served(serve):
    server = serve(Recommender())
    assert server.items(user="u", new_user=True) == [] == server.rows("/search", q="")
    server.write("POST", "/events", {"user": "v", "item": "a"})
    until(lambda: server.items(user="u", new_user=True) == ["a"])


def test_the_askers_fresh_events_are_weighed_as_stored_ones_are(serve, fitting):
    rec = loaded([(user, item, 4) for user, item in ROWS])
    rec.add("y", "e", kind="view")
    rec.config(weight_by="count")
    server = serve(rec, UNPRUNED)
    events = [{"item": "b", "count": 3, "time": 5}, {"item": "b", "count": 2, "time": 5}]
    events += [{"item": "b", "kind": "view", "basket": "x"}, {"item": "d", "rating": 1}]
    expected = rec.recommend(items={"a": 1, "b": 3}, exclude="d", method=UNPRUNED).to_dicts()
    fitting.clear()
    for event in events * 2:
        server.write("POST", "/events", {"user": "u"} | event)
    assert server.rows("/recommend", user="u") == expected
    assert "b" in server.items(user="u", hide_kind="rated")
    assert "b" not in server.items(user="u", hide_kind="view")


def test_events_mean_what_they_do_in_add_and_are_safe_to_send_twice(rec, serve):
    rec.load(ROWS)
    same = loaded(ROWS)
    timed = [
        {"user": " 17850.0", "item": 7, "kind": "Dislike ", "time": 20241231, "text": "no"},
        {"user": None, "item": "a", "basket": 5, "position": 2, "count": 3, "time": "2024-01-02"},
        {"user": "u", "item": "b", "rating": 1, "time": 1.7e9},
    ]
    server = serve(rec, "popular")
    for event in timed:
        same.add(**event)
    for _ in range(2):
        assert server.write("POST", "/events", timed) == {"events": 3}
    assert contents(rec) == contents(same)

    def kinds():
        events = [each for each in contents(rec)["events"] if each["user"] == "t"]
        return [each["kind"] for each in sorted(events, key=lambda each: each["time"])]

    view, buy = ({"user": "t", "item": "a", "kind": kind} for kind in ("view", "buy"))
    for _ in range(2):
        server.write("POST", "/events", [view, buy])
    restarted = serve(rec, "popular")
    restarted.write("POST", "/events", [view, buy])
    assert kinds() == ["view", "buy"]
    server.write("POST", "/events", view)
    assert kinds() == ["view", "buy", "view"]


def test_a_group_shares_a_commit_and_a_refusal_is_only_its_senders(serve, monkeypatch):
    rec = loaded([("u", "a", 4)])
    server = serve(rec, "popular")

    def send(number):
        event = {"user": f"n{number}", "item": "a", "rating": 9 if number == 5 else 4}
        return server.send("POST", "/events", [event, event | {"item": "b", "rating": 3}])

    def held_up(change):
        begun.set()
        assert allowed.wait(180)
        return apply(change)

    begun, allowed, apply = threading.Event(), threading.Event(), rec._store.apply
    monkeypatch.setattr(rec._store, "apply", held_up)
    with ThreadPoolExecutor(17) as pool:
        sent = [pool.submit(send, 0)]
        assert begun.wait(180)
        sent += [pool.submit(send, number) for number in range(1, 17)]
        until(lambda: server.metric("recgraph_waiting_writes") == 16)
        assert not any(each.done() for each in sent)
        allowed.set()
    replies = [each.result() for each in sent]
    assert [n for n, reply in enumerate(replies) if reply.status != 200] == [5]
    assert replies[5].status == 400 and "outside the scale" in replies[5].text
    assert len(contents(rec)["events"]) == 1 + 2 * 16
    assert server.metric("recgraph_commits_total") == 5  # the first, and then 8, 4, 2 and 1


@pytest.mark.parametrize(
    ("path", "body", "said"),
    [
        ("/events", [{"user": "u", "item": "a"}, {"user": "u"}], "event 2: the item is empty"),
        ("/events", {"user": "u", "item": "a", "ratng": 3}, "Did you mean 'rating'"),
        ("/events", {"user": ["u"], "item": "a"}, "a text or a number"),
        ("/events", {"user": "u", "item": "a", "time": "soon"}, "not a time"),
        ("/events", ["events.csv"], "JSON object"),
        ("/events", [{}] * 10_001, "at most 10,000"),
        ("/items", [{"id": "a", "stock": "no"}, {"id": " "}], "item 2: the item is empty"),
        ("/items", "films.csv", "JSON object"),
        ("/items", {"title": "Lamp"}, '\\"id\\"'),
    ],
)
def test_a_wrong_write_is_refused_whole(served, demo, path, body, said):
    revision = demo._store.revision()
    reply = served.send("POST" if path == "/events" else "PUT", path, body)
    assert reply.status == 400 and said in reply.text and demo._store.revision() == revision


def test_attributes_mean_what_they_do_in_load_and_any_id_can_be_erased(serve):
    rec, same = loaded(ROWS), loaded(ROWS)
    server, odd = serve(rec, "popular"), "a/b c?"
    items = [{"id": odd, "Title": "Lamp", "genres": "Home|Light"}, {"id": "a", "price": 2.5}]
    assert server.write("PUT", "/items", items) == {"items": 2}
    assert server.write("PUT", "/users", {"id": "u", "age": 30}) == {"users": 1}
    same.load(items, as_="items")
    same.load([{"id": "u", "age": 30}], as_="users")
    assert contents(rec) == contents(same)
    assert server.send("DELETE", "/items/Lamp").status == 404
    assert server.write("DELETE", "/items/a%2Fb%20c%3F") == {"item": odd, "events": 0}


def test_an_erasure_takes_recent_events_and_spares_a_namesake(serve, fitting):
    rec = loaded([("1", "2"), ("2", "2"), ("2", "3"), ("3", "2"), ("3", "3"), ("3", "4")])
    server = serve(rec, "item-cf")
    fitting.clear()
    server.write("POST", "/events", {"user": "1", "item": "fresh"})
    server.write("PUT", "/users", {"id": "joined", "age": 30})
    asked = [("/similar", {"item": "fresh"}), ("/recommend", {"user": "joined"})]
    assert all("newer than the graph" in server.get(path, **given).text for path, given in asked)
    for path in ("/items/fresh", "/users/joined", "/users/2"):
        server.write("DELETE", path)
    assert not any("newer" in server.get(path, **given).text for path, given in asked)
    assert server.items("/history", user="1") == ["2"]
    assert [row["source"] for row in server.rows("/explain", user="1", item="3")] == ["2"]


def test_a_history_lacks_the_events_that_the_command_line_has_erased(cli, serve, fitting):
    server = serve(loaded(ROWS, "recgraph.duckdb"), "item-cf")
    fitting.clear()
    cli("remove --user v --item b")
    assert server.items("/history", user="v") == ["a"]


def test_a_rare_request_after_an_erasure_waits_for_no_fit(serve, fitting):
    server = serve(loaded(ROWS), "item-cf")
    server.write("DELETE", "/users/x")
    until(lambda: server.metric("recgraph_graph_users") == 4)
    fitting.clear()
    similar = server.rows("/similar", user="u", method="item-cf")
    assert [row["user"] for row in similar] == ["v"]


def test_an_unknown_or_erased_friend_is_normal(serve, fitting):
    rec = loaded(ROWS)
    server = serve(rec, "item-cf")
    fitting.clear()
    server.write("DELETE", "/users/x")
    for friend in ("x", "nobody"):
        refusal = server.get("/recommend", friend=friend)
        assert refusal.status == 404 and "new_user=true" in refusal.text
        answer = server.get("/recommend", friend=friend, new_user=True).json
        assert answer["rows"] == server.rows("/recommend", new_user=True)
        assert repr(friend) in answer["notices"][-1]


def test_the_later_of_two_values_for_one_id_counts(serve):
    server = serve(loaded(ROWS), "popular")
    items = [{"id": "a", "stock": "yes", "size": "S"}, {"id": "b", "stock": "yes"}]
    assert server.write("PUT", "/items", [*items, {"id": " a", "stock": "no"}]) == {"items": 2}
    assert server.items(new_user=True, where="stock=yes") == ["b"]
    assert server.items(new_user=True, where="size=S") == ["a"]


def test_an_event_whose_commit_seemed_to_fail_is_safe_to_send_again(rec, serve, monkeypatch):
    rec.load(ROWS)
    server, apply = serve(rec, "popular"), rec._store.apply
    reading, read = threading.Event(), rec._state.snapshot

    def cut_off(change):
        apply(change)
        monkeypatch.setattr(rec._store, "apply", apply)
        raise OSError("The connection broke.")

    monkeypatch.setattr(rec._state, "snapshot", lambda: reading.wait(180) and read())
    monkeypatch.setattr(rec._store, "apply", cut_off)
    monkeypatch.setattr(rec._store, "changes_since", lambda revision: None)
    event = {"user": "new", "item": "a"}
    assert [server.send("POST", "/events", event).status for _ in range(2)] == [503, 200]
    reading.set()
    assert len(rec._store.history_of("new").events) == 1


@pytest.mark.parametrize(
    ("verb", "path", "status", "said"),
    [("GET", "/events", 405, "takes POST, and not GET"), ("GET", "/nothing", 404, "openapi.json")],
)
def test_a_wrong_route_says_what_is_right(served, verb, path, status, said):
    reply = served.send(verb, path)
    assert reply.status == status and said in reply.json["error"]


def test_the_first_edition_is_freed_once_a_newer_one_answers(serve, demo_file, monkeypatch):
    monkeypatch.setattr(refresher, "_LEAST_SPARE_REST", 0.1)
    rec = Recommender(demo_file)
    server = serve(rec, "item-cf")
    assert server.items(user="scifi-fan-1")
    first = weakref.ref(rec._snapshot())
    server.write("POST", "/events", {"user": "scifi-fan-1", "item": "new"})
    until(lambda: gc.collect() < 0 or first() is None, 20, 0.2)

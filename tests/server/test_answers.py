"""The routes give what Python gives, and refuse what no request may ask."""

import asyncio
import csv
import io
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import pytest

from recgraph import Recommender
from recgraph.api.add import checked_event
from recgraph.options import Option
from recgraph.request import Request
from recgraph.server import app, blocks, parameters, workers
from recgraph.server.guard import Guard
from recgraph.server.live.view import View

from ..graphs import loaded
from .harness import until

USER = "scifi-fan-1"
QUESTIONS = [
    ("recommend", {"user": USER, "n": 5, "where": ["genre=Comedy", "year>1980"], "explain": True}),
    ("recommend", {"user": USER, "items": ["fargo", "2"], "exclude": ["3"], "diversity": 0.5}),
    ("recommend", {"user": USER, "n": 70, "fallback": False, "method": "user-cf:neighbors=5"}),
    ("recommend", {"user": "nobody", "new_user": True}),
    ("similar", {"item": "1", "only": ["2", "3", "4"], "method": "item-cf"}),
    ("similar", {"user": USER, "method": "item-cf"}),
    ("audience", {"item": "1", "where": ["age<30"]}),
    ("predict", {"user": USER, "items": ["1", "2"]}),
    ("explain", {"user": USER, "item": "7", "n": 2}),
    ("paths", {"user": USER, "item": "7", "n": 2}),
    ("stats", {}),
]


@pytest.mark.parametrize(("command", "keywords"), QUESTIONS)
def test_a_route_answers_as_its_command_does(served, demo, command, keywords):
    ranks = command not in ("predict", "paths", "stats")
    expected = getattr(demo, command)(**({"method": "item-cf"} if ranks else {}) | keywords)
    for reply in (
        served.get(f"/{command}", **keywords),
        served.send("POST", f"/{command}", keywords),
    ):
        assert (reply.json["rows"], reply.json["notices"]) == (
            expected.to_dicts(),
            expected.notices,
        )
        assert expected and datetime.fromisoformat(reply.json["as_of"]).tzinfo
    text = served.get(f"/{command}", **keywords, format="csv").text
    assert [list(row) for row in csv.DictReader(io.StringIO(text))] == [
        list(expected.columns)
    ] * len(expected)


def test_with_no_method_named_the_answers_are_the_stores_default_and_need_no_fit(
    serve, demo, monkeypatch
):
    questions = [
        ("recommend", {"user": USER}),
        ("recommend", {"items": ["1"]}),
        ("recommend", {"new_user": True, "profile": ["age=25"], "interests": ["Comedy"]}),
        ("similar", {"item": "1"}),
        ("similar", {"user": USER}),
        ("audience", {"item": "1"}),
        ("predict", {"user": USER, "items": ["1"]}),
        ("recommend", {"user": USER, "method": "personal-rank"}),
    ]
    server = serve(Recommender(demo._store.path))
    # The last resort, of fitting while a request waits, is taken away.
    monkeypatch.setattr(View, "varied", lambda *given, **named: pytest.fail("a fit"))
    monkeypatch.setattr("recgraph.server.live.refresher.Refresher._refresh", lambda self: None)
    for command, keywords in questions:
        assert (
            server.rows(f"/{command}", **keywords) == getattr(demo, command)(**keywords).to_dicts()
        )


def test_requests_that_arrive_together_share_a_block_and_get_their_own_answers(
    demo_file, monkeypatch
):
    rec, sizes, ranked = Recommender(demo_file), [], blocks.ranked
    rec.load([("idle", "1", 1), ("alone", "island", 5)])
    served = app.App(rec._state, ["item-cf"], Guard())
    users = [f"crime-fan-{n}" for n in range(1, 12)] * 3 + [USER, "idle", "alone", "nobody"]
    keywords = {"n": 4, "where": ["year>1980"], "new_user": True}
    expected = [rec.recommend(user, method="item-cf", **keywords) for user in users]
    seen = expected[-4][0].item
    served.service.present.note_events([checked_event(USER, seen)])
    expected[-4] = rec.recommend(USER, method="item-cf", items=[seen], **keywords)

    def counted(view, shared, users):
        found = ranked(view, shared, users)
        sizes.append(len(list(filter(None, found))))
        return found

    async def together():
        asked = (served._answers.answer("recommend", {"user": u, **keywords}) for u in users)
        return await asyncio.gather(*asked)

    monkeypatch.setattr(blocks, "ranked", counted)
    with ThreadPoolExecutor() as pool:  # Playwright may have a loop running in this thread.
        answers = pool.submit(asyncio.run, together()).result()
    assert sorted(sizes) == [1, 32]
    for (rows, _), alone in zip(answers, expected, strict=True):
        assert rows.to_dicts() == [pytest.approx(row) for row in alone.to_dicts()]
        assert rows.notices == alone.notices


def test_the_list_rules_reach_http(served, demo):
    rules = {"n": 6, "offset": 2, "hide_kind": ["purchase"], "where_all": ["genre=Sci-Fi"]}
    expected = demo.recommend(USER, method="item-cf", max_per={"year": 1}, with_="year", **rules)
    rows = served.rows("/recommend", user=USER, max_per="year=1", **{"with": "year"}, **rules)
    assert rows == expected.to_dicts() and rows[0]["rank"] == 3
    for name in ("only_file", "exclude_file"):
        assert "cannot set" in served.get("/recommend", user=USER, **{name: "ids.csv"}).text


def test_the_command_lines_names_and_jsons_forms_work(served, demo):
    assert served.rows("/recommend", item=["1", "2"], m="user-cf", **{"include-seen": ""}) == (
        demo.recommend(items=[1, 2], method="user-cf:neighbors=5", include_seen=True).to_dicts()
    )
    given = {"items": {"1": 3, "20": 1}, "where": {"genre": ["Comedy", "Crime"]}, "n": 4}
    rows = served.send("POST", "/recommend", given).json["rows"]
    assert rows == demo.recommend(**given, method="item-cf").to_dicts()


def test_an_unknown_user_or_cart_is_a_404_unless_the_cold_start_is_asked_for(served):
    cold = served.items(new_user=True)
    for given in ({"user": "scifi-fan-0"}, {"item": "no such"}):
        reply = served.get("/recommend", **given)
        assert reply.status == 404 and "new_user=true" in reply.json["error"]
        assert "scifi-fan-1" not in reply.text
        assert served.items(**given, new_user=True) == cold
    partly = served.get("/recommend", item=["1", "no such"]).json
    assert (
        partly["rows"] == served.rows("/recommend", item="1") and "no such" in partly["notices"][0]
    )
    assert served.get("/similar", item="no such").status == 404


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"method": "ease"}, "is not served"),
        ({"method": "item-cf:neighbors=3"}, "is not served"),
        ({"method": "mine.cypher"}, "is not served"),
        ({"half_life": "1d"}, "cannot set"),
        ({"html": "page.html"}, "cannot set"),
        ({"engine": "cypher"}, "cannot set"),
        ({"save": True}, "cannot set"),
        ({"cluster": "anywhere"}, "Unknown parameter"),
        ({"n": 1001}, "at most 1,000"),
        ({"n": 101, "explain": True}, "at most 100"),
        ({"n": [1, 2]}, "takes one value"),
        ({"n": "few"}, "whole number"),
        ({"novelty": "nan"}, "a number"),
        ({"where": ["year>1"] * 101}, "at most 100"),
        ({"where": "genre=Comdy"}, "Did you mean"),
        ({"wher": "genre=Comedy"}, "Did you mean 'where'"),
    ],
)
def test_a_request_that_is_wrong_or_not_allowed_is_a_400(served, given, said):
    given = {"user": USER} | given
    for reply in (served.get("/recommend", **given), served.send("POST", "/recommend", given)):
        assert reply.status == 400 and said in reply.json["error"]


def test_every_option_reaches_http_unless_it_names_a_file_or_cypher_or_is_the_operators(served):
    listed = served.get("/openapi.json").json["paths"]["/recommend"]["get"]["parameters"]
    taken = Request.taken_by("recommend")
    left_out = {name for name in taken if name.rstrip("_") not in {p["name"] for p in listed}}
    unsafe = {name for name in taken if name.endswith(("_file", "_cypher"))}
    assert left_out == unsafe | parameters._OPERATORS
    for reads, metavar in ((Path, "ID"), (str, "PREDICATE"), (str, "ADDRESS"), (str, None)):
        assert not parameters.is_open_to_requests("new", Option("", frozenset(), reads, metavar))


def test_a_body_must_be_json_of_a_limited_size(served):
    def status(body, **headers):
        return served.send("POST", "/recommend", body, headers).status

    assert status(b"{}", **{"Content-Length": str(app.MOST_BYTES + 1)}) == 413
    assert status({"user": USER}, **{"Content-Type": "text/plain"}) == 400
    assert [status(body) for body in (b"{", b"[1]", b"[" * 5000, b'{"user": "\\ud800"}')] == [
        400
    ] * 4
    with socket.create_connection(("127.0.0.1", int(served.url.rpartition(":")[2]))) as endless:
        endless.sendall(b"GET /stats HTTP/1.1\r\nLong: " + b"x" * 2**17)
        assert endless.recv(12) == b"HTTP/1.1 400"


def test_overload_gets_a_503_while_the_others_still_wait(serve, monkeypatch):
    server, held, stats = (
        serve(loaded([("u", "a")]), "popular"),
        threading.Event(),
        Recommender.stats,
    )
    monkeypatch.setattr(workers, "MOST_WAITING_ANSWERS", 2)
    monkeypatch.setattr(Recommender, "stats", lambda rec: held.wait(60) and stats(rec))
    with ThreadPoolExecutor() as pool:
        slow = [pool.submit(server.get, "/stats") for _ in range(2)]
        until(lambda: server.metric("recgraph_waiting_answers") == 2)
        refused = server.get("/recommend", user="u")
        assert (refused.status, refused.headers["Retry-After"]) == (503, "1")
        assert server.get("/health").json["status"] == "ok"
        held.set()
    assert [each.result().status for each in slow] == [200, 200]
    assert 'count{route="/recommend",status="503"} 1.0' in server.get("/metrics").text

"""Keys, and other sites' pages."""

import pytest

from recgraph import UsageError
from recgraph.server import Server

from ..graphs import loaded

API, READ = "api-0123456789abcdef", "read-0123456789abcdef"
EVENT = {"user": "u", "item": "b"}


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def test_keys_guard_everything_but_health_and_reach_no_log(serve, monkeypatch, caplog):
    monkeypatch.setenv("RECGRAPH_API_KEY", API)
    monkeypatch.setenv("RECGRAPH_READ_KEY", READ)
    caplog.set_level("DEBUG")
    server = serve(loaded([("u", "a")]), "popular")
    assert server.get("/health").status == 200
    for path in ("/", "/stats", "/metrics", "/openapi.json", "/conditions"):
        refused = [server.get(path), server.get(path, bearer(API[:-1])), server.get(path, key=API)]
        allowed = [server.get(path, bearer(key)) for key in (API, READ)] + [
            server.get(path, key=READ)
        ]
        assert [reply.status for reply in refused + allowed] == [401] * 3 + [200] * 3
        assert not any(API in reply.text or READ in reply.text for reply in refused + allowed)
    writes = [("POST", "/events", EVENT), ("PUT", "/items", {"id": "a", "size": 1})]
    for verb, path, body in [*writes, ("DELETE", "/users/u", None)]:
        assert server.send(verb, path, body).status == 401
        assert server.send(verb, path, body, bearer(READ)).status == 401
        assert server.send(verb, f"{path}?key={READ}", body).status == 401
        assert server.send(verb, path, body, bearer(API)).status == 200
    assert caplog.text and API not in caplog.text and READ not in caplog.text


@pytest.mark.parametrize(
    ("keys", "said"),
    [({}, "set RECGRAPH_API_KEY"), ({"API": "short"}, "16"), ({"API": API, "READ": API}, "differ")],
)
def test_only_sound_keys_open_the_server_to_other_machines(monkeypatch, keys, said):
    for name, key in keys.items():
        monkeypatch.setenv(f"RECGRAPH_{name}_KEY", key)
    with pytest.raises(UsageError, match=said):
        Server(loaded([("u", "a")]), host="0.0.0.0", port=0)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://shop.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example:8765", "Sec-Fetch-Site": "same-origin"},
        {"Host": "localhost.example"},
    ],
)
def test_with_no_key_another_sites_page_can_neither_read_nor_write(served, headers):
    replies = [served.get("/stats", headers), served.send("POST", "/events", EVENT, headers)]
    replies.append(served.send("DELETE", "/users/nobody", None, headers))
    assert [reply.status for reply in replies] == [401] * 3
    assert served.get("/", headers).status == (401 if "Host" in headers else 200)
    own = {"Origin": served.url, "Sec-Fetch-Site": "same-origin"}
    assert "Access-Control-Allow-Origin" not in served.get("/stats", own).headers
    assert (
        served.get("/stats", own).status == served.get("/stats", {"Host": "[::1]:1"}).status == 200
    )


def test_the_command_refuses_before_it_listens(cli, served, demo):
    assert "no store" in cli("serve --port 0", 1).stderr
    assert (
        "Did you mean 'item-cf'"
        in cli(f"serve --port 0 -m item-cg --db {demo._store.path}", 2).stderr
    )
    assert "cannot be served" in cli("serve --port 0 -m mine.cypher", 2).stderr
    assert "in use" in cli(f"serve --port {served.url.rpartition(':')[2]}", 1).stderr

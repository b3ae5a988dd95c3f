"""Neo4j from several processes and threads, at several addresses, and over TLS."""

import multiprocessing
import os
import shutil
import socket
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from recgraph import RecgraphError, Recommender

from ..graphs import items, loaded, pairs

FORK = multiprocessing.get_context("fork")


def test_forked_processes_and_their_parent_all_get_their_own_answers(neo4j_uri):
    def ask(number):
        for step in range(15):
            assert rec.cypher(f"RETURN {number} AS n, {step} AS step").to_dicts() == [
                {"n": number, "step": step}
            ]
        assert items(rec.recommend("u")) == ["b"]

    def child(number):
        ask(number)
        rec.close()

    with loaded(pairs("u-a v-a v-b"), neo4j_uri) as rec:
        ask(0)
        children = [FORK.Process(target=child, args=(n,), daemon=True) for n in (1, 2, 3)]
        for each in children:
            each.start()
        for each in children:
            each.join(30)
            each.kill()
        assert [each.exitcode for each in children] == [0, 0, 0]
        ask(0)


def test_a_read_while_users_are_removed_has_each_user_whole_or_not_at_all(neo4j_uri):
    kinds = ("view", "purchase")
    rows = [
        {"user": f"u{user}", "item": f"i{item}", "kind": kinds[item % 2], "rating": 1}
        for user in range(40)
        for item in range(400)
    ]
    with loaded(rows, neo4j_uri, scale=(1, 5)) as rec, Recommender(neo4j_uri) as other:
        with ThreadPoolExecutor() as pool:
            removing = pool.submit(lambda: [other.remove(user=f"u{n}") for n in range(39, 4, -1)])
            while not removing.done():
                [found] = rec.stats()
                assert (found.events, found.dislikes) == (400 * found.users,) * 2
            removing.result()
        assert rec.stats()[0].users == 5


def test_erasing_through_one_address_clears_what_was_cached_through_another(neo4j_uri, tmp_path):
    def cached():
        files = (path for path in Path(os.environ["RECGRAPH_CACHE"]).rglob("*") if path.is_file())
        return sum(b"private-person" in path.read_bytes() for path in files)

    port = neo4j_uri.rpartition(":")[2]
    (tmp_path / "same.toml").write_text('event = { types = ["INTERACTED"] }')
    loaded([("private-person", "a"), ("v", "a"), ("v", "b")], neo4j_uri).close()
    for schema in (None, tmp_path / "same.toml"):
        with Recommender(f"bolt://127.0.0.1:{port}", schema=schema) as rec:
            assert items(rec.recommend("private-person")) == ["b"]
        assert cached()
    with Recommender(f"bolt://localhost:{port}") as rec:
        rec.remove(user="private-person")
    assert not cached()


@pytest.fixture
def tls_listener(tmp_path):
    """Starts a listener on loopback, with a certificate of its own that lasts so many days."""
    openssl = shutil.which("openssl") or pytest.skip("needs openssl")
    listener = socket.create_server(("127.0.0.1", 0))

    def serve(context):
        while True:
            try:
                client, _ = listener.accept()
            except OSError:
                return
            with client, suppress(OSError):
                context.wrap_socket(client, server_side=True).close()

    def start(expired):
        (tmp_path / "index").touch()
        (tmp_path / "ca.cnf").write_text(
            "[ca]\ndefault_ca = own\n[own]\ndatabase = index\nnew_certs_dir = .\npolicy = any\n"
            "rand_serial = yes\ndefault_md = sha256\n[any]\ncommonName = supplied\n"
        )
        for arguments in (
            "req -new -newkey rsa:2048 -nodes -keyout key -out request -subj /CN=localhost",
            "ca -batch -config ca.cnf -selfsign -keyfile key -in request -out certificate "
            f"-startdate 20010101000000Z -enddate {2002 if expired else 2099}0101000000Z",
        ):
            subprocess.run(
                [openssl, *arguments.split()], cwd=tmp_path, check=True, capture_output=True
            )
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
        threading.Thread(target=serve, args=(context,), daemon=True).start()
        return listener.getsockname()[1]

    yield start
    with suppress(OSError):
        listener.shutdown(socket.SHUT_RDWR)
    listener.close()


@pytest.mark.parametrize("scheme", ["bolt+s", "neo4j+s"])
@pytest.mark.parametrize("cause", ["has expired", "self.signed"])
def test_a_bad_certificate_is_named(tls_listener, tmp_path, monkeypatch, scheme, cause):
    pytest.importorskip("neo4j")
    port = tls_listener(expired=cause == "has expired")
    if cause == "has expired":
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "certificate"))
    with (
        Recommender(f"{scheme}://localhost:{port}") as rec,
        pytest.raises(RecgraphError, match=f"certificate of Neo4j.*{cause}") as caught,
    ):
        rec.recommend("u")
    assert "Is it running?" not in str(caught.value)


def test_a_server_without_tls_is_not_said_to_be_down(neo4j_uri):
    with (
        Recommender(neo4j_uri.replace("://", "+s://")) as rec,
        pytest.raises(RecgraphError, match=r"leave the \+s out"),
    ):
        rec.recommend("u")


def test_a_slow_link_works_and_the_limit_that_it_passes_is_named(neo4j_uri, monkeypatch):
    """A relay on loopback holds each of the server's answers back."""
    port = int(neo4j_uri.rpartition(":")[2])

    def relay(source, target, delay):
        with source, suppress(OSError):
            while sent := source.recv(65536):
                time.sleep(delay)
                target.sendall(sent)

    def serve():
        with suppress(OSError):
            while True:
                client, _ = listener.accept()
                server = socket.create_connection(("127.0.0.1", port))
                for way in ((client, server, 0), (server, client, 0.3)):
                    threading.Thread(target=relay, args=way, daemon=True).start()

    def ask():
        with Recommender(f"bolt://127.0.0.1:{listener.getsockname()[1]}") as rec:
            return rec._store.exists()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        assert ask() is False
        monkeypatch.setenv("RECGRAPH_CONNECT_SECONDS", "0.4")
        with pytest.raises(RecgraphError, match=r"RECGRAPH_CONNECT_SECONDS to more than 0\.4"):
            ask()
        listener.shutdown(socket.SHUT_RDWR)

"""Several files at once, the options and the report of `load`, and what it leaves behind."""

import dataclasses
import http.server
import os
import shutil
import ssl
import subprocess
import sys
import threading
import time
from pathlib import Path

import pandas as pd
import pytest

from recgraph import RecgraphError, Recommender, UsageError
from recgraph.ingest.description import bundled

from ..graphs import TOY, contents, loaded


@pytest.fixture
def days(tmp_path):
    def write(header, *rows):
        paths = [tmp_path / "mon.csv", tmp_path / "tue.csv"]
        for path, row in zip(paths, rows, strict=True):
            path.write_text(f"{header}\n{row}\n")
        return paths

    return write


def test_an_event_in_two_files_counts_once(rec, days):
    [report] = rec.load(*days("user,item,quantity,time", *["u,a,2,2024-05-01"] * 2))
    assert [event["count"] for event in contents(rec)["events"]] == [2]
    assert (report.rows_read, report.events_stored, report.repeats_merged) == (2, 1, 1)


@pytest.mark.parametrize(("counts", "expected"), [("add", 7), ("replace", 2)])
def test_untimed_counts_that_differ_between_files_are_refused(rec, days, counts, expected):
    files = days("user,item,plays", "u,a,5", "u,a,2")
    for dry_run in (True, False):
        with pytest.raises(RecgraphError, match=r"5 in .*mon.csv and 2 in .*tue.csv.*counts='add'"):
            rec.load(*files, dry_run=dry_run)
    rec.load(*files, counts=counts)
    assert [event["count"] for event in contents(rec)["events"]] == [expected]


def test_a_dry_run_says_what_the_load_will(rec):
    rec.load([("u", "a", 4), ("v", "a", 5), ("v", "c", 5)])
    rows, before = [("u", "a", 2), ("u", "b", 5), ("w", "b", 1)], contents(rec)
    rehearsed = rec.load(rows, dry_run=True)
    with pytest.raises(RecgraphError, match="counts='replace'"):
        rec.load([("u", "a", 4)] * 2, dry_run=True)
    assert contents(rec) == before
    assert list(rehearsed) == list(rec.load(rows))
    assert (rehearsed[0].added, rehearsed[0].replaced, rehearsed[0].events) == (2, 1, 5)


def test_the_report_gives_each_kinds_weight(rec):
    kinds = ("purchase", "refund", "impression")
    [report] = rec.load([{"user": "u", "item": kind, "kind": kind} for kind in kinds])
    assert report.dislikes == 1
    assert report.kind_weights == "impression=0, purchase=1, refund=-1"


@pytest.mark.parametrize(
    ("source", "option"),
    [
        ("log.csv", {"sheet": "Sheet1"}),
        ("log.csv", {"decimal": ","}),
        ("log.csv", {"time_format": "day-first"}),
        ("log.csv", {"sentiment": True}),
        ("log.csv", {"schema": "movies.toml"}),
        ("log.parquet", {"separator": ";"}),
        ("log.parquet", {"encoding": "latin-1"}),
        ("log.parquet", {"header": False}),
        ("log.parquet", {"decimal": ","}),
        ("log.xlsx", {"separator": ";"}),
        ("items.csv", {"kind": "view"}),
        ("old.duckdb", {"kind": "view"}),
        ("old.duckdb", {"columns": {"user": "item"}}),
        ("old.duckdb", {"as_": "items"}),
        ("old.duckdb", {"skip_bad_rows": True}),
        ("old.duckdb", {"loader": "adjacency"}),
        ("demo", {"loader": "adjacency"}),
    ],
)
def test_an_option_that_applies_to_no_source_is_refused(tmp_path, monkeypatch, source, option):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame({"user": ["u"], "item": ["a"], "rating": [4]})
    writers = {
        "log.csv": lambda name: Path(name).write_text("user,item\nu,a\n"),
        "items.csv": lambda name: Path(name).write_text("item,title\na,Up\n"),
        "log.parquet": frame.to_parquet,
        "log.xlsx": frame.to_excel,
        "old.duckdb": lambda name: loaded(TOY, name),
        "demo": lambda name: None,
    }
    writers[source](source)
    with pytest.raises(UsageError, match=f"`{next(iter(option))}` does not apply"):
        loaded(source, "new.duckdb", **option)
    assert not Path("new.duckdb").exists()


def test_an_option_holds_for_the_sources_that_it_suits(tmp_path):
    (tmp_path / "log.csv").write_text("user;item;count\nu;a;1.234\n")
    (tmp_path / "log.jsonl").write_text('{"user": "u", "item": "b", "count": 1.234}')
    rec, frame = Recommender(), pd.DataFrame({"user": ["u"], "item": ["c"], "count": [1.234]})
    rec.load(tmp_path / "log.csv", tmp_path / "log.jsonl", frame, decimal=",")
    assert [event["count"] for event in contents(rec)["events"]] == [1234, 1.234, 1.234]


def test_a_first_row_is_a_header_if_the_caller_says_so():
    rec = loaded([("who", "what"), ("u", "a")], header=True, columns={"user": 1, "item": 2})
    assert [event["user"] for event in contents(rec)["events"]] == ["u"]


def test_the_next_load_clears_the_input_that_a_killed_one_left(tmp_path):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    command = [sys.executable, "-m", "recgraph", "load", "-", "--db", tmp_path / "store.duckdb"]
    environment = os.environ | {"TMPDIR": str(temporary)}

    def copies():
        return [path for path in temporary.rglob("*") if path.is_file() and path.stat().st_size]

    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as process:
        process.stdin.write(b"secret,a\n" * 2**20)
        while not copies() and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    assert copies()
    subprocess.run(command, input=b"user,item\nu,a\n", env=environment, check=True)
    assert copies() == []


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_an_expired_certificate_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("index").touch()
    Path("ca.cnf").write_text(
        "[ca]\ndefault_ca=own\n[own]\ndatabase=index\nnew_certs_dir=.\nserial=serial\n"
        "default_md=sha256\npolicy=names\ncopy_extensions=copy\n[names]\ncommonName=supplied\n"
    )
    for line in (
        "req -newkey rsa:2048 -nodes -keyout key.pem -out request.pem -subj /CN=127.0.0.1 "
        "-addext subjectAltName=IP:127.0.0.1",
        "ca -batch -config ca.cnf -selfsign -rand_serial -keyfile key.pem -in request.pem "
        "-out certificate.pem -startdate 20200101000000Z -enddate 20200102000000Z",
    ):
        subprocess.run(["openssl", *line.split()], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("certificate.pem", "key.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "certificate.pem"))
    monkeypatch.setenv("RECGRAPH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/ml-100k.zip"
        local = dataclasses.replace(bundled()["ml-100k"], url=url)
        monkeypatch.setitem(bundled(), "ml-100k", local)
        try:
            with pytest.raises(RecgraphError, match="certificate has expired"):
                loaded("ml-100k")
        finally:
            server.shutdown()

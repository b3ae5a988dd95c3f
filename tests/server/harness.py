"""Real servers on loopback, and trials that the tests run briefly and the benchmarks in full."""

import http.client
import itertools
import json
import random
import re
import resource
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

from recgraph import Recommender

JSON = {"Content-Type": "application/json"}
BROKEN = (OSError, http.client.HTTPException)


class Reply(NamedTuple):
    status: int
    text: str
    headers: http.client.HTTPMessage

    @property
    def json(self):
        return json.loads(self.text)


class Client:
    """Each call makes its own connection, so threads can share a client."""

    def __init__(self, url):
        self.url = url

    def send(self, verb, path, body=None, headers=None):
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        headers = (JSON if body is not None else {}) | (headers or {})
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=60)) as to:
            to.request(verb, path, body, headers)
            response = to.getresponse()
            return Reply(response.status, response.read().decode(), response.headers)

    def get(self, path, headers=None, **parameters):
        query = urlencode(parameters, doseq=True)
        return self.send("GET", f"{path}?{query}" if query else path, headers=headers)

    def rows(self, path, **parameters):
        reply = self.get(path, **parameters)
        assert reply.status == 200, reply.text
        return reply.json["rows"]

    def items(self, path="/recommend", **parameters):
        return [row["item"] for row in self.rows(path, **parameters)]

    def write(self, verb, path, body=None):
        reply = self.send(verb, path, body)
        assert reply.status == 200, reply.text
        return reply.json

    def metric(self, name):
        return float(re.search(rf"^{name} (\S+)", self.get("/metrics").text, re.MULTILINE)[1])


class Process(Client):
    """`recgraph serve` in a process of its own, on a free port."""

    def __init__(self, db, *methods):
        command = [sys.executable, "-m", "recgraph", "serve", "--db", str(db), "--port", "0"]
        command += [word for method in methods for word in ("-m", method)]
        # A pipe, since a limit on the size of files would stop a log in a file too.
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        self.log = []
        for line in self.process.stderr:
            self.log.append(line)
            if found := re.match(r"Serving on (\S+)\. ", line):
                super().__init__(found[1])
                self._reading = threading.Thread(target=self.log.extend, args=[self.process.stderr])
                self._reading.start()
                return
        raise RuntimeError(f"The server did not start:\n{''.join(self.log)}")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self._reading.join()
        self.process.stderr.close()


def until(condition, seconds=180, pause=0.02):
    """The first true value of a condition."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(pause)
    return value


class Traffic(NamedTuple):
    acknowledged: list
    refused: list


@contextmanager
def arriving(store, users, items, rate=100, senders=64):
    """Send made-up events one by one, on a schedule. A tenth have a new user, a tenth a new item.

    `store` takes an event and returns None, or else what went wrong.
    """
    traffic, stopped, numbers = Traffic([], []), threading.Event(), itertools.count()
    start, run = time.monotonic(), time.time_ns()

    def send():
        for number in numbers:
            if stopped.wait(max(0, start + number / rate - time.monotonic())):
                return
            chance = random.Random(run + number)
            event = {
                "user": f"new-{run}-{number}" if number % 10 == 3 else chance.choice(users),
                "item": f"new-{run}-{number}" if number % 10 == 7 else chance.choice(items),
                "text": f"{run}-{number}",
            }
            problem = store(event)
            (traffic.refused if problem else traffic.acknowledged).append(problem or event)

    threads = [threading.Thread(target=send) for _ in range(senders)]
    for thread in threads:
        thread.start()
    try:
        yield traffic
    finally:
        stopped.set()
        for thread in threads:
            thread.join()


def posting(client):
    """What `arriving` needs to send its events to a server."""

    def post(event):
        try:
            reply = client.send("POST", "/events", event)
        except BROKEN as error:
            return repr(error)
        return None if reply.status == 200 else reply.text

    return post


def stored_texts(db):
    with Recommender(db) as rec:
        return rec._store.read()[0].events["text"].drop_null().to_pylist()


def kill_trial(db, users, items, kills, method="item-cf", seconds=0.5):
    """Kill a server under load, again and again. Return the events acknowledged, and those lost."""
    acknowledged, chance = [], random.Random(0)
    for _ in range(kills):
        with Process(db, method) as server, arriving(posting(server), users, items) as traffic:
            reading = threading.Thread(target=_read_until_gone, args=(server, users))
            reading.start()
            until(lambda traffic=traffic: traffic.acknowledged)
            time.sleep(chance.uniform(0, seconds))
            server.process.kill()
        reading.join()
        acknowledged += [event["text"] for event in traffic.acknowledged]
    return acknowledged, set(acknowledged) - set(stored_texts(db))


def _read_until_gone(server, users):
    with suppress(*BROKEN):
        for user in itertools.cycle(users):
            server.get("/recommend", user=user)


@contextmanager
def no_room(server):
    """Let a process write nothing past the first pages of any file, as on a full disk."""
    usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (2**14, usual[1]))
    try:
        yield
    finally:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)


def outage_trial(server, db, user, outage):
    """Check what a server does during an outage and after it. Return the error that it gave."""
    event = {"user": user, "item": f"outage-{time.time_ns()}", "text": f"{time.time_ns()}"}
    with outage:
        refusal = server.send("POST", "/events", event)
        assert refusal.status == 503, refusal
        answer = server.get("/recommend", user=user)
        assert answer.json["rows"] and "is failing" in str(answer.json["notices"]), answer
        assert server.get("/health").json["status"] == "degraded"
    until(lambda: server.send("POST", "/events", event).status == 200)
    until(lambda: server.get("/similar", item=event["item"]).status == 200)
    until(lambda: server.get("/health").json["status"] == "ok")
    assert stored_texts(db).count(event["text"]) == 1
    return refusal.json["error"]


def schemathesis_trial(server, users, items, examples, phases="examples,coverage,fuzzing"):
    """Run Schemathesis on a server's schema. Half of its ids are real, to get past the 404."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "schemathesis.toml").write_text(f"""
            [dictionaries]
            users = {{ values = {json.dumps(users)} }}
            items = {{ values = {json.dumps(items)} }}
            [parameters]
            "query.user" = {{ dictionary = "users", probability = 0.5 }}
            "query.item" = {{ dictionary = "items", probability = 0.5 }}
        """)
        checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
        command += ["--checks", checks, "--phases", phases, "--max-examples", str(examples)]
        command += ["--seed", "0", "--no-color", "--suppress-health-check", "all"]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)

"""The named datasets, against counts from an independent reading."""

import csv
import dataclasses
import functools
import gzip
import hashlib
import http.server
import json
import shutil
import threading

import pytest

from recgraph import RecgraphError, Recommender
from recgraph.ingest.description import bundled
from recgraph.support.resources import folder
from scripts import make_demo
from scripts.neo4j_server import free_port

from ..graphs import contents, loaded


def lines(path, separator=None, skip=0):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="latin-1") as file:
        return [line.rstrip("\n").split(separator) for line in file][skip:]


def table(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(csv.reader(file))[1:]


def northwind(place):
    customers = {row[0]: row[1] for row in table(place / "orders.csv")}
    return [(customers[row[0]], row[1], row[0]) for row in table(place / "order-details.csv")]


def amazon(place):
    for line in (place / "AMAZON_FASHION_5.json").read_text().splitlines():
        r = json.loads(line)
        yield (
            r["reviewerID"],
            r["asin"],
            r["overall"] is None,
            r["unixReviewTime"],
            r.get("reviewText"),
        )


# For each folder, a row for each event: its user, its item, and the rest of its identity.
EVENTS = {
    "ml-100k": lambda place: lines(place / "u.data"),
    "ml-1m-pairs": lambda place: lines(place / "pairs.tsv.gz"),
    "ml-latest-small": lambda place: table(place / "ratings.csv") + table(place / "tags.csv"),
    "gowalla": lambda place: [(u, i) for u, *items in lines(place / "train.txt") for i in items],
    "lastfm-2k": lambda place: lines(place / "user_artists.dat", skip=1),
    "movietweetings-100k": lambda place: lines(place / "ratings.dat", "::"),
    "online-retail": lambda place: [
        (row[6] or f"(guest) {row[0]}", row[1], row[4], row[0])
        for path in place.iterdir()
        for row in table(path)
    ],
    "amazon-fashion": lambda place: list(amazon(place)),
    "amazon-beauty": lambda place: table(place / "events-timed.csv.gz"),
    "diginetica": lambda place: table(place / "train.csv.gz") + table(place / "test.csv.gz"),
    "ml-1m-order": lambda place: table(place / "events.csv.gz"),
    "tafeng": lambda place: [(u, i, basket) for u, basket, i in table(place / "baskets.csv.gz")],
    "groceries": lambda place: [
        (f"(guest) groceries:{n}", item.strip())
        for n, basket in enumerate(lines(place / "groceries.csv", ","), 1)
        for item in basket
    ],
    "northwind": northwind,
}


@pytest.mark.parametrize("name", EVENTS)
def test_every_public_dataset_loads_with_the_right_counts(data, name):
    rows, rec = EVENTS[name](data(name)), Recommender()
    sound = set(map(tuple, rows))
    [report] = rec.load(data(name))
    assert (report.rows_read, report.events) == (len(rows), len(sound))
    assert report.rows_skipped == 0
    assert report.rows_read == report.events_stored + report.repeats_merged + report.rows_skipped
    events = rec._store.read()[0].events
    found = zip(events["user"].to_pylist(), events["item"].to_pylist(), strict=True)
    assert set(found) == {(row[0].removesuffix(".0"), row[1]) for row in sound}


def test_movielens_has_titles_years_genres_and_demographics(ml100k, data, tmp_path):
    graph = ml100k.to_networkx()
    assert graph.nodes["item", "543"] == {
        "title": "Misérables, Les (1995)",
        "year": 1995,
        "genres": ["Drama", "Musical"],
        "bipartite": 1,
    }
    assert graph.nodes["user", "5"] == {
        "age": 33,
        "gender": "F",
        "occupation": "other",
        "zip": "15213",
        "bipartite": 0,
    }
    for name in ("movies.dat", "users.dat"):
        shutil.copy(data("ml-1m-pairs") / name, tmp_path)
    users = loaded(tmp_path)._snapshot().log.users
    assert users.attributes_of(0) == {
        "age": 1,
        "gender": "F",
        "occupation": "K-12 student",
        "zip": "48067",
    }
    assert loaded(data("lastfm-2k")).stats()[0].friendships == 12_717


@pytest.mark.parametrize(
    ("name", "files"),
    [
        (
            "ml-1m",
            {
                "ratings.dat": "1::1::5::9",
                "movies.dat": "1::Toy Story (1995)::A|B",
                "users.dat": "1::F::1::10::4",
            },
        ),
        (
            "ml-10m",
            {
                "ratings.dat": "1::1::4.5::9",
                "movies.dat": "1::Toy Story (1995)::A|B",
                "tags.dat": "1::1::fun::9",
            },
        ),
        (
            "ml-25m",
            {
                "ratings.csv": "userId,movieId,rating,timestamp\n1,1,5,9",
                "README.txt": "This dataset (ml-25m)",
                "movies.csv": "movieId,title,genres\n1,Toy Story (1995),A|B",
            },
        ),
    ],
)
def test_a_release_is_recognised_by_its_layout(tmp_path, name, files):
    for file, text in files.items():
        (tmp_path / file).write_text(text + "\n")
    found = contents(loaded(tmp_path))
    assert found["metadata"].name == name
    assert found["items"][0]["attributes"] == {
        "title": "Toy Story (1995)",
        "year": 1995,
        "genres": ["A", "B"],
    }


def test_another_named_dataset_is_refused(ml100k, data):
    rec = loaded(ml100k._store.path)
    with pytest.raises(
        RecgraphError, match="holds ml-100k, whose ids are not those of ml-latest-small"
    ):
        rec.load(data("ml-latest-small"))
    with pytest.raises(RecgraphError, match="outside the scale"):
        rec.add(196, 50, rating=6)
    assert rec.stats() == ml100k.stats()


def test_a_download_is_checked_and_kept(data, ml100k, tmp_path, monkeypatch):
    place = data("ml-100k")
    archive = shutil.make_archive(tmp_path / "ml-100k", "zip", place.parent, place.name)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    monkeypatch.setenv("RECGRAPH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.chdir(tmp_path)

    def publish(port, digest):
        url = f"http://127.0.0.1:{port}/ml-100k.zip"
        local = dataclasses.replace(bundled()["ml-100k"], url=url, sha256=digest)
        monkeypatch.setitem(bundled(), "ml-100k", local)

    digest = hashlib.sha256((tmp_path / archive).read_bytes()).hexdigest()
    publish(free_port(), digest)
    with pytest.raises(RecgraphError, match=r"offline.*recgraph load \./ml-100k\.zip"):
        loaded("ml-100k")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        publish(server.server_port, "0" * 64)
        with pytest.raises(RecgraphError, match="checksum"):
            loaded("ml-100k")
        publish(server.server_port, digest)
        assert loaded("ml-100k").stats() == ml100k.stats()
        server.shutdown()
    assert loaded("ml-100k").stats() == loaded(archive).stats() == ml100k.stats()


def test_the_demo_is_what_its_generator_makes_and_says_it_is_made_up(tmp_path):
    make_demo.write(tmp_path)
    for path in tmp_path.iterdir():
        assert path.read_bytes() == (folder("loaders") / "demo" / path.name).read_bytes()
    assert "made up" in Recommender().load("demo").notices[0]


def test_the_demos_tastes_can_be_recognised(demo):
    for taste, genre in (("scifi", "Sci-Fi"), ("horror", "Horror"), ("crime", "Crime")):
        user = f"{taste}-fan-1"
        assert demo.recommend(user, n=2) == demo.recommend(user, n=2, where={"genre": genre})

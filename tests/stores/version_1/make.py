"""Writes the stores and exports in made.tar.gz, with the last release of format version 1.

The rows, here and in orders.csv, are made up. From the project's folder:

    mkdir /tmp/version-1 && git archive a5f931e | tar -x -C /tmp/version-1
    PYTHONPATH=/tmp/version-1 python tests/stores/version_1/make.py
"""

import json
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path

from recgraph import Recommender

HERE = Path(__file__).parent
ITEMS = [
    {"item": "tent", "title": "Tent;'=2", "genres": ["Shelter", "Camp"], "price": 99.5},
    {"item": "lamp", "title": "=Lamp\nlarge", "genres": ["Camp"], "sizes": [1, 2], "new": True},
    {"item": "stove", "title": "'@Stove é芹", "genres": ["Camp", "Food"], "price": "ask"},
    {"item": "unsold", "title": "Map"},
]
METHODS = (None, "personal-rank", "user-cf", "content")


def answers(rec):
    """What a store holds and answers, as JSON can keep it."""
    dataset = rec._store.read()[0]
    tables = {name: table.to_pylist() for name, table in dataset.tables().items()}
    for row in tables["events"]:
        row["time"] = row["time"] and row["time"].isoformat()
    for row in tables["users"] + tables["items"]:
        row["attributes"] = json.loads(row["attributes"] or "{}")
    lists = {
        f"{user} {method}": [
            [row.item, round(row.score, 5)]
            for row in rec.recommend(user, method=method, fallback=False)
        ]
        for user in ("ann", "007", "cy")
        for method in METHODS
    }
    about = {"scale": list(dataset.metadata.scale), "defaults": dataset.metadata.defaults}
    return about | {"tables": tables, "lists": lists}


def make(folder):
    for name in ("store.duckdb", "store.graphml"):
        rec = Recommender(folder / name)
        rec.load(HERE / "orders.csv", scale=(0, 5))
        rec.load(ITEMS, as_="items")
        rec.load([{"user": "ann", "age": 30, "zip": "01234"}], as_="users")
        rec.load([("bob", "ann"), ("cy", "loner")], as_="friends")
        rec.load([("tent", "mat", 0.5)], as_="links")
        dataset = rec._store.read()[0]
        defaults = {"method": "item-cf", "weighting": {"weight_by": "count"}}
        rec._store.write(replace(dataset, metadata=replace(dataset.metadata, defaults=defaults)))
    for name in ("export.csv", "export.parquet", "export.graphml"):
        rec.export(folder / name)
    for form in ("csv", "parquet", "neo4j"):
        rec.export(folder / form, form)
    (folder / "answers.json").write_text(json.dumps(answers(rec)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made, tarfile.open(HERE / "made.tar.gz", "w:gz") as tar:
        make(Path(made))
        for path in sorted(Path(made).iterdir()):
            tar.add(path, path.name)

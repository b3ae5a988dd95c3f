"""Every way in which the same events can reach a store."""

import csv
import json

import networkx as nx
import pandas as pd

ROUTES = ("csv", "jsonl", "parquet", "frame", "rows", "networkx", "add")


def send(rec, route, events, folder):
    """Write events, which are dicts with the same keys, by one route."""
    path = folder / f"events.{route}"
    if route == "csv":
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(events[0]))
            writer.writeheader()
            writer.writerows(events)
        rec.load(path)
    elif route == "jsonl":
        path.write_text("".join(json.dumps(event) + "\n" for event in events))
        rec.load(path)
    elif route == "parquet":
        frame = pd.DataFrame(events)
        mixed = frame.columns[frame.dtypes == "object"]  # Parquet has one type a column.
        frame.astype(dict.fromkeys(mixed, "string")).to_parquet(path)
        rec.load(path)
    elif route == "frame":
        rec.load(pd.DataFrame(events))
    elif route == "rows":
        rec.load(events)
    elif route == "networkx":
        graph = nx.MultiGraph()
        for event in events:
            values = {k: v for k, v in event.items() if k not in ("user", "item")}
            graph.add_edge(("user", event["user"]), ("item", event["item"]), **values)
        rec.load(graph)
    else:
        for event in events:
            rec.add(**{name: value for name, value in event.items() if value is not None})
